package dev.weir.capture.route;

import dev.weir.capture.CaptureStreamOptions;
import dev.weir.capture.state.SnapshotGeneration;
import dev.weir.capture.state.StreamStateStore;
import dev.weir.connector.audit.SourceAuditReporter;
import dev.weir.connector.schemachange.SchemaChangePolicy;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.kafka.CompactedStateTopic;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One stream of a running reader: its options, its stored state and its counters. The thread that
 * reports progress reads the counters and the removals.
 */
final class CapturedStream {
  private final CaptureStreamOptions options;
  private final StreamStateStore state;
  private final Map<String, Long> counters = new LinkedHashMap<>();
  private SourceAuditReporter audit = new SourceAuditReporter(Optional.empty());
  private volatile Optional<SinkStoppingSchemaChange> removals = Optional.empty();

  CapturedStream(CaptureStreamOptions options, CompactedStateTopic stateTopic) {
    this.options = options;
    state = new StreamStateStore(stateTopic, options.name());
  }

  CaptureStreamOptions options() {
    return options;
  }

  StreamStateStore state() {
    return state;
  }

  /** Brings the stored state up to date before a session starts. */
  void start(SnapshotGeneration generation, boolean noPosition) {
    state.start(generation, options.tables()::matches, noPosition);
    removals = state.unacceptedRemovals(options.schemaPolicy());
  }

  /** The removals of rows that stop the sinks until the user accepts them. */
  Optional<SinkStoppingSchemaChange> removals() {
    return removals;
  }

  /** Stops the sinks if the statement removed rows that this stream may have written. */
  void recordRemoval(Predicate<String> tables, String description, long timeMs) {
    Instant time = Instant.ofEpochMilli(timeMs).truncatedTo(ChronoUnit.SECONDS);
    SchemaChangePolicy policy = options.schemaPolicy();
    for (String table : state.tables()) {
      if (tables.test(table) && state.get(table).hadRowsBefore(timeMs)) {
        state.recordRemoval(table + " " + description + " at " + time, policy);
      }
    }
    removals = state.unacceptedRemovals(policy);
  }

  void setAudit(SourceAuditReporter reporter) {
    audit = reporter;
  }

  void addFiltered(List<String> ids) {
    count("filtered", ids.size());
    audit.addFiltered(ids);
  }

  synchronized void count(String counter, long amount) {
    counters.merge(counter, amount, Long::sum);
  }

  synchronized Map<String, Long> counters() {
    return new LinkedHashMap<>(counters);
  }
}
