package dev.weir.scripts.flink;

import static dev.weir.scripts.flink.TranslatedScripts.KAFKA;
import static dev.weir.scripts.flink.TranslatedScripts.ORDERS;
import static dev.weir.scripts.flink.TranslatedScripts.PRODUCTS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a table's options become. */
class FlinkConnectorsTest {
  @TempDir Path folder;

  /** The options of one step, as {@code key=value}, without its schema. */
  private List<String> step(String script, String path) throws IOException {
    return TranslatedScripts.values(folder, script).entrySet().stream()
        .filter(value -> value.getKey().startsWith(path) && !value.getKey().contains(".schema."))
        .map(
            value ->
                value.getKey().substring(path.length()).replaceAll("\\W\\d+\\W?$", "")
                    + "="
                    + value.getValue())
        .toList();
  }

  private List<String> source(String columns, String options) throws IOException {
    return step(
        "CREATE TABLE s (%s) WITH (%s); SELECT id + 1 FROM s".formatted(columns, options),
        "s.source.");
  }

  private List<String> sink(String definition) throws IOException {
    return step(
        ORDERS
            + "CREATE TABLE o "
            + definition
            + "; INSERT INTO o SELECT id + 1, item, placed FROM web_orders",
        "o.sinks.o.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'properties.group.id' = 'g' | start_group=g start=none
          'properties.group.id' = 'g', 'properties.auto.offset.reset' = 'LATEST' | start_group=g start=latest
          'properties.group.id' = 'g', 'properties.auto.offset.reset' = 'earliest' | start_group=g
          'properties.group.id' = 'g', 'scan.startup.mode' = 'latest-offset' | start=latest
          'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1716199200001' | start=2024-05-20T10:00:00.001Z
          'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:4' | start_offsets=0:4
          """)
  void aKafkaTableStartsWhereItWouldInFlink(String options, String expected) throws IOException {
    assertThat(source("id INT", KAFKA + ", 'format' = 'json', " + options))
        .filteredOn(option -> option.startsWith("start"))
        .containsExactlyInAnyOrder(expected.split(" "));
  }

  @Test
  void readsAnUpsertTableInAvro() throws IOException {
    assertThat(
            source(
                "id INT PRIMARY KEY NOT ENFORCED, v STRING, o BIGINT METADATA FROM 'offset'"
                    + " VIRTUAL",
                KAFKA.replace("'kafka'", "'upsert-kafka'")
                    + ", 'key.format' = 'json', 'value.format' = 'avro-confluent',"
                    + " 'value.avro-confluent.url' = 'https://r',"
                    + " 'value.avro-confluent.basic-auth.user-info' ="
                    + " '${env:USER}:${env:PASSWORD}'"))
        .contains(
            "format=avro",
            "changelog_mode=upsert",
            "key_format=json",
            "key_fields=id",
            "value_fields=all",
            "metadata_columns.o=offset",
            "schema_registry_user=${env:USER}",
            "schema_registry_password=${env:PASSWORD}");
  }

  @Test
  void readsAQueueWithItsOwnOptions() throws IOException {
    assertThat(
            source(
                "id INT, v STRING",
                "'connector' = 'sqs', 'url' = 'http://127.0.0.1:1/0/q', 'delete-message' = 'true',"
                    + " 'format' = 'csv', 'csv.field-delimiter' = '#'"))
        .contains(
            "type=sqs",
            "delete_message=true",
            "format=text",
            "field_delimiter=#",
            "text_header=none");
  }

  @Test
  void aMysqlTablesNamesAreOneRegularExpression() throws IOException {
    assertThat(
            step(
                PRODUCTS.replace("= 'products'", "= '^a|b_[0-9]+$'") + "SELECT * FROM products",
                "products.source."))
        .contains("table=(shop)\\.(a|b_[0-9]+)", "changelog_mode=retract", "key_fields=id");
  }

  @Test
  void writesElasticsearchWithFlinksIdsAndTimestamps() throws IOException {
    assertThat(
            sink(
                "(id INT, item STRING, t TIMESTAMP(3), PRIMARY KEY (item, id) NOT ENFORCED) WITH"
                    + " ('connector' = 'elasticsearch-7', 'hosts' = 'http://a:1;http://b:1',"
                    + " 'index' = 'o-{t|yyyy}', 'document-id.key-delimiter' = '$', 'ignore-fields'"
                    + " = 'id')"))
        .containsExactlyInAnyOrder(
            "type=elasticsearch",
            "connection_url=http://a:1, http://b:1",
            "index=o-{t|yyyy}",
            "id_fields=item",
            "id_fields=id",
            "id_delimiter=$",
            "check_key=false",
            "id_escape=false",
            "write_method=upsert",
            "ignore_fields=id",
            "transforms.0.select.columns=*",
            "transforms.0.select.not_null=id",
            "transforms.0.select.not_null=item",
            "timestamp_standard=sql");
  }

  @Test
  void writesKafkaOnAnotherClusterWithAKey() throws IOException {
    assertThat(
            sink(
                "(id INT, item STRING, t TIMESTAMP(3)) WITH (%s, 'value.format' = 'json', 'value.json.timestamp-format.standard' = 'ISO-8601', 'key.format' = 'raw', 'key.fields' = 'item')"
                    .formatted(KAFKA.replace("k:1", "other:1"))))
        .contains(
            "kafka.bootstrap.servers=other:1",
            "key=item",
            "key_format=raw",
            "timestamp_standard=iso_8601");
  }

  @Test
  void marksFoldersThatDateFormatNames() throws IOException {
    String script =
        ORDERS
            + """
            SET 's3.endpoint' = 'http://127.0.0.1:1';
            CREATE TABLE o (id INT, dt STRING, `hour` STRING) WITH ('connector' = 'filesystem', 'path' = 's3a://b/o', 'format' = 'csv',
              'partition-by' = 'dt,hour', 'sink.partition-commit.policy.kind' = 'success-file');
            INSERT INTO o SELECT id, DATE_FORMAT(placed, 'yyyy-MM-dd'), DATE_FORMAT(placed, 'HH') FROM web_orders
            """;

    assertThat(step(script, "o.sinks.o."))
        .contains(
            "path=s3://b/o",
            "endpoint=http://127.0.0.1:1",
            "format=text",
            "partition_commit_policy=success-file",
            "partition_by=day(partition_time|yyyy-MM-dd) as dt",
            "partition_by=hour(partition_time|HH) as hour",
            "ignore_fields=partition_time");
  }

  @Test
  void aTableOfAnIcebergCatalogIsAnIcebergSink() throws IOException {
    String script =
        ORDERS
            + """
            CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'rest', 'uri' = 'https://c', 'property-version' = '1');
            CREATE TABLE lake.sales.o (id INT) WITH ('write.format.default' = 'parquet');
            INSERT INTO lake.sales.o SELECT id FROM web_orders
            """;

    assertThat(step(script, "o.sinks.o."))
        .contains("type=iceberg", "table=sales.o", "catalog.type=rest", "catalog.uri=https://c");
  }
}
