package dev.weir.steps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.mysql.SchemaAlert;
import dev.weir.pipeline.PipelineFileReader;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.spi.StepRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two different rows never replace each other in a sink, unless the file allows it. */
class SinkKeyCheckTest {
  private static final String ES = "type: elasticsearch, connection_url: 'http://es.invalid', ";
  private static final String CHANGES =
      "source: {type: files, path: in, format: debezium_json, key_fields: [Tenant, id],"
          + " schema: 'Tenant string, id int, email string'}";

  @TempDir private Path folder;

  private Step sink(String writer, String sink) throws IOException {
    String text =
        """
        name: p
        kafka: {bootstrap.servers: 'kafka.invalid:9092'}
        streams:
          sales:
            source: {type: files, path: sales, schema: 'item string, n int, t timestamp(3)'}
            event_time: t
          s:
            %s
            sinks: {out: {%s}}
        """;
    Path file = Files.writeString(folder.resolve("p.yaml"), text.formatted(writer, sink));
    return new PipelineFileReader(StepRegistry.load(), Map.of())
        .validate(file, false).steps().stream()
            .filter(step -> step.name().equals("p.s.out"))
            .findFirst()
            .orElseThrow();
  }

  @Test
  void aSinksKeyNeedsEveryPartOfAChangeStreamsKey() throws IOException {
    for (String sink :
        List.of(
            ES + "id_fields: [%s]",
            "type: kafka, topic: out, key: [%s]",
            "type: iceberg, catalog: {type: hadoop, warehouse: w}, table: a.b, write_mode: upsert,"
                + " key_fields: [%s]")) {
      assertThatThrownBy(() -> sink(CHANGES, sink.formatted("id")))
          .hasMessageContaining("also differ by Tenant,");
      assertThat(sink(CHANGES, sink.formatted("id, Tenant, email"))).isNotNull();
      assertThat(sink(CHANGES, sink.formatted("email") + ", check_key: false")).isNotNull();
    }
  }

  @Test
  void followsTheKeyThroughSelectsAndIntoTheIndexName() throws IOException {
    String select =
        ES + "id_fields: k, transforms: [select: 'Tenant as t, id, email', select: \"%s as k\"]";
    assertThat(sink(CHANGES, select.formatted("concat(t, '/', cast(id as string))"))).isNotNull();
    assertThatThrownBy(() -> sink(CHANGES, select.formatted("concat(t, email)")))
        .hasMessageContaining("also differ by id,");
    assertThat(sink(CHANGES, ES + "id_fields: id, index: 'a-{Tenant}'")).isNotNull();
  }

  @Test
  void aKeyThatOnlyChoosesAPartitionMayRepeat() throws IOException {
    assertThat(sink(CHANGES, "type: kafka, topic: out, key: [email], format: debezium_json"))
        .isNotNull();
    assertThat(sink(CHANGES.replace("debezium_json", "json"), ES + "id_fields: email")).isNotNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          TUMBLE   | product, window_start |
          TUMBLE   | product, hh |
          TUMBLE   | product, total | their window,
          TUMBLE   | window_end | item,
          CUMULATE | product, window_end |
          CUMULATE | product, window_start | their window's end,
          """)
  void anAggregatesSinkNeedsTheGroupAndTheWindow(String kind, String key, String missing)
      throws IOException {
    String query =
        ("query: \"SELECT item AS product, window_start, window_end, HOUR(window_start) AS hh,"
                + " SUM(n) AS total FROM TABLE(%s(TABLE sales, DESCRIPTOR(t), %sINTERVAL '1' HOUR))"
                + " GROUP BY item, window_start, window_end HAVING COUNT(*) > 1\"")
            .formatted(kind, kind.equals("TUMBLE") ? "" : "INTERVAL '1' MINUTE, ");
    String sink = ES + "id_fields: [" + key + "]";
    if (missing == null) {
      assertThat(sink(query, sink)).isNotNull();
    } else {
      assertThatThrownBy(() -> sink(query, sink)).hasMessageContaining(missing);
    }
  }

  @Test
  void aTablesPrimaryKeyIsCheckedWhenItsRowsArrive() throws IOException {
    String table = "source: {type: mysql, hostname: db.invalid, username: u, table: shop.t}";
    String option = "transforms.alert.sink.key";
    assertThat(sink(table, ES + "id_fields: id, check_key: false").options())
        .doesNotContainKey(option);
    String columns =
        sink(table, ES + "id_fields: k, transforms: [select: 'id as k']").option(option);
    try (SchemaAlert<SinkRecord> alert = new SchemaAlert<>()) {
      alert.configure(Map.of("sink.key", columns));
      SinkRecord row = withKey("{\"ID\":1}");
      assertThat(alert.apply(row)).isSameAs(row);
      assertThatThrownBy(() -> alert.apply(withKey("{\"tenant\":\"a\",\"id\":1}")))
          .hasMessageContaining("the sink's key lacks tenant");
    }
  }

  private static SinkRecord withKey(String key) {
    return new SinkRecord("t", 0, null, key.getBytes(UTF_8), null, null, 0);
  }
}
