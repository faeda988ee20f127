package dev.weir.steps.capture;

import dev.weir.capture.CaptureReaderConfig;
import dev.weir.capture.CaptureStreamOptions;
import dev.weir.capture.SchemaChangeTransform;
import dev.weir.connector.schemachange.SchemaChangePolicy;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.converters.FormatConfig;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.pipeline.model.SharedReader;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.model.StepName;
import dev.weir.pipeline.spi.GivenMessage;
import dev.weir.pipeline.spi.SampleInput;
import dev.weir.pipeline.spi.SampleOutput;
import dev.weir.pipeline.spi.SharedSourceDescriptor;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StepDescriptor.ConnectorPlugin;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.spi.StreamSchema.ChangeMode;
import dev.weir.pipeline.spi.StreamSchema.ReadSettings;
import dev.weir.rows.RowType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** Describes a source that reads a database's log. The streams of one connection share a reader. */
public abstract class DatabaseSourceDescriptor extends SharedSourceDescriptor {
  private static final List<String> SCHEMA_CHANGE_OPTIONS =
      List.of(SchemaChangePolicy.ON_SCHEMA_CHANGE, SchemaChangePolicy.SCHEMA_VERSION);

  private final String product;
  private final Class<?> alertTransform;

  /**
   * Creates a descriptor.
   *
   * @param product the database's name, for messages
   * @param alertTransform the plugin's {@link dev.weir.capture.SchemaChangeTransform}
   */
  protected DatabaseSourceDescriptor(
      String label,
      String product,
      Supplier<ConfigDef> definition,
      ConnectorPlugin plugin,
      Class<?> alertTransform) {
    super(label, () -> define(definition.get()), plugin);
    this.product = product;
    this.alertTransform = alertTransform;
  }

  /** Validates the options of the server and the stream. */
  protected abstract CaptureStreamOptions parse(StepBuilder source);

  /** Whether the option belongs to the reader, and not to one of its streams. */
  protected abstract boolean isServerOption(String option);

  /** The names of a reader's internal topics. */
  protected abstract List<String> topicsOf(String reader);

  private static ConfigDef define(ConfigDef definition) {
    return new ConfigDefBuilder(definition)
        .parsed(FormatConfig.SCHEMA, null, RowType::parse)
        .medium(
            "The columns that a [query](queries.md) reads, as they are after the source's"
                + " transforms. Sinks still get all columns.")
        .build();
  }

  @Override
  protected boolean isStructural(String option) {
    return super.isStructural(option) || SCHEMA_CHANGE_OPTIONS.contains(option);
  }

  @Override
  public String target(Step source) {
    return source.option("table");
  }

  @Override
  public void makeBounded(StepBuilder source) {
    source.set(CaptureReaderConfig.MODE, "drain");
  }

  @Override
  public StreamSchema configure(StepBuilder source) {
    CaptureStreamOptions stream = parse(source);
    Map<String, String> operatorOptions = schemaChangeOptions(source);
    source
        .remove(FormatConfig.SCHEMA)
        .ifPresent(columns -> operatorOptions.put(FormatConfig.SCHEMA, columns));
    return new StreamSchema(
        source.name(),
        Optional.empty(),
        stream.upsert() ? ChangeMode.UPSERT : ChangeMode.RETRACT,
        stream.keyFields(),
        Optional.empty(),
        Map.of(),
        new ReadSettings(operatorOptions, Map.of(), false, false, List.of()));
  }

  /** Makes the sink stop at a schema change that the user has not accepted. */
  @Override
  public void prepareSink(StepBuilder source, StepBuilder sink) {
    sink.addTransform("alert", alertTransform.getName(), schemaChangeOptions(source));
  }

  private static Map<String, String> schemaChangeOptions(StepBuilder source) {
    Map<String, String> options = new TreeMap<>();
    for (String option : SCHEMA_CHANGE_OPTIONS) {
      source.get(option).ifPresent(value -> options.put(option, value));
    }
    return options;
  }

  @Override
  public void validateSink(StepBuilder sink) {
    if (!sink.uncheckedKey().isEmpty()) {
      sink.set(
          "transforms.alert." + SchemaChangeTransform.SINK_KEY,
          String.join(",", sink.uncheckedKey()));
    }
    // Connect would treat the transform's stop as a bad record, and skip every row after it.
    if (sink.get("errors.tolerance").orElse("").strip().equalsIgnoreCase("all")) {
      throw sink.error(
          StepBuilder.CONFIG,
          "with errors.tolerance=all, the rows after a "
              + product
              + " schema change would be dropped instead of waiting; remove it");
    }
  }

  @Override
  public boolean stopsOnlySinks(String cause) {
    return cause.startsWith(SinkStoppingSchemaChange.STOP_PREFIX);
  }

  @Override
  public List<String> sampleMetadata(Step source) {
    return List.of(GivenMessage.OP, GivenMessage.TIMESTAMP);
  }

  @Override
  public List<String> sampleOptions() {
    return List.of(SampleTable.COLUMNS, SampleTable.PRIMARY_KEY);
  }

  @Override
  public void readSamples(
      Step source, StreamSchema schema, SampleInput input, SampleOutput output) {
    if (!input.messages().isEmpty()) {
      SampleTable table = new SampleTable(source, schema, input);
      input.messages().forEach(message -> table.apply(message, output));
    }
  }

  @Override
  public boolean rereadsRows(Step source) {
    return true;
  }

  /** Its offsets are valid only together with its state topic, which is deleted anyway. */
  @Override
  public boolean needsOffsetReset(Step source) {
    return false;
  }

  @Override
  public boolean reportsWhileRetrying() {
    return false;
  }

  @Override
  public Optional<String> ownerOf(String topic) {
    return Optional.of(topic.replaceFirst("\\.[^.]*$", ""))
        .filter(
            name ->
                name.matches("[^.]+\\._" + label() + "[^.]*") && topicsOf(name).contains(topic));
  }

  @Override
  public Map<String, String> withoutStreams(Map<String, String> config, Set<String> streams) {
    return CaptureReaderConfig.withoutStreams(config, streams);
  }

  @Override
  public Map<String, String> streamOptions(Map<String, String> config, String stream) {
    String prefix = CaptureReaderConfig.prefixOf(stream);
    Map<String, String> options = new TreeMap<>();
    config.forEach(
        (option, value) -> {
          if (option.startsWith(prefix)) {
            options.put(option.substring(prefix.length()), value);
          } else if (option.startsWith("transforms." + stream + "_")) {
            options.put("transforms." + option.split("_", 2)[1], value);
            if (option.endsWith(".predicate")) {
              options.merge(
                  "transforms", option.split("[_.]", -1)[2], DatabaseSourceDescriptor::appendName);
            }
          }
        });
    return options;
  }

  @Override
  public List<SharedReader> share(List<StepBuilder> sources) {
    Map<String, List<StepBuilder>> byReader = new LinkedHashMap<>();
    for (StepBuilder source : sources) {
      List<StepBuilder> shared =
          byReader.computeIfAbsent(readerNameOf(source), key -> new ArrayList<>());
      shared.add(source);
      requireSameServer(shared.get(0), source);
    }
    return byReader.values().stream().map(this::merge).toList();
  }

  private SharedReader merge(List<StepBuilder> sources) {
    String name = readerNameOf(sources.get(0));
    List<String> streams =
        sources.stream().map(source -> StepName.of(source.name()).stream()).toList();
    Map<String, String> options = new LinkedHashMap<>(Map.of("name", name));
    options.putAll(serverOptions(sources.get(0)));
    options.put(SharedReader.STREAMS, String.join(",", streams));
    sources.forEach(source -> addStream(source.build(), options));
    return new SharedReader(new Step(name, this, options), streams);
  }

  /**
   * Connect applies a transform to all of a connector's records, so each gets a topic predicate.
   */
  private void addStream(Step source, Map<String, String> config) {
    String stream = StepName.of(source.name()).stream();
    String transformPrefix = "transforms." + stream + "_";
    for (Map.Entry<String, String> option : source.options().entrySet()) {
      String key = option.getKey();
      if (key.startsWith("transforms.")) {
        config.put(transformPrefix + key.substring("transforms.".length()), option.getValue());
      } else if (!isServerOption(key) && !key.matches("name|tasks\\.max|transforms|predicates.*")) {
        config.put(CaptureReaderConfig.prefixOf(stream) + key, option.getValue());
      }
    }
    String aliases = source.options().get("transforms");
    if (aliases != null) {
      config.merge("predicates", stream, DatabaseSourceDescriptor::appendName);
      config.put(
          "predicates." + stream + ".type",
          "org.apache.kafka.connect.transforms.predicates.TopicNameMatches");
      config.put("predicates." + stream + ".pattern", source.name().replace(".", "[.]"));
      for (String alias : aliases.split(",", -1)) {
        config.merge("transforms", stream + "_" + alias, DatabaseSourceDescriptor::appendName);
        config.put(transformPrefix + alias + ".predicate", stream);
        config.remove(transformPrefix + alias + ".negate");
      }
    }
  }

  private static String appendName(String list, String name) {
    return list + "," + name;
  }

  /** A source with its own hostname gets its own reader. No stream's name has an underscore. */
  private String readerNameOf(StepBuilder source) {
    Optional<String> connection = source.connectionOf(CaptureReaderConfig.HOSTNAME);
    if (connection.isPresent() && !connection.get().matches("[\\w-]{1,80}")) {
      throw source.error(
          CaptureReaderConfig.HOSTNAME,
          "its connection's name becomes part of a topic name, so it must be letters, digits,"
              + " dashes and underscores");
    }
    StepName step = StepName.of(source.name());
    String suffix = connection.map(name -> "-" + name).orElse("_" + step.stream());
    return step.pipeline() + "._" + label() + suffix;
  }

  private void requireSameServer(StepBuilder first, StepBuilder source) {
    Map<String, String> expected = serverOptions(first);
    Map<String, String> actual = serverOptions(source);
    for (String option :
        Stream.concat(actual.keySet().stream(), expected.keySet().stream()).toList()) {
      if (!Objects.equals(actual.get(option), expected.get(option))) {
        throw source.error(
            option,
            "it differs from that of %s, which shares the connection's reader; set it on the connection"
                .formatted(StepName.of(first.name()).stream()));
      }
    }
  }

  private Map<String, String> serverOptions(StepBuilder builder) {
    Map<String, String> options = new LinkedHashMap<>(builder.build().options());
    options.keySet().removeIf(option -> !isServerOption(option));
    return options;
  }
}
