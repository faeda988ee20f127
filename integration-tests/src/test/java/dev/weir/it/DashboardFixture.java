package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Browser;
import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.OutagePipeline;
import dev.weir.it.support.Programs;
import dev.weir.it.support.TestBroker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** The pipelines and the steps that the tests of the dashboard share. */
abstract class DashboardFixture {
  static final String MARKUP = "<img src=x onerror=alert(1)>";
  static final String SHOP =
      """
      name: NAME
      kafka: {bootstrap.servers: "BROKERS"}
      streams:
        orders:
          source:
            type: files
            path: ${env:ORDERS}
            ignore_parse_errors: true
            schema: id int, item string, t timestamp
        pairs:
          join:
            type: inner
            left: {stream: orders, key: [id], time: t}
            right: {stream: orders, key: [id], time: t}
            window: 1m
            select: [id, left.item]
          sinks:
            lake: {type: files, path: "FOLDER/lake", format: jsonl}
      """;

  final String name = BuiltArtifacts.uniqueName();
  @TempDir Path folder;

  @BeforeAll
  static void needsABrowser() {
    Programs.assumeInstalled("chromium", "chromedriver");
  }

  Path write(String pipeline) throws IOException {
    return Files.writeString(
        folder.resolve("p.yaml"),
        pipeline
            .replace("NAME", name)
            .replace("BROKERS", TestBroker.shared().servers())
            .replace("FOLDER", folder.toString()));
  }

  Map<String, String> orders() throws IOException {
    String row = "{\"id\": %s, \"item\": \"%s\", \"t\": \"2024-05-20T10:00:00\"}";
    Path file =
        Files.write(
            folder.resolve("orders.jsonl"),
            List.of(
                row.formatted(1, MARKUP),
                row.formatted(2, "red  lamp"),
                row.formatted("[]", "bad")));
    return Map.of("ORDERS", file.toString());
  }

  static String addressAfter(String words, Command command) {
    return command.awaitStderr(words).err().replaceFirst("(?s).*" + words + " (\\S+).*", "$1");
  }

  static void pauseResumeAndRestart(Browser browser) {
    browser.press("#pause");
    browser.awaitTexts("[aria-label=Steps]", "pairsjoin paused", "lakesink paused");
    browser.press("#resume");
    browser.awaitTexts("[aria-label=Steps]", "pairsjoin running", "lakesink running");
    browser.press("#restart");
    browser.awaitTexts("main", "are restarted", "lakesink running");
  }

  static void stopServers(OutagePipeline pipeline, Browser browser, String page) {
    browser.awaitTexts(
        ".node", "events running", "search running", "lake running", "uploads running");
    pipeline.stopDestinations();
    // This row is later than any that the bucket's source has read, so its window stays open.
    pipeline.events().send(List.of("{\"id\": 1, \"t\": \"" + Instant.now() + "\"}"));
    browser.awaitTexts(".node", "search retrying", "events running");
    pipeline.stopQueue();
    browser.awaitTexts(
        ".node",
        "events retrying",
        "search retrying",
        "forward retrying",
        "lake retrying",
        "uploads retrying");
    browser.awaitTexts(".banner", ".events has been retrying since ", "SQS at http://127.0.0.1");
    Eventually.holds(
        () ->
            assertThat(metrics(page))
                .containsPattern(
                    "weir_step_retrying_since_timestamp_seconds\\{cause=\"SQS at .*\\.events\",.*}"
                        + " 1"));
  }

  static void restartServers(OutagePipeline pipeline, Browser browser, String page) {
    pipeline.restartAll();
    pipeline.awaitDelivery();
    Eventually.holds(() -> assertThat(browser.texts(".node .pill")).containsOnly("running"));
    Eventually.holds(() -> assertThat(browser.texts(".banner")).isEmpty());
    Eventually.holds(
        () ->
            assertThat(metrics(page)).contains("weir_step_state").doesNotContain("retrying_since"));
  }

  private static String metrics(String page) {
    return HttpClient.newHttpClient()
        .sendAsync(
            HttpRequest.newBuilder(URI.create(page + "metrics")).build(),
            HttpResponse.BodyHandlers.ofString())
        .join()
        .body();
  }
}
