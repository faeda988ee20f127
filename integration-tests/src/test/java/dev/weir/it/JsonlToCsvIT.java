package dev.weir.it;

import static dev.weir.it.JsonlSamples.LARGE_ROWS;
import static dev.weir.it.JsonlSamples.SMALL;
import static dev.weir.it.JsonlSamples.SMALL_CSV;
import static dev.weir.it.JsonlSamples.large;
import static dev.weir.it.JsonlSamples.requireLarge;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.FakeGcs;
import dev.weir.it.support.Http;
import dev.weir.it.support.LakeFolder;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestQueue;
import dev.weir.it.support.TestWorker;
import dev.weir.it.support.WebhookReceiver;
import dev.weir.local.LocalServerType;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** The JSONL-to-CSV connector, on a stock worker and under {@code weir run}. */
class JsonlToCsvIT {
  private static final TestBroker KAFKA = TestBroker.shared();
  private static TestWorker worker;

  private final String name = BuiltArtifacts.uniqueName();
  private final LakeFolder lake = new LakeFolder(name);

  @TempDir Path folder;

  @BeforeAll
  static void startWorker() {
    worker =
        TestWorker.distributed(KAFKA, Map.of("scheduled.rebalance.max.delay.ms", "0"), Map.of());
  }

  @AfterAll
  static void stopWorker() {
    worker.close();
  }

  private Map<String, String> service(
      WebhookReceiver hook, String endpoint, Map<String, String> more) {
    Map<String, String> config =
        new HashMap<>(
            Map.of(
                "connector.class",
                "dev.weir.files.JsonlToCsvConnector",
                "tasks.max",
                "2",
                "endpoint",
                endpoint,
                "kafka.bootstrap.servers",
                KAFKA.servers(),
                "completion.topic",
                name + ".done",
                "webhook.url",
                hook.url(),
                "webhook.secret",
                WebhookReceiver.SECRET));
    config.putAll(more);
    return config;
  }

  private List<String> completions() {
    return KAFKA.values(name + ".done").stream()
        .map(Http::parse)
        .map(WebhookReceiver::summary)
        .toList();
  }

  private String s3Event(String key) {
    return "{\"Records\":[{\"eventName\":\"ObjectCreated:Put\",\"s3\":{\"bucket\":{\"name\":\"%s\"},\"object\":{\"key\":\"%s\"}}}]}"
        .formatted(LakeFolder.BUCKET, URLEncoder.encode(name + "/" + key, UTF_8));
  }

  /** Kills the worker once a CSV exists and its webhook call has been rejected. */
  private static void crashBeforeTheCall(WebhookReceiver hook) {
    Eventually.holds(() -> assertThat(hook.rejectedCount()).isPositive());
    worker.process().kill();
    hook.setDown(false);
    worker.start();
  }

  @Test
  @DisabledIfSystemProperty(
      named = "moto",
      matches = ".+",
      disabledReason = "It drops metadata with an underscore")
  void anUploadToS3WithItsEventOnSqsEndsInACsvAndIsNotifiedAcrossACrash() throws IOException {
    TestQueue queue = TestQueue.standard();
    try (WebhookReceiver hook = new WebhookReceiver()) {
      hook.setDown(true);
      worker.putConnector(
          name + "-events",
          Map.of(
              "connector.class",
              "dev.weir.sqs.SqsSourceConnector",
              "url",
              queue.url(),
              "topic",
              name,
              "delete.message",
              "true",
              "visibility.timeout",
              "10s"));
      worker.putConnector(
          name, service(hook, SharedServers.address(LocalServerType.S3), Map.of("topics", name)));
      lake.put("a b+c.jsonl", SMALL.getBytes(UTF_8));
      lake.put("large.jsonl", large().getBytes(UTF_8));
      queue.send(
          List.of(
              "{\"Event\":\"s3:TestEvent\"}",
              s3Event("a b+c.jsonl"),
              s3Event("large.jsonl"),
              s3Event("gone.jsonl")));

      crashBeforeTheCall(hook);

      Eventually.holds(
          () -> {
            assertThat(hook.calls())
                .contains("a b+c.jsonl done 2", "large.jsonl done " + LARGE_ROWS);
            assertThat(completions()).containsAll(hook.calls());
            assertThat(lake.keys(""))
                .containsExactly(
                    "a b+c.csv", "a b+c.jsonl", "error/a b+c.jsonl", "large.csv", "large.jsonl");
          });
      ResponseBytes<GetObjectResponse> csv = lake.get("a b+c.csv");
      assertThat(csv.asUtf8String()).isEqualTo(SMALL_CSV);
      assertThat(csv.response().metadata())
          .containsAllEntriesOf(
              Map.of(
                  "transformation_done",
                  "true",
                  "rows",
                  "2",
                  "bad_lines",
                  "1",
                  "source_version",
                  lake.get("a b+c.jsonl").response().eTag()));
      requireLarge(lake.get("large.csv").asUtf8String());

      lake.put("empty.jsonl", new byte[0]);
      queue.send(
          List.of(
              s3Event("a b+c.jsonl"),
              s3Event("a b+c.csv"),
              s3Event("error/a b+c.jsonl"),
              s3Event("empty.jsonl")));
      Eventually.holds(() -> assertThat(hook.calls()).contains("empty.jsonl failed null"));
      Eventually.keepsHolding(Duration.ofSeconds(2), () -> assertThat(hook.calls()).hasSize(3));
      assertThat(lake.get("a b+c.csv").response().lastModified())
          .isEqualTo(csv.response().lastModified());
    } finally {
      worker.deleteConnector(name);
      worker.deleteConnector(name + "-events");
    }
  }

  @Test
  void anUploadToGcsEndsInACsvAndIsNotifiedAcrossACrash() throws IOException {
    try (WebhookReceiver hook = new WebhookReceiver();
        FakeGcs gcs = new FakeGcs()) {
      hook.setDown(true);
      gcs.put("in/large.jsonl", large());
      gcs.put("other/a.jsonl", SMALL);
      KAFKA.write(
          Stream.of("other/a.jsonl", "in/large.jsonl", "in/large.jsonl")
              .map(
                  key ->
                      new ProducerRecord<String, String>(
                          name,
                          "{\"message\":\"\",\"eventType\":\"OBJECT_FINALIZE\",\"bucketId\":\"%s\",\"objectId\":\"%s\"}"
                              .formatted(FakeGcs.BUCKET, key)))
              .toList());
      worker.putConnector(
          name,
          service(
              hook, gcs.url(), Map.of("topics", name, "path", "gs://" + FakeGcs.BUCKET + "/in")));

      crashBeforeTheCall(hook);

      Eventually.holds(
          () -> {
            assertThat(hook.calls()).containsExactly("large.jsonl done " + LARGE_ROWS);
            assertThat(completions()).containsAll(hook.calls());
            assertThat(gcs.names())
                .containsExactly("in/large.csv", "in/large.jsonl", "other/a.jsonl");
          });
      requireLarge(gcs.text("in/large.csv"));
      assertThat(gcs.metadata("in/large.csv").get("transformation_done").asText())
          .isEqualTo("true");
    } finally {
      worker.deleteConnector(name);
    }
  }

  @Test
  void tasksShareAScannedFolderAndRedoAFileThatChanges() throws IOException {
    try (WebhookReceiver hook = new WebhookReceiver()) {
      Map<String, String> config =
          service(
              hook,
              SharedServers.address(LocalServerType.S3),
              Map.of("path", folder.toString(), "scan.interval", "200ms"));
      worker.putConnector(name, config);
      for (int n = 0; n < 12; n++) {
        Files.writeString(folder.resolve(n + ".jsonl"), SMALL);
      }
      Eventually.holds(() -> assertThat(hook.calls()).hasSize(12).doesNotHaveDuplicates());
      Files.writeString(folder.resolve("3.jsonl"), "{\"c\":1}");
      Eventually.holds(() -> assertThat(completions()).hasSize(13).contains("3.jsonl done 1"));
      assertThat(folder.resolve("3.csv")).hasContent("c\n1\n");

      config.putAll(Map.of("name", name, "path", "s3://no-such-bucket/in"));
      assertThat(worker.validate(config)).containsOnlyKeys("path");
    } finally {
      worker.deleteConnector(name);
    }
  }

  @Test
  void theExampleConvertsEachFileOnceUnderWeirRun() throws IOException {
    Files.writeString(folder.resolve("a.jsonl"), SMALL);
    Files.writeString(folder.resolve("b.jsonl"), "oops");
    Command run =
        Command.weir(
                folder,
                Map.of("UPLOADS", folder.toString(), "CSVS", folder + "/csv"),
                "run",
                "--bounded",
                BuiltArtifacts.HOME.resolve("config/pipelines/jsonl-to-csv.yaml").toString())
            .exits(1);
    assertThat(folder.resolve("csv/a.csv")).hasContent(SMALL_CSV);
    assertThat(run.out().lines().map(line -> Http.parse(line).get("status").asText()))
        .containsExactlyInAnyOrder("done", "failed");
    assertThat(run.err())
        .contains("conversions: 1 converted, 1 failed", "balanced")
        .contains("b.jsonl is not converted: ", "conversions: 1 file was not converted");
  }

  @Test
  void aPipelinesSourceIsAppliedShownAndAudited() throws IOException {
    Files.writeString(
        folder.resolve("p.yaml"),
        """
        name: %s
        kafka: {bootstrap.servers: "%s"}
        streams:
          csv:
            source:
              type: jsonl-to-csv
              path: in
              scan_interval: 200ms
              tasks_max: 2
              transforms: [filter: status = 'done']
        """
            .formatted(name, KAFKA.servers()));
    Path in = Files.createDirectory(folder.resolve("in"));
    Function<String, Command> weir =
        command ->
            Command.weir(folder, Map.of("CONNECT_URL", worker.url("")), command, "p.yaml")
                .succeeds();
    try {
      weir.apply("apply");
      Files.writeString(in.resolve("a.jsonl"), SMALL);
      Files.writeString(in.resolve("b.jsonl"), "oops");
      Eventually.holds(
          () ->
              assertThat(weir.apply("audit").out())
                  .containsPattern("transforms +2 +1 +1 .*balanced"));
      Eventually.holds(
          () -> assertThat(weir.apply("status").out()).containsPattern("csv +running"));
      assertThat(KAFKA.values(name + ".csv"))
          .map(row -> WebhookReceiver.summary(Http.parse(row)))
          .containsExactly("a.jsonl done 2");
    } finally {
      worker.deleteConnector(name + ".csv");
    }
  }
}
