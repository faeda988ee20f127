package dev.weir.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.local.ChildProcess;
import dev.weir.local.LocalKafka;
import dev.weir.local.LoopbackPorts;
import dev.weir.local.MavenArtifactResolver;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;

/** A stock Connect worker with Weir's zips on its plugin path, driven through its REST API. */
public final class TestWorker implements AutoCloseable {
  /** The oldest Kafka Connect version that the zips support. */
  public static final String OLDEST_VERSION = "3.7.2";

  /** A worker gives up its tasks one heartbeat interval after it has lost its coordinator. */
  private static final Map<String, String> LONG_SESSION =
      Map.of(
          "heartbeat.interval.ms",
          "40000",
          "session.timeout.ms",
          "180000",
          "rebalance.timeout.ms",
          "300000");

  private static TestWorker shared;

  private final int port = LoopbackPorts.allocate();
  private final Path folder = BuiltArtifacts.WORK.resolve("worker-" + port);
  private final LocalKafka.LocalWorkerSpec settings;
  private ChildProcess process;

  public TestWorker(LocalKafka.LocalWorkerSpec spec) {
    Map<String, String> environment = new HashMap<>(spec.environment());
    environment.put("JDK_JAVA_OPTIONS", "-XX:+UseSerialGC -XX:MetaspaceSize=256m");
    settings =
        new LocalKafka.LocalWorkerSpec(
            spec.version(), spec.settings(), spec.connectors(), environment, spec.heap());
    start();
  }

  /** A distributed worker of the oldest supported version, in a cluster of its own. */
  public static TestWorker oldestDistributed(TestBroker kafka) {
    Map<String, String> settings =
        LocalKafka.distributedConfig(
            kafka.servers(), BuiltArtifacts.uniqueName(), BuiltArtifacts.PLUGINS);
    settings.putAll(LONG_SESSION);
    return new TestWorker(
        new LocalKafka.LocalWorkerSpec(OLDEST_VERSION, settings, List.of(), Map.of(), "512m"));
  }

  /**
   * A worker that stays alone in its cluster, and is never killed. Its session is so long that a
   * stall does not restart its tasks, which could repeat rows and dead letters.
   */
  public static TestWorker withLongSession(
      TestBroker broker, Map<String, String> changes, Map<String, String> environment) {
    Map<String, String> settings = new HashMap<>(LONG_SESSION);
    settings.putAll(changes);
    return distributed(broker, settings, environment);
  }

  /**
   * A worker of a cluster of its own. Its session is short, so that it is soon missed if killed.
   */
  public static TestWorker distributed(
      TestBroker broker, Map<String, String> changes, Map<String, String> environment) {
    Map<String, String> settings =
        LocalKafka.distributedConfig(
            broker.servers(), BuiltArtifacts.uniqueName(), BuiltArtifacts.PLUGINS);
    settings.put("session.timeout.ms", "6000");
    settings.put("heartbeat.interval.ms", "1000");
    settings.putAll(changes);
    return new TestWorker(
        new LocalKafka.LocalWorkerSpec(settings, SharedServers.environment(environment)));
  }

  /**
   * The worker of all tests that kill nothing, set nothing on it and do not list its connectors.
   * They delete their own connectors, and never close it: it ends with the tests' process.
   */
  public static synchronized TestWorker shared() {
    if (shared == null) {
      shared =
          withLongSession(TestBroker.shared(), Map.of("offset.flush.interval.ms", "200"), Map.of());
    }
    return shared;
  }

  public void start() {
    process =
        new LocalKafka(new MavenArtifactResolver(System.err::println))
            .startWorker(folder, port, settings);
  }

  public ChildProcess process() {
    return process;
  }

  public long pid() {
    return process.serverHandle().pid();
  }

  public String url(String path) {
    return "http://127.0.0.1:" + port + path;
  }

  /** Sends a request, and again while the cluster is rebalancing. */
  public void request(String method, String path, Object body) {
    AtomicReference<Http.JsonResponse> answer = new AtomicReference<>();
    Eventually.holds(
        () ->
            assertThat(answer.updateAndGet(last -> Http.send(method, url(path), body)).status())
                .isNotIn(409, 500));
    answer.get().ok();
  }

  public void putConnector(String name, Map<String, String> config) {
    request("PUT", "/connectors/" + name + "/config", config);
  }

  /** Returns once its tasks are gone. A deleted connector's tasks may still run for a while. */
  public void stopConnector(String name) {
    request("PUT", "/connectors/" + name + "/stop", "");
    Eventually.holds(
        () ->
            assertThat(Http.get(url("/connectors/" + name + "/status")).ok().get("tasks"))
                .isEmpty());
  }

  public void deleteConnector(String name) {
    request("DELETE", "/connectors/" + name, "");
  }

  /** The state and trace of a connector's first task. */
  public JsonNode taskStatus(String name) {
    return Http.get(url("/connectors/" + name + "/status")).body().at("/tasks/0");
  }

  /** The errors that {@code config/validate} returns, by key. */
  public Map<String, String> validate(Map<String, String> config) {
    Map<String, String> errors = new TreeMap<>();
    for (JsonNode option :
        Http.send(
                "PUT",
                url("/connector-plugins/" + config.get("connector.class") + "/config/validate"),
                config)
            .ok()
            .get("configs")) {
      option
          .at("/value/errors")
          .forEach(error -> errors.put(option.at("/value/name").asText(), error.asText()));
    }
    return errors;
  }

  @Override
  public void close() {
    process.close();
  }
}
