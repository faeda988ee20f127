package dev.weir.pipeline.spi;

import dev.weir.kafka.KafkaAdmin;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * Describes a type of sink. For {@code weir audit --verify} to check its destination, it also
 * implements the audit's {@code VerifiableSink}.
 */
public abstract non-sealed class SinkDescriptor extends StepDescriptor {
  protected SinkDescriptor(
      String label, Supplier<ConfigDef> definition, @Nullable ConnectorPlugin plugin) {
    super(label, definition, plugin);
  }

  /** What happens in the destination when a sink is given a row again. */
  public enum WriteMode {
    /** The row replaces the one that has the same key fields. */
    UPSERT_BY_KEY,
    /** The row replaces the one that has the same {@code weir.id}. */
    UPSERT_BY_ID,
    /** The sink skips its own duplicates, and validates that no other sink has written the rows. */
    APPEND_ONCE,
    /** The destination gets the row twice. */
    APPEND,
    /** Nothing is stored. */
    PRINT
  }

  /** Completes the options, and validates them against the rows after the sink's transforms. */
  public abstract void configure(
      StepBuilder sink, StreamSchema rows, SourceOrOperatorDescriptor writer);

  /** Throws if the sink conflicts with other steps. Called once all streams have been parsed. */
  public void validateIn(Pipeline pipeline, StepBuilder sink) {}

  /** Whether the stream's topic must have one partition for the sink to keep its rows in order. */
  public boolean needsOnePartition(Step sink) {
    return false;
  }

  /** Whether an update's old row must tell the sink its new row, in a counterpart header. */
  public boolean needsCounterparts(Step sink) {
    return false;
  }

  public abstract WriteMode writeMode(Step sink);

  /** Whether the sink finds late changes in an index, which it rebuilds from the topic. */
  public boolean indexesChanges(Step sink) {
    WriteMode mode = writeMode(sink);
    return mode != WriteMode.APPEND && mode != WriteMode.PRINT;
  }

  /**
   * Whether the destination of an {@code APPEND_ONCE} sink forgets in time which sinks wrote it.
   */
  public boolean forgetsWriters() {
    return false;
  }

  /** Whether the sink commits offsets as it writes, and not only when a file or table commits. */
  public boolean commitsPromptly() {
    return true;
  }

  /** Whether the sink can send records to the stream's dead-letter topic. */
  public boolean writesDeadLetters() {
    return false;
  }

  /** Whether this config enables dead letters. If not, a dead letter fails a bounded run. */
  public boolean expectsDeadLetters(Map<String, String> config) {
    return false;
  }

  /** Whether the sink has run and manages its own offsets, so that Weir must not commit any. */
  public boolean managesOffsets(Step sink, KafkaAdmin admin) {
    return false;
  }

  /** Ends a bounded run: waits for whatever the sink does after it has committed its offsets. */
  public void awaitCompletion(PipelineStream stream, Step sink, RunContext run)
      throws InterruptedException {}

  /** Why {@code weir replay} must not rewind the sink, if it must not. */
  public Optional<String> replayError(Step sink) {
    return Optional.empty();
  }

  /** Does what the connector would do if a worker were asked to change its offsets. */
  public void beforeRewind(Map<String, String> config, Map<TopicPartition, Long> offsets) {}

  /** Why the audit cannot check the destination. Empty if there is none to check. */
  public Optional<String> unverifiableReason() {
    return Optional.of("Weir does not read its destination");
  }

  /** Consumer settings that make this sink faster, and replace those that all sinks get. */
  public Map<String, String> consumerTuning() {
    return Map.of();
  }
}
