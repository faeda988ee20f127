package dev.weir.join.engine.hosting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class IsolatedOperatorHandleTest {
  @Test
  void keepsStartingThroughAnOutageButNotThroughAnotherError() {
    KafkaException outage = new KafkaException("no answer", new TimeoutException());
    KafkaException denied = new KafkaException("denied", new TopicAuthorizationException("t"));
    Iterator<KafkaException> errors = List.of(outage, outage, denied).iterator();

    try (IsolatedOperatorHandle handle =
        new IsolatedOperatorHandle(
            Map.of(),
            options -> {
              throw errors.next();
            })) {
      assertThat(handle.get()).isNull();
      assertThatThrownBy(handle::get).isSameAs(denied);
    }
  }
}
