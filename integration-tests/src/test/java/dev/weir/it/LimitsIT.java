package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Input that is too large, too early or too much for the disk, on the embedded broker. */
class LimitsIT {
  private static final String ONE_SOURCE =
      "name: p\nstreams: {s: {source: {type: files, path: in.json, schema: n int}}}";

  @TempDir private Path folder;

  private Command run(String pipeline, String heap) throws IOException {
    Files.writeString(folder.resolve("p.yaml"), pipeline);
    return Command.weir(
        folder,
        Map.of("WEIR_OPTS", Command.QUICK_START + " -Xmx" + heap),
        "run",
        "--bounded",
        "p.yaml");
  }

  private static String array(int rows) {
    return IntStream.range(0, rows)
        .mapToObj(n -> "{\"n\":" + n + "}")
        .collect(joining(",", "[", "]\n"));
  }

  @Test
  void anArrayAtTheRowLimitFitsASmallHeapAndALargerOneIsNamed() throws IOException {
    Files.writeString(folder.resolve("in.json"), array(200_000) + array(800_000));

    assertThat(run(ONE_SOURCE, "256m").exits(1).err())
        .contains("line 2 of", "in.json", "more rows than the limit of 200,000");
  }

  @Test
  void rowsThatCannotBeJoinedLeaveTheOthersAlone() throws IOException {
    String row = "{\"k\":%d,\"t\":\"%s\",\"v\":\"%s\"}";
    Files.write(
        folder.resolve("in.json"),
        Stream.concat(
                IntStream.range(0, 20_000)
                    .mapToObj(
                        k -> row.formatted(k, "2024-05-20T10:00:00Z", k % 20 == 0 ? "4111-x" : k)),
                Stream.of(
                    row.formatted(-1, "2024-05-20T10:00:00Z", "x".repeat(15 << 20)),
                    row.formatted(-2, Instant.now().plus(Duration.ofHours(5)), 1)))
            .toList());
    String pipeline =
        """
        name: p
        streams:
          s: {source: {type: files, path: in.json, schema: "k int, t timestamp_tz, v string"}}
          j:
            join:
              type: inner
              left: {stream: s, key: k, time: t}
              right: {stream: s, key: k, time: t}
              window: 1m
              select: left.v as a, right.v as b, case when k >= 0 then cast(left.v as int) end as n
            sinks:
              lake: {type: files, path: lake, format: jsonl, transforms: [mask: a]}
        """;

    assertThat(run(pipeline, "1g").exits(1).err())
        .contains(
            "2,002 unjoinable", "19,000 matched", "stay open for a later run", "verdict: balanced")
        .doesNotContain("4111");
    assertThat(folder.resolve(".weir/run.log")).content().doesNotContain("4111-");
    for (String name : List.of(".weir", ".weir/kafka", ".weir/joins", ".weir/run.log")) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(name))))
          .as(name)
          .endsWith("------");
    }
  }

  @Test
  void filesThatCannotGrowEndTheRunWithNoStackTrace() throws IOException {
    Files.writeString(folder.resolve("in.json"), array(1));
    Files.writeString(folder.resolve("p.yaml"), ONE_SOURCE);
    String weir = BuiltArtifacts.HOME.resolve("bin/weir").toString();

    Command run =
        Command.run(
            folder, Map.of(), "sh", "-c", "ulimit -f 16; exec \"$0\" run --bounded p.yaml", weir);

    assertThat(run.exits(1).err()).startsWith("weir: ").doesNotContain("\tat ");
  }
}
