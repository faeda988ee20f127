package dev.weir.connector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class ConnectorStateTest {
  private final ConnectorState state = new ConnectorState(Map.of("name", "logs"));

  @Test
  void aRefusalNamesTheTopicAndWhatToGrant() {
    var denied = new KafkaException("refused", new TopicAuthorizationException("no"));
    var outage = new KafkaException("no answer", new TimeoutException());

    assertThat(state.explain(denied))
        .hasMessageContainingAll("logs.connector-state", "refused", "Create, Read and Write")
        .hasNoCause();
    assertThat(state.explain(outage)).isSameAs(outage);
  }
}
