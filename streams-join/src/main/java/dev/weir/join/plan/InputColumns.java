package dev.weir.join.plan;

import dev.weir.expressions.Types;
import dev.weir.options.OptionException;
import dev.weir.options.Settings;
import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.RowType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One side's columns while a join is compiled, and which of them its rows must carry along. */
final class InputColumns {
  private final Side side;
  private final RowType schema;
  private final RowType key;
  private final Column time;
  private final List<Column> carried = new ArrayList<>();

  InputColumns(Side side, Settings settings) {
    this.side = side;
    schema = RowType.parse(settings.getString(side.option(JoinOptions.SCHEMA)));
    String keyOption = side.option(JoinOptions.KEY);
    String timeOption = side.option(JoinOptions.TIME);
    key =
        OptionException.blame(
            keyOption,
            () ->
                schema.project(
                    settings.getList(keyOption).stream().map(InputColumns::unquoted).toList()));
    time =
        OptionException.blame(
            timeOption,
            () -> schema.column(schema.positionOf(unquoted(settings.getString(timeOption)))));
    if (!timeIsInstant() && !time.type().is(ColumnType.Temporal.Kind.TIMESTAMP)) {
      throw new OptionException(
          timeOption,
          "%s is declared %s; declare it timestamp, which reads epoch numbers and text alike"
              .formatted(time.name(), time.type()));
    }
  }

  private static String unquoted(String name) {
    return name.replaceAll("^`(.*)`$", "$1");
  }

  /** Refuses keys and times that cannot be compared with the other side's. */
  void requireFits(InputColumns left) {
    if (key.size() != left.key.size()) {
      throw new OptionException(
          side.option(JoinOptions.KEY),
          "has %d columns, but the left key has %d".formatted(key.size(), left.key.size()));
    } else if (timeIsInstant() != left.timeIsInstant()) {
      throw new OptionException(
          side.option(JoinOptions.TIME),
          "is %s, but the left time is %s; declare both the same"
              .formatted(time.type(), left.time.type()));
    }
    for (int i = 0; i < key.size(); i++) {
      if (!key.column(i).type().isScalar()
          || Types.common(left.key.column(i).type(), key.column(i).type()).isEmpty()) {
        throw new OptionException(
            side.option(JoinOptions.KEY),
            "\"%s\" cannot be compared with the left \"%s\""
                .formatted(key.column(i), left.key.column(i)));
      }
    }
  }

  /** Has rows carry a column, and gives the number of its cell. */
  int carry(Column column) {
    if (!carried.contains(column)) {
      carried.add(column);
    }
    return carried.indexOf(column);
  }

  Optional<Column> find(String name) {
    return schema.find(name).stream().mapToObj(schema::column).findFirst();
  }

  Side side() {
    return side;
  }

  RowType schema() {
    return schema;
  }

  RowType key() {
    return key;
  }

  Column time() {
    return time;
  }

  RowType carried() {
    return new RowType(carried);
  }

  boolean timeIsInstant() {
    return time.type().is(ColumnType.Temporal.Kind.TIMESTAMP_TZ);
  }
}
