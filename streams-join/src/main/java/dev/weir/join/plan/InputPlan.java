package dev.weir.join.plan;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.expressions.Expression;
import dev.weir.expressions.Scope;
import dev.weir.expressions.Sql;
import dev.weir.expressions.Types;
import dev.weir.options.OptionException;
import dev.weir.options.Settings;
import dev.weir.rows.Column;
import dev.weir.rows.Json;
import dev.weir.rows.RowType;
import dev.weir.rows.read.ReadRules;
import dev.weir.rows.read.RowReader;
import dev.weir.rows.read.ValueReaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** How one side's records are read: only the columns that the join needs, once. */
public final class InputPlan {
  private final String topic;
  private final RowReader reader;
  private final Expression where;
  private final int timeSlot;
  private final int[] keySlots;
  private final int[] carriedSlots;
  private final List<String> keyNames;
  private final boolean nullKeysMatch;

  InputPlan(InputColumns columns, Settings settings, List<String> keyNames, boolean nullKeysMatch) {
    this.keyNames = keyNames;
    this.nullKeysMatch = nullKeysMatch;
    Side side = columns.side();
    topic = settings.getString(side.option(JoinOptions.TOPIC));
    List<Column> needed = new ArrayList<>();
    timeSlot = slot(needed, columns.time());
    keySlots = columns.key().columns().stream().mapToInt(column -> slot(needed, column)).toArray();
    carriedSlots =
        columns.carried().columns().stream().mapToInt(column -> slot(needed, column)).toArray();
    Scope scope =
        name -> {
          if (!name.qualifier().isEmpty() && !name.qualifier().equalsIgnoreCase(side.toString())) {
            throw new IllegalArgumentException(
                "it sees only the " + side + " side's columns, not " + name);
          }
          Column column = columns.schema().column(columns.schema().positionOf(name.name()));
          return Expression.slot(slot(needed, column), column.type());
        };
    String whereOption = side.option(JoinOptions.WHERE);
    where =
        OptionException.blame(
            whereOption, () -> Sql.condition(settings.optional(whereOption).orElse("true"), scope));
    reader = new ValueReaders(ReadRules.DEFAULT).row(new RowType(needed));
  }

  private static int slot(List<Column> needed, Column column) {
    if (!needed.contains(column)) {
      needed.add(column);
    }
    return needed.indexOf(column);
  }

  public String topic() {
    return topic;
  }

  public @Nullable Object[] read(byte[] json) {
    return reader.read(json, 0, json.length);
  }

  public boolean keeps(@Nullable Object[] row) {
    return where.holds(row);
  }

  public OptionalLong time(@Nullable Object[] row) {
    Object time = row[timeSlot];
    return time == null ? OptionalLong.empty() : OptionalLong.of(Windows.timeOf(time));
  }

  public boolean canMatch(@Nullable Object[] row) {
    for (int slot : keySlots) {
      if (row[slot] == null && !nullKeysMatch) {
        return false;
      }
    }
    return true;
  }

  /** Writes the key as a JSON object. Equal keys get equal bytes, whatever their side and types. */
  public void writeKey(@Nullable Object[] row, JsonGenerator out) throws IOException {
    out.writeStartObject();
    for (int i = 0; i < keySlots.length; i++) {
      Object value = row[keySlots[i]];
      boolean hasFraction =
          value instanceof Number && !(value instanceof Long) && Types.isFinite(value);
      out.writeFieldName(keyNames.get(i));
      Json.write(
          value != null && hasFraction ? Types.decimalOf(value).stripTrailingZeros() : value, out);
    }
    out.writeEndObject();
  }

  /** How many columns a row carries to the output. */
  public int cells() {
    return carriedSlots.length;
  }

  public @Nullable Object cell(@Nullable Object[] row, int cell) {
    return row[carriedSlots[cell]];
  }
}
