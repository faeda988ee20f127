package dev.weir.converters;

import static dev.weir.rows.read.ValueReaders.PLAIN;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import dev.weir.converters.FormatConfig.DecimalEncoding;
import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.DecodeException;
import dev.weir.rows.Json;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.ConnectLogicalTypes;
import dev.weir.rows.read.ComplexTypeJsonReader;
import dev.weir.rows.read.JsonRowReader;
import dev.weir.rows.read.ValueReader;
import dev.weir.rows.read.ValueReaders;
import dev.weir.rows.scan.JsonSlice;
import dev.weir.rows.scan.LazyJsonObject;
import io.debezium.data.Envelope.FieldName;
import io.debezium.data.VariableScaleDecimal;
import io.debezium.time.IsoDate;
import io.debezium.time.IsoTime;
import io.debezium.time.IsoTimestamp;
import io.debezium.time.ZonedTimestamp;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.connect.data.Decimal;
import org.jspecify.annotations.Nullable;

/** The columns that a Debezium event's embedded schema describes, with a reader for each. */
final class DebeziumEmbeddedSchema {

  /** The types of {@code time.precision.mode=isostring}. They end in Z, but are local times. */
  private static final Map<String, ColumnType> ISO_TYPES =
      Map.of(
          IsoDate.SCHEMA_NAME, Plain.DATE,
          IsoTime.SCHEMA_NAME, Temporal.of(Temporal.TimeKind.TIME),
          IsoTimestamp.SCHEMA_NAME, Temporal.of(Temporal.TimeKind.TIMESTAMP));

  /** How a field is sent. An {@code encoded} value needs converting, as a count of days does. */
  private record WireType(ColumnType type, ValueReader reader, boolean encoded) {
    static WireType time(ColumnType type, ValueReader finite, boolean encoded, boolean nested) {
      return new WireType(type, DebeziumTimeReaders.withInfinities(type, finite, !nested), encoded);
    }

    static WireType plain(ColumnType type) {
      return new WireType(type, PLAIN.of(type), false);
    }
  }

  private final Map<String, WireType> wireTypes = new LinkedHashMap<>();
  private final RowType type;

  private DebeziumEmbeddedSchema(LazyJsonObject struct, boolean nested) {
    for (JsonSlice element : struct.get("fields").elements()) {
      LazyJsonObject field = element.fields();
      wireTypes.put(String.valueOf(field.text("field")), wireTypeOf(field, nested));
    }
    // No column is required: the old image of a delete may hold only the key.
    type =
        new RowType(
            wireTypes.entrySet().stream()
                .map(wire -> new Column(wire.getKey(), wire.getValue().type()))
                .toList());
  }

  /** The row's schema within an envelope's, if it describes any column. */
  static Optional<DebeziumEmbeddedSchema> of(JsonSlice envelope) {
    return envelope.fields().get("fields").elements().stream()
        .map(JsonSlice::fields)
        .filter(
            field ->
                FieldName.AFTER.equals(field.text("field"))
                    || FieldName.BEFORE.equals(field.text("field")))
        .map(field -> new DebeziumEmbeddedSchema(field, false))
        .filter(schema -> schema.type.size() > 0)
        .findFirst();
  }

  /** The schema of a row that is in no envelope. */
  static DebeziumEmbeddedSchema ofRow(JsonSlice struct) {
    return new DebeziumEmbeddedSchema(struct.fields(), false);
  }

  /** Reads rows into the declared columns or, if there are none, into this schema's own. */
  JsonRowMapper mapper(Optional<RowType> declared, List<String> keyFields, ValueReaders fallback) {
    if (declared.isPresent()) {
      return new JsonToStructRowMapper(
          declared.get(), column -> readerAs(column, fallback), keyFields, false, fallback.rules());
    }
    for (String field : keyFields) {
      if (type.find(field).isEmpty()) {
        throw ChangeEventRows.missingKeyColumn(field);
      }
    }
    return new JsonToStructRowMapper(type, this::reader, keyFields, true, fallback.rules());
  }

  private ValueReader reader(Column column) {
    return requireNonNull(wireTypes.get(column.name())).reader();
  }

  /** Reads a column that the user declared: first as it was sent, then into the user's type. */
  private ValueReader readerAs(Column declared, ValueReaders fallback) {
    OptionalInt position = type.find(declared.name());
    if (position.isEmpty()) {
      return fallback.of(declared.type());
    }
    WireType wire = requireNonNull(wireTypes.get(type.column(position.getAsInt()).name()));
    ValueReader target =
        DebeziumTimeReaders.withInfinities(
            declared.type(),
            new ValueReaders(fallback.timeOptions(), fallback.rules()).of(declared.type()),
            false);
    boolean isTime = wire.type() instanceof Temporal || wire.type() == Plain.DATE;
    boolean keepNumeric = declared.type().isNumber() && isTime;
    if (!wire.encoded() || keepNumeric) {
      if (wire.type() == Plain.STRING && declared.type().isNumber()) {
        // As decimal.handling.mode=string sends it.
        return new DebeziumDecimalReader(target, 0, Optional.of(DecimalEncoding.TEXT));
      }
      return wire.type() == Plain.STRING || keepNumeric ? target : fallback.of(declared.type());
    }
    return new ValueReader() {
      @Override
      public @Nullable Object parse(String text) {
        return target.parse(text);
      }

      @Override
      public @Nullable Object read(JsonParser parser) throws IOException {
        Object value = wire.reader().read(parser);
        // ISO text may have more digits than its wire type keeps.
        if (value instanceof TemporalAccessor
            && declared.type() instanceof Temporal
            && parser.getText().endsWith("Z")) {
          return parse(DebeziumTimeReaders.withoutZ(parser.getText()));
        }
        return value == null ? null : parse(Json.plainText(value));
      }
    };
  }

  private static WireType wireTypeOf(LazyJsonObject field, boolean nested) {
    String name = field.text("name");
    ConnectLogicalTypes.NumericTimeType timeType = ConnectLogicalTypes.numericTime(name);
    if (timeType != null) {
      return numericTime(timeType, nested);
    } else if (Decimal.LOGICAL_NAME.equals(name)) {
      return decimal(field.get("parameters").fields());
    } else if (VariableScaleDecimal.LOGICAL_NAME.equals(name)) {
      // Each value has a scale of its own, which no decimal column can keep.
      return new WireType(
          Plain.STRING,
          new DebeziumDecimalReader(text -> text, 0, Optional.of(DecimalEncoding.TEXT)),
          true);
    } else if (ZonedTimestamp.SCHEMA_NAME.equals(name) && !nested) {
      ColumnType instant = Temporal.of(Temporal.TimeKind.TIMESTAMP_TZ);
      return WireType.time(
          instant, CanalMysqlTypes.withTextFallback(instant, PLAIN.of(instant)), false, false);
    } else if (name != null && ISO_TYPES.containsKey(name)) {
      ColumnType type = ISO_TYPES.get(name);
      ValueReader wallClock = PLAIN.of(type);
      return WireType.time(
          type, text -> wallClock.parse(DebeziumTimeReaders.withoutZ(text)), true, nested);
    }
    return switch (String.valueOf(field.text("type"))) {
      case "boolean" -> WireType.plain(Plain.BOOLEAN);
      case "int8" -> WireType.plain(Plain.TINYINT);
      case "int16" -> WireType.plain(Plain.SMALLINT);
      case "int32" -> WireType.plain(Plain.INT);
      case "int64" -> WireType.plain(Plain.BIGINT);
      case "float", "float32" -> WireType.plain(Plain.FLOAT);
      case "double", "float64" -> WireType.plain(Plain.DOUBLE);
      case "bytes" -> WireType.plain(Plain.BYTES);
      case "array" -> array(wireTypeOf(field.get("items").fields(), true));
      case "map" ->
          "string".equals(field.get("keys").fields().text("type"))
              ? map(wireTypeOf(field.get("values").fields(), true))
              : WireType.plain(Plain.STRING);
      case "struct" -> struct(new DebeziumEmbeddedSchema(field, true));
      default -> WireType.plain(Plain.STRING);
    };
  }

  /** A time outside a day needs text. Only a top-level column can switch to that for one row. */
  private static WireType numericTime(
      ConnectLogicalTypes.NumericTimeType timeType, boolean nested) {
    boolean asText = nested && timeType.type().is(Temporal.TimeKind.TIME);
    ValueReader reader =
        text -> {
          try {
            Object value = timeType.converter().apply(DebeziumValueReaders.parseLong(text));
            int year =
                value instanceof TemporalAccessor time && time.isSupported(ChronoField.YEAR)
                    ? time.get(ChronoField.YEAR)
                    : 0;
            if (year < 0 || year > 9999) {
              throw new DateTimeException("the year " + year);
            }
            return asText ? Json.plainText(value) : value;
          } catch (DateTimeException | ArithmeticException e) {
            throw DecodeException.invalidValue(
                timeType.type(), text, ": it falls outside the years 0 to 9999; declare it bigint");
          }
        };
    return WireType.time(
        asText ? Plain.STRING : timeType.type(),
        text -> text.isBlank() ? null : reader.parse(text),
        true,
        nested);
  }

  private static WireType decimal(LazyJsonObject parameters) {
    try {
      int scale = Integer.parseInt(requireNonNullElse(parameters.text(Decimal.SCALE_FIELD), "0"));
      String precision = parameters.text("connect.decimal.precision");
      int digits =
          precision == null
              ? ColumnType.Decimal.MAX_PRECISION
              : Integer.parseInt(precision) - Math.min(scale, 0);
      ColumnType type = new ColumnType.Decimal(Math.max(digits, scale), Math.max(scale, 0));
      return new WireType(
          type,
          new DebeziumDecimalReader(PLAIN.of(type), scale, Optional.of(DecimalEncoding.BASE64)),
          true);
    } catch (IllegalArgumentException e) {
      throw new DecodeException(
          "the event's schema has a decimal with no valid scale and precision");
    }
  }

  private static WireType array(WireType element) {
    ColumnType type = new ColumnType.ArrayOf(element.type());
    return new WireType(
        type, ComplexTypeJsonReader.ofArray(type, element.reader()), element.encoded());
  }

  private static WireType map(WireType value) {
    ColumnType type = new ColumnType.MapOf(Plain.STRING, value.type());
    return new WireType(
        type, ComplexTypeJsonReader.ofMap(type, text -> text, value.reader()), value.encoded());
  }

  private static WireType struct(DebeziumEmbeddedSchema fields) {
    if (fields.type.size() == 0) {
      return WireType.plain(Plain.STRING);
    }
    return new WireType(
        fields.type,
        ComplexTypeJsonReader.ofRow(new JsonRowReader(fields.type, fields::reader)),
        fields.wireTypes.values().stream().anyMatch(WireType::encoded));
  }
}
