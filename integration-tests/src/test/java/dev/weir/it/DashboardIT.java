package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Broker;
import dev.weir.it.support.Browser;
import dev.weir.it.support.Built;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.Worker;
import dev.weir.local.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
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

  private final String name = Built.uniqueName();
  @TempDir private Path folder;

  @BeforeAll
  static void needsABrowser() {
    Browser.assumeAvailable();
  }

  private Path write(String pipeline) throws IOException {
    return Files.writeString(
        folder.resolve("p.yaml"),
        pipeline
            .replace("NAME", name)
            .replace("BROKERS", Broker.shared().servers())
            .replace("FOLDER", folder.toString()));
  }

  private Map<String, String> orders() throws IOException {
    String row = "{\"id\": %s, \"item\": \"%s\", \"t\": \"2024-05-20T10:00:00\"}";
    Path file =
        Files.write(
            folder.resolve("orders.jsonl"),
            List.of(
                row.formatted(1, MARKUP), row.formatted(2, "lamp"), row.formatted("[]", "bad")));
    return Map.of("ORDERS", file.toString());
  }

  private static String addressAfter(String words, Command command) {
    return command.says(words).err().replaceFirst("(?s).*" + words + " (\\S+).*", "$1");
  }

  private Command ui(Worker worker, String brokers) {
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
  void createsShowsAndSteersAGroupOnACluster() throws IOException {
    try (Worker worker = Worker.distributed(Broker.shared(), Map.of(), orders());
        Command ui = ui(worker, "");
        Command astray = ui(worker, "127.0.0.1:" + Ports.free());
        Browser browser = new Browser()) {
      String[] address = addressAfter("the dashboard is at", ui).split("#token=");
      String page = address[0];
      assertThat(Http.get(page + "api/overview").status()).isEqualTo(401);
      browser.open(page + "#token=" + address[1]);
      create(browser, worker);
      Map<String, String> plan = Map.of("text", NO_QUEUE);
      assertThat(
              Http.send("POST", page + "api/plan", plan, "Authorization", "Bearer " + address[1])
                  .ok()
                  .toString())
          .contains("in words that may quote ${env:ORDERS}")
          .doesNotContain("orders.jsonl");

      browser.shows(".node", "orders running", "pairs running", "lake running", "1 dead");
      browser.shows("[aria-label=Audit]", "The last 15 minutes", "orderssource balanced 3 2");
      browser.photograph("dashboard-group");
      browser.press(".node.source");
      browser.shows("[aria-label='Recent rows']", MARKUP, "lamp");
      assertThat(browser.texts("main img")).isEmpty();
      browser.shows(".schema", "item string");
      browser.shows("[aria-label='Dead letters']", "field \"id\"", "unreadable");
      assertThat(browser.texts(".chart canvas")).hasSize(1);
      browser.photograph("dashboard-stream");

      browser.open(page + "#/groups/" + name + "/streams/pairs");
      browser.shows("[aria-label=Watermarks] tbody", "0 ", "1 ");
      pauseResumeAndRestart(browser);
      assertThat(browser.errors()).isEmpty();

      browser.open(addressAfter("the dashboard is at", astray));
      browser.shows("main", "Kafka is away.", "lake running");
      browser.open(page);
      worker.process().kill();
      browser.shows("main", "Connect is away.", "1 dead");
      worker.start();
      browser.shows(".services", "Connect up");
      ui.stop().succeeds();
      browser.shows("main", "The dashboard's server is away.");
    }
  }

  private void create(Browser browser, Worker worker) throws IOException {
    browser.press(".welcome a");
    browser.shows("h1", "Apply a file");
    browser.upload(write(SHOP.replace("window:", "wndow:")));
    browser.shows(".line.bad", "wndow: 1m", "did you mean \"window\"?");
    browser.press("button.mistake");
    browser.type(Keys.ARROW_RIGHT, "i");
    browser.shows(".plan", "The file is valid.");
    browser.press("#plan");
    browser.shows(".plan", "topic " + name + ".orders", "connector " + name + ".pairs.lake");
    assertThat(Http.get(worker.url("/connectors")).ok()).isEmpty();
    browser.photograph("dashboard-plan");
    browser.press("#apply");
    browser.press(".plan a");
    assertThat(
            Http.get(worker.url("/connectors/" + name + ".orders/config"))
                .ok()
                .get("path")
                .asText())
        .isEqualTo("${env:ORDERS}");
  }

  private static void pauseResumeAndRestart(Browser browser) {
    browser.press("#pause");
    browser.shows("[aria-label=Steps]", "pairsjoin paused", "lakesink paused");
    browser.press("#resume");
    browser.shows("[aria-label=Steps]", "pairsjoin running", "lakesink running");
    browser.press("#restart");
    browser.shows("main", "are restarted", "lakesink running");
  }

  @Test
  @Tag("ci")
  void showsTheDemoAtWork() {
    try (Command demo = Command.weir(folder, Map.of(), "demo", "--ui", "--port", "0");
        Browser browser = new Browser()) {
      browser.open(addressAfter("the dashboard is at", demo));
      browser.shows(
          ".node", "readings running", "joined running", "search running", "lake running");
      demo.stop().succeeds();
    }
  }

  @Test
  void showsARunOfTwoHundredStreamsToWhoeverHasTheToken() throws IOException {
    String more = "  more-%d: {source: {type: kafka, topic: NAME-in}}\n";
    write(SHOP + IntStream.range(0, 198).mapToObj(more::formatted).collect(joining()));
    Broker.shared().create(new NewTopic(name + "-in", 1, (short) 1));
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
      browser.shows("[aria-label=Lineage]", "200 streams", "more-197");
      browser.photograph("dashboard-200");
      browser.type("/", "pairs");
      browser.shows("[aria-label=Lineage]", "1 of 200 streams");
      assertThat(browser.texts(".node .title")).containsExactly("orders", "pairs", "lake");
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
