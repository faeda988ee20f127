<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's business. These rules are about what the code says. -->
<module name="Checker">
  <property name="fileExtensions" value="java"/>
  <module name="FileLength">
    <property name="max" value="450"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="OneTopLevelClass"/>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="ModifierOrder"/>
    <module name="TypeName"/>
    <module name="MethodName"/>
    <module name="MemberName"/>
    <module name="ConstantName"/>
    <module name="LocalVariableName"/>
    <module name="ParameterName"/>
    <module name="MissingJavadocType">
      <property name="scope" value="public"/>
    </module>
    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <!-- A list of options is a table, and "unused" marks a result that is dropped on purpose. -->
    <module name="SuppressionXpathSingleFilter">
      <property name="checks" value="MethodLength"/>
      <property name="query" value="//METHOD_DEF[./IDENT[@text='define' or @text='definition']]"/>
    </module>
    <module name="SuppressionXpathSingleFilter">
      <property name="checks" value="UnusedLocalVariable"/>
      <property name="message" value="'unused'"/>
    </module>
    <module name="NestedIfDepth">
      <property name="max" value="2"/>
    </module>
  </module>
</module>
