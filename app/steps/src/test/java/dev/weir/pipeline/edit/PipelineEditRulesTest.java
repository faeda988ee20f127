package dev.weir.pipeline.edit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.connector.sink.PreviousSinkConnectors;
import dev.weir.pipeline.PipelineFileReader;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.spi.StepRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipelineEditRulesTest {
  private static final String FILES = "source: {type: files, path: /in}";
  private static final String HTTP = "source: {type: http, port: 8080}";
  private static final String QUEUE = "type: sqs, url: 'https://sqs.eu-west-1.amazonaws.com/1/q'";
  private static final String MYSQL = "{type: mysql, hostname: h, username: u}";
  private static final String LAKE = "type: files, path: /lake, format: jsonl";

  @TempDir private Path folder;
  private boolean hasMoved;

  private Pipeline pipeline(String streams) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("p.yaml"),
            "{name: p, connections: {db: %s, main: %1$s}, streams: {".formatted(MYSQL)
                + streams
                + "}}");
    return new PipelineFileReader(StepRegistry.load(), Map.of()).validate(file, false);
  }

  private PipelineEditRules edit(String before, String after, String... unread) throws IOException {
    Pipeline old = pipeline(before);
    return new PipelineEditRules(
        pipeline(after),
        new PipelineEditRules(old, Map.of(), false, Set.of(), Set.of(), Set.of()).summaries(),
        hasMoved,
        old.streams().stream().map(PipelineStream::topic).collect(Collectors.toSet()),
        Set.of(),
        Set.of(unread));
  }

  private static List<String> conflictingWriters(PipelineEditRules rules) {
    PipelineStream stream = rules.pipeline().streams().get(0);
    String names =
        rules.validationOptions(stream, stream.sinks().get(0)).get(PreviousSinkConnectors.OPTION);
    return Stream.of("p.a.x", "p.a.y", "p.a.old", "p.old.x", "q.a.x", "q.b.x")
        .filter(writer -> names != null && writer.matches(names))
        .toList();
  }

  @Test
  void rejectsANewStreamWhileARemovedOneHasUndeliveredRows() throws IOException {
    String before = "a: {" + FILES + "}";
    assertThat(edit(before, "b: {" + FILES + "}").findViolation()).isEmpty();
    assertThat(edit(before, "b: {" + FILES + "}", "p.a").findViolation().orElseThrow())
        .contains("renamed_from: a on the stream");
    assertThat(edit(before, "b: {fresh_start: true, " + FILES + "}", "p.a").findViolation())
        .isEmpty();
    assertThat(edit("a: {" + HTTP + "}", "b: {" + HTTP + "}").findViolation()).isPresent();
  }

  @Test
  void aQueueIsNotSentItsRowsAgain() throws IOException {
    String stream = "%s: {" + FILES + ", sinks: {%s: {%s" + QUEUE + "}}}";
    String before = stream.formatted("a", "x", "");
    assertThat(edit(before, stream.formatted("a", "y", "")).findViolation().orElseThrow())
        .contains("renamed_from: x on the sink");
    assertThat(edit(before, stream.formatted("b", "x", "")).findViolation()).isPresent();
    assertThat(edit(before, stream.formatted("a", "y", "renamed_from: x, ")).findViolation())
        .isEmpty();
  }

  @Test
  void aFilesSinkLooksForWritersWhoseRowsItWouldDuplicate() throws IOException {
    String stream = "a: {%s, sinks: {x: {" + LAKE + "}, y: {" + LAKE + "}}}";
    assertThat(conflictingWriters(edit(stream.formatted(FILES), stream.formatted(FILES))))
        .containsExactly("p.a.x", "p.a.old", "p.old.x", "q.a.x");
    assertThat(conflictingWriters(edit(stream.formatted(HTTP), stream.formatted(HTTP))))
        .containsExactly("p.a.old");
    assertThat(
            conflictingWriters(
                edit(stream.formatted(FILES), stream.formatted("fresh_start: true, " + FILES))))
        .isEmpty();
  }

  @Test
  void rejectsASourceThatWouldNotFindItsOffsets() throws IOException {
    String table = "a: {source: {use: %s, table: d.t}}";
    assertThat(edit(table.formatted("db"), table.formatted("db")).findViolation()).isEmpty();
    assertThat(edit(table.formatted("db"), table.formatted("main")).findViolation().orElseThrow())
        .contains("p._mysql-db");
    hasMoved = true;
    assertThat(edit("a: {" + FILES + "}", "a: {" + FILES + "}").findViolation().orElseThrow())
        .contains("separate offsets");
    assertThat(edit("a: {" + HTTP + "}", "a: {" + HTTP + "}").findViolation()).isEmpty();
  }

  @Test
  void aSpoolIsNotLeftBehind() throws IOException {
    String gateway = "a: {source: {type: http, port: 8080, spool_dir: %s}}";
    assertThat(edit(gateway.formatted("/a"), gateway.formatted("/a")).findViolation()).isEmpty();
    assertThat(edit(gateway.formatted("/a"), gateway.formatted("/b")).findViolation().orElseThrow())
        .contains("earlier spool_dir, /a");
  }

  @Test
  void aGatewayIsNotRemovedWhileItsSpoolHasRows() throws IOException {
    Path root = folder.resolve("spool");
    Path spool = Files.createDirectories(root.resolve("p.a.0"));
    Files.createFile(spool.resolve("lock"));
    String other = "b: {" + FILES + "}";
    String both = "a: {source: {type: http, port: 8080, spool_dir: '" + root + "'}}, " + other;
    assertThat(edit(both, other).findRemovalError(Optional.empty())).isEmpty();

    Files.createFile(spool.resolve("000000000000000001.spool"));
    assertThat(edit(both, both).findRemovalError(Optional.empty())).isEmpty();
    assertThat(edit(both, other).findRemovalError(Optional.empty()).orElseThrow())
        .contains("p.a has rows in its spool", spool.toString());
    assertThat(edit("a: {" + HTTP + "}, " + other, other).findRemovalError(Optional.of(folder)))
        .isPresent();
  }

  @Test
  void aFilesSourceGetsItsPreviousPaths() throws IOException {
    PipelineEditRules rules =
        edit("a: {" + FILES + "}", "a: {source: {type: files, path: /moved}}");
    assertThat(rules.withPreviousPaths(rules.pipeline().steps().get(0)).options())
        .containsEntry("moved.from", "/in");
  }

  @Test
  void twoStreamsCannotRunUnderOneName() {
    assertThatThrownBy(() -> pipeline("a: {%s}, b: {renamed_from: a, %1$s}".formatted(FILES)))
        .hasMessageContaining("two would run under the name a");
  }

  @Test
  void anIndexIsNotGivenItsRowsAgainUnderAQuerysIds() throws IOException {
    String source = "a: {source: {type: files, path: /in, schema: n int}";
    String sinks =
        ", sinks: {x: {type: elasticsearch, connection_url: 'http://127.0.0.1:1', index: i}}}";
    String query = source + "}, %s: {query: SELECT n FROM a";

    assertThat(edit(source + sinks, query.formatted("b") + sinks).findViolation().orElseThrow())
        .contains("p.a.x was removed");
    assertThat(
            edit(source + sinks, query.formatted("b") + ", fresh_start: true" + sinks)
                .findViolation())
        .isEmpty();
    assertThat(
            edit(query.formatted("b") + "}", query.formatted("c") + "}")
                .findViolation()
                .orElseThrow())
        .contains("renamed_from: b");
  }
}
