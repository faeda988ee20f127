package dev.weir.rows.read;

import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.DecodeException;
import dev.weir.rows.RowType;
import java.util.Base64;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds a reader for each type. A format with its own encodings overrides the scalar ones. */
public class ValueReaders {
  /** Reads the JSON that Weir itself writes. */
  public static final ValueReaders PLAIN = new ValueReaders(TimeParsingOptions.DEFAULT);

  private final TimeParsingOptions timeOptions;
  private final ParseRules rules;

  public ValueReaders(TimeParsingOptions timeOptions) {
    this(timeOptions, ParseRules.EXACT);
  }

  public ValueReaders(TimeParsingOptions timeOptions, ParseRules rules) {
    this.rules = rules;
    this.timeOptions = timeOptions;
  }

  public final TimeParsingOptions timeOptions() {
    return timeOptions;
  }

  public final ParseRules rules() {
    return rules;
  }

  public final ValueReader of(ColumnType type) {
    if (type instanceof ColumnType.ArrayOf array) {
      return ComplexTypeJsonReader.ofArray(array, rules.nullable(of(array.element())));
    } else if (type instanceof ColumnType.MapOf map) {
      return ComplexTypeJsonReader.ofMap(map, of(map.key()), rules.nullable(of(map.value())));
    } else if (type instanceof RowType row) {
      return ComplexTypeJsonReader.ofRow(rowReader(row));
    }
    return scalarReader(type);
  }

  public final ValueReader of(Column column) {
    return of(column.type());
  }

  public final JsonRowReader rowReader(RowType type) {
    return new JsonRowReader(type, this::of, rules);
  }

  protected ValueReader scalarReader(ColumnType type) {
    return rules.spellings().restrict(type, rules.scalar(type, exactReader(type)));
  }

  private ValueReader exactReader(ColumnType type) {
    if (type == Plain.STRING) {
      return text -> text;
    } else if (type.isInteger()) {
      return new IntegerReader((Plain) type);
    } else if (type.isTimestamp()) {
      return new TimestampReader((Temporal) type, timeOptions, rules);
    }
    Function<String, @Nullable Object> parser = textParser(type);
    if (type == Plain.BYTES) {
      // Empty bytes are written as "", which must not be read back as null.
      return text -> parser.apply(text.strip());
    }
    return text -> text.isBlank() ? null : parser.apply(text.strip());
  }

  private Function<String, @Nullable Object> textParser(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return text -> NumberParser.rescale(NumberParser.parse(text, decimal), decimal);
    } else if (type instanceof Temporal time) {
      return text -> DateTimeParser.parseTime(text, time, rules);
    } else if (type == Plain.DATE) {
      return text -> DateTimeParser.parseDate(text, timeOptions);
    } else if (type == Plain.BOOLEAN) {
      return ValueReaders::parseBoolean;
    } else if (type == Plain.BYTES) {
      return ValueReaders::parseBase64;
    }
    return text -> NumberParser.parseFloating(text, type);
  }

  private static Boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default ->
          throw DecodeException.invalidValue(Plain.BOOLEAN, text, "; use true, false, 1 or 0");
    };
  }

  private static byte[] parseBase64(String text) {
    try {
      return Base64.getDecoder().decode(text.replace("\r", "").replace("\n", ""));
    } catch (IllegalArgumentException e) {
      throw new DecodeException(DecodeException.quote(text) + " is not base64, as bytes must be");
    }
  }
}
