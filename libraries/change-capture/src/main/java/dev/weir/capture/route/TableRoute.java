package dev.weir.capture.route;

import static java.util.Objects.requireNonNull;

import dev.weir.capture.CaptureStreamOptions;
import dev.weir.capture.row.CapturedChange;
import dev.weir.capture.row.CapturedChange.ChangeEventKind;
import dev.weir.capture.row.ChangeRowConverter;
import dev.weir.capture.row.InvalidDatePolicy;
import dev.weir.capture.row.QualifiedTableName;
import dev.weir.capture.state.CapturedTableState;
import dev.weir.capture.state.CapturedTableState.TableStateUpdate;
import dev.weir.capture.state.StreamStateStore;
import dev.weir.capture.state.TrackedTableSchema;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.rows.ChangeOrder;
import dev.weir.rows.DecodeException;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.Row;
import dev.weir.rows.connect.RowWithHeaders;
import dev.weir.rowtransforms.SourceRowProcessor.ProcessedRows;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns one table's change events into the rows of one stream. */
public final class TableRoute {
  private static final Logger LOG = LoggerFactory.getLogger(TableRoute.class);

  private final QualifiedTableName table;
  private final CapturedStream stream;
  private final Consumer<TableRoute> onSnapshotRequest;
  private final CaptureStreamOptions options;
  private final StreamStateStore state;
  private boolean needsSnapshot;
  private boolean snapshotReplacesRows;
  private @Nullable SnapshotOverlap overlap;
  private @Nullable TableRoutePlan plan;
  private int snapshotRequests;

  /**
   * How events are converted until the table's definition changes.
   *
   * @param identities gives rows all their columns, and their table's own key
   * @param change the schema change that stops the sinks, if any
   */
  private record TableRoutePlan(
      RowType tableColumns,
      ChangeRowConverter converter,
      ChangeRowConverter identities,
      Optional<SinkStoppingSchemaChange> change) {}

  TableRoute(
      QualifiedTableName table, CapturedStream stream, Consumer<TableRoute> onSnapshotRequest) {
    this.onSnapshotRequest = onSnapshotRequest;
    this.table = table;
    this.stream = stream;
    options = stream.options();
    state = stream.state();
    needsSnapshot = !state.get(table.toString()).snapshotDone();
    snapshotReplacesRows = state.get(table.toString()).replacesRows();
  }

  public QualifiedTableName table() {
    return table;
  }

  public CaptureStreamOptions options() {
    return options;
  }

  public boolean needsSnapshot() {
    return needsSnapshot;
  }

  /** Call this before a scan that may not be the first for this snapshot. */
  public void restartScan() {
    overlap().restartScan();
  }

  /** Requests a snapshot, which must be read after the current log position. */
  public void requestSnapshot() {
    onSnapshotRequest.accept(this);
    needsSnapshot = true;
    closeOverlap();
    snapshotRequests++;
    state.requestSnapshot(table.toString());
    snapshotReplacesRows = state.get(table.toString()).replacesRows();
  }

  /** Ends the snapshot, and returns the action to run once Kafka has its rows. */
  public Runnable endSnapshot() {
    needsSnapshot = false;
    closeOverlap();
    int requestsAtEnd = snapshotRequests;
    return () -> {
      if (requestsAtEnd == snapshotRequests) {
        state.setSnapshotDone(table.toString());
      }
    };
  }

  /** Stops the sinks if the stream may have written rows that the table had at this time. */
  public void recordRemoval(String description, long timeMs) {
    stream.recordRemoval(table.toString()::equals, description, timeMs);
  }

  public void countTruncate() {
    stream.count("truncates", 1);
  }

  /** The stored state, which has a snapshot id if a snapshot is needed. */
  public CapturedTableState storedState() {
    if (needsSnapshot() && state.get(table.toString()).snapshotId() == null) {
      state.requestSnapshot(table.toString());
    }
    return state.get(table.toString());
  }

  /**
   * Returns the rows to write.
   *
   * @param id a change's id, or the start of a snapshot row's
   * @param inSnapshot whether a scan that is still to be read may have this change or row too. It
   *     then does not replace the scan's row
   */
  public List<RowWithHeaders> process(CapturedChange event, String id, boolean inSnapshot) {
    if (event.kind() == ChangeEventKind.TRUNCATE) {
      countTruncate();
      return List.of();
    }
    try {
      TableRoutePlan current = planFor(event);
      List<Row> converted = convert(event, current.converter());
      String rowId = id;
      if (event.kind() == ChangeEventKind.SNAPSHOT) {
        TableRowIdentity row = identitiesOf(event, converted).get(0);
        Optional<String> hash = inSnapshot ? overlap().idOfOldRow(row) : overlap().idOfScanned(row);
        if (hash.isEmpty()) {
          return List.of();
        }
        rowId += hash.get();
      } else if (needsSnapshot && !inSnapshot) {
        identitiesOf(event, converted).forEach(overlap()::addChanged);
      }
      ProcessedRows rows =
          options.processor().process(rowId, System.currentTimeMillis(), () -> converted);
      Optional<String> stop = stopReason(current.change()).map(SinkStoppingSchemaChange::toHeader);
      if (stop.isPresent()) {
        rows.kept().forEach(row -> row.headers().addString(RowHeaders.SCHEMA_CHANGE, stop.get()));
      }
      stream.count("rows", rows.kept().size());
      stream.addFiltered(rows.filteredIds());
      return rows.kept();
    } catch (DecodeException e) {
      throw new ConnectException(
          options.topic() + ": a row of " + table + " cannot be converted: " + e.getMessage());
    }
  }

  /** Leaves the rows of a change that the stream has out of a snapshot that is still to be read. */
  public void addWritten(CapturedChange change) {
    identitiesOf(change, convert(change, planFor(change).converter()))
        .forEach(overlap()::addChanged);
  }

  /**
   * Call this for each change to a table with no key that the running scan does not see, after
   * {@link #process}.
   */
  public void addUnseenByScan(CapturedChange change) {
    identitiesOf(change, convert(change, planFor(change).converter()))
        .forEach(overlap()::addUnseen);
  }

  /** Removes the snapshot's temporary files. */
  void closeOverlap() {
    if (overlap != null) {
      overlap.close();
      overlap = null;
    }
  }

  /** What stops the sinks at this table's rows: the stream's removals, its own change, or both. */
  private Optional<SinkStoppingSchemaChange> stopReason(Optional<SinkStoppingSchemaChange> change) {
    Optional<SinkStoppingSchemaChange> removals = stream.removals();
    return removals.isPresent() && change.isPresent()
        ? Optional.of(removals.get().merge(change.get(), table.toString()))
        : removals.or(() -> change);
  }

  private SnapshotOverlap overlap() {
    if (overlap == null) {
      overlap = new SnapshotOverlap(requireNonNull(storedState().snapshotId()));
    }
    return overlap;
  }

  private List<TableRowIdentity> identitiesOf(CapturedChange event, List<Row> converted) {
    return options.keyFields().isEmpty()
        ? converted.stream().map(row -> TableRowIdentity.ofKey(row.keyJson())).toList()
        : planFor(event).identities().toRetractions(event, false).stream()
            .map(TableRowIdentity::of)
            .toList();
  }

  private List<Row> convert(CapturedChange event, ChangeRowConverter converter) {
    boolean counterparts = options.processor().needsCounterparts();
    List<Row> rows;
    try {
      if (!options.upsert()) {
        rows = converter.toRetractions(event, counterparts);
      } else if (counterparts && snapshotReplacesRows && event.kind() == ChangeEventKind.SNAPSHOT) {
        rows = List.of(converter.toReplacement(event));
      } else {
        rows = converter.toUpserts(event, counterparts);
      }
    } catch (DecodeException e) {
      throw options.processor().transforms().redactIfMasked(e);
    }
    ChangeOrder order = event.order();
    return rows.stream().map(row -> row.withOrder(order)).toList();
  }

  @SuppressWarnings("ReferenceEquality") // See CapturedChange.columns.
  private TableRoutePlan planFor(CapturedChange event) {
    if (plan != null && plan.tableColumns() == event.columns()) {
      return plan;
    }
    RowType columns = event.columns();
    CapturedTableState before = state.get(table.toString());
    // A lagging replica will still log changes that are older than its snapshot's time.
    boolean isFirstRow = event.kind() == ChangeEventKind.SNAPSHOT && before.definitions().isEmpty();
    long since = isFirstRow ? 0 : event.timeMs();
    TrackedTableSchema observed =
        new TrackedTableSchema(columns.columnList(), keyColumns(event, before), since, null);
    TableStateUpdate update =
        before.observe(observed, options.schemaPolicy(), state::assignVersion);
    state.put(table.toString(), update.state());
    TrackedTableSchema definition = update.definition();
    if (!update.state().equals(before) && !before.definitions().isEmpty()) {
      String change = definition.describeChangeFrom(before.latest());
      LOG.warn("{}: {} has changed: {}", options.topic(), table, change);
    }
    TableRoutePlan next =
        new TableRoutePlan(
            columns,
            new ChangeRowConverter(
                table, columns, definition.type(), definition.key(), options.invalidDates()),
            new ChangeRowConverter(
                table, columns, columns, event.keyColumns(List.of()), InvalidDatePolicy.TEXT),
            Optional.ofNullable(definition.change()).filter(options.schemaPolicy()::stopsAt));
    // A definition that was treated as outdated is not cached, so the next event checks it again.
    plan = update.state().definitions().contains(definition) ? next : null;
    return next;
  }

  private List<String> keyColumns(CapturedChange event, CapturedTableState known) {
    List<String> lastKnown = known.definitions().isEmpty() ? List.of() : known.latest().key();
    List<String> key =
        options.keyFields().isEmpty() ? event.keyColumns(lastKnown) : options.keyFields();
    if (key.isEmpty()) {
      throw new DecodeException(
          "the table had no primary key when the row was logged. Remove it from the table option,"
              + " and add it back once it has a key and the reader has caught up");
    }
    try {
      List<String> names = event.columns().project(key).names();
      if (options.upsert()) {
        options.processor().transforms().validateTombstoneKey(names);
      }
      return names;
    } catch (IllegalArgumentException e) {
      throw new DecodeException("invalid key: " + e.getMessage());
    }
  }
}
