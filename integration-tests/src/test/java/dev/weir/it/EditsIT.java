package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.PipelineFolder;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestGateway;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LoopbackPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An edited pipeline resumes where it stopped, or is rejected before anything is written. */
@Tag("ci")
@Order(2)
class EditsIT {
  private static final String NUMBERS = "select n from lake order by n";

  private PipelineFolder job;

  @BeforeEach
  void useFolder(@TempDir Path folder) {
    job = new PipelineFolder(folder);
  }

  private PipelineFolder files(String stream, String input, String sink) throws IOException {
    return job.writeStreams(
        """
        %s
          source: {type: files, path: '%s/*.jsonl', schema: n int}
          sinks:
            %s type: files, path: lake}
        """
            .formatted(stream, input, sink));
  }

  @Test
  void aRenamedStreamOrSinkAndAMovedFolderWriteNoRowTwice() throws IOException {
    job.append("in/a.jsonl", List.of("{'n':1}"));
    files("sales:", "in", "lake: {").runBounded().succeeds();

    job.append("in/a.jsonl", List.of("{'n':2}"));
    assertThat(files("orders:", "in", "lake: {").runBounded().exits(1).err())
        .contains("set renamed_from: sales on the stream.");
    String orders = "orders:\n  renamed_from: sales";
    assertThat(files(orders, "in", "out: {").runBounded().exits(1).err())
        .contains("set renamed_from: lake on the sink.");
    Files.move(
        job.path().resolve("in"), Files.createDirectory(job.path().resolve("moved")).resolve("in"));
    files(orders, "moved/*", "out: {renamed_from: lake,").runBounded().succeeds();
    assertThat(job.query("lake", NUMBERS)).containsExactly("1", "2");

    job.append("moved/in/a.jsonl", List.of("{'n':3}"));
    job.weir("replay", "--sink", "orders.out", "--from", "earliest").succeeds();
    job.runBounded().succeeds();
    assertThat(job.query("lake", NUMBERS)).containsExactly("1", "2", "3");
    job.weir("audit", "--stream", "orders", "--verify").succeeds();
  }

  @Test
  void anotherDirIsRejectedUnlessItsRowsAreDeclaredNew() throws IOException {
    String file =
        "streams: {s: {source: {type: files, path: a.jsonl, schema: n int}, sinks: {lake: {type:"
            + " files, path: lake%s}}}}";
    job.append("a.jsonl", List.of("{'n':1}"));
    job.write(file.formatted("")).runBounded().succeeds();
    assertThat(job.runBounded("--dir", "other").exits(1).err()).contains("that run's --dir");

    Files.writeString(job.path().resolve("a.jsonl"), "{\"n\":2}\n");
    job.write(file.formatted(", fresh_start: true")).runBounded("--dir", "other").succeeds();
    assertThat(job.query("lake", NUMBERS)).containsExactly("1", "2");
  }

  @Test
  void aStreamWithUncommittedRowsIsNotLeftBehind() throws IOException {
    int port = LoopbackPorts.allocate();
    String stream =
        "%s source: {type: http, port: "
            + port
            + ", path: /in, schema: n int}, sinks: {lake: {type: files, path: lake%s}}}";
    try (Command killed = job.writeStreams(stream.formatted("sales: {", "")).weir("run")) {
      new TestGateway(port, "/in").awaitHealth(200).postUntilAccepted("{\"n\":1}");
      Eventually.holds(
          () -> assertThat(TestBroker.shared().read(job.name() + ".sales")).hasSize(1));
      killed.awaitStderr("accepts POST");
    }
    assertThat(job.writeStreams(stream.formatted("orders: {", "")).weir("run").exits(2).err())
        .contains("have not committed", "set renamed_from: sales on the stream");

    job.writeStreams(stream.formatted("orders: {renamed_from: sales,", ", roll_interval: 200ms"));
    try (Command run = job.weir("run")) {
      run.awaitStderr("accepts POST");
      Eventually.holds(
          () ->
              assertThat(TestBroker.shared().committed("connect-" + job.name() + ".sales.lake"))
                  .isOne());
    }
    assertThat(job.query("lake", NUMBERS)).containsExactly("1");
  }

  @Test
  void aPipelineWithUncommittedRowsKeepsItsName() throws IOException {
    int port = LoopbackPorts.allocate();
    String file =
        "streams: {s: {source: {type: http, port: %d, path: /in, schema: n int}, sinks: {lake: {type: files, path: lake}}}}"
            .formatted(port);
    try (Command killed = job.write(file).weir("run")) {
      killed.awaitStderr("accepts POST");
      new TestGateway(port, "/in").awaitHealth(200).postUntilAccepted("{\"n\":1}");
      killed.awaitStderr("1 row");
    }
    assertThat(new PipelineFolder(job.path()).write(file).weir("run").exits(2).err())
        .contains("call it " + job.name() + " again");
  }

  @Test
  void twoPipelinesInOneFolderMayQueryStreamsOfOneName() throws IOException {
    String file =
        "streams: {s: {source: {type: files, path: a.jsonl, schema: n int}}, q: {query: SELECT n"
            + " FROM s, sinks: {out: {type: console}}}}";
    job.append("a.jsonl", List.of("{'n':1}"));
    job.write(file).runBounded().succeeds();

    assertThat(new PipelineFolder(job.path()).write(file).runBounded().succeeds().out())
        .contains("{\"n\":1}");
  }

  @Test
  void aChangedTypeAndAReplayOfCompactedFilesAreRejected() throws IOException {
    job.append("in/a.jsonl", List.of("{'n':1}"));
    files("s:", "in", "lake: {").runBounded().succeeds();
    assertThat(
            files("s:", "in", "lake: {transforms: [select: cast(n as string) as n],")
                .runBounded()
                .exits(1)
                .err())
        .contains("the column n is INT32", "would now be BYTE_ARRAY");

    Path lake = job.path().resolve("lake");
    try (Stream<Path> found = Files.list(lake)) {
      Files.move(
          found.filter(Files::isRegularFile).findFirst().orElseThrow(),
          lake.resolve("all.parquet"));
    }
    files("s:", "in", "lake: {");
    assertThat(job.weir("audit", "--verify").succeeds().out())
        .contains("compacted into " + lake.resolve("all.parquet"))
        .doesNotContain("weir replay");
    assertThat(job.weir("replay", "--sink", "lake", "--from", "earliest").exits(1).err())
        .contains("all.parquet may hold its rows");
    job.runBounded().succeeds();
    assertThat(job.query("lake", NUMBERS)).containsExactly("1");
  }

  @Test
  void aJoinsSelectChangesWhileAWindowIsOpen() throws IOException {
    String join =
        """
        l: {source: {type: files, path: l.jsonl, schema: 'k int, a int, b int, c int, at timestamp'}}
        r: {source: {type: files, path: r.jsonl, schema: 'k int, at timestamp'}}
        j:
          join: {type: inner, left: {stream: l, key: k, time: at}, right: {stream: r, key: k, time: at}, window: 1m, select: '%s'}
        """;
    List<String> selects = List.of("k, a", "k, b", "k, c, coalesce(b, -1) as b, a");
    for (int k = 0; k < 3; k++) {
      String row = "{'k':%d,'a':1,'b':2,'c':3,'at':'2024-05-20 10:0%d:00'}".formatted(k, k / 2);
      job.append("l.jsonl", List.of(row));
      job.append("r.jsonl", List.of(row));
      job.writeStreams(join.formatted(selects.get(k)));
      (k < 2 ? job.runBounded("--keep-open") : job.runBounded()).succeeds();
    }
    assertThat(TestBroker.shared().values(job.name() + ".j"))
        .map(row -> row.substring(row.indexOf("\"k\"")).replace("\"", ""))
        .containsExactlyInAnyOrder("k:0,c:3,b:2,a:1}", "k:1,c:3,b:2,a:1}", "k:2,c:3,b:2,a:1}");
  }

  @Test
  void applyRejectsARenameAndResumesUnderTheFirstName() throws IOException {
    String connect = TestWorker.shared().url("");
    String sink = "lake: {roll_interval: 200ms,";
    job.append("in/a.jsonl", List.of("{'n':1}"));
    files("sales:", "in", sink).weir("apply", "--connect", connect).succeeds();
    Eventually.holds(
        () ->
            assertThat(TestBroker.shared().committed("connect-" + job.name() + ".sales.lake"))
                .isOne());

    assertThat(files("orders:", "in", sink).weir("apply", "--connect", connect).exits(1).err())
        .contains("set renamed_from: sales on the stream");
    files("orders:\n  renamed_from: sales", "in", sink);
    assertThat(job.weir("apply", "--connect", connect).succeeds().out()).contains("no changes");
    job.weir("delete", "--topics", "--connect", connect).succeeds();
    assertThat(TestBroker.shared().topics()).noneMatch(topic -> topic.startsWith(job.name()));
  }
}
