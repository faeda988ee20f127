package dev.weir.rows.read;

import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.RowType;
import dev.weir.rows.UnreadableException;
import java.util.Base64;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compiles types into readers. A format with spellings of its own overrides {@link #scalar}. */
public class ValueReaders {
  private final ReadRules rules;

  public ValueReaders(ReadRules rules) {
    this.rules = rules;
  }

  public final ReadRules rules() {
    return rules;
  }

  public final ValueReader of(ColumnType type) {
    if (type instanceof ColumnType.ArrayOf array) {
      return ContainerReader.ofArray(array, of(array.element()));
    } else if (type instanceof ColumnType.MapOf map) {
      return ContainerReader.ofMap(map, of(map.key()), of(map.value()));
    } else if (type instanceof RowType row) {
      return ContainerReader.ofRow(row(row));
    }
    return scalar(type);
  }

  public final RowReader row(RowType type) {
    return new RowReader(type, column -> of(column.type()));
  }

  protected ValueReader scalar(ColumnType type) {
    if (type == Plain.STRING) {
      return text -> text;
    } else if (type.isInteger()) {
      return new IntegerReader((Plain) type);
    } else if (type.is(Temporal.Kind.TIMESTAMP) || type.is(Temporal.Kind.TIMESTAMP_TZ)) {
      return new TimestampReader((Temporal) type, rules);
    }
    Function<String, @Nullable Object> parser = textParser(type);
    if (type == Plain.BYTES) {
      // No bytes at all are written as "", and must be read again as they were.
      return text -> parser.apply(text.strip());
    }
    return text -> text.isBlank() ? null : parser.apply(text.strip());
  }

  private Function<String, @Nullable Object> textParser(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return text -> Numbers.fit(Numbers.parse(text, decimal), decimal);
    } else if (type instanceof Temporal time) {
      return text -> TimeText.time(text, time);
    } else if (type == Plain.DATE) {
      return text -> TimeText.date(text, rules);
    } else if (type == Plain.BOOLEAN) {
      return ValueReaders::flag;
    } else if (type == Plain.BYTES) {
      return ValueReaders::base64;
    }
    return text -> Numbers.floating(text, type);
  }

  private static Boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw UnreadableException.notA(Plain.BOOLEAN, text, "; use true, false, 1 or 0");
    };
  }

  private static byte[] base64(String text) {
    try {
      return Base64.getDecoder().decode(text.replace("\r", "").replace("\n", ""));
    } catch (IllegalArgumentException e) {
      throw new UnreadableException(
          UnreadableException.quote(text) + " is not base64, as bytes must be");
    }
  }
}
