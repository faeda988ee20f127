package dev.weir.capture.row;

import dev.weir.capture.row.CapturedChange.ChangeEventKind;
import dev.weir.capture.row.InvalidDatePolicy.InvalidDate;
import dev.weir.rows.ChangeOperation;
import dev.weir.rows.Column;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.Row;
import dev.weir.rows.connect.RowBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Converts one table's changes into rows, for one definition of the table. */
public final class ChangeRowConverter {
  private final String table;
  private final RowType type;
  private final int[] positions;
  private final RowBuilder builder;
  private final InvalidDatePolicy invalidDates;

  /**
   * Creates a converter for changes that have {@code tableColumns}.
   *
   * @param columns the rows' columns. One that the table lacks is null, and the others get the
   *     table's types
   */
  public ChangeRowConverter(
      QualifiedTableName table,
      RowType tableColumns,
      RowType columns,
      List<String> key,
      InvalidDatePolicy invalidDates) {
    this.table = table.toString();
    this.invalidDates = invalidDates;
    positions = columns.names().stream().mapToInt(tableColumns.names()::indexOf).toArray();
    List<Column> typed = new ArrayList<>();
    for (int i = 0; i < positions.length; i++) {
      Column column = positions[i] < 0 ? columns.column(i) : tableColumns.column(positions[i]);
      typed.add(new Column(column.name(), column.type()));
    }
    type = new RowType(List.copyOf(typed));
    builder = new RowBuilder(type, key, true);
  }

  /** Converts a change to the new row or a tombstone. A changed key yields both. */
  public List<Row> toUpserts(CapturedChange change, boolean counterparts) {
    if (change.kind() == ChangeEventKind.DELETE) {
      return List.of(tombstone(row(change.before(), ChangeOperation.DELETE)));
    } else if (change.kind() != ChangeEventKind.UPDATE) {
      return toRetractions(change, false);
    }
    Row before = row(change.before(), ChangeOperation.UPDATE_BEFORE);
    Row after = row(change.after(), ChangeOperation.UPDATE_AFTER);
    return Arrays.equals(before.keyJson(), after.keyJson())
        ? List.of(counterparts ? after.pairedWith(before) : after)
        : List.of(tombstone(before), after.asChange(ChangeOperation.INSERT, table));
  }

  /**
   * Converts a snapshot's row to an update whose old row is unknown. A filter drops an insert that
   * does not match, but turns this into a tombstone, which removes an earlier version that did.
   */
  public Row toReplacement(CapturedChange snapshotRow) {
    return row(snapshotRow.after(), ChangeOperation.UPDATE_AFTER);
  }

  /** Converts a change to full rows. An update yields the old row and then the new one. */
  public List<Row> toRetractions(CapturedChange change, boolean counterparts) {
    return switch (change.kind()) {
      case SNAPSHOT, INSERT -> List.of(row(change.after(), ChangeOperation.INSERT));
      case DELETE -> List.of(row(change.before(), ChangeOperation.DELETE));
      case TRUNCATE -> List.of();
      case UPDATE -> {
        Row before = row(change.before(), ChangeOperation.UPDATE_BEFORE);
        Row after = row(change.after(), ChangeOperation.UPDATE_AFTER);
        yield counterparts
            ? List.of(before.pairedWith(after), after.pairedWith(before))
            : List.of(before, after);
      }
    };
  }

  private Row tombstone(Row row) {
    return new Row(
        row.key(), SchemaAndValue.NULL, row.columns(), ChangeOperation.DELETE, table, null, null);
  }

  private Row row(@Nullable Object[] image, ChangeOperation op) {
    @Nullable Object[] values = new Object[positions.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = positions[i] < 0 ? null : image[positions[i]];
      if (values[i] instanceof InvalidDate date) {
        values[i] = invalidDates.resolve(date, type.column(i).name());
      }
    }
    return builder.build(values).asChange(op, table);
  }
}
