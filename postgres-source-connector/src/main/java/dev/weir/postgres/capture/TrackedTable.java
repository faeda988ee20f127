package dev.weir.postgres.capture;

import static java.util.Objects.requireNonNull;

import dev.weir.capture.route.TableRoute;
import dev.weir.capture.row.QualifiedTableName;
import dev.weir.connector.schemachange.SchemaChangePolicy.SchemaChangeMode;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.capture.StoredTableCapture.ScanPosition;
import dev.weir.postgres.capture.TableFingerprint.PartitionFingerprint;
import dev.weir.postgres.server.CatalogTable;
import dev.weir.postgres.server.CatalogTable.CatalogPartition;
import dev.weir.postgres.server.TransactionSnapshot;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One table of one stream: its route, its fingerprint, and how far its snapshot is.
 *
 * <p>A snapshot has a position {@code from}, and sees every commit before it. A row that changes
 * later comes from the log, and is left out of the snapshot if its change is read first. A row that
 * does not change stays in its block, so a scan can resume at a block. The slot stays at {@code
 * from} until Kafka has the snapshot, so that after a crash the changed rows are known again.
 */
final class TrackedTable implements SnapshotWaitQueue.SnapshotCandidate {
  static final String KEY_PREFIX = "tables/";

  private final TableRoute route;
  private final CompactedStateTopic topic;
  private final Map<Long, Long> formerPartitions;
  private final JoinedPartitions joined;
  private final Map<Long, ScanPosition> scanned;

  /** The partitions whose rows are queued, whether or not Kafka has them yet. */
  private final Set<Long> queued = new HashSet<>();

  private @Nullable TableFingerprint fingerprint;
  private @Nullable CatalogTable catalog;
  private @Nullable String snapshotId;
  private long skipBefore;
  private long from;
  private boolean capturable;
  private @Nullable RunningScan scan;

  private record RunningScan(long partition, TransactionSnapshot sees) {}

  TrackedTable(TableRoute route, CompactedStateTopic topic) {
    this.route = route;
    this.topic = topic;
    StoredTableCapture stored =
        topic
            .get(keyOf(route), StoredTableCapture.class)
            .orElseGet(() -> StoredTableCapture.empty(route.table()));
    snapshotId = route.storedState().snapshotId();
    boolean sameSnapshot = Objects.equals(snapshotId, stored.snapshotId());
    fingerprint = stored.fingerprint();
    formerPartitions = new TreeMap<>(stored.formerPartitions());
    joined = new JoinedPartitions(stored.joinedPartitions());
    skipBefore = stored.skipBefore();
    from = sameSnapshot ? stored.from() : 0;
    scanned = new TreeMap<>(sameSnapshot ? stored.scanned() : Map.of());
  }

  static String keyOf(TableRoute route) {
    return KEY_PREFIX + route.options().name() + "/" + route.table();
  }

  TableRoute route() {
    return route;
  }

  /** Null if the table no longer exists. */
  @Nullable CatalogTable catalog() {
    return catalog;
  }

  @Override
  public String name() {
    return route.table().toString();
  }

  @Override
  public long from() {
    return from;
  }

  @Override
  public @Nullable String snapshotId() {
    return snapshotId;
  }

  @Override
  public boolean canTakeSnapshot() {
    return route.needsSnapshot() && capturable;
  }

  /**
   * Reacts to what the catalog has now.
   *
   * @param table null if it does not exist
   * @param lsn a position after the statements that made it so
   */
  void update(@Nullable CatalogTable table, boolean isCapturable, long lsn, long timeMs) {
    catalog = table;
    capturable = isCapturable;
    TableFingerprint earlier = fingerprint;
    TableFingerprint now = table == null ? null : TableFingerprint.of(table);
    if (Objects.equals(now, earlier)) {
      return;
    }
    if (earlier == null) {
      requestSnapshot();
    } else if (now == null) {
      route.recordRemoval("was found dropped or renamed", timeMs);
      losePartitions(earlier, earlier.partitions(), lsn);
    } else {
      compare(earlier, now, lsn, timeMs);
    }
    fingerprint = now;
    store();
  }

  private void compare(TableFingerprint earlier, TableFingerprint now, long lsn, long timeMs) {
    Optional<String> removal = now.removalSince(earlier);
    removal.ifPresent(description -> route.recordRemoval(description, timeMs));
    losePartitions(earlier, earlier.partitionsNotIn(now), lsn);
    now.partitionsNotIn(earlier).forEach(each -> joined.add(each.oid()));
    boolean evolves = route.options().schemaPolicy().mode() != SchemaChangeMode.IGNORE;
    if (!now.continues(earlier)
        || (evolves && now.hasOtherValuesThan(earlier))
        || (removal.isPresent() && hasNoRows())) {
      requestSnapshot();
    }
  }

  private void losePartitions(TableFingerprint table, List<PartitionFingerprint> lost, long lsn) {
    for (PartitionFingerprint partition : lost) {
      scanned.remove(partition.oid());
      joined.leave(partition.oid(), lsn);
      if (partition.oid() != table.oid()) {
        formerPartitions.put(partition.oid(), lsn);
      }
    }
  }

  boolean hasNewPartitions() {
    return joined.hasNew();
  }

  /** Waits for a running snapshot, whose rows would get other ids if it started again. */
  void requestSnapshotOfNewPartitions() {
    if (joined.hasNew() && route.storedState().snapshotDone()) {
      restartSnapshot();
      store();
    }
  }

  /** For each partition whose changes belong to this table, the position up to which they do. */
  Map<Long, Long> partitions() {
    Map<Long, Long> until = new HashMap<>(formerPartitions);
    if (catalog != null) {
      long own = catalog.oid();
      catalog.partitions().stream()
          .filter(each -> each.oid() != own)
          .forEach(each -> until.put(each.oid(), Long.MAX_VALUE));
    }
    return until;
  }

  /** Requests a snapshot of all partitions, unless one is about to be planned anyway. */
  void requestSnapshot() {
    if (!route.needsSnapshot() || from != 0 || !scanned.isEmpty()) {
      scanned.clear();
      restartSnapshot();
    }
  }

  private void restartSnapshot() {
    route.requestSnapshot();
    snapshotId = route.storedState().snapshotId();
    from = 0;
    scan = null;
    queued.clear();
  }

  /** Chooses {@code from}. A stream with no rows of the table needs no change before that. */
  @Override
  public void planSnapshot(long lsn) {
    from = lsn;
    joined.startAt(lsn);
    if (hasNoRows()) {
      skipBefore = lsn;
      scanned.clear();
    }
    store();
  }

  /**
   * Kafka has the changes before {@code from}. After a crash, they must not overwrite the snapshot.
   */
  void beforeScan() {
    skipBefore = from;
    joined.forgetBefore(from);
    store();
  }

  Optional<CatalogPartition> nextPartition() {
    return requireNonNull(catalog).partitions().stream()
        .filter(each -> !isScanned(each.oid()) && !joined.isNew(each.oid()))
        .findFirst();
  }

  /** Without a primary key, equal rows are numbered from the partition's start. */
  long resumeBlock(CatalogPartition partition) {
    ScanPosition position =
        requireNonNull(catalog).key().isEmpty() ? null : scanned.get(partition.oid());
    return position != null && position.file() == partition.file() ? position.block() : 0;
  }

  /**
   * Notes that a partition's rows are queued, and returns the action to run once Kafka has them.
   */
  Runnable queuedUpTo(CatalogPartition partition, ScanPosition position) {
    if (position.equals(ScanPosition.DONE)) {
      queued.add(partition.oid());
    }
    String current = snapshotId;
    return () -> {
      if (Objects.equals(current, snapshotId)) {
        scanned.put(partition.oid(), position);
      }
    };
  }

  /** Ends the snapshot, and returns the action to run once Kafka has its rows. */
  Runnable endSnapshot() {
    Runnable setDone = route.endSnapshot();
    return () -> {
      store();
      setDone.run();
    };
  }

  boolean skips(long commitLsn, long relation) {
    return commitLsn < skipBefore
        || joined.skips(relation, commitLsn)
        || ((catalog == null || (route.needsSnapshot() && from == 0)) && hasNoRows());
  }

  /** Whether a change takes the place of its row in a snapshot that is still to be read. */
  boolean precedesScan(long commitLsn, long relation) {
    return route.needsSnapshot() && from != 0 && commitLsn >= from && !isScanned(relation);
  }

  /** Whether equal rows are counted, which needs to know exactly which changes a scan sees. */
  boolean countsEqualRows() {
    return catalog != null && catalog.key().isEmpty();
  }

  void startScan(CatalogPartition partition, TransactionSnapshot sees) {
    scan = new RunningScan(partition.oid(), sees);
  }

  /** What the scan of a partition sees, once it has started. */
  Optional<TransactionSnapshot> seenByScanOf(long partition) {
    return Optional.ofNullable(scan)
        .filter(running -> running.partition() == partition)
        .map(RunningScan::sees);
  }

  /** The position that the slot must not pass. */
  long slotLimit() {
    return from == 0 || route.storedState().snapshotDone() ? Long.MAX_VALUE : from;
  }

  /** Writes nothing if nothing has changed. */
  void store() {
    QualifiedTableName name = route.table();
    topic.put(
        keyOf(route),
        new StoredTableCapture(
            name.namespace(),
            name.name(),
            fingerprint,
            formerPartitions,
            joined.stored(),
            skipBefore,
            snapshotId,
            from,
            scanned));
  }

  private boolean isScanned(long partition) {
    return queued.contains(partition) || ScanPosition.DONE.equals(scanned.get(partition));
  }

  private boolean hasNoRows() {
    return route.storedState().definitions().isEmpty();
  }
}
