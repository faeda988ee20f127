package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Browser;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.OutagePipeline;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestWorker;
import dev.weir.local.LoopbackPorts;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The dashboard of a cluster, in a real browser, used by keyboard alone. */
@Order(1)
class DashboardClusterIT extends DashboardFixture {
  private static final String NO_QUEUE =
      """
      name: wrong
      streams:
        s:
          source: {type: sqs, url: "${env:ORDERS}", region: us-east-1, delete_message: true}
      """;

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
}
