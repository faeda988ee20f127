package dev.weir.capture.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.connector.schemachange.SchemaChangePolicy;
import dev.weir.connector.schemachange.SchemaChangePolicy.SchemaChangeMode;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.rows.Column;
import dev.weir.rows.RowType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.ToIntBiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of one table in one stream.
 *
 * @param snapshotDone whether Kafka has a complete snapshot of it
 * @param definitions the last few, oldest first, since a restart rereads part of the log
 * @param snapshotId random, and the same for every attempt at one snapshot
 * @param replacesRows whether the stream may have rows from before that snapshot
 */
public record CapturedTableState(
    @JsonProperty("copied") boolean snapshotDone,
    @JsonProperty("definitions") List<TrackedTableSchema> definitions,
    @JsonProperty("snapshot") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable String snapshotId,
    @JsonProperty("replaces") @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean replacesRows) {
  public static final CapturedTableState UNKNOWN =
      new CapturedTableState(false, List.of(), null, false);
  private static final int MAX_DEFINITIONS = 10;

  /** The state after an event, and the definition to use for the event's rows. */
  public record TableStateUpdate(CapturedTableState state, TrackedTableSchema definition) {}

  /** Whether the stream may have written a row that the table had before this time. */
  public boolean hadRowsBefore(long timeMs) {
    return !definitions.isEmpty()
        && (definitions.size() == MAX_DEFINITIONS || definitions.get(0).sinceMs() <= timeMs);
  }

  public TrackedTableSchema latest() {
    return definitions.get(definitions.size() - 1);
  }

  CapturedTableState withSnapshotDone() {
    return new CapturedTableState(true, definitions, snapshotId, false);
  }

  CapturedTableState withNewSnapshot() {
    boolean hasRows = !definitions.isEmpty() && (snapshotDone || snapshotId != null);
    return new CapturedTableState(false, definitions, UUID.randomUUID().toString(), hasRows);
  }

  /**
   * Compares an event's definition with the known ones, and records it if it is new.
   *
   * @param versionOf assigns a change a schema version above the given one
   */
  public TableStateUpdate observe(
      TrackedTableSchema observed,
      SchemaChangePolicy policy,
      ToIntBiFunction<String, Integer> versionOf) {
    SchemaChangeMode mode = policy.mode();
    if (definitions.isEmpty()) {
      return append(observed);
    }
    TrackedTableSchema latest = latest();
    TrackedTableSchema effective =
        mode == SchemaChangeMode.IGNORE ? keepKnownColumns(latest, observed) : observed;
    if (effective.hasSameSchema(latest)) {
      return new TableStateUpdate(this, latest);
    } else if (effective.sinceMs() <= latest.sinceMs()) {
      // The event is being reread, or the log is behind the snapshot.
      Optional<TrackedTableSchema> earlier =
          definitions.stream().filter(effective::hasSameSchema).reduce((first, last) -> last);
      if (earlier.isPresent() || effective.sinceMs() < latest.sinceMs()) {
        return new TableStateUpdate(this, earlier.orElse(effective));
      }
    }
    boolean changesKey = !effective.hasSameKey(latest);
    String description = effective.describeChangeFrom(latest);
    // Shards share the version of a column change. Each key change must be accepted separately.
    int aboveVersion =
        Math.max(
            latest.change() == null ? 1 : latest.change().version(),
            changesKey ? policy.acceptedVersion() : 1);
    SinkStoppingSchemaChange change =
        changesKey || mode == SchemaChangeMode.ALERT
            ? new SinkStoppingSchemaChange(
                versionOf.applyAsInt(description, aboveVersion), changesKey, false, description)
            : latest.change();
    return append(
        new TrackedTableSchema(effective.columns(), effective.key(), effective.sinceMs(), change));
  }

  private TableStateUpdate append(TrackedTableSchema definition) {
    int dropped = Math.max(0, definitions.size() + 1 - MAX_DEFINITIONS);
    List<TrackedTableSchema> kept =
        Stream.concat(definitions.stream().skip(dropped), Stream.of(definition)).toList();
    return new TableStateUpdate(
        new CapturedTableState(snapshotDone, kept, snapshotId, replacesRows), definition);
  }

  /** The known columns, with the key columns as they are now. */
  private static TrackedTableSchema keepKnownColumns(
      TrackedTableSchema known, TrackedTableSchema observed) {
    Map<String, Column> columns = new LinkedHashMap<>();
    Stream.of(known.type(), observed.type().project(observed.key()))
        .flatMap(type -> type.columns().stream())
        .forEach(column -> columns.put(column.name(), column));
    String columnList = new RowType(List.copyOf(columns.values())).columnList();
    return new TrackedTableSchema(columnList, observed.key(), observed.sinceMs(), null);
  }
}
