package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Browser;
import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.OutagePipeline;
import dev.weir.it.support.Programs;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LoopbackPorts;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The dashboard in a real browser, used by keyboard alone. */
@Order(1)
class DashboardIT {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String TOKEN = "0123456789abcdef";
  private static final String SHOP =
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

  private static final String NO_QUEUE =
      """
      name: wrong
      streams:
        s:
          source: {type: sqs, url: "${env:ORDERS}", region: us-east-1, delete_message: true}
      """;

  private static final String JOIN_AND_CSV =
      """
        events-with-their-uploads:
          join:
            type: left
            left: {stream: events, key: [id], time: t}
            right: {stream: uploads, key: [id], time: t}
            window: 1m
            idle_timeout: 1s
            select: [id]
        csv:
          source:
            type: connector
            class: dev.weir.files.JsonlToCsvConnector
            config:
              path: s3://lake/NAME/convert
              completion.topic: NAME.csv
              scan.interval: 1s
              endpoint: "BUCKET"
              region: us-east-1
              access.key.id: weir
              secret.access.key: weir-local
              kafka.bootstrap.servers: "BROKERS"
      """;

  private final String name = BuiltArtifacts.uniqueName();
  @TempDir private Path folder;

  @BeforeAll
  static void needsABrowser() {
    Programs.assumeInstalled("chromium", "chromedriver");
  }

  private Path write(String pipeline) throws IOException {
    return Files.writeString(
        folder.resolve("p.yaml"),
        pipeline
            .replace("NAME", name)
            .replace("BROKERS", TestBroker.shared().servers())
            .replace("FOLDER", folder.toString()));
  }

  private Map<String, String> orders() throws IOException {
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

  private static String addressAfter(String words, Command command) {
    return command.awaitStderr(words).err().replaceFirst("(?s).*" + words + " (\\S+).*", "$1");
  }

  private Command ui(TestWorker worker, String brokers) {
    return Command.weir(
        folder,
        Map.of("KAFKA_BOOTSTRAP", brokers, "ORDERS", "/not/for/the/page"),
        "ui",
        "--connect",
        worker.url(""),
        "--port",
        "0");
  }

  @Test
  void createsShowsAndControlsAPipelineOnACluster() throws IOException {
    try (TestWorker worker = TestWorker.distributed(TestBroker.shared(), Map.of(), orders());
        Command ui = ui(worker, "");
        Command withoutKafka = ui(worker, "127.0.0.1:" + LoopbackPorts.allocate());
        Browser browser = new Browser()) {
      String[] address = addressAfter("the dashboard is at", ui).split("#token=");
      String page = address[0];
      assertThat(Http.get(page + "api/overview").status()).isEqualTo(401);
      browser.open(page + "#token=" + address[1]);
      assertThat(plan(address, NO_QUEUE)).contains("no kafka block");
      create(browser, worker);
      assertThat(plan(address, NO_QUEUE))
          .contains("with a message that may quote ${env:ORDERS}")
          .doesNotContain("orders.jsonl");
      assertThat(plan(address, "kafka: {bootstrap.servers: '127.0.0.1:port'}\n" + NO_QUEUE))
          .contains("Kafka at 127.0.0.1:port cannot be reached");
      browser.awaitTexts(".node", "orders running", "pairs running", "lake running", "1 dead");
      browser.awaitTexts("[aria-label=Audit]", "The last 15 minutes", "orderssource balanced 3 2");
      browser.saveScreenshot("dashboard-pipeline");
      browser.press(".node.source");
      browser.awaitTexts("[aria-label='Recent rows']", MARKUP, "lamp");
      assertThat(browser.exactText("[aria-label='Recent rows']")).contains("red  lamp");
      assertThat(browser.texts("main img")).isEmpty();
      browser.awaitTexts(".schema", "item string");
      browser.awaitTexts("[aria-label='Dead letters']", "field \"id\"", "unreadable");
      Eventually.holds(() -> assertThat(browser.texts(".chart canvas")).hasSize(1));
      browser.saveScreenshot("dashboard-stream");

      browser.open(page + "#/groups/" + name + "/streams/pairs");
      browser.awaitTexts("[aria-label=Watermarks] tbody", "0 ", "1 ");
      pauseResumeAndRestart(browser);
      addASinkWhilePaused(browser);
      showAnOutageOnTheCluster(browser, page, worker);
      assertThat(browser.errors()).isEmpty();

      browser.open(addressAfter("the dashboard is at", withoutKafka));
      browser.awaitTexts("main", "Kafka is unreachable.", "lake running");
      browser.open(page);
      worker.process().kill();
      browser.awaitTexts("main", "Connect is unreachable.", "1 dead");
      worker.start();
      browser.awaitTexts(".services", "Connect up");
      ui.stop().succeeds();
      browser.awaitTexts("main", "The dashboard's server is unreachable.");
    }
  }

  private void create(Browser browser, TestWorker worker) throws IOException {
    browser.press(".welcome a");
    browser.awaitTexts("h1", "Apply a file");
    browser.upload(write(SHOP.replace("window:", "wndow:")));
    browser.awaitTexts(".line.bad", "wndow: 1m", "did you mean \"window\"?");
    browser.press("button.problem");
    browser.type(Keys.ARROW_RIGHT, "i");
    browser.awaitTexts(".plan", "The file is valid.");
    browser.reload();
    browser.awaitTexts(".plan", "The file is valid.");
    browser.press("#plan");
    browser.awaitTexts(".plan", "topic " + name + ".orders", "connector " + name + ".pairs.lake");
    assertThat(Http.get(worker.url("/connectors")).ok()).isEmpty();
    browser.saveScreenshot("dashboard-plan");
    browser.pressAndAwaitText("#apply", ".view:has(#file[readonly]) #apply", "Applying…");
    browser.press(".plan a");
    assertThat(
            Http.get(worker.url("/connectors/" + name + ".orders/config"))
                .ok()
                .get("path")
                .asText())
        .isEqualTo("${env:ORDERS}");
  }

  /** Asks the server to plan a pipeline file. {@code address} is the page's URL and its token. */
  private static String plan(String[] address, String file) {
    return Http.send(
            "POST",
            address[0] + "api/plan",
            Map.of("text", file),
            "Authorization",
            "Bearer " + address[1])
        .ok()
        .toString();
  }

  private void addASinkWhilePaused(Browser browser) throws IOException {
    browser.press("#pause");
    browser.awaitTexts("main", "are paused");
    browser.press(".crumb");
    browser.awaitTexts(".named", "partly paused");
    Eventually.holds(() -> assertThat(browser.texts(".banner")).isEmpty());
    browser.press(".actions a");
    browser.awaitTexts("main", "Change " + name, "select: [id, left.item]", "The file is valid.");
    browser.upload(
        write(SHOP + "      copy: {type: files, path: \"FOLDER/copy\", format: jsonl}\n"));
    browser.awaitTexts(".editor", "copy:");
    browser.press("#plan");
    browser.awaitTexts(".plan", "pairs.copy, paused as its stream is");
    browser.press("#apply");
    browser.press(".plan a");
    browser.awaitTexts(".node", "copy paused");
    browser.press("#resume");
    browser.awaitTexts(".node", "copy running", "lake running");
  }

  private void showAnOutageOnTheCluster(Browser browser, String page, TestWorker worker)
      throws IOException {
    try (OutagePipeline pipeline = new OutagePipeline()) {
      String file = pipeline.write(folder, "");
      String connect = "--connect=" + worker.url("");
      Command.weir(folder, Map.of(), "apply", file, connect).succeeds();
      browser.open(page + "#/groups/" + pipeline.name());
      stopServers(pipeline, browser, page);
      Eventually.holds(
          () ->
              assertThat(Command.weir(folder, Map.of(), "status", file, connect).exits(1).out())
                  .containsPattern("events +retrying .* since 2\\S+Z: SQS at \\S+ does not answer")
                  .containsPattern("search +retrying .* since 2\\S+Z: .* does not answer"));
      restartServers(pipeline, browser, page);
      Command.weir(folder, Map.of(), "delete", file, connect).succeeds();
    }
  }

  private static void stopServers(OutagePipeline pipeline, Browser browser, String page) {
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

  private static void restartServers(OutagePipeline pipeline, Browser browser, String page) {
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

  @Test
  void aRunShowsAnOutageAStalledJoinAndAFailure() throws IOException {
    try (OutagePipeline pipeline = new OutagePipeline();
        Command run =
            Command.weir(
                folder,
                Map.of(),
                "run",
                pipeline.write(folder, JOIN_AND_CSV),
                "--ui",
                "--port",
                "0");
        Browser browser = new Browser()) {
      String address = addressAfter("the dashboard is at", run);
      String page = address.replaceFirst("#.*", "");
      browser.open(address);
      stopServers(pipeline, browser, page);
      browser.awaitTexts(".node", "csv retrying", "events-with-their-uploads stalled");
      browser.awaitTexts(
          ".banner.warn", "is stalled.", "1 open window, held back by " + pipeline.name());
      browser.saveScreenshot("dashboard-outage");
      restartServers(pipeline, browser, page);

      pipeline.events().send(List.of("no JSON"));
      run.awaitStderr("the dashboard stays up");
      browser.awaitTexts("main", ".events has failed:", "cannot be read", "search running");
      assertThat(browser.errors()).isEmpty();
      run.stop().exits(1);
    }
  }

  private static void pauseResumeAndRestart(Browser browser) {
    browser.press("#pause");
    browser.awaitTexts("[aria-label=Steps]", "pairsjoin paused", "lakesink paused");
    browser.press("#resume");
    browser.awaitTexts("[aria-label=Steps]", "pairsjoin running", "lakesink running");
    browser.press("#restart");
    browser.awaitTexts("main", "are restarted", "lakesink running");
  }

  @Test
  @Tag("ci")
  void showsTheRunningDemo() {
    try (Command demo = Command.weir(folder, Map.of(), "demo", "--ui", "--port", "0");
        Browser browser = new Browser()) {
      browser.open(addressAfter("the dashboard is at", demo));
      browser.awaitTexts(
          ".node", "readings running", "joined running", "search running", "lake running");
      demo.stop().succeeds();
    }
  }

  @Test
  void showsARunOfTwoHundredStreamsToWhoeverHasTheToken() throws IOException {
    String more = "  more-%d: {source: {type: kafka, topic: NAME-in}}\n";
    write(SHOP + IntStream.range(0, 198).mapToObj(more::formatted).collect(joining()));
    TestBroker.shared().createTopic(new NewTopic(name + "-in", 1, (short) 1));
    Map<String, String> variables = new HashMap<>(orders());
    variables.put("WEIR_UI_TOKEN", TOKEN);
    variables.put("WEIR_METRICS_TOKEN", "scraper-" + TOKEN);
    try (Command run =
            Command.weir(
                folder, variables, "run", "p.yaml", "--ui", "--port", "0", "--metrics-port", "0");
        Browser browser = new Browser()) {
      browser.open(addressAfter("the dashboard is at", run));
      browser.tabTo("#token");
      browser.type(TOKEN, Keys.ENTER);
      browser.awaitTexts("[aria-label=Lineage]", "200 streams", "more-197");
      browser.saveScreenshot("dashboard-200");
      browser.type("/", "pairs");
      browser.awaitTexts("[aria-label=Lineage]", "1 of 200 streams");
      assertThat(browser.texts(".node .title")).containsExactly("orders", "pairs", "lake");
      browser.type(Keys.BACK_SPACE.toString().repeat(5), "sink");
      browser.press(".node.join");
      browser.awaitTexts("h1", "pairs");
      browser.back();
      browser.awaitTexts("[aria-label=Lineage]", "1 of 200 streams");
      browser.press(".node.join");
      pauseResumeAndRestart(browser);
      assertThat(browser.errors()).isEmpty();

      HttpRequest scrape =
          HttpRequest.newBuilder(URI.create(addressAfter("the metrics are at", run)))
              .header("Authorization", "Bearer scraper-" + TOKEN)
              .build();
      HttpClient http = HttpClient.newHttpClient();
      String orders = "pipeline=\"%s\",stream=\"orders\"".formatted(name);
      Eventually.holds(
          () ->
              assertThat(http.send(scrape, HttpResponse.BodyHandlers.ofString()).body())
                  .contains(
                      "weir_stream_dead_letters{" + orders + "} 1.0",
                      "{figure=\"passed\",hop=\"%1$s.orders\",pipeline=\"%1$s\",step=\"%1$s.orders\",stream=\"orders\"} 2.0"
                          .formatted(name)));
      run.stop().succeeds();
    }
  }
}
