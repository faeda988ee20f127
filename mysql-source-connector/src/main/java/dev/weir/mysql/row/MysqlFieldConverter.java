package dev.weir.mysql.row;

import static dev.weir.rows.connect.ConnectLogicalTypes.toColumnValue;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.Json;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.ConnectJsonWriter;
import dev.weir.rows.connect.ConnectLogicalTypes;
import io.debezium.data.Bits;
import io.debezium.time.Year;
import io.debezium.time.ZonedTimestamp;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Maps a Debezium field to a column type, and converts the field's values to that type. */
record MysqlFieldConverter(ColumnType type, UnaryOperator<Object> conversion) {
  private static final ColumnType UNSIGNED_BIGINT = new ColumnType.Decimal(20, 0);

  static MysqlFieldConverter of(Schema schema) {
    String name = String.valueOf(schema.name());
    ConnectLogicalTypes.NumericTimeType time = ConnectLogicalTypes.numericTime(name);
    if (time != null) {
      return new MysqlFieldConverter(time.type(), value -> toColumnValue(schema, value));
    }
    Optional<MysqlDateType> date = MysqlDateType.forSchemaName(name);
    if (date.isPresent()) {
      return new MysqlFieldConverter(
          date.get().columnType(), text -> date.get().parse((String) text));
    }
    return switch (name) {
      case ZonedTimestamp.SCHEMA_NAME ->
          new MysqlFieldConverter(
              Temporal.of(Temporal.TimeKind.TIMESTAMP_TZ, 6),
              text -> OffsetDateTime.parse((String) text).toInstant());
      // A YEAR starts at 1901. Debezium reads the binlog's 0000 as 1900.
      case Year.SCHEMA_NAME ->
          new MysqlFieldConverter(
              Plain.INT, year -> year.equals(1900) ? 0L : ((Number) year).longValue());
      case Decimal.LOGICAL_NAME -> forDecimal(schema);
      case Bits.LOGICAL_NAME ->
          forBits(Integer.parseInt(schema.parameters().getOrDefault(Bits.LENGTH_FIELD, "64")));
      case io.debezium.data.Json.LOGICAL_NAME ->
          new MysqlFieldConverter(Plain.STRING, text -> compactJson((String) text));
      default -> forType(schema);
    };
  }

  @Nullable Object convert(@Nullable Object value) {
    return value == null ? null : conversion.apply(value);
  }

  private static MysqlFieldConverter forType(Schema schema) {
    UnaryOperator<Object> toLong = value -> ((Number) value).longValue();
    return switch (schema.type()) {
      case INT8 -> new MysqlFieldConverter(Plain.TINYINT, toLong);
      case INT16 -> new MysqlFieldConverter(Plain.SMALLINT, toLong);
      case INT32 -> new MysqlFieldConverter(Plain.INT, toLong);
      case INT64 -> new MysqlFieldConverter(Plain.BIGINT, toLong);
      case FLOAT32 -> new MysqlFieldConverter(Plain.FLOAT, value -> value);
      case FLOAT64 -> new MysqlFieldConverter(Plain.DOUBLE, value -> value);
      case BOOLEAN -> new MysqlFieldConverter(Plain.BOOLEAN, value -> value);
      case STRING -> new MysqlFieldConverter(Plain.STRING, value -> value);
      case BYTES -> new MysqlFieldConverter(Plain.BYTES, MysqlFieldConverter::toBytes);
      case ARRAY -> forArray(of(schema.valueSchema()));
      case STRUCT -> forStruct(schema);
      case MAP ->
          new MysqlFieldConverter(
              Plain.STRING, value -> new String(ConnectJsonWriter.bytes(schema, value), UTF_8));
    };
  }

  private static MysqlFieldConverter forDecimal(Schema schema) {
    int scale = Integer.parseInt(requireNonNull(schema.parameters().get(Decimal.SCALE_FIELD)));
    int precision =
        Integer.parseInt(schema.parameters().getOrDefault("connect.decimal.precision", "65"));
    return new MysqlFieldConverter(
        new ColumnType.Decimal(precision, scale), value -> ((BigDecimal) value).setScale(scale));
  }

  /** Debezium reverses MySQL's byte order. A number has no such ambiguity, so bits become one. */
  private static MysqlFieldConverter forBits(int length) {
    ToLongFunction<Object> toLong =
        value ->
            ByteBuffer.wrap(Arrays.copyOf(toBytes(value), Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    return length < Long.SIZE
        ? new MysqlFieldConverter(Plain.BIGINT, toLong::applyAsLong)
        : new MysqlFieldConverter(
            UNSIGNED_BIGINT,
            value -> new BigDecimal(Long.toUnsignedString(toLong.applyAsLong(value))));
  }

  /** A snapshot formats JSON with spaces, and the binlog without. */
  private static String compactJson(String json) {
    byte[] compact =
        Json.read(
            json.getBytes(UTF_8),
            parser -> {
              parser.nextToken();
              return Json.compact(parser);
            });
    return new String(compact, UTF_8);
  }

  private static MysqlFieldConverter forArray(MysqlFieldConverter element) {
    return new MysqlFieldConverter(
        new ColumnType.ArrayOf(element.type),
        value -> ((List<?>) value).stream().map(element::convert).toList());
  }

  /** Converts a geometry, or a table's whole row. */
  private static MysqlFieldConverter forStruct(Schema schema) {
    Map<String, MysqlFieldConverter> converters = new LinkedHashMap<>();
    List<Column> columns = new ArrayList<>();
    schema.fields().forEach(field -> converters.put(field.name(), of(field.schema())));
    converters.forEach((name, converter) -> columns.add(new Column(name, converter.type)));
    return new MysqlFieldConverter(
        new RowType(List.copyOf(columns)),
        value -> {
          Map<String, @Nullable Object> fields = new LinkedHashMap<>();
          converters.forEach(
              (name, converter) ->
                  fields.put(name, converter.convert(((Struct) value).getWithoutDefault(name))));
          return fields;
        });
  }

  private static byte[] toBytes(Object value) {
    return (byte[]) toColumnValue(null, value);
  }
}
