package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.DocsPage;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.KafkaPluginJars;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestWorker;
import dev.weir.local.ChildProcess;
import dev.weir.local.LocalKafka;
import dev.weir.local.LocalServerFiles;
import dev.weir.local.LoopbackPorts;
import dev.weir.local.MavenArtifactResolver;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests third-party plugins under run and apply: Kafka's, and the one that the docs build. */
class PluginsIT {
  private static final DocsPage PAGE = new DocsPage("build-a-plugin.md");

  /** Streams that the page describes without an example. They follow the page's own streams. */
  private static final String MORE_STREAMS =
      """
        untyped:
          partitions: 1
          source:
            type: connector
            class: FileStreamSource
            config: {file: "${env:DATA}/untyped.txt", topic: elsewhere}
          sinks:
            copy: {type: connector, class: FileStreamSink, config: {file: "${env:DATA}/untyped.out"}}
        own:
          source:
            type: files
            path: own.jsonl
            schema: id int, at timestamp_tz, secret string
            transforms:
              - class: org.apache.kafka.connect.transforms.ReplaceField$Value
                config: {exclude: secret}
                schema: id int, at timestamp_tz
          sinks:
            lake:
              type: files
              path: lake
              format: jsonl
              roll_interval: 1s
              transforms:
                - class: org.apache.kafka.connect.transforms.InsertField$Value
                  config: {static: {field: site, value: south}}
                - filter: id = 1
        theirs:
          source:
            type: kafka
            topic: TOPIC
            schema: id int, at timestamp_tz, note string
            transforms:
              - class: org.apache.kafka.connect.transforms.MaskField$Value
                config: {fields: note, replacement: hidden}
          sinks:
            copy: {type: connector, class: FileStreamSink, config: {file: "${env:DATA}/theirs.out"}}
        keyed:
          source:
            type: connector
            class: FileStreamSource
            config: {file: "${env:DATA}/keyed.jsonl"}
            schema: id int, at timestamp_tz, cost decimal(5,1)
            key_fields: id
        joined:
          partitions: 1
          join:
            type: inner
            window: 1m
            idle_timeout: 1s
            left: {stream: own, key: id, time: at}
            right: {stream: keyed, key: id, time: at}
            select: id, cost
            transforms:
              - class: org.apache.kafka.connect.transforms.InsertField$Value
                config: {static.field: site, static.value: west}
          sinks:
            copy:
              type: connector
              class: FileStreamSink
              config: {file: "${env:DATA}/joined.out"}
              transforms:
                - class: org.apache.kafka.connect.transforms.ReplaceField$Value
                  config: {include: "id,cost,site"}
      """;

  @TempDir private static Path build;
  private static Path plugins;
  private static ChildProcess server;
  private static TestBroker kafka;
  private static TestWorker worker;

  @TempDir private Path folder;
  private final String name = BuiltArtifacts.uniqueName();

  @BeforeAll
  static void start() throws IOException {
    buildAsThePageSays();
    plugins = build.resolve("my-plugins");
    for (Path jar : KafkaPluginJars.jars("connect-file")) {
      Files.copy(
          jar,
          LocalServerFiles.createFolder(plugins.resolve("connect-file"))
              .resolve(jar.getFileName()));
    }

    // A broker of its own, so that any new topic is this class's doing.
    int port = LoopbackPorts.allocate();
    Path work = BuiltArtifacts.WORK.resolve("plugins-" + port);
    server = new LocalKafka(new MavenArtifactResolver(System.err::println)).startBroker(work, port);
    kafka = new TestBroker(LoopbackPorts.LOOPBACK + ":" + port);
    Path weirPlugins = work.resolve("weir-plugins");
    BuiltArtifacts.zips().stream()
        .filter(zip -> !zip.getFileName().toString().matches("weir-(sqs|es)-.*"))
        .forEach(zip -> LocalServerFiles.unzip(zip, weirPlugins));
    Map<String, String> settings =
        LocalKafka.distributedConfig(kafka.servers(), "workers", weirPlugins);
    settings.put("plugin.path", weirPlugins + "," + plugins);
    worker = new TestWorker(new LocalKafka.LocalWorkerSpec(settings, Map.of()));
  }

  @AfterAll
  static void stop() {
    worker.close();
    server.close();
  }

  private static void buildAsThePageSays() throws IOException {
    Files.writeString(build.resolve("PriceLog.java"), PAGE.blocks("java").get(0));
    String path =
        System.getProperty("java.home") + "/bin" + File.pathSeparator + System.getenv("PATH");
    Command.run(
            build,
            Map.of("WEIR_HOME", BuiltArtifacts.HOME.toString(), "PATH", path),
            "sh",
            "-ec",
            PAGE.blocks("sh").get(0))
        .succeeds();
  }

  @Test
  void runLoadsThemFromItsPluginPath() throws IOException {
    writePipelineAndData();
    try (Command run = weir("run", "--plugin-path", plugins.toString())) {
      Eventually.holds(
          () -> {
            if (!run.process().isAlive()) {
              throw new IllegalStateException(run.err());
            }
            assertEverythingHasArrived();
          });
      run.stop().succeeds();
    }
  }

  @Test
  void applyUsesThoseOfTheWorkers() throws IOException {
    writePipelineAndData();
    weir("apply").succeeds();

    Eventually.holds(this::assertEverythingHasArrived);
    Eventually.holds(
        () -> assertThat(weir("status").succeeds().out()).contains("parts", "prices", "joined"));
    assertThat(weir("apply").succeeds().out()).startsWith("no changes");
    weir("delete").succeeds();
    assertThat(Http.get(worker.url("/connectors")).ok()).isEmpty();
  }

  @Test
  void aMissingPluginIsNamedBeforeAnythingIsChanged() throws IOException {
    write("in.jsonl", "{}");
    writePipeline(
        """
          rows:
            source: {type: files, path: in.jsonl, transforms: [{class: example.NoTransform}]}
            sinks:
              lost: {type: connector, class: example.NoSink}
              queue: {type: sqs, url: "http://127.0.0.1:%d/000000000000/none"}
        """
            .formatted(LoopbackPorts.allocate()));
    Set<String> topics = kafka.topics();

    assertThat(weir("run").exits(2).err().lines())
        .singleElement()
        .asString()
        .contains(name + ".rows: there is no plugin example.NoTransform", "--plugin-path");
    assertThat(weir("apply").exits(1).err())
        .contains(name + ".rows needs the plugin example.NoTransform")
        .contains(name + ".rows.lost needs the plugin example.NoSink")
        .contains(
            "SqsSinkConnector; install weir-sqs-source-connector-"
                + BuiltArtifacts.VERSION
                + ".zip");
    assertThat(kafka.topics()).isEqualTo(topics);
    assertThat(Http.get(worker.url("/connectors")).ok().toString()).doesNotContain(name);
  }

  @Test
  void aRecordThatCannotBeReadFailsTheRunAndIsNotShown() throws IOException {
    write("in.txt", "{\"id\":\"hush\"}");
    writePipeline(
        """
          rows:
            source:
              type: connector
              class: FileStreamSource
              config: {file: "${env:DATA}/in.txt"}
              schema: id int
        """);

    assertThat(weir("run", "--bounded").exits(2).err()).contains("cannot be bounded");
    assertThat(weir("run", "--plugin-path", plugins.toString()).exits(1).err())
        .contains(name + ".rows: ", "a record cannot be read", "\"id\"")
        .doesNotContain("hush");
  }

  private void writePipelineAndData() throws IOException {
    String externalTopic = name + "-theirs";
    StringBuilder streams = new StringBuilder();
    Stream.of(new DocsPage("plugins.md"), PAGE)
        .flatMap(page -> page.blocks("yaml").stream())
        .forEach(file -> streams.append(file.split("(?m)^streams:\n", 2)[1]));
    writePipeline(streams + MORE_STREAMS.replace("TOPIC", externalTopic));
    write("changes.jsonl", PAGE.blocks("json").get(0).strip());
    write("parts.csv", "1,bolt,2.5", "2,pin,0.1", "3,\"nut, wing\",10");
    write("untyped.txt", "{\"n\":1}", "plain words");
    String first = "\"id\":1,\"at\":\"2024-05-20T10:00:00Z\"";
    String later = "\"id\":2,\"at\":\"2024-05-20T11:00:00Z\"";
    write("own.jsonl", "{" + first + ",\"secret\":\"s\"}", "{" + later + "}");
    write("keyed.jsonl", "{" + first + ",\"cost\":\"4\"}", "{" + later.replace(":2,", ":3,") + "}");
    kafka.createTopic(new NewTopic(externalTopic, 1, (short) 1));
    kafka.write(
        List.of(new ProducerRecord<>(externalTopic, "no JSON", "{" + first + ",\"note\":\"n\"}")));
  }

  /** Kafka's file sink prints each value, so its lines tell a Struct from a map or bytes. */
  private void assertEverythingHasArrived() throws IOException {
    assertThat(lines("prices.log")).isEqualTo(PAGE.blocks("text").get(0).lines().toList());
    assertThat(lines("parts.out"))
        .containsExactlyInAnyOrder(
            "Struct{id=1,price=2.50,site=north}", "Struct{id=3,price=10.00,site=north}");
    assertThat(lines("untyped.out")).containsExactly("{n=1}", "{value=plain words}");
    assertThat(lines("theirs.out"))
        .containsExactly("Struct{id=1,at=2024-05-20T10:00:00Z,note=hidden}");
    assertThat(lines("joined.out")).containsExactly("Struct{id=1,cost=4.0,site=west}");
    assertThat(lake())
        .containsExactly("{\"id\":1,\"at\":\"2024-05-20T10:00:00Z\",\"site\":\"south\"}");

    assertThat(kafka.values(name + ".parts"))
        .contains("{\"id\":3,\"name\":\"nut, wing\",\"price\":10.00,\"site\":\"north\"}");
    assertThat(kafka.values(name + ".own")).hasSize(2).asString().doesNotContain("secret");
    assertThat(kafka.read(name + ".keyed"))
        .extracting(record -> record.key())
        .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":3}");
    assertThat(kafka.values(name + ".joined")).singleElement().asString().contains("window_start");
    assertThat(kafka.topics()).doesNotContain("elsewhere");
  }

  private List<String> lake() throws IOException {
    assertThat(folder.resolve("lake")).isDirectory();
    try (Stream<Path> files = Files.list(folder.resolve("lake"))) {
      List<Path> written = files.filter(file -> file.toString().endsWith(".jsonl")).toList();
      assertThat(written).hasSize(1);
      return Files.readAllLines(written.get(0));
    }
  }

  private List<String> lines(String file) throws IOException {
    assertThat(folder.resolve(file)).exists();
    return Files.readAllLines(folder.resolve(file));
  }

  private void writePipeline(String streams) throws IOException {
    write(
        "pipeline.yaml",
        "name: " + name,
        "kafka: {bootstrap.servers: '" + kafka.servers() + "'}",
        "streams:",
        streams);
  }

  private void write(String file, String... lines) throws IOException {
    Files.write(folder.resolve(file), List.of(lines));
  }

  private Command weir(String command, String... options) {
    return Command.weir(
        folder,
        Map.of("DATA", folder.toString(), "CONNECT_URL", worker.url("")),
        Stream.concat(Stream.of(command, "pipeline.yaml"), Stream.of(options))
            .toArray(String[]::new));
  }
}
