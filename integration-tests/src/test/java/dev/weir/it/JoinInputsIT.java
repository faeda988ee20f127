package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.HexConverter;
import dev.weir.it.support.JoinInstances;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins under {@code weir run} that read external topics, and other joins. */
class JoinInputsIT {
  private static final long TEN_O_CLOCK = 1_716_199_200L;

  private final String name = BuiltArtifacts.uniqueName();
  private final TestBroker kafka = TestBroker.shared();

  @TempDir private Path folder;

  private Command run(String streams, String... flags) throws IOException {
    Files.writeString(
        folder.resolve("p.yaml"),
        "name: NAME\nkafka: {bootstrap.servers: \"${env:KAFKA_BOOTSTRAP}\"}\nstreams:\n"
            .concat(streams.indent(2))
            .replace("NAME", name));
    return Command.weir(
        folder,
        SharedServers.environment(Map.of()),
        Stream.concat(Stream.of("run", "p.yaml"), Stream.of(flags)).toArray(String[]::new));
  }

  private void write(String topic, int partition, long writtenAt, String value) {
    kafka.write(List.of(new ProducerRecord<>(name + topic, partition, writtenAt, null, value)));
  }

  private static List<String> rows(Command run) {
    return run.out()
        .lines()
        .map(
            row ->
                row.replaceAll("\"window_\\w+\":\"2024-05-20T(.....):00\"", "$1")
                    .replace('"', '\''))
        .toList();
  }

  private static String hex(int key, int second) {
    return "0x%x:%x".formatted(key, TEN_O_CLOCK + second);
  }

  @Test
  void topicsAreReadInPlaceFromTheirStartAndTheNextRunResumesWithMorePartitions()
      throws IOException {
    long now = System.currentTimeMillis();
    kafka.createTopic(new NewTopic(name + "text", 2, (short) 1));
    kafka.createTopic(new NewTopic(name + "hex", 1, (short) 1));
    write("text", 1, now - 60_000, "9#20/05/2024 10:00#before the start");
    write("text", 0, now, "10#20/05/2024 10:00#first");
    write("text", 0, now, "11#20/05/2024 10:01#second");
    write("hex", 0, now, hex(10, 5));
    write("hex", 0, now, hex(12, 65));
    String streams =
        """
        text:
          source:
            type: kafka
            topic: NAMEtext
            start: %s
            format: text
            field_delimiter: "#"
            timestamp_format: dd/MM/yyyy HH:mm
            schema: k int, t timestamp, note string
          sinks: {out: {type: console}}
        hex:
          source:
            type: kafka
            topic: NAMEhex
            value_converter: dev.weir.it.support.HexConverter
            value_converter_config: {record.prefix: 0x}
            schema: k int, t timestamp
          sinks: {out: {type: console}}
        joined:
          join:
            type: full
            left: {stream: text, key: k, time: t}
            right: {stream: hex, key: k, time: t}
            window: 1m
            select: k, note, right.k is not null as seen
          sinks: {out: {type: console}}
        """
            .formatted(Instant.ofEpochMilli(now - 1000));
    assertThat(run(streams, "--bounded").exits(2).err())
        .contains("there is no plugin", "--plugin-path")
        .hasLineCount(1);

    String plugins = "--plugin-path=" + HexConverter.install(folder);
    Command first = run(streams, "--bounded", "--keep-open", plugins).succeeds();
    assertThat(rows(first))
        .containsExactlyInAnyOrder(
            "{'k':10,'t':'2024-05-20T10:00:00','note':'first'}",
            "{'k':11,'t':'2024-05-20T10:01:00','note':'second'}",
            "{'k':10,'t':'2024-05-20T10:00:05'}",
            "{'k':12,'t':'2024-05-20T10:01:05'}",
            "{10:00,10:01,'k':10,'note':'first','seen':true}");
    assertThat(first.err()).contains("1 open window");

    kafka.increasePartitions(name + "hex", 3);
    write("hex", 2, now, hex(11, 70));
    assertThat(rows(run(streams, "--bounded", plugins).succeeds()))
        .containsExactlyInAnyOrder(
            "{'k':11,'t':'2024-05-20T10:01:10'}",
            "{10:01,10:02,'k':11,'note':'second','seen':true}",
            "{10:01,10:02,'k':12,'note':null,'seen':true}");
    assertThat(kafka.topics())
        .noneMatch(topic -> topic.startsWith(name + "text.") || topic.equals(name + ".text"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJoinFeedsAJoinWithLongerWindowsToItsLastRow(boolean bounded) throws IOException {
    List<Integer> keys = IntStream.range(0, 400).boxed().collect(Collectors.toList());
    Collections.shuffle(keys, new Random(2));
    Function<Integer, String> row = k -> "{\"k\":%d,\"t\":%d}".formatted(k, TEN_O_CLOCK + 2 * k);
    Files.write(folder.resolve("a.jsonl"), keys.stream().map(row).toList());
    Files.write(folder.resolve("b.jsonl"), keys.stream().filter(k -> k % 2 == 0).map(row).toList());
    kafka.createTopic(new NewTopic(name + "c", 2, (short) 1));
    kafka.write(
        keys.stream()
            .sorted()
            .filter(k -> k % 3 == 0)
            .map(k -> new ProducerRecord<String, String>(name + "c", 0, null, row.apply(k)))
            .toList());
    String streams =
        """
        a: {source: {type: files, path: a.jsonl, schema: "k int, t timestamp"}}
        b: {source: {type: files, path: b.jsonl, schema: "k int, t timestamp"}}
        c: {source: {type: kafka, topic: NAMEc, schema: "k int, t timestamp"}}
        even:
          join:
            type: semi
            left: {stream: a, key: k, time: t}
            right: {stream: b, key: k, time: t}
            window: 1m
            idle_timeout: 1s
        rest:
          join:
            type: anti
            left: {stream: even, key: k, time: window_start}
            right: {stream: c, key: k, time: t}
            window: 5m
            idle_timeout: 1s
            select: k
          sinks: {out: {type: console}}
        """;
    List<String> expected =
        keys.stream()
            .filter(k -> k % 2 == 0 && k % 3 != 0)
            .map(k -> "{10:%02d,10:%02d,'k':%d}".formatted(k / 150 * 5, k / 150 * 5 + 5, k))
            .toList();
    try (Command run = bounded ? run(streams, "--bounded").succeeds() : run(streams)) {
      Eventually.holds(() -> assertThat(rows(run)).containsExactlyInAnyOrderElementsOf(expected));
      run.stop().succeeds();
    }
    assertThat(kafka.values(name + ".rest.dead-letters")).isEmpty();
  }

  @Test
  void theExampleJoinsTwoTopicsAlone() throws IOException {
    for (String topic : List.of("orders", "payments")) {
      kafka.createTopic(new NewTopic(name + "." + topic, 2, (short) 1));
      kafka.write(
          BuiltArtifacts.exampleConfig("pipelines/data/" + topic + ".jsonl", name)
              .lines()
              .map(row -> new ProducerRecord<String, String>(name + "." + topic, row))
              .toList());
    }
    try (JoinInstances join =
        new JoinInstances(folder, BuiltArtifacts.exampleConfig("join.properties", name))) {
      Command instance = join.start(Map.of());
      Eventually.holds(
          () ->
              assertThat(kafka.values(name + ".paid-orders"))
                  .map(row -> row.substring(row.indexOf("\"item")))
                  .containsExactlyInAnyOrder(
                      "\"item\":\"kettle\",\"amount\":24.50}",
                      "\"item\":\"lamp\",\"amount\":null}",
                      "\"item\":\"chair\",\"amount\":80.00}"));
      assertThat(instance.stop().succeeds().out()).isEmpty();
    }
    try (JoinInstances join =
        new JoinInstances(
            folder, BuiltArtifacts.exampleConfig("join.properties", name) + "partitions=3")) {
      assertThat(join.start(Map.of()).exits(1).err())
          .contains("made with partitions \"2\"", "application.id")
          .hasLineCount(1);
    }
  }
}
