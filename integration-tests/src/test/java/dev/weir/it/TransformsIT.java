package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.SearchSink;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Transforms, dead letters and replays under {@code weir run}, on its embedded broker. */
@Order(2)
class TransformsIT {
  private final String name = BuiltArtifacts.uniqueName();

  @TempDir private Path folder;

  private Command weir(String... arguments) {
    return Command.weir(folder, SharedServers.environment(Map.of("PEPPER", "key")), arguments);
  }

  private void write(String file, String text) throws IOException {
    Files.writeString(folder.resolve(file), text.replace("NAME", name).replace('\'', '"'));
  }

  private List<String> linesIn(String sink) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path file : filesIn(sink)) {
      Files.readAllLines(file)
          .forEach(
              line -> lines.add(line.replaceFirst(",\"weir_order\":\\d+", "").replace('"', '\'')));
    }
    return lines;
  }

  private List<Path> filesIn(String sink) throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve(sink))) {
      return files.filter(file -> file.toString().endsWith(".jsonl")).toList();
    }
  }

  @Test
  void filtersSplitAChangeStreamAndAMaskedFieldIsRawOnlyInTheDeadLetters() throws IOException {
    TestQueue queue =
        TestQueue.standard()
            .send(
                Stream.of(
                        "[{'op':'c','after':{'card':4111001,'n':1}},"
                            + "{'op':'u','before':{'card':4111001,'n':1},'after':{'card':4111001,'n':100}},"
                            + "{'op':'u','before':{'card':4111001,'n':100},'after':{'card':4111001,'n':101}},"
                            + "{'op':'u','before':{'card':4111001,'n':101},'after':{'card':4111001,'n':2}}]",
                        "{'op':'c','after':{'card':'4111-002','n':7}}")
                    .map(SearchSink::json)
                    .toList());
    String pipeline =
        """
        name: NAME
        kafka: {bootstrap.servers: '${env:KAFKA_BOOTSTRAP}'}
        streams:
          cards:
            source:
              type: sqs
              url: %s
              delete_message: true
              ignore_parse_errors: true
              format: debezium_json
              key_fields: card
              schema: card bigint, n int
              sent_time_column: sent
              transforms:
                - mask: {fields: card, hash_key: '${env:PEPPER}'}
                - select: card, n, sent is not null as timed
            sinks:
              high: {type: console, transforms: [filter: n >= 100, select: n]}
              low: {type: files, path: low, format: jsonl, transforms: [filter: n < 100, select: 'n, timed']}
        """
            .formatted(queue.url());
    write("p.yaml", pipeline);

    Command run = weir("run", "--bounded", "p.yaml").succeeds();
    assertThat(run.out().replace('"', '\'').lines())
        .containsExactly(
            "{'op':'+I','row':{'n':100}}",
            "{'op':'-U','row':{'n':100}}",
            "{'op':'+U','row':{'n':101}}",
            "{'op':'-D','row':{'n':101}}");
    assertThat(linesIn("low"))
        .containsExactly(
            "{'n':1,'timed':true,'weir_op':'+I'}",
            "{'n':1,'timed':true,'weir_op':'-D'}",
            "{'n':2,'timed':true,'weir_op':'+I'}");
    assertThat(run.err()).contains("field \"card\"").doesNotContain("4111-");
    assertThat(Files.readString(folder.resolve(".weir/run.log")))
        .doesNotContain("4111-", "4111001");

    assertThat(weir("dead-letters", "p.yaml").succeeds().out())
        .containsPattern("unreadable +1 .*field \"card\"")
        .doesNotContain("4111-");
    assertThat(weir("dead-letters", "p.yaml", "--reveal").succeeds().out()).contains("4111-002");
    assertThat(weir("dead-letters", "p.yaml", "--replay").exits(1).err())
        .contains("still cannot be read");
    write("p.yaml", pipeline.replace("card bigint", "card string"));
    assertThat(weir("dead-letters", "p.yaml", "--replay").succeeds().out())
        .containsPattern("1 replayed, giving 1 row\\b");
    assertThat(weir("dead-letters", "p.yaml", "--replay").succeeds().err())
        .contains("no dead letters");

    weir("run", "--bounded", "p.yaml").succeeds();
    assertThat(linesIn("low")).hasSize(4).contains("{'n':7,'timed':true,'weir_op':'+I'}");
    assertThat(TestBroker.shared().read(name + ".cards"))
        .hasSize(8)
        .allSatisfy(
            record -> {
              assertThat(record.key()).matches("\\{\"card\":\"\\p{XDigit}{64}\"}");
              assertThat(record.value() + TestBroker.header(record, "weir.counterpart"))
                  .doesNotContain("4111001", "4111-");
            });
  }

  @Test
  void aJoinAppliesItsTransformsAndAReplayFixesASinkOnTheEmbeddedBroker() throws IOException {
    write(
        "in.jsonl",
        IntStream.range(0, 6)
            .mapToObj(
                n ->
                    "{'id':'user%d','n':'%s','at':'2024-05-20 10:00'}\n"
                        .formatted(n, n == 5 ? "five" : n))
            .collect(joining()));
    String pipeline =
        """
        name: NAME
        streams:
          in:
            source: {type: files, path: in.jsonl, schema: 'id string, n string, at timestamp'}
          joined:
            join:
              type: inner
              left: {stream: in, key: id, time: at}
              right: {stream: in, key: id, time: at}
              window: 1m
              select: id, left.n
              transforms:
                - filter: char_length(n) > 1 or cast(n as int) > 1
                - mask: {fields: id, keep_last: 1}
            sinks:
              lake:
                type: files
                path: lake
                format: jsonl
                refused_rows: dead_letter
                transforms: [select: 'id, cast(n as int) as n']
        """;
    write("p.yaml", pipeline);
    assertThat(weir("run", "--bounded", "p.yaml").succeeds().err())
        .contains("2 filtered-results", "lake: 1 dead letter");
    assertThat(linesIn("lake"))
        .containsExactlyInAnyOrder(
            "{'id':'****2','n':2}", "{'id':'****3','n':3}", "{'id':'****4','n':4}");
    assertThat(weir("dead-letters", "p.yaml").succeeds().out())
        .containsPattern(name + ".joined.lake +unreadable +1 .*select: field \"n\"");

    weir("replay", "p.yaml", "--sink", "lake", "--from", "earliest").succeeds();
    weir("run", "--bounded", "p.yaml").succeeds();
    assertThat(weir("dead-letters", "p.yaml").succeeds().out())
        .as("refused anew")
        .containsPattern("unreadable +1 ");

    Files.delete(filesIn("lake").get(0));
    write(
        "p.yaml",
        pipeline.replace(
            "cast(n as int) as n']",
            "case when char_length(n) > 1 then 5 else cast(n as int) end as n']"));
    weir("replay", "p.yaml", "--sink", "lake", "--from", "2020-01-01 00:00").succeeds();
    weir("run", "--bounded", "p.yaml").succeeds();
    assertThat(linesIn("lake"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(2, 6).mapToObj(n -> "{'id':'****%d','n':%d}".formatted(n, n)).toList());
    assertThat(weir("dead-letters", "p.yaml").succeeds().out()).isEmpty();
  }
}
