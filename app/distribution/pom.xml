<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>weir-distribution</artifactId>
  <packaging>pom</packaging>
  <name>Weir distribution</name>
  <description>The command, its plugins, the examples and the docs in one folder.</description>

  <properties>
    <archive.descriptor>src/distribution.xml</archive.descriptor>
    <archive.name>weir-${project.version}</archive.name>
    <archive.format>tar.gz</archive.format>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weir</groupId>
      <artifactId>weir-cli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
