package dev.weir.converters;

import static dev.weir.converters.Decoding.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.rows.connect.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What Debezium 3.7.1 sent when PostgreSQL 18.6 ran debezium-postgres.sql, in four values of {@code
 * time.precision.mode}. "isostring" also has decimals as strings. "connect" has them as doubles,
 * bytes as hex and hstore as a map. The inserts of large values are left out, and of each schema
 * all but "after".
 */
class PostgresCaptureTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @ParameterizedTest
  @ValueSource(strings = {"adaptive", "isostring", "connect", "nanoseconds"})
  void anInfiniteTimeIsTextOrIsRejected(String mode) throws IOException {
    List<Row> own = rows(mode, true, "table.include", "times");
    assertThat(json(own.get(1).value()))
        .contains("'d':'infinity'", "'ts':'infinity'", "'tz':'infinity'");
    assertThat(json(own.get(2).value()))
        .contains("'d':'-infinity'", "'ts':'-infinity'", "'tz':'-infinity'");
    assertThat(own.get(1).columns()).contains("d string");
    assertThat(json(own.get(0).value()))
        .contains("'d':'2024-05-20','t':'04:05:11.789'", "'ms':'2024-05-20T02:28:57.123'");
    assertThat(
            shown(mode, true, "table.include", "times", "schema", "d string, ts string, tz string")
                .subList(1, 3))
        .containsExactly(
            "{'d':'infinity','ts':'infinity','tz':'infinity'}",
            "{'d':'-infinity','ts':'-infinity','tz':'-infinity'}");
    for (boolean embedded : List.of(true, false)) {
      for (String column : List.of("d date", "ms timestamp", "tz timestamp_tz(3)")) {
        assertThatThrownBy(() -> shown(mode, embedded, "table.include", "times", "schema", column))
            .hasMessageContaining("\"infinity\" is not a");
      }
      assertThat(
              shown(
                  mode,
                  embedded,
                  "table.include",
                  "times",
                  "schema",
                  "d date",
                  "invalid.values",
                  "set_null"))
          .containsExactly("{'d':'2024-05-20'}", "{'d':null}", "{'d':null}");
    }
  }

  @Test
  void anIsoTimestampIsALocalTimeInAnyZone() throws IOException {
    assertThat(
            shown(
                    "isostring",
                    true,
                    "table.include",
                    "times",
                    "schema",
                    "t time, ts timestamp",
                    "invalid.values",
                    "set_null",
                    "time.zone",
                    "Asia/Tokyo")
                .get(0))
        .isEqualTo("{'t':'04:05:11.789','ts':'2024-05-20T02:28:57.123456'}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void readsNumbersInEachEncoding(boolean embedded) throws IOException {
    assertThat(shown("adaptive", embedded, "table.include", "numbers", "schema", "n int, f double"))
        .startsWith("{'n':1042,'f':1.5}", "{'n':null,'f':'NaN'}");
    assertThat(shown("isostring", embedded, "table.include", "numbers", "schema", "n double"))
        .startsWith("{'n':1042.0}", "{'n':'NaN'}", "{'n':'-Infinity'}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"adaptive", "isostring", "connect", "nanoseconds"})
  void thePlaceholderOfAnUnchangedLargeValueIsNeverAValue(String mode) throws IOException {
    for (String column : List.of("s", "b", "j", "sa", "ia", "la", "ua", "h")) {
      assertThatThrownBy(() -> upserts(mode, "north", "id int, " + column + " string"))
          .as(column)
          .hasMessageContaining("REPLICA IDENTITY FULL");
    }
    assertThat(upserts(mode, "north", "id int, n int"))
        .map(Row::table)
        .containsExactly("shop.north.large");
  }

  @Test
  void withAFullOldRowALargeValueIsKept() throws IOException {
    assertThat(json(upserts("adaptive", "south", "id int, s string").get(0).value()))
        .contains("x".repeat(2100));
  }

  private static List<Row> upserts(String mode, String inSchema, String columns)
      throws IOException {
    return rows(
        mode,
        true,
        "schema.include",
        inSchema,
        "table.include",
        "large",
        "changelog.mode",
        "upsert",
        "key.fields",
        "id",
        "schema",
        columns);
  }

  private static List<String> shown(String mode, boolean embedded, String... options)
      throws IOException {
    return rows(mode, embedded, options).stream().map(row -> json(row.value())).toList();
  }

  private static List<Row> rows(String mode, boolean embedded, String... more) throws IOException {
    Map<String, String> options = new HashMap<>(Map.of("format", "debezium_json"));
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    MessageDecoder decoder = Decoding.decoder(options);
    List<Row> rows = new ArrayList<>();
    for (String line : Decoding.resource("debezium-postgres-" + mode + ".jsonl")) {
      rows.addAll(
          decoder.decode(
              embedded
                  ? line.getBytes(UTF_8)
                  : JSON.writeValueAsBytes(JSON.readTree(line).get("payload"))));
    }
    return rows;
  }
}
