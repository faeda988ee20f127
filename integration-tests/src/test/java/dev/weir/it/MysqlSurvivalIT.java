package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.MysqlWorkload;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestIndex;
import dev.weir.it.support.TestMysql;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LocalServerType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MySQL to Elasticsearch under constant writes, while tables change and processes die. */
@Order(1)
class MysqlSurvivalIT {
  private static final int TABLES = 50;

  private final String name = BuiltArtifacts.uniqueName();
  private final TestBroker kafka = TestBroker.shared();
  private final Map<String, String> variables = new HashMap<>();
  @TempDir private Path folder;

  @BeforeAll
  static void needsMysql() {
    TestMysql.assumeAvailable();
  }

  private Command weir(String command, String... flags) {
    return Command.weir(
        folder,
        SharedServers.environment(variables),
        Stream.concat(Stream.of(command, "p.yaml"), Stream.of(flags)).toArray(String[]::new));
  }

  private String stream(String stream, String source) {
    return """
    %s:
      partitions: 1
      source: {use: db, %s}
      sinks:
        search: {type: elasticsearch, connection_url: '${env:ES_URL}', index: '%s-{table}'}
    """
        .formatted(stream, source, name)
        .indent(2);
  }

  private void write(TestMysql mysql, String streams) throws IOException {
    Files.writeString(
        folder.resolve("p.yaml"),
        "name: %s\nkafka: {bootstrap.servers: '%s'}\n%sstreams:\n%s"
            .formatted(name, kafka.servers(), mysql.connectionYaml(), streams));
  }

  /** A row that has not changed since a column was added lacks that field, which counts as null. */
  private void assertEqualToSelect(TestMysql mysql, int... tables) {
    Map<String, Set<Map<String, String>>> documents = new HashMap<>();
    for (JsonNode hit : TestIndex.hits(name + "-*")) {
      Map<String, String> row = new TreeMap<>();
      hit.get("_source").properties().stream()
          .filter(field -> !field.getValue().isNull())
          .forEach(field -> row.put(field.getKey(), field.getValue().asText()));
      assertThat(
              documents
                  .computeIfAbsent(hit.get("_index").asText(), none -> new HashSet<>())
                  .add(row))
          .as("once: %s", hit)
          .isTrue();
    }
    for (int table : tables) {
      List<Map<String, String>> rows = mysql.rows("SELECT * FROM shop.t" + table);
      rows.forEach(row -> row.values().removeIf(Objects::isNull));
      assertThat(documents.get(name + "-shop.t" + table))
          .as("t%d", table)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  /** The ids of the rows that contain a text. A row that is written again keeps its id. */
  private Set<String> idsOn(String stream, String text) {
    return kafka.read(name + "." + stream).stream()
        .filter(record -> String.valueOf(record.value()).contains(text))
        .map(record -> TestBroker.header(record, "weir.id"))
        .collect(toSet());
  }

  private int rowsOn(String stream) {
    return kafka.read(name + "." + stream).size();
  }

  @Test
  @Tag("ci")
  @Tag("extended")
  void fiftyTablesEndEqualToSelectOverOneBinlogConnection() throws IOException {
    String streams =
        IntStream.range(0, TABLES - 1)
            .mapToObj(table -> stream("t" + table, "table: shop.t" + table))
            .collect(joining());
    // Connect's default interval, so that no offset is stored yet at the crash.
    Map<String, String> slowly = Map.of("offset.flush.interval.ms", "60000");
    try (TestMysql mysql = new TestMysql(true);
        TestWorker worker = TestWorker.distributed(kafka, slowly, Map.of())) {
      variables.put("CONNECT_URL", worker.url(""));
      MysqlWorkload.create(mysql, TABLES);
      try (MysqlWorkload writer = new MysqlWorkload(mysql, TABLES)) {
        write(mysql, streams);
        weir("apply").succeeds();
        Eventually.holds(() -> assertThat(rowsOn("t0")).isPositive());
        worker.process().kill();
        writer.awaitCommits(100);
        worker.start();

        mysql.run(
            "ALTER TABLE shop.t1 ADD extra INT AFTER id; UPDATE shop.t1 SET extra = id WHERE id % 2"
                + " = 0");
        write(mysql, streams + stream("t49", "table: shop.t49"));
        weir("apply").succeeds();
        Eventually.holds(() -> assertThat(rowsOn("t49")).isGreaterThan(50));
        Eventually.holds(() -> assertThat(mysql.binlogReaders()).isOne());

        mysql.restart();
        writer.awaitCommits(100);
        Eventually.holds(() -> assertThat(mysql.binlogReaders()).isOne());
        worker.process().kill();
        mysql.run("ALTER TABLE shop.t2 DROP note; UPDATE shop.t2 SET n = n + 1");
        worker.start();
        writer.awaitCommits(100);
      }
      Eventually.holds(() -> assertEqualToSelect(mysql, IntStream.range(0, TABLES).toArray()));
      Eventually.holds(() -> assertThat(mysql.binlogReaders()).isOne());
      Eventually.holds(
          () -> assertThat(weir("status").succeeds().out()).containsPattern("\nt49 +running"));
    }
  }

  @Test
  void aSnapshotThatIsCutShortLeavesNoDeletedRowBehindAndKeepsItsIds() throws IOException {
    int rows = 1 << 18;
    try (TestMysql mysql = new TestMysql(false)) {
      mysql.run(
          "CREATE DATABASE shop; USE shop; CREATE TABLE t (id INT PRIMARY KEY, n INT); SET cte_max_recursion_depth = %d;"
                  .formatted(rows)
              + "INSERT INTO t WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < %d) SELECT id, 0 FROM ids"
                  .formatted(rows));
      write(mysql, "  t: {partitions: 1, source: {use: db, table: shop.t}}\n");
      try (Command first = weir("run")) {
        first.awaitStderr("is running");
        Eventually.reaches(() -> kafka.endOffset(name + ".t") > 0);
      }
      assumeTrue(kafka.endOffset(name + ".t") < rows, "the snapshot had ended before the kill");
      mysql.run(
          "DELETE FROM shop.t WHERE id % 1000 = 1; UPDATE shop.t SET n = 1 WHERE id % 1000 = 2");
      weir("run", "--bounded").succeeds();

      Map<String, String> latest = new HashMap<>();
      kafka.forEach(
          name + ".t", record -> latest.compute(record.key(), (key, earlier) -> record.value()));
      assertThat(Set.copyOf(latest.values()))
          .isEqualTo(
              mysql.rows("SELECT * FROM shop.t").stream()
                  .map(row -> "{\"id\":" + row.get("id") + ",\"n\":" + row.get("n") + "}")
                  .collect(toSet()));
      Map<String, String> snapshotIds = new HashMap<>();
      kafka.forEach(
          name + ".t",
          record -> {
            if ("+I".equals(TestBroker.header(record, "weir.op"))) {
              String id = TestBroker.header(record, "weir.id");
              assertThat(snapshotIds.computeIfAbsent(record.key(), first -> id)).isEqualTo(id);
            }
          });
      assertThat(Set.copyOf(snapshotIds.values())).hasSameSizeAs(snapshotIds.keySet());
    }
  }

  @Test
  @Tag("ci")
  void itResumesOnAPromotedReplica() throws IOException {
    String streams = stream("all", "database: shop, table: 't\\d{1,2}'");
    try (TestMysql primary = new TestMysql(true);
        TestMysql replica = new TestMysql(true)) {
      // The replica's binlog files and positions must not match the primary's by chance.
      replica.run("FLUSH BINARY LOGS; FLUSH BINARY LOGS");
      replica.replicateFrom(primary);
      MysqlWorkload.create(primary, 3);
      // A snapshot leaves out the rows that have changed, and the workload never changes this one.
      primary.run("INSERT INTO shop.t1 (id) VALUES (1000)");
      write(primary, streams);
      try (MysqlWorkload writer = new MysqlWorkload(primary, 3)) {
        try (Command run = weir("run")) {
          run.awaitStderr("is running");
          Eventually.holds(
              () ->
                  assertThat(kafka.read(name + ".all"))
                      .anyMatch(record -> "-D".equals(TestBroker.header(record, "weir.op"))));
        }
        primary.run("ALTER TABLE shop.t0 ADD extra INT; UPDATE shop.t0 SET extra = 1");
        writer.awaitCommits(50);
      }
      String written = primary.rows("SELECT @@gtid_executed AS gtids").get(0).get("gtids");
      replica.run(
          "DO WAIT_FOR_EXECUTED_GTID_SET('" + written + "'); STOP REPLICA; RESET REPLICA ALL");
      primary.close();
      write(replica, streams);
      try (MysqlWorkload writer = new MysqlWorkload(replica, 3)) {
        writer.awaitCommits(50);
      }
      weir("run", "--bounded").succeeds();
      int rows = rowsOn("all");
      replica.run("FLUSH BINARY LOGS");
      weir("run", "--bounded").succeeds();

      assertThat(rowsOn("all")).as("after a run with nothing new").isEqualTo(rows);
      assertEqualToSelect(replica, 0, 1, 2);
      assertThat(idsOn("all", "\"id\":1000,"))
          .as("one snapshot")
          .singleElement()
          .asString()
          .startsWith("mysql:snapshot");
      assertThat(folder.resolve(".weir/run.log"))
          .content()
          .doesNotContain("a-secret", "previously processed");

      replica.run("RESET BINARY LOGS AND GTIDS");
      assertThat(weir("run").exits(1).err()).contains("lacks transactions that were read already");
    }
  }

  /** Runs on the oldest Connect version that the zips support. */
  @Test
  @Tag("ci")
  @Tag("extended")
  void streamsAreStoppedPausedAndDeletedOneByOneOnAnOldWorker() throws IOException {
    try (TestMysql mysql = new TestMysql(false);
        TestWorker worker = TestWorker.oldestDistributed(kafka)) {
      variables.put("CONNECT_URL", worker.url(""));
      MysqlWorkload.create(mysql, 3);
      String streams =
          stream("watched", "table: shop.t0, on_schema_change: alert")
              + stream("paused", "table: shop.t1")
              + stream("free", "table: shop.t2");
      write(mysql, streams);
      weir("apply").succeeds();
      Eventually.holds(() -> assertEqualToSelect(mysql, 0, 1, 2));
      assertThat(weir("apply").succeeds().out()).startsWith("no changes");

      mysql.restart(
          () ->
              Eventually.holds(
                  () ->
                      assertThat(outputOf(weir("status")))
                          .containsPattern("\nfree +retrying .* since \\S+: MySQL at ")));
      Eventually.holds(
          () -> assertThat(outputOf(weir("status"))).containsPattern("\nfree +running"));

      weir("pause", "--stream", "paused").succeeds();
      mysql.run(
          "USE shop; ALTER TABLE t0 ADD extra INT; UPDATE t0 SET extra = 1; UPDATE t1 SET n = 5;"
              + " UPDATE t2 SET n = 5");
      Eventually.holds(() -> assertEqualToSelect(mysql, 2));
      Eventually.holds(() -> assertThat(idsOn("paused", "")).hasSize(200));
      Eventually.holds(
          () ->
              assertThat(weir("status").exits(1).out())
                  .containsPattern(
                      "\n"
                          + "watched +failed.*\n"
                          + " +search +failed .* shop.t0: extra int was added.* schema_version to"
                          + " 2")
                  .containsPattern("\npaused +paused")
                  .containsPattern("\nfree +running"));
      assertThat(TestIndex.documents(name + "-shop.t0"))
          .noneMatch(document -> document.contains("extra"));
      assertThat(TestIndex.documents(name + "-shop.t1"))
          .allMatch(document -> document.contains("\"n\":0"));

      write(mysql, streams.replace("alert", "alert, schema_version: 2"));
      weir("apply").succeeds();
      weir("resume", "--stream", "paused").succeeds();
      Eventually.holds(() -> assertEqualToSelect(mysql, 0, 1, 2));

      mysql.run(
          "ALTER TABLE shop.t2 DROP PRIMARY KEY, ADD PRIMARY KEY (id, n); UPDATE shop.t2 SET note ="
              + " 'rekeyed'");
      Eventually.holds(
          () ->
              assertThat(outputOf(weir("status")))
                  .containsPattern("\n +search +failed .* the key \\(id\\) became \\(id, n\\)"));

      weir("delete", "--stream", "free", "--topics").succeeds();
      mysql.run("UPDATE shop.t2 SET n = 6; UPDATE shop.t1 SET n = 6");
      Eventually.holds(() -> assertEqualToSelect(mysql, 1));
      assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name + ".free"));

      Http.send(
              "DELETE",
              SharedServers.address(LocalServerType.ELASTICSEARCH) + "/" + name + "-shop.t2",
              "")
          .ok();
      weir("apply").succeeds();
      Eventually.holds(() -> assertEqualToSelect(mysql, 2));

      assertARejectedTypeIsReportedAndLosesNothing(mysql);
      weir("delete", "--topics").succeeds();
      assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name));
      assertThat(Http.get(worker.url("/connectors")).ok()).isEmpty();

      new ToRowsCheck(mysql, kafka, worker).assertWorksOnDebeziumsOwnConnector(name);
    }
  }

  private void assertARejectedTypeIsReportedAndLosesNothing(TestMysql mysql) {
    Eventually.holds(
        () ->
            assertThat(weir("status").succeeds().out())
                .containsPattern("\npaused +running +\\S+ +0 "));
    mysql.run("ALTER TABLE shop.t1 MODIFY n CHAR(4); UPDATE shop.t1 SET n = 'many'");
    Eventually.holds(
        () -> assertThat(outputOf(weir("status"))).containsPattern("search +failed .*field \\[n]"));
    Http.send(
            "DELETE",
            SharedServers.address(LocalServerType.ELASTICSEARCH) + "/" + name + "-shop.t1",
            "")
        .ok();
    weir("resume", "--stream", "paused").succeeds();
    Eventually.holds(() -> assertEqualToSelect(mysql, 1));
  }

  private static String outputOf(Command ended) {
    ended.process().onExit().join();
    return ended.out();
  }
}
