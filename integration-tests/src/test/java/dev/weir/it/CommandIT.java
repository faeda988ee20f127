package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the commands that start their own servers, or need none. */
class CommandIT {
  @TempDir private Path folder;

  private Command weir(String... arguments) {
    return Command.weir(folder, Map.of(), arguments);
  }

  @Test
  void theDemoShowsRowsFromElasticsearchAndChecksThem() {
    assertThat(weir("demo").succeeds().out())
        .containsPattern("window_start +id +x +y +z +detail\n2024-05-20T10:00 +part-")
        .contains("10 folders that have a _SUCCESS", "OK: ");
  }

  @Test
  void aCommandLoadsItsClassesFromTheArchiveOfWeirCds() {
    Map<String, String> logged = Map.of("WEIR_OPTS", "-Xlog:class+load:file=classes.log");

    Command.weir(folder, logged, "--version").succeeds();

    // Java 17 archives no class from a path that a URL has to escape.
    assumeThat(BuiltArtifacts.HOME.toUri().toString()).doesNotContain("%");
    assertThat(folder.resolve("classes.log"))
        .content()
        .contains("dev.weir.cli.RunCommand source: shared objects file");
  }

  @Test
  void anArchiveOfOtherJarsIsSilentlyIgnored() {
    Command.run(folder, Map.of(), "cp", "-R", BuiltArtifacts.HOME.toString(), "copy").succeeds();

    Command version =
        Command.run(folder, Map.of(), folder.resolve("copy/bin/weir").toString(), "--version");

    assertThat(version.succeeds().out() + version.err())
        .isEqualTo("weir " + BuiltArtifacts.VERSION + "\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"check", "run"})
  void aWrongFileGivesItsLineItsColumnAndTheNearestKey(String command) throws IOException {
    Files.writeString(
        folder.resolve("p.yaml"), "name: a\nstreams:\n  s:\n    source: {type: files, pth: x}\n");
    assertThat(weir(command, "p.yaml").exits(2).err())
        .isEqualTo("p.yaml:4:27: unknown key \"pth\" in source; did you mean \"path\"?\n");
  }

  @Test
  void decodeNamesABadLineAndGoesOn() throws IOException {
    Files.writeString(folder.resolve("in"), "海#1\nb#x\nc#3");
    Command decode =
        weir(
                "decode",
                "in",
                "--format",
                "text",
                "--schema",
                "s string, n int",
                "--set",
                "field.delimiter=#")
            .exits(1);
    assertThat(decode.out())
        .isEqualTo(
            "{\"op\":\"+I\",\"row\":{\"s\":\"海\",\"n\":1}}\n"
                + "{\"op\":\"+I\",\"row\":{\"s\":\"c\",\"n\":3}}\n");
    assertThat(decode.err()).isEqualTo("line 2: field \"n\": \"x\" is not an int\n");
  }

  @Test
  void aPortInUseIsReported() throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      try {
        socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 9324));
      } catch (java.net.BindException inUse) {
        assertThat(socket.isBound()).isFalse();
      }
      assertThat(weir("local", "--only", "sqs").exits(1).err())
          .contains("port 9324, which sqs needs, is taken");
    }
  }

  @Test
  void localServersComeWithWeirsPluginsAndEndOnCtrlC() throws IOException {
    try (Command local =
        weir("local", "--only", "connect", "--random-ports", "--dir", "my dir")
            .awaitStderr("ready")) {
      Properties endpoints = new Properties();
      endpoints.load(
          new ByteArrayInputStream(Files.readAllBytes(folder.resolve("my dir/endpoints.env"))));
      assertThat(endpoints.stringPropertyNames())
          .contains("KAFKA_BOOTSTRAP", "AWS_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
          .doesNotContain("ES_URL");
      assertThat(
              Http.get(endpoints.getProperty("CONNECT_URL") + "/connector-plugins")
                  .ok()
                  .findValuesAsText("class"))
          .contains("dev.weir.sqs.SqsSourceConnector", "dev.weir.join.WindowJoinConnector");
      List<ProcessHandle> children = local.process().descendants().toList();
      local.stop().succeeds();
      Eventually.holds(() -> assertThat(children).isNotEmpty().noneMatch(CommandIT::isRunning));
      assertThat(folder.resolve("my dir/endpoints.env")).doesNotExist();
    }
  }

  @Test
  void localServersEndWhenTheirParentIsKilled() {
    List<ProcessHandle> children;
    try (Command local = weir("local", "--only", "sqs", "--random-ports").awaitStderr("ready")) {
      children = local.process().descendants().toList();
    }
    Eventually.holds(() -> assertThat(children).isNotEmpty().noneMatch(CommandIT::isRunning));
  }

  /** An orphan process that has exited but has not been reaped is alive, and has no command. */
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }
}
