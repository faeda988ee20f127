package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.ShopExample;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestMysql;
import dev.weir.it.support.TestQueue;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LocalKafka;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shop example: two queries from SQS, Kafka and MySQL into Elasticsearch and Parquet. */
@Tag("ci")
@Order(2)
class ShopQueryIT {
  private static TestMysql mysql;

  private final String name = BuiltArtifacts.uniqueName();
  private final TestBroker kafka = TestBroker.shared();
  private final TestQueue orders = TestQueue.standard();
  private final Map<String, String> variables = new HashMap<>();
  private String pipeline =
      BuiltArtifacts.exampleConfig("pipelines/shop.yaml", name)
          .replace("shop", name)
          .replace("delete_message: true", "delete_message: true\n      visibility_timeout: 3s");
  @TempDir private Path folder;
  private Path lake;
  private ShopExample shop;

  @BeforeAll
  static void startMysql() {
    TestMysql.assumeAvailable();
    mysql = new TestMysql(false);
  }

  @AfterAll
  static void stopMysql() {
    Optional.ofNullable(mysql).ifPresent(TestMysql::close);
  }

  @BeforeEach
  void createTheShop() throws IOException {
    shop = new ShopExample(folder);
    lake = folder.resolve("lake");
    kafka.createTopic(new NewTopic(name + "-payments", 2, (short) 1));
    mysql.run(
        "CREATE DATABASE %1$s; USE %1$s; CREATE TABLE customers (id bigint PRIMARY KEY, country text); INSERT INTO customers VALUES %2$s"
            .formatted(name, ShopExample.customers()));
    variables.putAll(
        Map.of(
            "ORDERS_QUEUE",
            orders.url(),
            "LAKE",
            lake.toString(),
            "MYSQL_HOST",
            "127.0.0.1",
            "MYSQL_PORT",
            "" + mysql.port(),
            "MYSQL_PASSWORD",
            "a-secret"));
  }

  @Test
  void aBoundedRunThatIsKilledIsFinishedByTheNextAndEqualsDuckDb() throws IOException {
    Files.writeString(folder.resolve("p.yaml"), pipeline);
    List<String> backlog = new ArrayList<>(shop.orders(0, ShopExample.MINUTES));
    Collections.shuffle(backlog, new Random(1));
    orders.send(backlog);
    pay(shop.payments(0, ShopExample.MINUTES));
    try (Command killed = weir("run", "--bounded")) {
      Eventually.polling()
          .pollInterval(Duration.ofMillis(250))
          .until(
              () ->
                  !killed.process().isAlive()
                      || (kafka.topics().contains(name + ".sold")
                          && kafka.endOffset(name + ".sold") > 0));
      killed.assumeRunning();
    }
    weir("run", "--bounded").succeeds();
    assertTheSinksEqualDuckDb();
    assertThat(orders.size()).isZero();
    assertThat(weir("audit").succeeds().out())
        .contains(name + ".sold", name + ".revenue", "verdict: balanced");
  }

  @Test
  void aClusterWaitsForTheSnapshotAndEqualsDuckDbWhileWorkersJoinAndDie() throws Exception {
    // No input may count as idle while the test holds the next rows back.
    pipeline =
        pipeline
            .replace("    event_time:", "    idle_timeout: 1d\n    event_time:")
            .replace("query: |", "query:\n     tasks_max: 2\n     sql: |")
            .replace(
                "type: mysql", "type: mysql\n    debezium: {snapshot.lock.timeout.ms: 720000}");
    // A new order reaches `sold` only after the 15 minutes in which it may be paid.
    pipeline +=
"""
recent:
  query: |
    SELECT c.country FROM orders o
    JOIN customers FOR SYSTEM_TIME AS OF o.placed AS c ON c.id = o.customer.id WHERE o.id < 0
"""
            .indent(2);
    Files.writeString(folder.resolve("p.yaml"), pipeline);
    Map<String, String> cluster =
        LocalKafka.distributedConfig(
            kafka.servers(), BuiltArtifacts.uniqueName(), BuiltArtifacts.PLUGINS);
    cluster.put("offset.flush.interval.ms", "1000");
    try (TestWorker first = TestWorker.distributed(kafka, cluster, variables)) {
      variables.put("CONNECT_URL", first.url(""));
      applyWhileTheSnapshotWaits();
      Eventually.holds(() -> assertThat(ShopExample.indexedItems(name + "-sold")).isNotEmpty());
      // This is years after the orders were placed, so they must still get the snapshot's
      // countries.
      mysql.run("UPDATE " + name + ".customers SET country = 'NZ'");
      try (TestWorker second = TestWorker.distributed(kafka, cluster, variables)) {
        variables.put("CONNECT_URL", second.url(""));
        Eventually.holds(
            () ->
                assertThat(
                        Http.get(second.url("/connectors?expand=status"))
                            .ok()
                            .findValuesAsText("worker_id"))
                    .contains(URI.create(second.url("")).getAuthority()));
        send(20, 24);
        Eventually.holds(() -> assertThat(orders.size()).isZero());
        first.process().kill();
        send(24, ShopExample.MINUTES);
        Eventually.holds(
            () -> {
              advanceTheWatermarks();
              assertTheSinksEqualDuckDb();
            });
        Eventually.holds(
            () ->
                assertThat(weir("status").succeeds().out())
                    .containsPattern("\nsold +running .*watermark")
                    .containsPattern("\nrevenue +running .*watermark"));
        Eventually.holds(
            () -> {
              advanceTheWatermarks();
              assertThat(kafka.values(name + ".recent"))
                  .isNotEmpty()
                  .containsOnly("{\"country\":\"NZ\"}");
            });
        Eventually.holds(
            () -> assertThat(weir("audit").succeeds().out()).contains("verdict: balanced"));
        assertThat(kafka.values(name + ".sold.dead-letters")).isEmpty();
      }
    }
  }

  private void applyWhileTheSnapshotWaits() throws SQLException {
    try (java.sql.Connection session = mysql.connect();
        Statement statement = session.createStatement()) {
      // The first snapshot waits for a global read lock, which any table's write lock prevents.
      statement.execute("USE " + name + "; CREATE TABLE other (id int); LOCK TABLES other WRITE");
      send(0, 20);
      weir("apply").succeeds();
      Eventually.holds(
          () ->
              assertThat(kafka.values(name + ".orders.progress"))
                  .anyMatch(report -> report != null && report.contains("caught_up")));
      Eventually.holds(
          () ->
              assertThat(weir("status").succeeds().out())
                  .containsPattern("\nsold +running .*customers"));
      Eventually.keepsHolding(
          Duration.ofSeconds(5), () -> assertThat(kafka.values(name + ".sold")).isEmpty());
    }
  }

  /** Sends an order and payments with the time of the clock, which do not match each other. */
  private void advanceTheWatermarks() {
    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC);
    orders.send(List.of(ShopExample.order(-1, 1, "", now)));
    pay(Collections.nCopies(2, ShopExample.payment(-2, now)));
  }

  private void assertTheSinksEqualDuckDb() throws IOException {
    assertThat(ShopExample.indexedItems(name + "-sold"))
        .hasSizeGreaterThan(1000)
        .isEqualTo(shop.expectedItems());
    assertThat(ShopExample.storedRevenue(lake)).isEqualTo(shop.expectedRevenue());
    try (Stream<Path> windows = Files.list(lake)) {
      assertThat(
              windows.filter(window -> window.getFileName().toString().startsWith("window_start=")))
          .hasSize(25)
          .allSatisfy(window -> assertThat(window.resolve("_SUCCESS")).exists());
    }
  }

  private void send(int fromMinute, int toMinute) {
    orders.send(shop.orders(fromMinute, toMinute));
    pay(shop.payments(fromMinute, toMinute));
  }

  private void pay(List<String> payments) {
    kafka.write(
        IntStream.range(0, payments.size())
            .mapToObj(
                i ->
                    new ProducerRecord<String, String>(
                        name + "-payments", i % 2, null, payments.get(i)))
            .toList());
  }

  private Command weir(String command, String... flags) {
    return Command.weir(
        folder,
        SharedServers.environment(variables),
        Stream.concat(Stream.of(command, "p.yaml"), Stream.of(flags)).toArray(String[]::new));
  }
}
