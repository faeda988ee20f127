package dev.weir.steps.iceberg;

import dev.weir.audit.AuditFinding;
import dev.weir.audit.verify.MissingRecordCollector;
import dev.weir.audit.verify.SinkUnderVerification;
import dev.weir.audit.verify.VerifiableSink;
import dev.weir.iceberg.IcebergSinkConnector;
import dev.weir.iceberg.options.IcebergOptions;
import dev.weir.iceberg.options.IcebergOptions.CatalogType;
import dev.weir.iceberg.options.IcebergTableColumns;
import dev.weir.iceberg.table.IcebergErrorMessages;
import dev.weir.iceberg.write.IcebergControlTopic;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.options.InvalidOptionException;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.spi.RunContext;
import dev.weir.pipeline.spi.SinkDescriptor;
import dev.weir.pipeline.spi.SinkDescriptor.WriteMode;
import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.pipeline.spi.SourceOrOperatorDescriptor;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StepDescriptor.ConnectorPlugin;
import dev.weir.pipeline.spi.StepDescriptor.OptionBlock;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.spi.StreamSchema.ChangeMode;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.pipeline.yaml.YamlValueResolver;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;

/** Describes the sink {@code type: iceberg}. */
public final class IcebergSinkDescriptor extends SinkDescriptor implements VerifiableSink {
  /** A bounded run ends with a commit, and should not wait long for it. */
  private static final Duration BOUNDED_COMMIT_INTERVAL = Duration.ofSeconds(3);

  /** Marks a sink whose key does not decide the partition of its stream's rows. */
  private static final String ONE_PARTITION = "weir.one.partition";

  private static final String SQLITE_PREFIX = "jdbc:sqlite:";

  public IcebergSinkDescriptor() {
    super(
        "iceberg",
        IcebergOptions::definition,
        new ConnectorPlugin(IcebergSinkConnector.class, "iceberg-sink-connector"));
  }

  @Override
  protected boolean isImplicit(String option) {
    return super.isImplicit(option) || option.startsWith(IcebergOptions.CATALOG + ".");
  }

  @Override
  public List<OptionBlock> blocks() {
    return List.of(
        new OptionBlock(IcebergOptions.CATALOG, true, "Iceberg's catalog properties."),
        new OptionBlock(StepBuilder.CONFIG, false, "Table properties, and Connect's own options."));
  }

  @Override
  public String target(Step sink) {
    return sink.option(IcebergOptions.TABLE);
  }

  @Override
  public String identity(Step sink) {
    return IcebergSinkConnector.class.getName();
  }

  @Override
  public WriteMode writeMode(Step sink) {
    return sink.options()
            .getOrDefault(IcebergOptions.WRITE_MODE, "")
            .strip()
            .equalsIgnoreCase("upsert")
        ? WriteMode.UPSERT_BY_KEY
        : WriteMode.APPEND_ONCE;
  }

  @Override
  protected boolean isStructural(String option) {
    return option.equals(IcebergOptions.WRITE_MODE) || super.isStructural(option);
  }

  @Override
  public boolean needsOnePartition(Step sink) {
    return sink.options().containsKey(ONE_PARTITION);
  }

  @Override
  public boolean writesDeadLetters() {
    return true;
  }

  @Override
  public boolean expectsDeadLetters(Map<String, String> config) {
    return new IcebergOptions(config).deadLettersRefused();
  }

  /** The task holds two polls' records at once, which each garbage collection must copy. */
  @Override
  public Map<String, String> consumerTuning() {
    return Map.of("max.poll.records", "500");
  }

  @Override
  public boolean commitsPromptly() {
    return false;
  }

  @Override
  public Optional<String> ownerOf(String topic) {
    return IcebergControlTopic.connectorOf(topic);
  }

  /** A sink that has a control topic must detect by itself that its offsets are missing. */
  @Override
  public boolean managesOffsets(Step sink, KafkaAdmin admin) {
    return IcebergControlTopic.find(admin, sink.name()).isPresent();
  }

  /**
   * Until the task has deleted a control topic, the rows of committed offsets may be only there.
   */
  @Override
  public void awaitCompletion(PipelineStream stream, Step sink, RunContext run)
      throws InterruptedException {
    run.waiter().until(() -> !managesOffsets(sink, run.admin()));
  }

  @Override
  public Optional<String> replayError(Step sink) {
    return Optional.of(
            "only appends, so its table would get the rows twice; to write them again, add a sink"
                + " of another name with a new table")
        .filter(any -> writeMode(sink) == WriteMode.APPEND_ONCE);
  }

  @Override
  public void beforeRewind(Map<String, String> config, Map<TopicPartition, Long> offsets) {
    new IcebergSinkConnector().alterOffsets(config, new HashMap<>(offsets));
  }

  @Override
  public boolean comparesContent() {
    return true;
  }

  @Override
  public Optional<AuditFinding> verify(
      SinkUnderVerification sink, String topicId, MissingRecordCollector missing) {
    try (IcebergVerifier verifier = new IcebergVerifier(sink, missing)) {
      verifier.verify();
      return Optional.empty();
    } catch (InterruptException e) {
      throw e;
    } catch (RuntimeException e) {
      throw IcebergErrorMessages.toConnectException(new IcebergOptions(sink.config()), e);
    }
  }

  @Override
  public void configure(StepBuilder sink, StreamSchema stream, SourceOrOperatorDescriptor writer) {
    readCatalog(sink);
    readConfig(sink);
    stream.applyDefaults(sink, IcebergOptions.SCHEMA, IcebergOptions.TIME_ZONE);
    if (stream.isChangelog()) {
      sink.set(IcebergOptions.CHANGELOG, "true");
    }
    IcebergOptions options =
        sink.validate(raw -> requireCompatible(new IcebergOptions(raw), stream));
    if (options.isUpsert()) {
      SinkKeyCheck.validate(sink, IcebergOptions.KEY_FIELDS, options.keyFields());
    }
    if (options.isUpsert()
        && !options.keyFields().isEmpty()
        && !stream.readSettings().thirdPartyKeys()
        && !isPartitionedByKey(stream, options.keyFields())) {
      sink.set(ONE_PARTITION, "true");
    }
    // A REST catalog's warehouse is a name, not a path.
    if (options.catalogType().filter(type -> type != CatalogType.REST).isPresent()) {
      resolvePath(sink, IcebergOptions.CATALOG_WAREHOUSE, "");
      resolvePath(sink, IcebergOptions.CATALOG_URI, SQLITE_PREFIX);
    }
    for (String column :
        options.schema().map(IcebergTableColumns::finerThanMicroseconds).orElse(List.of())) {
      String warning = "Iceberg's sink writes microseconds, and will stop at a finer value of ";
      sink.warn(sink.error(IcebergOptions.SCHEMA, warning + column));
    }
    if (sink.context().bounded()
        && options.commitInterval().compareTo(BOUNDED_COMMIT_INTERVAL) > 0) {
      sink.set(IcebergOptions.COMMIT_INTERVAL, BOUNDED_COMMIT_INTERVAL.toSeconds() + "s");
    }
  }

  private static void readCatalog(StepBuilder sink) {
    YamlEntry catalog =
        sink.entry(IcebergOptions.CATALOG)
            .orElseThrow(() -> sink.error(IcebergOptions.CATALOG, "Missing required"));
    sink.setParent(IcebergOptions.CATALOG, catalog);
    YamlValueResolver resolver = sink.context().resolver();
    for (YamlEntry entry : catalog.entries()) {
      resolver
          .flatten(List.of(entry))
          .forEach((key, value) -> sink.set(IcebergOptions.CATALOG + "." + key, value));
      if (entry.key().equals("type")) {
        // The other options depend on the type, so a worker cannot be left to resolve it.
        sink.setFrom(IcebergOptions.CATALOG_TYPE, entry);
      }
    }
  }

  private static void readConfig(StepBuilder sink) {
    for (YamlEntry entry :
        sink.entry(StepBuilder.CONFIG).map(YamlEntry::entries).orElse(List.of())) {
      for (String key : sink.context().resolver().flatten(List.of(entry)).keySet()) {
        if (IcebergOptions.definition().names().contains(key)) {
          throw entry.keyError("config cannot hold " + key + ", which is set outside config");
        }
        try {
          IcebergOptions.requireNotReserved(key);
        } catch (InvalidOptionException e) {
          throw entry.keyError(
              key + " " + YamlMapping.withYamlKeys(e.problem(), IcebergOptions.definition()));
        }
      }
    }
    sink.setFromConfigBlock();
  }

  private static IcebergOptions requireCompatible(IcebergOptions options, StreamSchema stream) {
    if (options.schema().isEmpty() && !stream.mayCarryTypes()) {
      throw new InvalidOptionException(
          IcebergOptions.TABLE, "a table needs the rows' types; give the stream a schema");
    } else if (!options.table().isFixed()
        && !stream.isChangelog()
        && !stream.readSettings().thirdPartyKeys()) {
      throw new InvalidOptionException(
          IcebergOptions.TABLE,
          "names a source table, which only the rows of a change stream have");
    } else if (options.isUpsert()) {
      requireKey(options.keyFields(), stream);
    }
    return options;
  }

  private static void requireKey(List<String> key, StreamSchema stream) {
    boolean isKeyless =
        stream.changeMode() == ChangeMode.KEYLESS
            || (!stream.isChangelog()
                && stream.keyFields().isEmpty()
                && !stream.readSettings().thirdPartyKeys());
    if (key.isEmpty() && isKeyless) {
      throw new InvalidOptionException(
          IcebergOptions.WRITE_MODE, "upsert needs a key, and the stream has none; set key.fields");
    } else if (!key.isEmpty()
        && stream.changeMode() == ChangeMode.UPSERT
        && !lowerCase(key).equals(lowerCase(stream.keyFields()))) {
      throw new InvalidOptionException(
          IcebergOptions.KEY_FIELDS,
          "must be the stream's own key, since its updates and deletes do not carry the old row;"
              + " remove the option, or give the source changelog_mode: retract");
    }
  }

  /** A change stream whose key is unknown here may have this one. The task checks each record. */
  private static boolean isPartitionedByKey(StreamSchema stream, List<String> key) {
    return stream.keyFields().isEmpty()
        ? stream.changeMode() == ChangeMode.RETRACT
        : lowerCase(key).containsAll(lowerCase(stream.keyFields()));
  }

  private static Set<String> lowerCase(List<String> names) {
    return Set.copyOf(names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList());
  }

  /** A path with a colon has a scheme, or a reference that a worker fills in. */
  private static void resolvePath(StepBuilder sink, String option, String prefix) {
    Optional<String> path =
        sink.get(option)
            .filter(value -> value.startsWith(prefix))
            .map(value -> value.substring(prefix.length()));
    if (path.isPresent() && !path.get().contains(":")) {
      sink.set(option, prefix + sink.context().baseDir().resolve(path.get()).normalize());
    }
  }
}
