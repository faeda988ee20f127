package dev.weir.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A port for the metrics alone. */
final class MetricsPortOption {
  @Option(
      names = "--metrics-port",
      paramLabel = "N",
      description = "Serves the figures for Prometheus on this port, at /metrics.")
  private @Nullable Integer port;

  Optional<Integer> port() {
    return Optional.ofNullable(port);
  }
}
