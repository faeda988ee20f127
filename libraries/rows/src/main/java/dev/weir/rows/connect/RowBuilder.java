package dev.weir.rows.connect;

import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.RowType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Turns the values of one row type into rows with their keys. */
public final class RowBuilder {
  private final RowType type;
  private final RowType keyType;
  private final boolean fromEvent;
  private final int[] keyPositions;
  private final Shape shape;
  private final StructBuilder keys;

  private record Shape(StructBuilder structs, @Nullable String columns) {}

  /**
   * Plans for a type that has all the key fields.
   *
   * @param fromEvent whether the type is the event's own, so that rows must carry it along
   */
  public RowBuilder(RowType type, List<String> keyFields, boolean fromEvent) {
    this.type = type;
    this.fromEvent = fromEvent;
    keyType = type.project(keyFields);
    keyPositions = keyFields.stream().mapToInt(type::positionOf).toArray();
    shape = shapeOf(type);
    keys = new StructBuilder(keyType);
  }

  public boolean hasKey() {
    return keyPositions.length > 0;
  }

  public Row row(@Nullable Object[] values) {
    @Nullable Object[] key = new Object[keyPositions.length];
    Arrays.setAll(key, i -> values[keyPositions[i]]);
    Shape fitting = fromEvent && !fits(type, values) ? shapeOf(widened(type, values)) : shape;
    return new Row(key(key), struct(fitting.structs(), values), fitting.columns());
  }

  /** The key that the values of its fields make. */
  public SchemaAndValue key(@Nullable Object[] values) {
    return hasKey()
        ? struct(
            fromEvent && !fits(keyType, values)
                ? new StructBuilder(widened(keyType, values))
                : keys,
            values)
        : SchemaAndValue.NULL;
  }

  private static SchemaAndValue struct(StructBuilder structs, @Nullable Object[] values) {
    return new SchemaAndValue(structs.schema(), structs.build(values));
  }

  private Shape shapeOf(RowType row) {
    return new Shape(new StructBuilder(row), fromEvent ? row.columnList() : null);
  }

  private static boolean fits(RowType row, @Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof String && row.column(i).type() != ColumnType.Plain.STRING) {
        return false;
      }
    }
    return true;
  }

  /** A value that the event's own type cannot hold, such as a time outside a day, stays text. */
  private static RowType widened(RowType row, @Nullable Object[] values) {
    return new RowType(
        IntStream.range(0, values.length)
            .mapToObj(
                i ->
                    values[i] instanceof String
                        ? new Column(row.column(i).name(), ColumnType.Plain.STRING)
                        : row.column(i))
            .toList());
  }
}
