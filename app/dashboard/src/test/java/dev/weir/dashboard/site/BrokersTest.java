package dev.weir.dashboard.site;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.cluster.connect.ClusterException;
import dev.weir.dashboard.Pipelines;
import dev.weir.pipeline.Pipeline;
import dev.weir.reports.KafkaAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BrokersTest {
  private final List<Map<String, Object>> asked = new ArrayList<>();

  private static Pipeline with(String kafka) {
    return Pipelines.read("kafka: {" + kafka + "}\n" + Pipelines.SHOP);
  }

  private Brokers brokers(Optional<KafkaAccess> given) {
    return new Brokers(
        given,
        kafka -> {
          asked.add(kafka.properties());
          if (kafka.servers().equals("other")) {
            throw new ClusterException("another cluster");
          }
        });
  }

  @Test
  void takesOnlyAnAddressFromAPipelineAndOnlyTheWorkers() {
    Brokers brokers = brokers(Optional.empty());
    KafkaAccess found =
        brokers.find(
            List.of(
                with("bootstrap.servers: '${env:HOME}'"),
                with("bootstrap.servers: secured, security.protocol: SASL_SSL"),
                with("bootstrap.servers: other"),
                with("bootstrap.servers: own, metric.reporters: com.example.Reporter")));
    assertThat(asked)
        .containsExactly(Map.of("bootstrap.servers", "other"), Map.of("bootstrap.servers", "own"));
    assertThat(brokers.find(List.of(with("bootstrap.servers: later")))).isSameAs(found);
  }

  @Test
  void whatTheServerWasGivenWins() {
    KafkaAccess given = new KafkaAccess(Map.of("bootstrap.servers", "given"));
    assertThat(brokers(Optional.of(given)).find(List.of(with("bootstrap.servers: own"))))
        .isSameAs(given);
  }
}
