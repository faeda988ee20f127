package dev.weir.iceberg.write;

import dev.weir.iceberg.convert.IcebergRowLayout;
import dev.weir.iceberg.options.IcebergOptions;
import dev.weir.iceberg.options.IcebergTableColumns;
import dev.weir.iceberg.table.IcebergSinkState;
import dev.weir.iceberg.table.IcebergTableManager;
import dev.weir.rows.DecodeException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.WeakHashMap;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * A table as the conversion of records sees it: whether rows fit it, and which records it already
 * has.
 */
final class IcebergTargetTable {
  private static final String SOURCE_TABLE = "weir.source-table";

  /** Offsets restart in a recreated topic, but its changes must still sort after the old ones. */
  private static final long ORDERS_PER_TOPIC = 1_000_000_000_000_000L;

  private final String name;
  private final Table table;
  private final UUID uuid;
  private final List<String> key;
  private final IcebergOptions options;
  private final IcebergSinkState stateAtOpen;
  private final Map<String, Long> firstOrders = new HashMap<>();

  /** For each layout that was seen, why it does not fit, if it does not. */
  private final Map<IcebergRowLayout, Optional<String>> refusals = new WeakHashMap<>();

  /** Creates the table for its first row, if it is missing. */
  IcebergTargetTable(IcebergRowLayout first, IcebergTableManager tables, IcebergOptions options) {
    this.options = options;
    name = first.table();
    table = tables.loadOrCreate(name, first.columns(), first.key());
    uuid = table.uuid();
    key = first.key();
    stateAtOpen =
        IcebergSinkState.readOrEmpty(
            ((HasTableOperations) table).operations().current(),
            options.connector(),
            options.writeMode());
    boolean isChangeLog = table.schema().findField(IcebergTableColumns.OP) != null;
    if (stateAtOpen.writeMode() != options.writeMode() || (options.isUpsert() && isChangeLog)) {
      throw new ConnectException(
          "it was written with another write.mode; give the sink a new name and a new table");
    } else if (options.isUpsert() && TableUtil.formatVersion(table) < 2) {
      throw new ConnectException(
          "it has format version 1, which cannot delete rows; set its property format-version to"
              + " 2");
    }
  }

  String name() {
    return name;
  }

  UUID uuid() {
    return uuid;
  }

  List<String> key() {
    return key;
  }

  IcebergSinkState stateAtOpen() {
    return stateAtOpen;
  }

  /**
   * Alters the table for rows of this layout.
   *
   * @throws DecodeException if a column cannot hold their values
   */
  void prepareFor(IcebergRowLayout layout) {
    Optional<String> refusal = refusals.computeIfAbsent(layout, this::alterFor);
    if (refusal.isPresent()) {
      throw new DecodeException(refusal.get());
    }
  }

  /** The {@code weir_order} of a topic's offset 0. */
  long firstOrder(String topicId) {
    return firstOrders.computeIfAbsent(
        topicId, id -> IcebergTableManager.topicNumber(table, id) * ORDERS_PER_TOPIC);
  }

  private Optional<String> alterFor(IcebergRowLayout layout) {
    if (options.table().namesSourceTable()) {
      claimFor(layout.sourceTable().orElseThrow());
    }
    Set<String> identifiers = new TreeSet<>(table.schema().identifierFieldNames());
    List<String> tableKey = identifiers.isEmpty() ? key : List.copyOf(identifiers);
    if (options.isUpsert() && !tableKey.equals(layout.key())) {
      throw new ConnectException(
          "its key is %s, but rows have the key %s; change its identifier fields, or use a new table"
              .formatted(tableKey, layout.key()));
    }
    try {
      IcebergTableManager.ensureColumns(table, layout.columns());
      return Optional.empty();
    } catch (DecodeException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  /** Two source tables can give the same name, and their rows would replace each other. */
  private void claimFor(String source) {
    String owner = table.properties().get(SOURCE_TABLE);
    if (owner == null) {
      table.updateProperties().set(SOURCE_TABLE, source).commit();
    } else if (!owner.equals(source)) {
      throw new ConnectException(
          ("it holds the rows of %s, and would get those of %s too; add {database} or {schema} to"
                  + " the option table. If the source table was renamed, remove the table"
                  + " property %s")
              .formatted(owner, source, SOURCE_TABLE));
    }
  }
}
