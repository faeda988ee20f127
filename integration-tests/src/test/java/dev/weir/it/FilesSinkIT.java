package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.LakeFolder;
import dev.weir.it.support.SearchSink;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LocalKafka;
import dev.weir.local.LocalServerGroup;
import dev.weir.local.LocalServerType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;

/** The files sink on stock workers with a heap of 256 MB. */
class FilesSinkIT {
  private static TestWorker worker;

  private final String name = BuiltArtifacts.uniqueName();
  private final LakeFolder lake = new LakeFolder(name);
  private final TestBroker kafka = TestBroker.shared();

  @BeforeAll
  static void start() {
    worker = worker();
  }

  @AfterAll
  static void stop() {
    worker.close();
  }

  private static TestWorker worker() {
    Map<String, String> settings =
        LocalKafka.distributedConfig(
            TestBroker.shared().servers(), BuiltArtifacts.uniqueName(), BuiltArtifacts.PLUGINS);
    // Otherwise a paused or stopping task may recreate a topic that a test has deleted.
    settings.put("consumer.allow.auto.create.topics", "false");
    settings.putAll(
        Map.of(
            "consumer.session.timeout.ms",
            "6000",
            "consumer.heartbeat.interval.ms",
            "1000",
            "consumer.metadata.max.age.ms",
            "1000"));
    return new TestWorker(
        new LocalKafka.LocalWorkerSpec(
            LocalKafka.VERSION, settings, List.of(), SharedServers.environment(Map.of()), "256m"));
  }

  private Map<String, String> config(String... options) {
    Map<String, String> config = SearchSink.config(name, "", options);
    config.remove("connection.url");
    config.put("connector.class", "dev.weir.files.FilesSinkConnector");
    Map.of(
            "path",
            lake.url(),
            "endpoint",
            SharedServers.address(LocalServerType.S3),
            "kafka.bootstrap.servers",
            kafka.servers(),
            "schema",
            "n int, k int, at timestamp, pad string",
            "roll.interval",
            "1s")
        .forEach(config::putIfAbsent);
    return config;
  }

  private void send(int from, int to, int partition, String rest) {
    kafka.write(
        IntStream.range(from, to)
            .mapToObj(
                n ->
                    new ProducerRecord<String, String>(
                        name,
                        partition,
                        null,
                        "{\"n\":%d,\"k\":%d%s}".formatted(n, n % 1000, rest.replace('\'', '"'))))
            .toList());
  }

  private FileTime lastModified(String prefix) throws IOException {
    List<String> keys = lake.keys("").stream().filter(key -> key.startsWith(prefix)).toList();
    assertThat(keys).hasSize(1);
    return Files.getLastModifiedTime(lake.folder().resolve(keys.get(0)));
  }

  private void awaitEachOnce(int rows) {
    Eventually.holds(
        () ->
            assertThat(lake.query("select count(*) || ' ' || count(distinct n) from lake"))
                .containsExactly(rows + " " + rows));
  }

  @Test
  void aThousandOpenFoldersWithMoreRowsThanTheHeapFit(@TempDir Path folder) {
    kafka.createTopic(new NewTopic(name, 1, (short) 1));
    send(0, 300_000, 0, ",'pad':'" + "x".repeat(1000) + "'");
    worker.putConnector(name, config("partition.by=k", "roll.interval=15s", "path=" + folder));
    Eventually.holds(() -> assertThat(kafka.committed("connect-" + name)).isEqualTo(300_000));
    assertThat(
            LakeFolder.query(
                folder,
                "select count(*) || ' ' || count(distinct n) || ' ' || count(distinct k) from"
                    + " lake"))
        .containsExactly("300000 300000 1000");
    worker.deleteConnector(name);
  }

  @Test
  void aFolderWaitsForEveryPartitionAndALateRowRenewsItsMarker() throws IOException {
    kafka.createTopic(new NewTopic(name, 2, (short) 1));
    send(0, 5, 0, ",'at':'2024-05-20 10:10'");
    send(5, 6, 0, ",'at':'2024-05-20 11:30'");
    send(6, 7, 1, ",'at':'2024-05-20 11:04'");
    send(7, 8, 1, ",'at':'2024-05-20 13:00'");
    worker.putConnector(
        name,
        config(
            "partition.by=hour(at)",
            "partition.commit.delay=5m",
            "idle.timeout=1h",
            "tasks.max=2",
            "schema=n int, at timestamp"));
    awaitEachOnce(8);
    Eventually.holds(
        () -> assertThat(lake.keys("_SUCCESS")).containsExactly("at_hour=2024-05-20-10/_SUCCESS"));
    String marker = "at_hour=2024-05-20-10/_SUCCESS";

    send(8, 9, 1, ",'at':'2024-05-20 10:59'");
    awaitEachOnce(9);
    FileTime late = lastModified("at_hour=2024-05-20-10/part-1-");
    Eventually.holds(() -> assertThat(lastModified(marker)).isGreaterThanOrEqualTo(late));
    assertThat(lake.keys("_SUCCESS")).hasSize(1);

    worker.putConnector(
        name, config("partition.by=hour(at)", "idle.timeout=1s", "schema=n int, at timestamp"));
    Eventually.holds(() -> assertThat(lake.keys("_SUCCESS")).hasSize(3));
    worker.deleteConnector(name);
  }

  @Test
  void aTaskThatWasFrozenWithOpenFilesWritesNoneOfThemAgain() {
    kafka.createTopic(new NewTopic(name, 1, (short) 1));
    send(0, 100, 0, "");
    boolean frozenInTime;
    try (TestWorker zombie = worker()) {
      zombie.putConnector(name, config("roll.interval=8s"));
      Eventually.holds(() -> assertThat(lake.keys("_partition-0.json")).hasSize(1));
      Command.run(BuiltArtifacts.WORK, Map.of(), "sh", "-c", "kill -STOP " + zombie.pid())
          .succeeds();
      frozenInTime = lake.keys(".parquet").isEmpty();
      send(100, 200, 0, "");
      worker.putConnector(name, config());
      awaitEachOnce(200);
      Command.run(BuiltArtifacts.WORK, Map.of(), "sh", "-c", "kill -CONT " + zombie.pid())
          .succeeds();
      send(200, 300, 0, "");
      awaitEachOnce(300);
    }
    send(300, 400, 0, "");
    awaitEachOnce(400);
    worker.deleteConnector(name);
    assumeTrue(frozenInTime, "the task had closed its files before it was frozen");
  }

  @Test
  void aRecreatedTopicIsWrittenFromItsStartWhateverItsTimestamps() {
    for (int life = 0; life < 2; life++) {
      kafka.createTopic(new NewTopic(name, 1, (short) 1));
      kafka.write(
          IntStream.range(10 * life, 10 * life + 10)
              .mapToObj(
                  n ->
                      new ProducerRecord<String, String>(
                          name,
                          0,
                          System.currentTimeMillis() - 60_000L * n,
                          null,
                          "{\"n\":" + n + "}"))
              .toList());
      if (life > 0) {
        // A task that is stopping can commit such a stale offset.
        kafka.commitOffset("connect-" + name, new TopicPartition(name, 0), 7);
      }
      worker.putConnector(name, config());
      awaitEachOnce(10 * life + 10);
      worker.deleteConnector(name);
      kafka.deleteTopic(name);
    }
  }

  @Test
  void aTopicRecreatedUnderAPausedTaskIsWrittenFromItsStart() {
    kafka.createTopic(new NewTopic(name, 1, (short) 1));
    send(0, 2, 0, "");
    worker.putConnector(name, config());
    awaitEachOnce(2);
    worker.request("PUT", "/connectors/" + name + "/pause", Map.of());
    Eventually.holds(
        () -> assertThat(worker.taskStatus(name).path("state").asText()).isEqualTo("PAUSED"));
    kafka.deleteTopic(name);
    kafka.createTopic(new NewTopic(name, 1, (short) 1));
    send(2, 7, 0, "");
    Eventually.holds(
        () ->
            assertThat(lake.folder().resolve(lake.keys("_partition-0.json").get(0)))
                .content()
                .contains("\"anew\":true"));
    worker.request("PUT", "/connectors/" + name + "/resume", Map.of());
    awaitEachOnce(7);
    worker.deleteConnector(name);
  }

  @Test
  void aTimeFromTheFarFutureCompletesNoFolder() {
    kafka.createTopic(new NewTopic(name, 1, (short) 1));
    send(0, 1, 0, ",'at':'2024-05-20 10:10'");
    send(1, 2, 0, ",'at':'2199-01-01 00:00'");
    send(2, 3, 0, ",'at':'2024-05-20 11:10'");
    Map<String, String> config = config("partition.by=hour(at)", "idle.timeout=1h");
    worker.putConnector(name, config);
    awaitEachOnce(3);
    Eventually.settles(
        Duration.ofSeconds(2),
        () -> assertThat(lake.keys("_SUCCESS")).containsExactly("at_hour=2024-05-20-10/_SUCCESS"));
    worker.deleteConnector(name);

    config.putAll(Map.of("name", name, "topics", name + ",other"));
    assertThat(worker.validate(config).get("path")).contains("{topic}");
  }

  @Test
  void anOutageOfTheStorePausesTheTaskAndLosesNothing(@TempDir Path folder)
      throws InterruptedException {
    kafka.createTopic(new NewTopic(name, 1, (short) 1));
    try (LocalServerGroup stack =
        new LocalServerGroup(Set.of(LocalServerType.S3), folder, true, folder, progress -> {})) {
      stack.start();
      Map<String, String> config = config("endpoint=" + stack.address(LocalServerType.S3));
      assertThat(worker.validate(config))
          .hasEntrySatisfying("path", error -> assertThat(error).contains("NoSuchBucket"));
      try (S3Client s3 = LakeFolder.s3(stack.address(LocalServerType.S3))) {
        s3.createBucket(request -> request.bucket(LakeFolder.BUCKET));
      }
      worker.putConnector(name, config);
      send(0, 100, 0, "");
      Eventually.holds(() -> assertThat(kafka.committed("connect-" + name)).isEqualTo(100));
      stack.process(LocalServerType.S3).close();
      send(100, 200, 0, "");
      Eventually.holds(
          () -> assertThat(worker.process().log()).content().contains(name + ": s3://"));
      assertThat(kafka.committed("connect-" + name)).isEqualTo(100);
      stack.start();
      send(200, 300, 0, "");
      Eventually.holds(() -> assertThat(kafka.committed("connect-" + name)).isEqualTo(300));
      assertThat(
              LakeFolder.query(
                  folder.resolve("s3/buckets"),
                  "select count(*) || ' ' || count(distinct n) from lake"))
          .containsExactly("300 300");
      worker.deleteConnector(name);
    }
  }
}
