package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.JoinAudit;
import dev.weir.it.support.JoinInstances;
import dev.weir.it.support.PlantExample;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestQueue;
import dev.weir.it.support.TestWorker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code weir join} while its instances or sources die, and with more data than heap. */
@Order(1)
class JoinSurvivalIT {
  private static final long START = 1_716_199_200_000L;

  private final String name = BuiltArtifacts.uniqueName();
  private final TestBroker kafka = TestBroker.shared();
  private final JoinAudit audit = new JoinAudit(kafka, name);
  private final Random random = new Random(8);
  private final AtomicInteger fed = new AtomicInteger();

  @TempDir private Path folder;

  @Test
  void everyResultComesOnceThroughKillsAFreezeAndInstancesThatJoinAndLeave() throws Exception {
    kafka.createTopic(new NewTopic(name + ".l", 3, (short) 1));
    kafka.createTopic(new NewTopic(name + ".r", 2, (short) 1));
    String properties =
        JoinInstances.timestampJoinConfig(name, "n int")
            + audit.option()
            + """
            type=full
            window=1s
            watermark.delay=1s
            idle.timeout=never
            select=left.n as l, right.n as r
            kafka.session.timeout.ms=6000
            kafka.heartbeat.interval.ms=1000
            kafka.transaction.timeout.ms=5000
            """;
    ScheduledExecutorService feeder = Executors.newSingleThreadScheduledExecutor();
    try (JoinInstances join = new JoinInstances(folder, properties);
        Producer<String, String> producer = kafka.producer()) {
      feeder.scheduleWithFixedDelay(() -> feed(producer), 0, 20, TimeUnit.MILLISECONDS);
      awaitProgress(join.start(Map.of())).close();
      awaitProgress(join.start(Map.of())).close();
      Command first = awaitProgress(join.start(Map.of()));
      awaitProgress(awaitTasks(join.start(Map.of()))).close();
      awaitProgress(first);

      Command second = awaitProgress(awaitTasks(join.start(Map.of())));
      signal(second, "STOP");
      awaitProgress(first);
      signal(second, "CONT");
      awaitProgress(second);
      first.stop().succeeds();
      awaitProgress(second);

      feeder.shutdown();
      assertThat(feeder.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
      producer.flush();
      second.stop().succeeds();
    } finally {
      feeder.shutdownNow();
    }
    // Only now may the inputs count as idle. Before, a stall of the feeder would make rows late.
    try (JoinInstances join = new JoinInstances(folder, properties.replace("=never", "=1s"))) {
      Command last = join.start(Map.of());
      List<String> expected =
          IntStream.range(0, fed.get()).boxed().flatMap(n -> result(n).stream()).sorted().toList();
      Eventually.holds(() -> assertThat(results().size()).isEqualTo(expected.size()));
      last.stop().succeeds();
      assertThat(results()).isEqualTo(expected);
      assertThat(kafka.values(name + ".dead-letters")).isEmpty();
      Eventually.holds(this::assertAuditBalances);
    }
  }

  /** In a backlog, records that have been fetched wait in Streams' queues while it commits. */
  @Test
  @Tag("ci")
  @Tag("extended")
  void noRowOfABacklogIsSkippedByACommit() throws Exception {
    kafka.createTopic(new NewTopic(name + ".l", 3, (short) 1));
    kafka.createTopic(new NewTopic(name + ".r", 2, (short) 1));
    try (Producer<String, String> producer = kafka.producer()) {
      IntStream.range(0, 20_000).forEach(ten -> feed(producer));
    }
    String properties =
        JoinInstances.timestampJoinConfig(name, "n int")
            + audit.option()
            + """
            type=full
            window=1s
            idle.timeout=1s
            select=left.n as l, right.n as r
            kafka.commit.interval.ms=1
            kafka.max.partition.fetch.bytes=1
            """;
    try (JoinInstances join = new JoinInstances(folder, properties)) {
      for (int kills = 0; kills < 3; kills++) {
        long before = kafka.committed(name + ".join");
        try (Command instance = join.start(Map.of()).awaitStderr("is running")) {
          Eventually.polling()
              .failFast(() -> !instance.process().isAlive())
              .until(() -> kafka.committed(name + ".join") > before + 10_000 || before > fed.get());
        }
      }
      join.start(Map.of());
      List<String> expected =
          IntStream.range(0, fed.get()).boxed().flatMap(n -> result(n).stream()).sorted().toList();
      Eventually.holds(() -> assertThat(results().size()).isEqualTo(expected.size()));
      assertThat(results().equals(expected)).isTrue();
      // The marker of the last commit may reach the reports later than the rows.
      Eventually.holds(this::assertAuditBalances);
    }
  }

  @Test
  @Tag("ci")
  void aWindowLargerThanTheHeapAndAKeyWithNineMillionPairsComeOutWithNoTransactionLost()
      throws Exception {
    int hot = 3000;
    int cold = 200_000;
    kafka.createTopic(new NewTopic(name + ".l", 1, (short) 1));
    kafka.createTopic(new NewTopic(name + ".r", 1, (short) 1));
    try (Producer<String, String> producer = kafka.producer()) {
      String padding = "x".repeat(1000);
      for (int n = 0; n < hot + cold; n++) {
        String row =
            "{\"k\":%d,\"t\":%d,\"n\":%d,\"pad\":\"%s\"}"
                .formatted(n < hot ? 0 : n, START, n, n < hot ? "" : padding);
        producer.send(new ProducerRecord<>(name + ".l", row));
        if (n < hot || n % 1000 == 0) {
          producer.send(new ProducerRecord<>(name + ".r", row));
        }
      }
    }
    String properties =
        JoinInstances.timestampJoinConfig(name, "n int, pad string")
            + "type=inner\n"
            + "window=1m\n"
            + "idle.timeout=1s\n"
            + "partitions=1\n"
            + "window.memory=32MB\n"
            + "select=left.pad, left.n as l, right.n as r\n";
    BitSet pairs = new BitSet();
    AtomicLong rows = new AtomicLong();
    try (JoinInstances join = new JoinInstances(folder, properties)) {
      Command instance = join.start(Map.of("WEIR_OPTS", "-Xmx160m"));
      Eventually.polling()
          .failFast(() -> assertThat(instance.process().isAlive()).as(instance::err).isTrue())
          .pollInterval(Duration.ofSeconds(2))
          .until(
              () ->
                  kafka.values(name + ".progress").stream()
                      .anyMatch(report -> report.contains("\"rows\":")));
      instance.stop().succeeds();
      assertThat(join.log(1))
          .doesNotContain(
              "TaskMigratedException", "TaskCorruptedException", "poll timeout has expired");
    }
    kafka.forEach(
        name,
        record -> {
          String row = record.value();
          int right = row.lastIndexOf(",\"r\":");
          int l = Integer.parseInt(row, row.lastIndexOf(':', right) + 1, right, 10);
          int r = Integer.parseInt(row, right + 5, row.length() - 1, 10);
          pairs.set(
              l < hot && r < hot
                  ? l * hot + r
                  : l == r ? hot * hot + (l - hot) / 1000 : Integer.MAX_VALUE >> 4);
          rows.incrementAndGet();
        });
    assertThat(List.of((int) rows.get(), pairs.cardinality(), pairs.length()))
        .containsOnly(hot * hot + cold / 1000);
  }

  @Test
  void noWindowClosesWhileItsSourceIsDeadAndNoRowIsLateOnceItIsBack() throws Exception {
    PlantExample plant = PlantExample.of(2500);
    TestQueue readings = TestQueue.standard().send(plant.readings());
    TestQueue checks = TestQueue.standard().send(plant.checks());
    String properties =
        BuiltArtifacts.exampleConfig("standalone/joined.properties", name)
            .replace("idle.timeout=5s", "idle.timeout=1s");
    try (JoinInstances join = new JoinInstances(folder, properties);
        TestWorker worker =
            TestWorker.distributed(
                kafka,
                Map.of(),
                Map.of("READINGS_QUEUE", readings.url(), "CHECKS_QUEUE", checks.url()))) {
      join.start(Map.of()).awaitStderr("is running");
      worker.request("POST", "/connectors", BuiltArtifacts.exampleConfig("rest/checks.json", name));
      Eventually.holds(
          () ->
              assertThat(kafka.values(name + ".checks.progress"))
                  .anyMatch(report -> report.contains("caught_up")));
      worker.request(
          "POST",
          "/connectors",
          BuiltArtifacts.exampleConfig("rest/readings.json", name)
              .replace(
                  "\"url\"",
                  "\"visibility.timeout\": \"3s\", \"max.in.flight.messages\": \"10\", \"url\""));
      Eventually.reaches(() -> readings.size() < 2000);
      worker.process().kill();
      assumeTrue(readings.size() > 0, "the source had emptied its queue before it was killed");
      Eventually.keepsHolding(
          Duration.ofSeconds(8), () -> assertThat(kafka.values(name + ".joined")).isEmpty());

      worker.start();
      List<String> expected = plant.expected();
      Eventually.holds(
          () ->
              assertThat(
                      kafka.values(name + ".joined").stream()
                          .map(
                              row ->
                                  Http.parse(row.replaceFirst("\"window_end\":\"[^\"]*\",", ""))
                                      .toString())
                          .sorted()
                          .toList())
                  .isEqualTo(expected));
      assertThat(kafka.values(name + ".joined.dead-letters")).isEmpty();
    }
  }

  /** Row {@code n} of each side is at {@code n} milliseconds, and every tenth has no partner. */
  private void feed(Producer<String, String> producer) {
    for (int i = 0; i < 10; i++) {
      int n = fed.getAndIncrement();
      String row = "{\"k\":%d,\"t\":%d,\"n\":%d}";
      producer.send(
          new ProducerRecord<>(name + ".l", n % 3, null, row.formatted(n, START + 2L * n, n)));
      producer.send(
          new ProducerRecord<>(
              name + ".r",
              n % 2,
              null,
              row.formatted(n % 10 == 0 ? -n - 1 : n, START + 2L * n, n)));
    }
  }

  private void assertAuditBalances() {
    long tens = fed.get() / 10;
    audit.assertReconciles(18 * tens, 2 * tens, 11 * tens);
  }

  private static List<String> result(int n) {
    String row = "\"l\":%s,\"r\":%s}";
    return n % 10 == 0
        ? List.of(row.formatted(n, null), row.formatted(null, n))
        : List.of(row.formatted(n, n));
  }

  private List<String> results() {
    return kafka.values(name).stream()
        .map(row -> row.substring(row.indexOf("\"l\"")))
        .sorted()
        .toList();
  }

  /**
   * Waits until it has a share of the five tasks. Streams may give it the larger or the smaller.
   */
  private static Command awaitTasks(Command instance) {
    Eventually.holds(() -> assertThat(instance.err()).containsPattern("with [1-4] of its tasks"));
    return instance;
  }

  /** Waits until a row that is fed from now on has been joined, and then for a random moment. */
  private Command awaitProgress(Command instance) throws InterruptedException {
    int from = fed.get();
    Eventually.holds(
        () -> {
          assertThat(instance.process().isAlive()).as(instance::err).isTrue();
          assertThat(
                  results().stream()
                      .anyMatch(
                          row ->
                              !row.contains("null")
                                  && Integer.parseInt(row, 4, row.indexOf(','), 10) > from))
              .isTrue();
        });
    Thread.sleep(random.nextInt(700));
    return instance;
  }

  private void signal(Command instance, String signal) {
    Command.run(folder, Map.of(), "sh", "-c", "kill -" + signal + " " + instance.process().pid())
        .succeeds();
  }
}
