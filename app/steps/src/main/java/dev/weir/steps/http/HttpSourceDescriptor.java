package dev.weir.steps.http;

import static dev.weir.http.HttpSourceConfig.BIND;
import static dev.weir.http.HttpSourceConfig.KEYSTORE_FILE;
import static dev.weir.http.HttpSourceConfig.PATH;
import static dev.weir.http.HttpSourceConfig.PORT;
import static dev.weir.http.HttpSourceConfig.SPOOL_DIR;

import dev.weir.connector.source.CommonSourceOptions;
import dev.weir.converters.FormatConfig;
import dev.weir.http.HttpSourceConfig;
import dev.weir.http.HttpSourceConnector;
import dev.weir.http.read.BadHttpMessageException;
import dev.weir.http.read.RequestBodyDecoder;
import dev.weir.http.serve.HttpStreamRoute;
import dev.weir.http.spool.HttpDiskSpool;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.local.LocalServerFiles;
import dev.weir.pipeline.model.ConnectorConfigBuilder;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.spi.GivenMessage;
import dev.weir.pipeline.spi.RunContext;
import dev.weir.pipeline.spi.SampleInput;
import dev.weir.pipeline.spi.SampleOutput;
import dev.weir.pipeline.spi.SourceDescriptor;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.yaml.ConfigReferenceResolver;
import dev.weir.pipeline.yaml.YamlValueResolver;
import dev.weir.steps.StepOptionRewriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Describes the source {@code type: http}. Several streams can share a port. */
public final class HttpSourceDescriptor extends SourceDescriptor {
  private static final String RUN_SPOOL = "spool";

  public HttpSourceDescriptor() {
    super(
        "http",
        HttpSourceConfig::definition,
        new ConnectorPlugin(HttpSourceConnector.class, "http-source-connector"));
  }

  @Override
  protected Map<String, String> dummyValues() {
    return Map.of(PATH, YamlValueResolver.DUMMY, KEYSTORE_FILE, YamlValueResolver.DUMMY);
  }

  @Override
  public String target(Step source) {
    return source.option(PATH);
  }

  @Override
  public void makeBounded(StepBuilder source) {
    throw source
        .entry("type")
        .orElseThrow()
        .valueError("an http source never ends, so the run cannot be bounded; remove --bounded");
  }

  @Override
  public StreamSchema configure(StepBuilder source) {
    StepOptionRewriter.resolvePaths(source, SPOOL_DIR, KEYSTORE_FILE);
    FormatConfig format = source.validate(HttpSourceConfig::new).format();
    return StreamSchema.of(source, format.schema(), format);
  }

  /** A worker's default producer sends one batch at a time, and each request waits for it. */
  @Override
  public Map<String, String> producerTuning(Step source) {
    return Map.of("max.in.flight.requests.per.connection", "5");
  }

  /**
   * Gives each source all the paths on its port. The source that opens the port can then ask
   * clients to retry on a path whose source has not started yet.
   */
  @Override
  public void configureAll(List<StepBuilder> sources) {
    List<HttpStreamRoute> routes = new ArrayList<>();
    Map<String, List<StepBuilder>> byPort = new HashMap<>();
    for (StepBuilder source : sources) {
      if (!hasReferences(source)) {
        HttpStreamRoute route = new HttpSourceConfig(source.offlineOptions()).route();
        routes.forEach(other -> requireNoConflict(source, route, other));
        routes.add(route);
      }
      byPort
          .computeIfAbsent(source.build().option(PORT).strip(), port -> new ArrayList<>())
          .add(source);
    }
    byPort.values().removeIf(shared -> shared.size() == 1);
    for (List<StepBuilder> shared : byPort.values()) {
      String paths =
          shared.stream()
              .map(source -> target(source.build()).strip())
              .sorted()
              .collect(Collectors.joining(","));
      shared.forEach(source -> source.set(HttpSourceConfig.PATHS, paths));
    }
  }

  /** Each item of a list is the body of one request, and so is a whole file. */
  @Override
  public void readSamples(
      Step source, StreamSchema schema, SampleInput input, SampleOutput output) {
    RequestBodyDecoder decoder =
        new HttpSourceConfig(
                ConnectorConfigBuilder.build(source, Map.of("bootstrap.servers", "unset")))
            .decoder(KafkaClientFactory.MAX_RECORD_BYTES);
    SampleInput.SampleFile file = input.file();
    List<byte[]> bodies =
        file.isList()
            ? input.messages().stream().map(GivenMessage::body).toList()
            : List.of(file.content());
    for (int i = 0; i < bodies.size(); i++) {
      try {
        decoder
            .decode("http:" + source.name() + "-" + i, bodies.get(i), weight -> true)
            .chunks()
            .forEach(chunk -> output.write(chunk.rows().get()));
      } catch (BadHttpMessageException e) {
        String origin =
            file.isList() ? input.messages().get(i).origin() : file.origins().apply(e.line());
        throw output.failure(origin, "the request is rejected at its " + e.getMessage());
      }
    }
  }

  @Override
  public boolean rereadsRows(Step source) {
    return false;
  }

  @Override
  public boolean buffersRows() {
    return true;
  }

  @Override
  public boolean needsOffsetReset(Step source) {
    return false;
  }

  @Override
  public List<String> paths(Step source, List<String> previous) {
    return Stream.ofNullable(source.options().get(SPOOL_DIR)).toList();
  }

  @Override
  public Optional<String> pathChangeError(Step source, List<String> previous) {
    String error =
        "%s may have rows in its earlier spool_dir, %s. Restore that setting; or move its files to"
            + " the new folder (or check that spool-bytes is 0), and set fresh_start: true on the"
            + " stream";
    return previous.stream()
        .filter(old -> !old.equals(source.options().get(SPOOL_DIR)))
        .findFirst()
        .map(old -> error.formatted(source.name(), old));
  }

  @Override
  public Optional<String> removalError(String source, List<String> paths, Optional<Path> stateDir) {
    String error =
        "%s has rows in its spool that got the answer 200 and are not yet in Kafka. Let it run"
            + " until its spool-bytes metric is 0, and then remove it. To give those rows up,"
            + " stop it and delete %s";
    return Stream.concat(
            paths.stream().map(Path::of), stateDir.map(dir -> dir.resolve(RUN_SPOOL)).stream())
        .flatMap(root -> HttpDiskSpool.findUnsent(root, source).stream())
        .findFirst()
        .map(folder -> error.formatted(source, folder));
  }

  /** A run always has a spool. */
  @Override
  public Map<String, String> runOptions(PipelineStream stream, Step source, RunContext run) {
    String configured = source.options().get(SPOOL_DIR);
    Path spool =
        configured == null
            ? LocalServerFiles.createPrivateFolder(run.options().stateDir().resolve(RUN_SPOOL))
            : LocalServerFiles.createPrivateIfMissing(Path.of(configured));
    return Map.of(CommonSourceOptions.READ_ID, run.readId(), SPOOL_DIR, spool.toString());
  }

  @Override
  public Optional<String> endpoint(Step source) {
    return Optional.of("POST " + new HttpSourceConfig(source.options()).route().url());
  }

  /** References may be unset here or differ on the workers, which repeat this check at startup. */
  private static boolean hasReferences(StepBuilder builder) {
    return Stream.of(PORT, PATH, BIND, KEYSTORE_FILE)
        .flatMap(option -> builder.entry(option).stream())
        .anyMatch(entry -> ConfigReferenceResolver.hasReference(entry.text()));
  }

  private static void requireNoConflict(
      StepBuilder builder, HttpStreamRoute route, HttpStreamRoute other) {
    int port = route.address().port();
    if (port == other.address().port() && route.path().equals(other.path())) {
      throw builder.error(
          PATH,
          "%s has %s on port %d already; give each stream a path or a port of its own"
              .formatted(other.connector(), other.path(), port));
    } else if (port == other.address().port() && !route.address().equals(other.address())) {
      throw builder.error(
          PORT,
          "%s has port %d with another bind or other tls options; make them the same, or use another port"
              .formatted(other.connector(), port));
    }
  }
}
