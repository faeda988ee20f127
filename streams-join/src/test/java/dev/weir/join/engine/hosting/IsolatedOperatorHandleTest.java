package dev.weir.join.engine.hosting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.streams.errors.StreamsException;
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

  @Test
  void restartsAfterKafkaStreamsFailsToResumeAStandbyTask() {
    String message =
        "The changelog reader is not restoring active tasks (is STANDBY_UPDATING) while trying to"
            + " transit to update standby tasks: {}";

    assertThat(IsolatedOperatorHandle.needsRestart(stateUpdaterFailure(message))).isTrue();
    assertThat(IsolatedOperatorHandle.needsRestart(stateUpdaterFailure("another error"))).isFalse();
  }

  private static KafkaException stateUpdaterFailure(String message) {
    return OperatorInstance.failureOf(
        new StreamsException("The state updater died", new IllegalStateException(message)));
  }
}
