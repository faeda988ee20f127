package dev.weir.postgres.capture;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.weir.capture.route.TableRouter;
import dev.weir.capture.row.QualifiedTableName;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.log.PgOutputMessage.LoggedRelation;
import dev.weir.postgres.server.CatalogTable;
import dev.weir.postgres.server.PostgresCatalog;
import dev.weir.postgres.server.PostgresCatalog.CatalogSnapshot;
import dev.weir.postgres.server.PostgresClient;
import dev.weir.postgres.server.PostgresErrors;
import dev.weir.postgres.server.PostgresRequirements;
import dev.weir.postgres.server.Publication;
import dev.weir.postgres.server.TransactionSnapshot;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps the streams' tables in step with the catalog, and adds new ones to the publication. A table
 * that cannot be captured yet is reported, and holds up no other.
 */
final class CatalogWatcher {
  private static final Duration REFRESH_INTERVAL = Duration.ofSeconds(5);
  private static final Duration VISIBILITY_TIMEOUT = Duration.ofSeconds(20);

  private final SlotContext context;
  private final PostgresClient client;
  private final TableRouter router;
  private final String user;
  private final Map<QualifiedTableName, List<TrackedTable>> byName = new LinkedHashMap<>();
  private final Map<Long, List<PartitionOwner>> byPartition = new HashMap<>();
  private final Map<Long, QualifiedTableName> currentNames = new HashMap<>();
  private final Map<QualifiedTableName, String> problems = new LinkedHashMap<>();
  private TransactionSnapshot seen = new TransactionSnapshot(0, 0, Set.of());
  private TransactionSnapshot visible = seen;
  private long refreshedNanos;

  private record PartitionOwner(TrackedTable table, long untilLsn) {}

  CatalogWatcher(SlotContext context, PostgresClient client, TableRouter router, String user)
      throws SQLException {
    this.context = context;
    this.client = client;
    this.router = router;
    this.user = user;
    // The stored tables too, since one may have been dropped while the reader was stopped.
    CompactedStateTopic state = context.state();
    for (String key : state.keys()) {
      if (key.startsWith(TrackedTable.KEY_PREFIX)) {
        StoredTableCapture stored = state.get(key, StoredTableCapture.class).orElseThrow();
        track(new QualifiedTableName(stored.schema(), stored.table()));
      }
    }
    Set<String> current =
        tables().stream().map(table -> TrackedTable.keyOf(table.route())).collect(toSet());
    state.removeIf(key -> key.startsWith(TrackedTable.KEY_PREFIX) && !current.contains(key));
    refresh();
  }

  List<TrackedTable> tables() {
    return byName.values().stream().flatMap(List::stream).toList();
  }

  /** The tables that get a relation's changes. A partition's go to its partitioned table. */
  List<TrackedTable> tablesOf(LoggedRelation relation, long commitLsn) {
    List<PartitionOwner> owners = byPartition.get(relation.oid());
    List<TrackedTable> parents =
        owners == null
            ? List.of()
            : owners.stream()
                .filter(owner -> commitLsn < owner.untilLsn())
                .map(PartitionOwner::table)
                .toList();
    return parents.isEmpty() ? tablesNamed(relation, commitLsn) : parents;
  }

  /**
   * A table may be renamed, changed and renamed back between two refreshes. It has been the same
   * table since its snapshot began, so its later changes count under any name.
   */
  private List<TrackedTable> tablesNamed(LoggedRelation relation, long commitLsn) {
    List<TrackedTable> named = byName.getOrDefault(relation.name(), List.of());
    QualifiedTableName current = currentNames.get(relation.oid());
    if (current == null || current.equals(relation.name())) {
      return named;
    }
    Stream<TrackedTable> renamedBack =
        track(current).stream().filter(table -> table.from() != 0 && commitLsn >= table.from());
    return Stream.concat(named.stream(), renamedBack).toList();
  }

  /** Why some table cannot be captured. */
  Optional<String> problem() {
    return problems.values().stream().findFirst();
  }

  void refreshIfDue() throws SQLException {
    if (System.nanoTime() - refreshedNanos > REFRESH_INTERVAL.toNanos()) {
      refresh();
    }
  }

  /** Makes the tables at least as new as a transaction that the log has. */
  void catchUpWith(int xid) throws SQLException, InterruptedException {
    if (!seen.hasEnded(xid)) {
      awaitVisible(xid);
      refresh();
    }
  }

  /** Waits until queries see a transaction that the log has. */
  void awaitVisible(int xid) throws SQLException, InterruptedException {
    long startNanos = System.nanoTime();
    for (int tries = 0; !visible.hasEnded(xid); tries++) {
      if (System.nanoTime() - startNanos > VISIBILITY_TIMEOUT.toNanos()) {
        throw new SQLException(
            "a commit is still waiting, perhaps for a synchronous standby", PostgresErrors.IN_USE);
      }
      Thread.sleep(Math.min(tries, 5));
      visible = client.transactions();
    }
  }

  void refresh() throws SQLException {
    Publication publication = Publication.read(client, context.server().publication());
    PostgresCatalog catalog = new PostgresCatalog(client, publication.name());
    CatalogSnapshot snapshot = catalog.read(context.options().streams());
    problems.clear();
    boolean published = false;
    for (CatalogTable table : snapshot.tables()) {
      published |= table.publishedBy().isEmpty() && publish(table, publication);
    }
    if (published) {
      snapshot = catalog.read(context.options().streams());
    }
    seen = snapshot.transactions();
    visible = seen;
    update(
        snapshot.tables().stream()
            .collect(toMap(CatalogTable::name, table -> table, (a, b) -> a, LinkedHashMap::new)));
    refreshedNanos = System.nanoTime();
  }

  private void update(Map<QualifiedTableName, CatalogTable> existing) throws SQLException {
    long lsn = client.queryOne("SELECT pg_current_wal_insert_lsn() - '0/0'", row -> row.getLong(1));
    long timeMs = client.timeMs();
    existing.keySet().forEach(this::track);
    currentNames.clear();
    existing.forEach((name, table) -> currentNames.put(table.oid(), name));
    byPartition.clear();
    for (TrackedTable tracked : tables()) {
      CatalogTable table = existing.get(tracked.route().table());
      Optional<String> problem = table == null ? Optional.empty() : problemOf(table, tracked);
      problem.ifPresent(text -> problems.put(tracked.route().table(), text));
      tracked.update(
          table, table != null && problem.isEmpty() && !table.publishedBy().isEmpty(), lsn, timeMs);
      if (table == null && tracked.route().needsSnapshot()) {
        context.queue().afterAcked(tracked.endSnapshot());
      }
      tracked
          .partitions()
          .forEach(
              (oid, until) ->
                  byPartition
                      .computeIfAbsent(oid, none -> new ArrayList<>())
                      .add(new PartitionOwner(tracked, until)));
    }
  }

  /** Publishing a table that has no replica identity would make the application's updates fail. */
  private boolean publish(CatalogTable table, Publication publication) throws SQLException {
    if (track(table.name()).stream().allMatch(tracked -> problemOf(table, tracked).isPresent())) {
      return false;
    } else if (!publication.exists()) {
      throw new SQLException(
          "the publication " + publication.name() + " has been dropped", PostgresErrors.IN_USE);
    } else if (!publication.canAdd(table)) {
      problems.put(table.name(), PostgresRequirements.cannotPublish(publication, List.of(table)));
      return false;
    }
    try {
      client.execute(publication.addSql(List.of(table)));
      return true;
    } catch (SQLException e) {
      problems.put(table.name(), PostgresErrors.describeTableError(table.name(), e));
      return false;
    }
  }

  private Optional<String> problemOf(CatalogTable table, TrackedTable tracked) {
    return PostgresRequirements.problemOf(table, tracked.route().options(), user);
  }

  private List<TrackedTable> track(QualifiedTableName name) {
    return byName.computeIfAbsent(
        name,
        any ->
            router.routesFor(name).stream()
                .map(route -> new TrackedTable(route, context.state()))
                .toList());
  }
}
