package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.LakeFolder;
import dev.weir.it.support.PlantExample;
import dev.weir.it.support.SearchSink;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestIndex;
import dev.weir.it.support.TestQueue;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LocalKafka;
import dev.weir.local.LocalServerType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pipeline files on distributed workers, managed as users manage them. */
@Order(1)
@Tag("ci")
class ClusterIT {
  private static final String FILTER =
      "      transforms:\n        - filter: x is null or x < 400\n    sinks:\n";

  private final String name = BuiltArtifacts.uniqueName();
  private final TestBroker kafka = TestBroker.shared();
  private final Map<String, String> variables = new HashMap<>();

  @TempDir private Path folder;

  private Command weir(String command, String... flags) {
    return Command.weir(
        folder,
        SharedServers.environment(variables),
        Stream.concat(Stream.of(command, "p.yaml"), Stream.of(flags)).toArray(String[]::new));
  }

  private void write(String pipeline) throws IOException {
    Files.writeString(folder.resolve("p.yaml"), pipeline);
  }

  private JsonNode stream(String stream) {
    Command status = weir("status", "--json");
    status.process().onExit().join();
    for (JsonNode each : Http.parse(status.out()).path("streams")) {
      if (each.get("name").asText().equals(stream)) {
        return each;
      }
    }
    throw new AssertionError(status.err());
  }

  private static List<String> connectorsOf(TestWorker worker) {
    List<String> names = new ArrayList<>();
    Http.get(worker.url("/connectors")).ok().forEach(connector -> names.add(connector.asText()));
    return names;
  }

  @Test
  @Tag("extended")
  void theMainJobSurvivesTheDeathOfEitherWorkerAndGivesTheDocumentsOfARun() throws IOException {
    PlantExample plant = PlantExample.of(600);
    UnaryOperator<String> job =
        called ->
            BuiltArtifacts.exampleConfig("pipelines/plant.yaml", called)
                .replace("    sinks:\n", "      tasks_max: 2\n      idle_timeout: 2s\n" + FILTER)
                .replace(
                    "delete_message: true",
                    "delete_message: true\n"
                        + "      visibility_timeout: 3s\n"
                        + "      max_in_flight_messages: 10");
    String ofTheRun = BuiltArtifacts.uniqueName();
    variables.put("READINGS_QUEUE", TestQueue.standard().send(plant.readings()).url());
    variables.put("CHECKS_QUEUE", TestQueue.standard().send(plant.checks()).url());
    write(job.apply(ofTheRun));
    weir("run", "--bounded").succeeds();
    List<String> expected = PlantExample.indexedDocuments(ofTheRun);
    assertThat(expected)
        .isEqualTo(
            plant.expected().stream()
                .filter(row -> Http.parse(row).get("x").asDouble() < 400)
                .toList())
        .hasSizeBetween(500, plant.expected().size() - 100);

    // The rows are in no order, so each window must stay open until all have come.
    TestQueue readings = new TestQueue(variables.get("READINGS_QUEUE"));
    TestQueue checks = new TestQueue(variables.get("CHECKS_QUEUE"));
    write(
        job.apply(name)
            .replace("watermark_delay: 5s", "watermark_delay: 3h")
            .replace("idle_timeout: 2s", "idle_timeout: 1d"));
    Map<String, String> cluster =
        LocalKafka.distributedConfig(
            kafka.servers(), BuiltArtifacts.uniqueName(), BuiltArtifacts.PLUGINS);
    try (TestWorker first = TestWorker.distributed(kafka, cluster, Map.of());
        TestWorker second = TestWorker.distributed(kafka, cluster, Map.of())) {
      variables.put("CONNECT_URL", first.url("") + "," + second.url(""));
      assertThat(weir("apply", "--dry-run").succeeds().out())
          .contains("+ topic " + name + ".joined\n", "+ connector " + name + ".joined\n");
      assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name));
      assertThat(connectorsOf(first)).isEmpty();
      weir("apply").succeeds();
      assertThat(weir("apply").succeeds().out()).startsWith("no changes");

      int half = 300;
      for (TestWorker dying : List.of(first, second)) {
        int from = dying == first ? 0 : half;
        readings.send(plant.readings().subList(from, from + half));
        checks.send(plant.checks().subList(from, from + half));
        dying.process().kill();
        assertThat(weir("apply").succeeds().out()).startsWith("no changes");
        Eventually.holds(() -> assertThat(readings.size() + checks.size()).isZero());
        if (dying == first) {
          dying.start();
        }
      }
      Eventually.holds(
          () -> {
            JsonNode joined = stream("joined");
            assertThat(joined.path("open_windows").asInt()).isGreaterThan(100);
            assertThat(joined.path("held_back_by").asText()).startsWith(name);
            assertThat(joined.path("lag").asInt(-1)).isZero();
          });

      write(job.apply(name).replace("window: 1m", "window: 2m"));
      assertThat(weir("apply").exits(1).err()).contains("made with window");
      write(job.apply(name).replace("watermark_delay: 5s", "watermark_delay: 3h"));
      assertThat(weir("apply").succeeds().out())
          .isEqualTo("~ connector " + name + ".joined: idle.timeout\n");
      Eventually.holds(() -> assertThat(PlantExample.indexedDocuments(name)).isEqualTo(expected));
      Eventually.holds(() -> assertThat(new LakeFolder(name).joinedRows()).isEqualTo(expected));

      weir("delete").succeeds();
      assertThat(connectorsOf(first)).isEmpty();
      assertThat(kafka.values(name + ".joined")).hasSameSizeAs(expected);
      weir("delete", "--topics").succeeds();
      assertThat(kafka.topics()).noneMatch(topic -> topic.startsWith(name));
    }
  }

  /** Runs on the oldest Connect version that the zips support. */
  @Test
  void aPipelineIsPausedFixedReplayedAndDeletedOnAnOldWorker() throws IOException {
    Path input = Files.writeString(folder.resolve("in.jsonl"), row(1) + row(2));
    String kept =
        """
        name: NAME
        streams:
          in:
            source: {type: files, path: in.jsonl, schema: "id int, at timestamp"}
            sinks:
              search:
                type: elasticsearch
                connection_url: ${env:ES_URL}
                index: NAME
                transforms: [filter: id > 1]
        """
            .replace("NAME", name);
    String pipeline =
        kept
            + """
              joined:
                join:
                  type: semi
                  left: {stream: in, key: id, time: at}
                  right: {stream: in, key: id, time: at}
                  window: 1s
                  idle_timeout: 1d
            """;
    write(pipeline);
    try (TestWorker worker = TestWorker.oldestDistributed(kafka)) {
      variables.put("CONNECT_URL", worker.url(""));
      String byHand = name + ".in.by-hand";
      worker.putConnector(
          byHand, SearchSink.config(byHand, SharedServers.address(LocalServerType.ELASTICSEARCH)));
      assertThat(weir("status").exits(1).out()).contains("run weir apply");
      weir("apply").succeeds();
      Eventually.holds(() -> assertThat(TestIndex.documents(name)).hasSize(1));
      Eventually.holds(() -> assertThat(kafka.values(name + ".joined")).hasSize(1));

      pauseAndResumeTheJoin(worker, input);

      Files.writeString(input, row(4).replace(":4", ":\"four\""), StandardOpenOption.APPEND);
      Eventually.holds(() -> assertThat(stream("in").get("state").asText()).isEqualTo("failed"));
      assertThat(weir("status").exits(1).out())
          .containsPattern("\nin +failed .* line 4 of .*\"four\" is not an int\n");
      write(pipeline.replace("path: in.jsonl", "path: in.jsonl, ignore_parse_errors: true"));
      weir("apply").succeeds();
      Eventually.holds(() -> assertThat(stream("in").get("dead_letters").asInt()).isEqualTo(1));

      assertThat(weir("dead-letters").succeeds().out()).contains("is not an int");
      write(pipeline.replace("id int", "id bigint"));
      assertThat(weir("dead-letters", "--replay").exits(1).err()).contains("run weir apply first");
      write(pipeline);

      Http.send("DELETE", SharedServers.address(LocalServerType.ELASTICSEARCH) + "/" + name, "")
          .ok();
      String third = timeOfTheLastRow();
      weir("replay", "--sink", "search", "--from", third).succeeds();
      Eventually.holds(
          () ->
              assertThat(TestIndex.documents(name))
                  .singleElement()
                  .asString()
                  .contains("\"id\":3"));

      deletePipeline(kept);
      assertThat(connectorsOf(worker)).containsExactly(byHand);
    }
  }

  private void pauseAndResumeTheJoin(TestWorker worker, Path input) throws IOException {
    weir("pause", "--stream", "joined").succeeds();
    // A join notices a pause only a second after Connect has stopped polling its task.
    Eventually.settles(
        Duration.ofSeconds(2),
        () ->
            assertThat(worker.taskStatus(name + ".joined").path("state").asText())
                .isEqualTo("PAUSED"));
    Files.writeString(input, row(3), StandardOpenOption.APPEND);
    Eventually.holds(() -> assertThat(TestIndex.documents(name)).hasSize(2));
    Eventually.keepsHolding(
        Duration.ofSeconds(4), () -> assertThat(kafka.values(name + ".joined")).hasSize(1));
    Eventually.holds(
        () ->
            assertThat(weir("status").succeeds().out())
                .containsPattern("\nin +running +0.\\d +0 +0\n")
                .containsPattern("\njoined +paused +\\S+ +1 +0 +watermark 2024-05-20T10:00:0"));
    assertTheRateCountsTheLastMinute();
    weir("resume").succeeds();
    Eventually.holds(() -> assertThat(kafka.values(name + ".joined")).hasSize(2));
  }

  private void assertTheRateCountsTheLastMinute() {
    double rate = stream("in").get("rate").asDouble();
    long since = System.currentTimeMillis() - 60_000;
    long recent = kafka.read(name + ".in").stream().filter(row -> row.timestamp() > since).count();
    assertThat(rate).isBetween(recent / 60.0 - 0.01, 0.05);
  }

  private void deletePipeline(String kept) throws IOException {
    assertThat(weir("delete", "--stream", "in", "--topics").exits(2).err())
        .contains("the join joined reads");
    write(kept);
    assertThat(weir("apply").succeeds().out()).contains("- connector " + name + ".joined\n");
    weir("delete").succeeds();
    assertThat(weir("delete", "--topics").succeeds().err()).contains("joined is not in the file");
    assertThat(kafka.topics()).contains(name + ".joined").doesNotContain(name + ".in");
    weir("delete", "--topics", "--stream", "joined").succeeds();
    assertThat(kafka.topics())
        .filteredOn(topic -> topic.startsWith(name))
        .isSubsetOf(name + ".in.by-hand");

    String tolerant = kept.replace("path: in.jsonl", "path: in.jsonl, ignore_parse_errors: true");
    write(tolerant);
    weir("apply").succeeds();
    Eventually.holds(
        () -> assertThat(kafka.values(name + ".in")).as("read again from the start").hasSize(3));
    tailOnTheCluster(tolerant);
    weir("delete").succeeds();
  }

  private void tailOnTheCluster(String pipeline) throws IOException {
    String[] flags = {"--stream", "in", "--connect", variables.get("CONNECT_URL")};
    assertThat(weir("tail", flags).succeeds().out()).hasLineCount(3).contains("{\"id\":3,");
    write(pipeline.replace("filter: id > 1", "mask: at"));
    weir("apply").succeeds();
    write(pipeline);
    assertThat(weir("tail", flags).exits(2).err())
        .as("only the cluster has the mask")
        .contains("the rows of in are not shown");
  }

  private String timeOfTheLastRow() {
    return Instant.ofEpochMilli(
            kafka.read(name + ".in").stream()
                .mapToLong(record -> record.timestamp())
                .max()
                .orElseThrow())
        .toString();
  }

  private static String row(int id) {
    return "{\"id\":%d,\"at\":\"2024-05-20 10:00:0%d\"}\n".formatted(id, id);
  }
}
