package dev.weir.runner;

import static dev.weir.kafka.FutureResults.await;

import dev.weir.pipeline.model.ConnectorConfigBuilder;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.RequiredPlugins;
import dev.weir.pipeline.model.SharedReader;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.yaml.YamlMapping;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.connector.Connector;
import org.apache.kafka.connect.runtime.isolation.Plugins;

/** The checks that a pipeline must pass before a run starts a broker or reads anything. */
final class RunPreconditions {
  private RunPreconditions() {}

  /** Loads the plugins, and throws if a step needs one that is missing. */
  static Plugins requirePlugins(Pipeline pipeline, Optional<String> pluginPath) {
    Plugins plugins = PluginIsolation.createPlugins(pluginPath, "service_load");
    if (pluginPath.isPresent() && findMissingPlugin(pipeline, plugins).isPresent()) {
      // A third-party plugin may lack a service manifest. Only a slower scan finds it then.
      plugins = PluginIsolation.createPlugins(pluginPath, "hybrid_warn");
    }
    Optional<String> error = findMissingPlugin(pipeline, plugins);
    if (error.isPresent()) {
      throw new ConfigException(error.get());
    }
    return plugins;
  }

  /** Validates Weir's connectors in parallel, without a worker. Each contacts its own server. */
  static void requireReachable(Pipeline pipeline) {
    ExecutorService executor = Executors.newFixedThreadPool(16);
    try {
      pipeline.steps().stream()
          .filter(step -> step.type().plugin().isPresent())
          .map(step -> executor.submit(() -> validate(step)))
          .toList()
          .forEach(
              result ->
                  await(result, e -> new RunFailedException(String.valueOf(e.getMessage()), e)));
    } finally {
      executor.shutdownNow();
    }
  }

  private static Optional<String> findMissingPlugin(Pipeline pipeline, Plugins plugins) {
    Set<String> installed = new HashSet<>();
    Stream.of(
            plugins.sourceConnectors(),
            plugins.sinkConnectors(),
            plugins.transformations(),
            plugins.predicates(),
            plugins.converters(),
            plugins.headerConverters())
        .flatMap(Set::stream)
        .forEach(plugin -> installed.add(plugin.className()));
    for (Step step : pipeline.steps()) {
      List<String> missing =
          RequiredPlugins.findMissing(ConnectorConfigBuilder.build(step, Map.of()), installed);
      if (!missing.isEmpty()) {
        Optional<String> zip = RequiredPlugins.zipOf(missing.get(0), pipeline.types());
        String advice = zip.map(name -> "unzip " + name + " into").orElse("put its jar in");
        return Optional.of(
            "%s: there is no plugin %s; %s a folder, and pass that as --plugin-path"
                .formatted(step.name(), missing.get(0), advice));
      }
    }
    return Optional.empty();
  }

  /** An option as the file spells it. A shared reader's options also name their stream. */
  static String fileKey(String option) {
    String[] parts = option.split("\\.", 3);
    return parts.length == 3 && parts[0].equals(SharedReader.STREAMS)
        ? "streams.%s.source.%s".formatted(parts[1], YamlMapping.yamlKey(parts[2]))
        : YamlMapping.yamlKey(option);
  }

  private static void validate(Step step) {
    Connector connector;
    try {
      String className = step.type().plugin().orElseThrow().className();
      connector = Utils.newInstance(Class.forName(className).asSubclass(Connector.class));
    } catch (ClassNotFoundException e) {
      // The connector is on the plugin path, so the worker validates it.
      return;
    }
    for (ConfigValue value : connector.validate(step.offlineOptions()).configValues()) {
      if (!value.errorMessages().isEmpty()) {
        String fileKey = fileKey(value.name());
        String message = value.errorMessages().get(0).replace(value.name() + ": ", fileKey + ": ");
        throw new RunFailedException(step.name() + ": " + message);
      }
    }
  }
}
