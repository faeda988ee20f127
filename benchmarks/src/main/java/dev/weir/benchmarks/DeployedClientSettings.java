package dev.weir.benchmarks;

import dev.weir.local.ChildProcess;
import dev.weir.local.LocalServerFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/**
 * Asks {@code weir render} which Kafka client settings {@code weir apply} gives a connector. So the
 * benchmarks measure what users get.
 */
final class DeployedClientSettings {
  /** Rendering contacts none of these addresses. */
  private static final String PIPELINE =
      """
      name: defaults
      kafka: {bootstrap.servers: "127.0.0.1:1"}
      streams:
        sqs:
          source:
            type: sqs
            url: http://127.0.0.1:1/0/q
            region: us-east-1
            delete_message: true
            schema: id int
          sinks:
            sink: {type: elasticsearch, connection_url: "http://127.0.0.1:1", index: i}
            lake: {type: iceberg, table: a.b, catalog: {type: hadoop, warehouse: lake}}
        http:
          source: {type: http, port: 1024}
      """;

  private static final Map<String, String> STEPS =
      Map.of(
          "dev.weir.sqs.SqsSourceConnector",
          "sqs",
          "dev.weir.http.HttpSourceConnector",
          "http",
          "dev.weir.iceberg.IcebergSinkConnector",
          "sqs.lake");

  private DeployedClientSettings() {}

  /** Returns them as the connector's options. All other sinks get the same. */
  static Map<String, String> of(Map<String, String> connector, BenchmarkEnvironment env) {
    Path folder = LocalServerFiles.createFolder(env.workDir.resolve("defaults"));
    String step = STEPS.getOrDefault(connector.get("connector.class"), "sqs.sink");
    Properties rendered = new Properties();
    try {
      Files.writeString(folder.resolve("defaults.yaml"), PIPELINE);
      try (ChildProcess render =
          env.startCommand(folder, "render", "defaults.yaml", "--as=properties", "--out=.")) {
        render.awaitSuccess();
      }
      try (InputStream in =
          Files.newInputStream(folder.resolve("defaults." + step + ".properties"))) {
        rendered.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Map<String, String> settings = new TreeMap<>();
    rendered.stringPropertyNames().stream()
        .filter(option -> option.contains(".override.") || option.equals("header.converter"))
        .forEach(option -> settings.put(option, rendered.getProperty(option)));
    return settings;
  }
}
