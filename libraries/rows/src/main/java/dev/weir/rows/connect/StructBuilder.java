package dev.weir.rows.connect;

import dev.weir.rows.ColumnType;
import dev.weir.rows.ColumnType.Plain;
import dev.weir.rows.ColumnType.Temporal;
import dev.weir.rows.Json;
import dev.weir.rows.RowType;
import io.debezium.time.MicroTime;
import io.debezium.time.MicroTimestamp;
import io.debezium.time.NanoTime;
import io.debezium.time.NanoTimestamp;
import io.debezium.time.ZonedTimestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Turns the values of one row type into Structs. */
public final class StructBuilder {
  private final Schema schema;
  private final List<Field> fields;
  private final List<Mapping> mappings;

  /** A column's Connect schema, and the way from its values to Connect's. */
  private record Mapping(Schema schema, UnaryOperator<Object> conversion) {
    @Nullable Object convert(@Nullable Object value) {
      return value == null ? null : conversion.apply(value);
    }
  }

  public StructBuilder(RowType type) {
    this(type, true);
  }

  private StructBuilder(RowType type, boolean required) {
    mappings =
        type.columns().stream().map(column -> mapping(column.type(), column.required())).toList();
    SchemaBuilder struct = SchemaBuilder.struct();
    for (int i = 0; i < type.size(); i++) {
      struct.field(type.column(i).name(), mappings.get(i).schema());
    }
    schema = build(struct, required);
    fields = schema.fields();
  }

  public Schema schema() {
    return schema;
  }

  public Struct build(@Nullable Object[] values) {
    Struct struct = new Struct(schema);
    for (int i = 0; i < values.length; i++) {
      struct.put(fields.get(i), mappings.get(i).convert(values[i]));
    }
    return struct;
  }

  private static Schema build(SchemaBuilder builder, boolean required) {
    return (required ? builder : builder.optional()).build();
  }

  private static Mapping mapping(ColumnType type, boolean required) {
    BiFunction<SchemaBuilder, UnaryOperator<Object>, Mapping> as =
        (builder, conversion) -> new Mapping(build(builder, required), conversion);
    if (type instanceof RowType row) {
      StructBuilder nested = new StructBuilder(row, required);
      return new Mapping(
          nested.schema, value -> nested.build(((Map<?, ?>) value).values().toArray()));
    } else if (type instanceof ColumnType.ArrayOf array) {
      Mapping element = mapping(array.element(), false);
      return as.apply(
          SchemaBuilder.array(element.schema()),
          value -> ((List<?>) value).stream().map(element::convert).toList());
    } else if (type instanceof ColumnType.MapOf map) {
      Mapping keys = mapping(map.key(), true);
      Mapping values = mapping(map.value(), false);
      return as.apply(
          SchemaBuilder.map(keys.schema(), values.schema()),
          value -> {
            Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
            ((Map<?, ?>) value).forEach((k, v) -> entries.put(keys.convert(k), values.convert(v)));
            return entries;
          });
    } else if (type instanceof ColumnType.Decimal decimal) {
      return as.apply(
          Decimal.builder(decimal.scale())
              .parameter("connect.decimal.precision", Integer.toString(decimal.precision())),
          value -> value);
    } else if (type instanceof Temporal temporal) {
      return temporal(temporal, as);
    }
    return switch ((Plain) type) {
      case STRING -> as.apply(SchemaBuilder.string(), value -> value);
      case BOOLEAN -> as.apply(SchemaBuilder.bool(), value -> value);
      case TINYINT -> as.apply(SchemaBuilder.int8(), value -> ((Long) value).byteValue());
      case SMALLINT -> as.apply(SchemaBuilder.int16(), value -> ((Long) value).shortValue());
      case INT -> as.apply(SchemaBuilder.int32(), value -> ((Long) value).intValue());
      case BIGINT -> as.apply(SchemaBuilder.int64(), value -> value);
      case FLOAT -> as.apply(SchemaBuilder.float32(), value -> value);
      case DOUBLE -> as.apply(SchemaBuilder.float64(), value -> value);
      case BYTES -> as.apply(SchemaBuilder.bytes(), value -> value);
      case DATE ->
          as.apply(
              Date.builder(),
              value ->
                  new java.util.Date(TimeUnit.DAYS.toMillis(((LocalDate) value).toEpochDay())));
    };
  }

  private static Mapping temporal(
      Temporal type, BiFunction<SchemaBuilder, UnaryOperator<Object>, Mapping> as) {
    if (type.kind() == Temporal.Kind.TIMESTAMP_TZ) {
      return as.apply(
          SchemaBuilder.string().name(ZonedTimestamp.SCHEMA_NAME).version(1), Json::plainText);
    }
    boolean time = type.kind() == Temporal.Kind.TIME;
    long nanosEach = type.unit().getDuration().toNanos();
    long perSecond = 1_000_000_000 / nanosEach;
    ToLongFunction<Object> count =
        time
            ? value -> ((LocalTime) value).toNanoOfDay() / nanosEach
            : value ->
                ((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC) * perSecond
                    + ((LocalDateTime) value).get(ChronoField.NANO_OF_SECOND) / nanosEach;
    if (type.unit() == ChronoUnit.MILLIS) {
      return as.apply(
          time ? Time.builder() : Timestamp.builder(),
          value -> new java.util.Date(count.applyAsLong(value)));
    }
    String micro = time ? MicroTime.SCHEMA_NAME : MicroTimestamp.SCHEMA_NAME;
    String nano = time ? NanoTime.SCHEMA_NAME : NanoTimestamp.SCHEMA_NAME;
    return as.apply(
        SchemaBuilder.int64().name(type.unit() == ChronoUnit.MICROS ? micro : nano).version(1),
        count::applyAsLong);
  }
}
