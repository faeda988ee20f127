package dev.weir.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.debezium.time.Date;
import io.debezium.time.MicroTimestamp;
import io.debezium.time.Timestamp;
import io.debezium.time.Year;
import io.debezium.time.ZonedTimestamp;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ToRowsTest {
  private static final Schema KEY = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
  private static final Schema SOURCE =
      SchemaBuilder.struct()
          .field("db", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .build();

  static Stream<Arguments> zeroDates() {
    return Stream.of(
        arguments(Date.schema(), 0),
        arguments(Timestamp.schema(), 0L),
        arguments(MicroTimestamp.schema(), 0L),
        arguments(ZonedTimestamp.builder().optional().build(), "1970-01-01T00:00:00Z"));
  }

  @ParameterizedTest
  @MethodSource("zeroDates")
  void stopsAtWhatMayBeAZeroDateUnlessThatIsAllowed(Schema type, Object value) {
    assertThatThrownBy(() -> transform(Map.of(), type, value))
        .isInstanceOf(DataException.class)
        .hasMessageContaining("shop.t: column due is 1970-01-01");
    assertThat(transform(Map.of("allow.epoch.dates", "true"), type, value)).isNotNull();
  }

  @Test
  void writesDatesThatCannotBeZeroDates() {
    assertThat(transform(Map.of(), Date.schema(), 1)).isNotNull();
    assertThat(transform(Map.of(), Date.builder().optional().build(), 0)).isNotNull();
  }

  @Test
  void stopsAtTheDefaultOfARequiredDate() {
    Schema type = Date.builder().defaultValue(100).build();
    assertThatThrownBy(() -> transform(Map.of(), type, 100))
        .hasMessageContaining("column due is its default");
    assertThat(transform(Map.of(), type, 101)).isNotNull();
    assertThat(transform(Map.of(), Date.builder().optional().defaultValue(100).build(), 100))
        .isNotNull();
  }

  @Test
  void restoresTheZeroYear() {
    assertThat(transform(Map.of(), Year.schema(), 1900))
        .extracting(record -> ((Struct) record.value()).get("due"))
        .isEqualTo(0);
  }

  @Test
  void stopsAtATruncateUnlessThatIsIgnored() {
    assertThatThrownBy(() -> transform(Map.of(), "t", Date.schema(), 1))
        .hasMessageContaining("shop.t was truncated");
    assertThat(transform(Map.of("ignore.truncates", "true"), "t", Date.schema(), 1)).isNull();
  }

  private static @Nullable SourceRecord transform(
      Map<String, String> options, Schema type, Object value) {
    return transform(options, "r", type, value);
  }

  private static @Nullable SourceRecord transform(
      Map<String, String> options, String op, Schema type, Object value) {
    Schema row = SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).field("due", type).build();
    Schema envelope =
        SchemaBuilder.struct()
            .field("op", Schema.STRING_SCHEMA)
            .field("after", row)
            .field("source", SOURCE)
            .build();
    Struct event =
        new Struct(envelope)
            .put("op", op)
            .put("after", new Struct(row).put("id", 1).put("due", value))
            .put("source", new Struct(SOURCE).put("db", "shop").put("table", "t").put("ts_ms", 1L));
    try (ToRows toRows = new ToRows()) {
      toRows.configure(options);
      return toRows.apply(
          new SourceRecord(
              Map.of(), Map.of(), "t", KEY, new Struct(KEY).put("id", 1), envelope, event));
    }
  }
}
