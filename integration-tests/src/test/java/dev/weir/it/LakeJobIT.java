package dev.weir.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.FakeGcs;
import dev.weir.it.support.LakeFolder;
import dev.weir.it.support.PlantExample;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.local.LocalServerType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files sinks and sources under {@code weir run}. */
@Order(1)
class LakeJobIT {
  private final String name = BuiltArtifacts.uniqueName();
  private final LakeFolder lake = new LakeFolder(name);
  private final TestBroker kafka = TestBroker.shared();
  private String pipeline = BuiltArtifacts.exampleConfig("pipelines/kafka-to-parquet.yaml", name);

  @TempDir private Path folder;

  private Command run(String... flags) throws IOException {
    Files.writeString(folder.resolve("pipeline.yaml"), pipeline);
    return Command.weir(
        folder,
        SharedServers.environment(
            Map.of(
                "LAKE",
                lake.url(),
                "AWS_ENDPOINT_URL_S3",
                SharedServers.address(LocalServerType.S3))),
        Stream.concat(Stream.of("run", "pipeline.yaml"), Stream.of(flags)).toArray(String[]::new));
  }

  private void send(String side, List<String> rows) {
    if (!kafka.topics().contains(name + side)) {
      kafka.createTopic(new NewTopic(name + side, 2, (short) 1));
    }
    kafka.write(
        rows.stream().map(row -> new ProducerRecord<String, String>(name + side, row)).toList());
  }

  private static String event(String type, int id, String time) {
    return "{\"id\":\"k%d\",\"type\":\"%s\",\"event_time\":\"2024-05-20T%s\"}"
        .formatted(id, type, time);
  }

  @Test
  @Tag("ci")
  void aRunThatIsKilledTwiceEndsWithEachRowOnceAndOnlyCompleteFoldersAreMarked() throws Exception {
    PlantExample plant = PlantExample.of(200_000);
    send("-readings", plant.readings());
    send("-checks", plant.checks());
    pipeline += "        file_size: 8KB\n        tasks_max: 2\n";
    Map<String, List<String>> whenMarked = new HashMap<>();
    for (String suffix : List.of(".parquet", "/_SUCCESS")) {
      try (Command killed = run("--bounded")) {
        Eventually.polling()
            .pollInterval(Duration.ofMillis(500))
            .until(
                () ->
                    noteMarkers(whenMarked).stream().anyMatch(key -> key.endsWith(suffix))
                        || !killed.process().isAlive());
        killed.assumeRunning();
      }
    }
    try (Command last = run("--bounded")) {
      Eventually.polling()
          .until(
              () -> {
                noteMarkers(whenMarked);
                return !last.process().isAlive();
              });
      last.succeeds();
    }
    noteMarkers(whenMarked);

    assertThat(lake.joinedRows().equals(plant.expected())).as("each row once").isTrue();
    List<String> files = lake.keys(".parquet");
    assertThat(whenMarked)
        .hasSize(120)
        .allSatisfy((marker, then) -> assertThat(then).isEqualTo(within(marker, files)));
    assertThat(lake.keys("")).filteredOn(key -> key.contains("_staged/_")).isEmpty();
  }

  /**
   * Notes the files in the folder of each new marker, and returns all keys. A listing is costly and
   * is no snapshot, so a second one follows only a new marker.
   */
  private List<String> noteMarkers(Map<String, List<String>> whenMarked) {
    List<String> keys = lake.keys("");
    List<String> fresh =
        keys.stream()
            .filter(key -> key.endsWith("/_SUCCESS") && !whenMarked.containsKey(key))
            .toList();
    if (!fresh.isEmpty()) {
      List<String> files = lake.keys(".parquet");
      fresh.forEach(marker -> whenMarked.put(marker, within(marker, files)));
    }
    return keys;
  }

  private static List<String> within(String marker, List<String> files) {
    return files.stream().filter(file -> file.startsWith(marker.replace("_SUCCESS", ""))).toList();
  }

  @Test
  void aLiveRunMarksEachWindowAsItClosesWithOneFileForEachPartitionThatHasRows()
      throws IOException {
    pipeline =
        pipeline.replace("window: 1m", "window: 1m\n      idle_timeout: 2s")
            + "        roll_interval: 100ms\n        partition_style: iso\n";
    send(
        "-readings",
        IntStream.range(0, 30_000).mapToObj(id -> event("machine1", id, "10:00:10")).toList());
    send("-checks", List.of(event("machine12", 1, "10:00:20"), event("machine12", 1, "10:01:20")));
    try (Command live = run()) {
      Eventually.holds(
          () ->
              assertThat(lake.keys("/_SUCCESS"))
                  .containsExactly(
                      "window_start=2024-05-20T10:00:00/_SUCCESS",
                      "window_start=2024-05-20T10:01:00/_SUCCESS"));
      assertThat(live.stop().succeeds().err()).doesNotContain("warning");
    }
    assertThat(lake.query("select count(*) from lake")).containsExactly("30001");
    assertThat(lake.keys(".parquet"))
        .map(key -> key.replaceFirst("(part-\\d+)-.*", "$1"))
        .doesNotHaveDuplicates();
  }

  @Test
  void aFolderOfWhichTheSinkHasMissedRowsIsNotMarked() throws IOException {
    String sinks =
        pipeline
            .substring(pipeline.indexOf("    sinks:"))
            .replace("[window_start]", "[hour(window_start)]");
    pipeline = pipeline.substring(0, pipeline.indexOf("    sinks:"));
    send("-readings", List.of(event("machine1", 1, "10:00:10")));
    send("-checks", List.of());
    run("--bounded").succeeds();
    kafka.deleteRecords(name + ".joined");

    pipeline += sinks;
    send(
        "-readings",
        List.of(
            event("machine1", 2, "10:30:00"),
            event("machine1", 3, "11:59:59"),
            event("machine1", 4, "12:00:00")));
    assertThat(run("--bounded").succeeds().err())
        .contains(
            "window_start_hour=2024-05-20-10/ gets no _SUCCESS: the join or query wrote 2 rows for"
                + " it, and only 1");
    assertThat(lake.keys("/_SUCCESS"))
        .containsExactlyInAnyOrder(
            "window_start_hour=2024-05-20-11/_SUCCESS", "window_start_hour=2024-05-20-12/_SUCCESS");
  }

  @Test
  void objectsAreReadOnceAndWrittenToAnotherCloudWithBadRowsDeadLettered() throws IOException {
    try (FakeGcs gcs = new FakeGcs()) {
      pipeline =
          """
          name: %s
          kafka: {bootstrap.servers: "${env:KAFKA_BOOTSTRAP}"}
          streams:
            rows:
              partitions: 1
              source: {type: files, path: "${env:LAKE}/in/**"}
              sinks:
                out: {type: files, path: "gs://fake/out", endpoint: "%s", format: csv, schema: "n int, at timestamp",
                      partition_by: [day(at)], refused_rows: dead_letter}
          """
              .formatted(name, gcs.url());
      String row = "{\"n\":%s,\"at\":\"2024-05-20 10:00\"}\n";
      String padding = "\n".repeat(70_000);
      ByteArrayOutputStream zipped = new ByteArrayOutputStream();
      try (OutputStream out = new GZIPOutputStream(zipped)) {
        out.write(row.formatted(1).strip().getBytes(UTF_8));
      }
      lake.put("in/a b.jsonl.gz", zipped.toByteArray());
      lake.put("in/d/grows", (padding + row.formatted(2) + row.formatted("\"x\"")).getBytes(UTF_8));
      lake.put("in/replaced", row.formatted(3).getBytes(UTF_8));
      lake.put("in/_hidden", row.formatted(0).getBytes(UTF_8));
      assertThat(run("--bounded").succeeds().err())
          .contains("1 dead letter", "\"x\" is not an int");
      assertThat(gcs.names()).contains("out/at_day=2024-05-20/_SUCCESS");

      lake.put(
          "in/d/grows",
          (padding + row.formatted(2) + row.formatted("\"x\"") + row.formatted(4)).getBytes(UTF_8));
      lake.put("in/replaced", row.formatted(5).getBytes(UTF_8));
      run("--bounded").succeeds();
      assertThat(
              gcs.names().stream()
                  .filter(key -> key.endsWith(".csv"))
                  .flatMap(key -> gcs.text(key).lines().skip(1))
                  .map(line -> line.substring(0, 1)))
          .containsExactlyInAnyOrder("1", "2", "3", "4", "5");
    }
  }
}
