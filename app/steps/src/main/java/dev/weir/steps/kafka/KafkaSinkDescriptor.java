package dev.weir.steps.kafka;

import static dev.weir.kafkaconnector.sink.encode.OutputFormatOptions.FORMAT;
import static dev.weir.kafkaconnector.sink.encode.OutputFormatOptions.KEY;
import static dev.weir.kafkaconnector.sink.encode.OutputFormatOptions.KEY_FORMAT;
import static dev.weir.kafkaconnector.sink.encode.OutputFormatOptions.SCHEMA;

import dev.weir.kafkaconnector.sink.KafkaSinkConfig;
import dev.weir.kafkaconnector.sink.KafkaSinkConnector;
import dev.weir.kafkaconnector.sink.encode.OutputFormatOptions;
import dev.weir.kafkaconnector.sink.encode.OutputFormatOptions.KeyFormat;
import dev.weir.options.InvalidOptionException;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.spi.SinkDescriptor;
import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.pipeline.spi.SourceOrOperatorDescriptor;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.spi.StreamSchema.ChangeMode;
import dev.weir.rows.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/** Describes the sink {@code type: kafka}. */
public final class KafkaSinkDescriptor extends SinkDescriptor {
  private static final String BLOCK = "kafka";

  /** Marks a sink whose key does not decide the partition of its stream's rows. */
  private static final String ONE_PARTITION = "weir.one.partition";

  /** Marks a sink that writes an update's old and new row as one record. */
  private static final String MERGES_UPDATES = "weir.merges.updates";

  public KafkaSinkDescriptor() {
    super(
        "kafka",
        KafkaSinkConfig::definition,
        new ConnectorPlugin(KafkaSinkConnector.class, "kafka-connector"));
  }

  @Override
  protected boolean isImplicit(String option) {
    return option.equals(SCHEMA)
        || option.equals(KafkaSinkConfig.TARGET_SERVERS)
        || (super.isImplicit(option) && !option.equals(KafkaSinkConfig.TOPIC));
  }

  @Override
  protected boolean isStructural(String option) {
    return super.isStructural(option)
        || option.equals(KEY)
        || option.equals(KafkaSinkConfig.KEEP_ORDER);
  }

  @Override
  public List<OptionBlock> blocks() {
    return List.of(new OptionBlock(BLOCK, false, "The client properties of another cluster."));
  }

  @Override
  public String target(Step sink) {
    return sink.option(KafkaSinkConfig.TOPIC);
  }

  @Override
  public String identity(Step sink) {
    return target(sink);
  }

  @Override
  public void configure(StepBuilder sink, StreamSchema rows, SourceOrOperatorDescriptor writer) {
    sink.setFromBlock(BLOCK, KafkaSinkConfig.TARGET_KAFKA, sink.context().resolver()::properties);
    if (sink.entry(BLOCK).isPresent() && sink.get(KafkaSinkConfig.TARGET_SERVERS).isEmpty()) {
      throw sink.error(BLOCK, "needs bootstrap.servers; it inherits nothing from the file's block");
    }
    rows.rowType().ifPresent(type -> sink.set(SCHEMA, type.columnList()));
    KafkaSinkConfig config = sink.validate(options -> requireCompatible(options, rows));
    if (rows.isChangelog() && !config.format().format().isChangeEvent()) {
      SinkKeyCheck.validate(sink, KEY, config.format().key());
      if (rows.changeMode() != ChangeMode.UPSERT) {
        sink.set(MERGES_UPDATES, "true");
      }
    }
    if (config.keepsOrder()
        && !config.format().key().isEmpty()
        && !config.format().keyCovers(rows.keyFields())) {
      sink.set(ONE_PARTITION, "true");
    }
  }

  @Override
  public void validateIn(Pipeline pipeline, StepBuilder sink) {
    if (sink.entry(BLOCK).isEmpty()
        && pipeline.kafka().isEmpty()
        && !sink.context().resolver().isForCluster()) {
      throw sink.error(
          KafkaSinkConfig.TOPIC, "a kafka sink needs a kafka block, its own or the file's");
    }
    Optional<String> problem = new KafkaSinkTopicCheck(pipeline).findProblem(sink.name());
    if (problem.isPresent()) {
      throw sink.entry(KafkaSinkConfig.TOPIC).orElseThrow().valueError(problem.get());
    }
  }

  @Override
  public boolean needsOnePartition(Step sink) {
    return sink.options().containsKey(ONE_PARTITION);
  }

  @Override
  public boolean needsCounterparts(Step sink) {
    return sink.options().containsKey(MERGES_UPDATES);
  }

  @Override
  public WriteMode writeMode(Step sink) {
    return WriteMode.APPEND_ONCE;
  }

  @Override
  public boolean forgetsWriters() {
    return true;
  }

  @Override
  public boolean writesDeadLetters() {
    return true;
  }

  @Override
  public boolean expectsDeadLetters(Map<String, String> config) {
    return new KafkaSinkConfig(config).deadLettersRefused();
  }

  @Override
  public void beforeRewind(Map<String, String> config, Map<TopicPartition, Long> offsets) {
    new KafkaSinkConnector().alterOffsets(config, offsets);
  }

  @Override
  public Optional<String> unverifiableReason() {
    return Optional.of("its records have no ids, and others may write its topic too");
  }

  private static KafkaSinkConfig requireCompatible(Map<String, String> options, StreamSchema rows) {
    KafkaSinkConfig config;
    try {
      config = new KafkaSinkConfig(options);
    } catch (InvalidOptionException e) {
      throw e.key().equals(KafkaSinkConfig.TARGET_KAFKA)
          ? new InvalidOptionException(BLOCK, e.problem())
          : e;
    }
    OutputFormatOptions format = config.format();
    if (format.needsSchema() && rows.rowType().isEmpty() && !rows.mayCarryTypes()) {
      throw new InvalidOptionException(
          FORMAT, "text and the notations need the rows' types; give the stream a schema");
    } else if (rows.isChangelog()) {
      requireDeletes(format, rows);
    }
    return config;
  }

  /** A delete becomes a change event that has the row, or a tombstone that has the key. */
  private static void requireDeletes(OutputFormatOptions format, StreamSchema rows) {
    String orEvents = ", or write change events with format: debezium_json";
    if (format.format().isChangeEvent()) {
      if (rows.changeMode() == ChangeMode.UPSERT) {
        throw new InvalidOptionException(
            FORMAT,
            "a change event needs the old row, which an upsert stream lacks. Use json, whose"
                + " deletes are tombstones, or give the source changelog_mode: retract");
      }
    } else if (format.keyFormat() == KeyFormat.NONE) {
      throw new InvalidOptionException(
          KEY_FORMAT, "a change stream's deletes are tombstones, which need a key" + orEvents);
    } else if (format.key().isEmpty() && rows.changeMode() == ChangeMode.KEYLESS) {
      throw new InvalidOptionException(
          KEY, "must be set, so that a change stream's deletes can be tombstones" + orEvents);
    } else if (rows.changeMode() == ChangeMode.UPSERT
        && rows.rowType().isEmpty()
        && format.keyNeedsTypes()) {
      // The tombstone would have other bytes in its key than the row that it is to delete.
      throw new InvalidOptionException(
          KEY_FORMAT,
          "a raw key and the notations need the key's types, which an upsert stream's deletes may"
              + " lack; give the stream a schema, or the source changelog_mode: retract");
    }
    requireKeyColumns(format, rows);
  }

  private static void requireKeyColumns(OutputFormatOptions format, StreamSchema rows) {
    List<String> deleteKey = rows.tombstoneKey().orElse(List.of());
    for (String column : format.key()) {
      if (!deleteKey.isEmpty() && !deleteKey.contains(Column.matchName(column, deleteKey))) {
        throw new InvalidOptionException(
            KEY,
            "%s is not in the stream's key, which is all that its deletes have; give the source changelog_mode: retract"
                .formatted(column));
      }
    }
    if (format.key().isEmpty() && format.keyFormat() != KeyFormat.NONE) {
      for (String column : rows.keyFields()) {
        if (rows.rowType().filter(type -> type.find(column).isEmpty()).isPresent()) {
          throw new InvalidOptionException(
              KEY, "must be set, because the rows lack the stream's key column " + column);
        }
      }
    }
  }
}
