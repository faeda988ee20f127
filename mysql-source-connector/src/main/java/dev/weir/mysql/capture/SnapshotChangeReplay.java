package dev.weir.mysql.capture;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.capture.route.TableRoute;
import dev.weir.capture.route.TableRouter;
import dev.weir.capture.row.CapturedChange.ChangeEventKind;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.mysql.ddl.DdlEvent;
import dev.weir.mysql.row.DebeziumChangeEvent;
import dev.weir.mysql.row.MysqlChangeReader;
import dev.weir.mysql.server.BinlogPosition;
import dev.weir.mysql.server.MysqlClient;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Stores, for each pending snapshot, where the first change that was written ahead of it is. After
 * a restart, the reader rereads the binlog from there without writing anything, so that the next
 * attempt leaves out the same rows.
 */
final class SnapshotChangeReplay {
  private static final String PREFIX = "first-changes/";

  private final CompactedStateTopic topic;
  private final TableRouter router;
  private final Map<TableRoute, BinlogPosition> firstChanges = new HashMap<>();
  private final MysqlChangeReader changes = new MysqlChangeReader();
  private @Nullable BinlogPosition end;

  /** The entry on the state topic. */
  record StoredFirstChange(
      @JsonProperty("snapshot") @Nullable String snapshotId,
      @JsonProperty("offset") Map<String, Object> offset) {}

  /** Loads the entries of the pending snapshots, and removes all others. */
  SnapshotChangeReplay(CompactedStateTopic topic, TableRouter router) {
    this.router = router;
    this.topic = topic;
    router
        .awaitingSnapshot()
        .forEach(route -> stored(route).ifPresent(first -> firstChanges.put(route, first)));
    Set<String> keys =
        firstChanges.keySet().stream().map(SnapshotChangeReplay::keyOf).collect(toSet());
    topic.removeIf(key -> key.startsWith(PREFIX) && !keys.contains(key));
  }

  /**
   * Returns where to start reading. Another server's positions cannot be compared, so there the
   * reread changes are written again.
   */
  BinlogPosition startFor(BinlogPosition resume, MysqlClient client, String serverUuid)
      throws SQLException {
    Optional<BinlogPosition> earliest =
        firstChanges.values().stream()
            .filter(resume::hasReached)
            .reduce((one, other) -> one.hasReached(other) ? other : one);
    if (earliest.isEmpty()) {
      return resume;
    } else if (client.gapAfter(earliest.get()).isPresent()) {
      throw new ConnectException(
          "a snapshot was interrupted, and the binlog no longer shows which of its rows were"
              + " written as changes; change the generation of these streams: "
              + firstChanges.keySet().stream()
                  .map(route -> route.options().name())
                  .distinct()
                  .sorted()
                  .collect(joining(", ")));
    }
    end = resume.isOnServer(serverUuid) ? resume : null;
    return earliest.get().transactionStart();
  }

  boolean isRereading() {
    return end != null;
  }

  /** Returns whether the record was handled before the restart, and so needs nothing more. */
  boolean consume(SourceRecord record) {
    if (end == null) {
      return false;
    }
    BinlogPosition position = BinlogPosition.of(record.sourceOffset(), end.serverUuid());
    Optional<DebeziumChangeEvent> event = DebeziumChangeEvent.of(record);
    boolean isStatement =
        event
            .map(change -> change.kind() == ChangeEventKind.TRUNCATE)
            .orElseGet(() -> DdlEvent.of(record).isPresent());
    // A statement's offset is its end, and a row's is the start of its transaction.
    if (isStatement ? !end.hasReached(position) : position.hasReached(end)) {
      end = null;
      return false;
    } else if (event.isPresent() && !isStatement) {
      for (TableRoute route : router.routesFor(event.get().table())) {
        BinlogPosition first = firstChanges.get(route);
        if (first != null && position.hasReachedRow(first)) {
          route.addWritten(changes.read(event.get()));
        }
      }
    }
    return true;
  }

  /** Must be called before a change is written for a route that needs a snapshot. */
  void beforeChange(TableRoute route, BinlogPosition change) {
    BinlogPosition first = firstChanges.get(route);
    if (first == null || !change.hasReachedRow(first)) {
      BinlogPosition earliest = stored(route).filter(change::hasReachedRow).orElse(change);
      topic.put(
          keyOf(route), new StoredFirstChange(route.storedState().snapshotId(), earliest.offset()));
      firstChanges.put(route, earliest);
    }
  }

  /** These routes may have requested another snapshot. */
  void recheck(Collection<TableRoute> routes) {
    routes.forEach(firstChanges::remove);
  }

  private Optional<BinlogPosition> stored(TableRoute route) {
    return topic
        .get(keyOf(route), StoredFirstChange.class)
        .filter(entry -> Objects.equals(entry.snapshotId(), route.storedState().snapshotId()))
        .map(entry -> BinlogPosition.fromStored(entry.offset()));
  }

  private static String keyOf(TableRoute route) {
    return PREFIX + route.options().name() + "/" + route.table();
  }
}
