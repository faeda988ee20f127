package dev.weir.dashboard.site;

import dev.weir.cluster.connect.ClusterException;
import dev.weir.pipeline.Pipeline;
import dev.weir.pipeline.References;
import dev.weir.reports.KafkaAccess;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.KafkaException;

/**
 * Finds the workers' Kafka.
 *
 * <p>Client properties can read files, load classes and carry passwords, so they come only from
 * whoever started the server. Of a pipeline, which a user of the page may have written, nothing is
 * taken but an address that is written out.
 */
final class Brokers {
  private static final String SERVERS = CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;

  private final Optional<KafkaAccess> given;
  private final Consumer<KafkaAccess> requireTheWorkers;
  private volatile Optional<KafkaAccess> found = Optional.empty();

  /** {@code requireTheWorkers} throws for a cluster that is away, or is not theirs. */
  Brokers(Optional<KafkaAccess> given, Consumer<KafkaAccess> requireTheWorkers) {
    this.given = given;
    this.requireTheWorkers = requireTheWorkers;
  }

  /** Their address, as far as it is known without asking. */
  Optional<String> servers() {
    return found.or(() -> given).map(KafkaAccess::servers);
  }

  KafkaAccess find(List<Pipeline> pipelines) {
    Optional<KafkaAccess> known = found;
    if (known.isPresent()) {
      return known.get();
    }
    RuntimeException fault =
        new ClusterException(
            "the way to Kafka is not known, since the pipeline names its brokers by a reference or"
                + " logs in to them; start weir ui with KAFKA_BOOTSTRAP or --kafka-config");
    for (KafkaAccess candidate : given.map(List::of).orElseGet(() -> namedBy(pipelines))) {
      try {
        requireTheWorkers.accept(candidate);
        found = Optional.of(candidate);
        return candidate;
      } catch (ClusterException e) {
        fault =
            new ClusterException(
                String.valueOf(e.getMessage()).replace("the file's, at", "that at"), e);
      } catch (KafkaException e) {
        fault = e;
      }
    }
    throw fault;
  }

  private static List<KafkaAccess> namedBy(List<Pipeline> pipelines) {
    return pipelines.stream()
        .map(Pipeline::kafka)
        .filter(
            kafka ->
                kafka.getOrDefault("security.protocol", "PLAINTEXT").equalsIgnoreCase("PLAINTEXT"))
        .map(kafka -> kafka.getOrDefault(SERVERS, ""))
        .filter(servers -> !servers.isBlank() && References.in(List.of(servers)).isEmpty())
        .distinct()
        .map(servers -> new KafkaAccess(Map.of(SERVERS, servers)))
        .toList();
  }
}
