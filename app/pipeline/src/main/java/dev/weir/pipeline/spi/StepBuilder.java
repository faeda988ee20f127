package dev.weir.pipeline.spi;

import static java.util.Objects.requireNonNull;

import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.yaml.InvalidPipelineException;
import dev.weir.pipeline.yaml.ValidatingConfigFactory;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.pipeline.yaml.YamlValueResolver;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects a step's options, and remembers each one's YAML entry for error messages. */
public final class StepBuilder {
  public static final String TASKS_MAX = "tasks.max";

  /** The key of a third-party plugin's class. */
  public static final String CLASS = "class";

  /** The key of a block of options that are passed on as they are. */
  public static final String CONFIG = "config";

  /** The SQL of a transform, and a join's select list. */
  private static final Pattern EXPRESSION_OPTIONS =
      Pattern.compile("select|(row\\.)?transforms\\.\\w+\\.(condition|columns)");

  private final String name;
  private final StepDescriptor type;
  private final YamlEntry block;
  private final YamlMapping mapping;
  private final ParseContext context;
  private final YamlValueResolver resolver;
  private final Map<String, String> workerValues = new LinkedHashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Map<String, YamlEntry> entryByOption = new HashMap<>();
  private final Map<String, String> connectionByKey = new HashMap<>();
  private final Map<String, YamlEntry> parents = new HashMap<>();
  private @Nullable StreamSchema outputSchema;
  private List<String> uncheckedKey = List.of();

  /** Reads the type's options from {@code mapping}, which is {@code block} with its connections. */
  public StepBuilder(
      String name,
      StepDescriptor type,
      YamlEntry block,
      YamlMapping mapping,
      ParseContext context) {
    this.name = name;
    this.type = type;
    this.block = block;
    this.mapping = mapping;
    this.context = context;
    resolver = context.resolver();
    options.put("name", name);
    for (String option : type.options()) {
      mapping.find(option).ifPresent(value -> setFrom(option, value));
    }
    set(TASKS_MAX, resolver.findInt(mapping, TASKS_MAX, 1000).orElse(1).toString());
  }

  public String name() {
    return name;
  }

  /** An entry of the step's block, whether or not it is an option. */
  public Optional<YamlEntry> entry(String key) {
    return mapping.find(key);
  }

  /** The connection that a key is inherited from, if any. */
  public Optional<String> connectionOf(String key) {
    return Optional.ofNullable(connectionByKey.get(key));
  }

  /** Records which connection each inherited key comes from. */
  public StepBuilder withConnections(Map<String, String> connections) {
    connectionByKey.putAll(connections);
    return this;
  }

  /** The same block, read as a step of another type. */
  public StepBuilder withType(StepDescriptor other) {
    return new StepBuilder(name, other, block, mapping, context).withConnections(connectionByKey);
  }

  public List<YamlEntry> transforms() {
    return entry(TransformListParser.KEY).map(YamlEntry::blocks).orElse(List.of());
  }

  public StepDescriptor type() {
    return type;
  }

  public ParseContext context() {
    return context;
  }

  /** Sets an option from the file, so that its errors point there. */
  public void setFrom(String option, YamlEntry entry) {
    entryByOption.put(option, entry);
    if (type.decidesRows(option)) {
      resolver.requireSetInTest(option, entry);
    }
    if (EXPRESSION_OPTIONS.matcher(option).matches()) {
      resolver.resolveExpression(entry).ifPresent(sql -> set(option, sql));
      return;
    } else if (resolver.isForCluster() && type.isStructural(option)) {
      set(option, resolver.resolveRequired(entry));
      return;
    }
    Optional<String> value = resolver.resolveOption(option, entry);
    value.or(() -> type.dummyValue(option)).ifPresent(text -> set(option, text));
    resolver.workerValue(option, entry).ifPresent(text -> workerValues.put(option, text));
  }

  /** Sets the options that {@code parser} finds in a nested block, each under {@code prefix}. */
  public void setFromBlock(
      String key, String prefix, Function<List<YamlEntry>, Map<String, String>> parser) {
    entry(key).ifPresent(nested -> entryByOption.put(key, nested));
    parser.apply(mapping.entriesOf(key)).forEach((name, value) -> set(prefix + "." + name, value));
  }

  /**
   * Adds the {@code config} block, which overrides all options but those that identify the step.
   */
  public void setFromConfigBlock() {
    resolver.flatten(mapping.entriesOf(CONFIG)).forEach(this::override);
  }

  private void override(String option, String value) {
    boolean reserved =
        option.matches("name|connector\\.class|transforms|predicates")
            || (!isSource() && option.matches("topics(\\.regex)?"));
    if (reserved && !value.equals(options.get(option))) {
      String advice =
          option.equals(TransformListParser.KEY)
              ? "; list them under transforms, beside config"
              : ", which Weir sets";
      throw mapping.require(CONFIG).keyError("config cannot hold " + option + advice);
    }
    // The file's transforms win, so that no option can turn a mask off.
    if (!option.startsWith(TransformListParser.KEY + ".") || !options.containsKey(option)) {
      set(option, value);
    }
  }

  /** Appends a Connect transform that the file does not list. */
  public void addTransform(String alias, String className, Map<String, String> config) {
    String prefix = appendAlias(TransformListParser.KEY, alias);
    set(prefix + "type", className);
    config.forEach((option, value) -> set(prefix + option, value));
  }

  /** Appends an alias to a list of transforms, and returns the prefix of its options. */
  String appendAlias(String listKey, String alias) {
    options.merge(listKey, alias, (aliases, last) -> aliases + "," + last);
    return listKey + "." + alias + ".";
  }

  boolean isSource() {
    return type instanceof SourceDescriptor;
  }

  /** The options to validate, with resolved references and a dummy broker address. */
  public Map<String, String> offlineOptions() {
    return new Step(name, type, options).offlineOptions();
  }

  /** Makes the errors of an option that the descriptor sets point at an entry. */
  public void setEntry(String option, YamlEntry entry) {
    entryByOption.put(option, entry);
  }

  /** Records the nested block in which the options under {@code prefix} belong. */
  public void setParent(String prefix, YamlEntry parent) {
    parents.put(prefix, parent);
  }

  /** Records a sink's rows after its transforms. */
  public void setOutputSchema(StreamSchema schema) {
    outputSchema = schema;
  }

  public StreamSchema outputSchema() {
    return requireNonNull(outputSchema);
  }

  void setUncheckedKey(List<String> columns) {
    uncheckedKey = columns;
  }

  /** The columns that a sink's own key comes from, if its stream's key is known only in a run. */
  public List<String> uncheckedKey() {
    return uncheckedKey;
  }

  public void set(String option, String value) {
    options.put(option, value);
  }

  public void setIfAbsent(String option, String value) {
    options.putIfAbsent(option, value);
  }

  /** Removes an option, and returns its value with the references that workers should resolve. */
  public Optional<String> remove(String option) {
    Optional<String> local = Optional.ofNullable(options.remove(option));
    return Optional.ofNullable(workerValues.remove(option)).or(() -> local);
  }

  public Optional<String> get(String option) {
    return Optional.ofNullable(options.get(option));
  }

  /** Builds the step's config. Errors name the file's keys, with their lines and columns. */
  public <T> T validate(Function<Map<String, String>, T> constructor) {
    List<InvalidPipelineException> errors = new ArrayList<>();
    BiConsumer<String, String> onError = (option, problem) -> errors.add(error(option, problem));
    Optional<T> config =
        ValidatingConfigFactory.parse(type.definition(), offlineOptions(), constructor, onError);
    return config.orElseThrow(() -> InvalidPipelineException.combine(errors));
  }

  /** Records something that is allowed but may be a mistake. It is formatted like an error. */
  public void warn(InvalidPipelineException warning) {
    warnings.add(String.valueOf(warning.getMessage()));
  }

  public List<String> warnings() {
    return warnings;
  }

  public Step build() {
    Map<String, String> merged = new LinkedHashMap<>(options);
    merged.putAll(workerValues);
    return new Step(name, type, Collections.unmodifiableMap(merged));
  }

  public InvalidPipelineException error(String option, String message) {
    String problem = YamlMapping.withYamlKeys(message, type.definition());
    YamlEntry entry = entryByOption.get(option);
    if (entry != null) {
      return options.containsKey(option) || entry.isBlock()
          ? entry.valueError(problem)
          : entry.valueError("its reference is not set, and validation needs the value");
    }
    String prefix = option.substring(0, Math.max(0, option.indexOf('.')));
    YamlEntry parent = parents.getOrDefault(prefix, block);
    String key =
        YamlMapping.yamlKey(
            parents.containsKey(prefix) ? option.substring(prefix.length() + 1) : option);
    return parent.keyError(
        problem.startsWith("Missing required")
            ? parent.key() + " needs " + key
            : key + ": " + problem);
  }
}
