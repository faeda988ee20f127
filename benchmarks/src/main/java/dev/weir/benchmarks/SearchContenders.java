package dev.weir.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.weir.local.Artifacts;
import dev.weir.local.ChildProcess;
import dev.weir.local.Folders;
import dev.weir.local.LocalStack;
import dev.weir.local.Server;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Starts each contender of the Elasticsearch benchmark. The sinks have a standalone worker each.
 */
record SearchContenders(LocalStack stack, Path work, Path plugins) {
  static final String TOPIC = "orders";

  private static final Artifacts ARTIFACTS = new Artifacts(System.err::println);

  ChildProcess readyBulks(SearchIndex index, int documents) {
    return new ChildProcess(
        index.name(),
        ChildProcess.java(
            System.getProperty("java.class.path"),
            "-Xmx" + (256 + documents / 2500) + "m",
            ReadyBulks.class.getName(),
            index.url(),
            Integer.toString(documents)),
        Map.of(),
        work);
  }

  /** It is handed each id ready-made, as the record's key. */
  ChildProcess baseline(SearchIndex index) throws IOException {
    Path folder = Folders.create(work.resolve(index.name() + "-plugins/baseline"));
    String client =
        ARTIFACTS.classPath(
            "the Elasticsearch client",
            List.of(
                "co.elastic.clients:elasticsearch-java:8.19.25",
                "com.fasterxml.jackson.core:jackson-databind:2.21.7"),
            List.of());
    try (Stream<Path> built = Files.list(work.resolve(".."))) {
      for (Path jar :
          Stream.concat(
                  Pattern.compile(File.pathSeparator).splitAsStream(client).map(Path::of),
                  built.filter(file -> file.toString().endsWith(".jar")))
              .toList()) {
        Files.copy(jar, folder.resolve(jar.getFileName()));
      }
    }
    return worker(
        index,
        requireNonNull(folder.getParent()),
        Map.of(
            "connector.class", "dev.weir.benchmarks.BaselineSink",
            "key.converter", "org.apache.kafka.connect.storage.StringConverter",
            "value.converter", "org.apache.kafka.connect.json.JsonConverter",
            "value.converter.schemas.enable", "false",
            "transforms", "drop",
            "transforms.drop.type", "org.apache.kafka.connect.transforms.ReplaceField$Value",
            "transforms.drop.exclude", Orders.IGNORED));
  }

  ChildProcess weir(SearchIndex index) {
    return worker(
        index,
        plugins,
        Map.of(
            "connector.class",
            "dev.weir.elasticsearch.ElasticsearchSinkConnector",
            "audit.topic",
            TOPIC + ".audit-reports",
            "kafka.bootstrap.servers",
            stack.address(Server.KAFKA),
            "id.fields",
            Orders.ID_FIELDS,
            "ignore.fields",
            Orders.IGNORED));
  }

  private ChildProcess worker(SearchIndex index, Path pluginPath, Map<String, String> own) {
    Path folder = work.resolve(index.name());
    Map<String, String> sink = new HashMap<>(own);
    sink.put("name", index.name());
    sink.put("topics", TOPIC);
    sink.put("index", index.name());
    sink.put("connection.url", index.cluster());
    return Standalone.worker(
        stack.address(Server.KAFKA),
        pluginPath,
        folder,
        sink,
        JoinContenders.CLIENT_TUNING,
        JoinContenders.JVM_TUNING);
  }
}
