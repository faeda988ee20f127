package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Browser;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.OutagePipeline;
import dev.weir.it.support.TestBroker;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The dashboard of {@code weir run}, in a real browser, used by keyboard alone. */
@Order(1)
class DashboardIT extends DashboardFixture {
  private static final String TOKEN = "0123456789abcdef";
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
