package dev.weir.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rows.RowHeaders;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which fields an upsert is keyed by, and which keys it refuses. */
class IcebergUpsertKeysTest extends UpsertTableFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          tinyint | bigint | -1
          string | string | 'é 😀'
          bytes | bytes | 'AP8='
          boolean | boolean | true
          decimal(4,2) | decimal(30,2) | 1.5
          date | date | '1969-12-31'
          time | time | '10:00:00'
          timestamp(3) | timestamp | '2024-05-20T10:00:00.5'
          timestamp_tz | timestamp_tz | '2024-05-20T10:00:00+02:00'
          """)
  void aKeyOfAnyTypeFindsItsRowAfterARestartAndAWidening(String type, String wider, String json) {
    String key = "{'k':" + json + ",'a':1}";
    table
        .with("partition.by", "k")
        .append(List.of(table.record(key, key, RowHeaders.SCHEMA, "k " + type + ", a int")));
    table.append(List.of(table.record(key, key, RowHeaders.SCHEMA, "a int, k " + wider)));
    assertThat(table.rows()).hasSize(1);
    assertThat(table.append(List.of(table.record(key, null))).rows()).isEmpty();
  }

  @Test
  void retractionsMoveARowThatIsKeyedByTheSink() {
    table.with("key.fields", "N");
    put(1, 1, OP, "+I");
    put(1, 1, OP, "-U");
    put(1, 2, OP, "+U");
    assertThat(table.append(table.recordsFrom(0)).rows()).containsExactly("Record(1, 2)");
    assertThat(table.table().schema().identifierFieldNames()).containsExactly("n");
  }

  @Test
  void aKeyThatIsPlainTextStandsForTheOneKeyColumn() {
    table.with("key.fields", "id").with("schema", "id int").addPartition();
    table.append(
        List.of(
            table.record("1", "{'id':1}"), table.record("2", "{'id':2}"), table.record("1", null)));
    assertThat(table.rows()).containsExactly("Record(2)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'id':1,'n':1}", "{'n':1}"})
  void aKeyThatGetsOtherFieldsInTheMiddleOfABatchStopsTheTask(String key) {
    put(1, 1);
    table.record(key, "{'id':1,'n':1}", RowHeaders.SCHEMA, "id int, n int");
    assertThatThrownBy(() -> table.append(table.recordsFrom(0)))
        .hasMessageContaining("its key is [id], but rows have the key");
  }

  @Test
  void whatCannotBeUpsertedRightIsRefused() {
    assertThatThrownBy(() -> table.append("id int", "{'id':1}")).hasMessageContaining("has no key");
    assertThatThrownBy(
            () ->
                table.append(
                    List.of(table.record("{'id':null}", "{}", RowHeaders.SCHEMA, "id int"))))
        .hasMessageContaining("field \"id\": it is missing or null");
    assertThatThrownBy(
            () ->
                table
                    .with("key.fields", "id")
                    .append(List.of(put(1, 1)))
                    .with("key.fields", "n")
                    .append(List.of(put(1, 1))))
        .hasMessageContaining("its key is [id], but rows have the key [n]");
    table.addPartition();
    assertThatThrownBy(() -> table.append(List.of(put(1, 1))))
        .hasMessageContaining("is not keyed by n");
    assertThatThrownBy(
            () ->
                table
                    .with("key.fields", "")
                    .with("write.mode", "append")
                    .append(List.of(put(1, 1))))
        .hasMessageContaining("it was written with another write.mode");
  }
}
