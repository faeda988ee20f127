package dev.weir.connector;

import dev.weir.kafka.CompactedStateTopic;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.kafka.RateLimitedLogger;
import dev.weir.kafka.RetryPolicy;
import dev.weir.kafka.StreamTopics;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * What a connector's tasks must store before they write rows. It is kept in a compacted topic that
 * never expires or, if the connector has no {@code kafka.*} options, only in memory.
 *
 * <p>Calls wait through an outage, and are rare, so no client stays open between them.
 */
public final class ConnectorState implements AutoCloseable {
  private final Optional<KafkaClientFactory> kafka;
  private final String topicName;
  private final Map<String, Object> unstored = new HashMap<>();
  private final RateLimitedLogger warnings = new RateLimitedLogger(getClass());
  private @Nullable CompactedStateTopic topic;
  private volatile boolean closed;

  public ConnectorState(Map<String, String> options) {
    kafka = KafkaClientFactory.of(options);
    topicName = StreamTopics.connectorState(TaskId.from(options).connector());
  }

  public String topicName() {
    return topicName;
  }

  /** Reads the entries whose keys have a prefix, including those that other tasks have stored. */
  public synchronized <T> Map<String, T> read(String prefix, Class<T> type) {
    if (kafka.isEmpty()) {
      return select(unstored.keySet(), prefix, key -> type.cast(unstored.get(key)));
    }
    boolean isStale = topic != null;
    return call(
        stored -> {
          if (isStale) {
            stored.reload();
          }
          return select(stored.keys(), prefix, key -> stored.get(key, type).orElseThrow());
        });
  }

  /** Stores some entries, and then removes others. */
  public synchronized void update(Map<String, ?> values, Collection<String> removedKeys) {
    if (kafka.isEmpty()) {
      unstored.putAll(values);
      removedKeys.forEach(unstored::remove);
    } else {
      call(
          stored -> {
            stored.update(values, removedKeys);
            return stored;
          });
    }
  }

  /** Makes a call that waits through an outage give up. */
  @Override
  public void close() {
    closed = true;
  }

  private static <T> Map<String, T> select(
      Collection<String> keys, String prefix, Function<String, T> valueOf) {
    Map<String, T> entries = new HashMap<>();
    keys.stream()
        .filter(key -> key.startsWith(prefix))
        .forEach(key -> entries.put(key, valueOf.apply(key)));
    return entries;
  }

  private <T> T call(Function<CompactedStateTopic, T> action) {
    try {
      return callThroughOutage(action);
    } catch (KafkaException e) {
      throw explain(e);
    }
  }

  /** Kafka's own refusals do not say which topic they are about, or what it is for. */
  KafkaException explain(KafkaException error) {
    if (!isCausedBy(error, AuthorizationException.class)
        && !isCausedBy(error, PolicyViolationException.class)) {
      return error;
    }
    // With no cause, since a status shows only the root cause.
    return new ConnectException(
        ("the connector keeps its state in the topic %s, but cannot use it (%s). Grant its Kafka"
                + " user Create, Read and Write on that topic, or create it with one partition and"
                + " cleanup.policy=compact and grant Read and Write. Then restart the task")
            .formatted(topicName, error.getMessage()));
  }

  private static boolean isCausedBy(Exception error, Class<?> type) {
    return type.isInstance(error) || type.isInstance(error.getCause());
  }

  private <T> T callThroughOutage(Function<CompactedStateTopic, T> action) {
    return RetryPolicy.OUTAGE.call(
        attempt -> {
          if (topic == null) {
            topic = new CompactedStateTopic(kafka.orElseThrow(), topicName);
          }
          CompactedStateTopic open = topic;
          try {
            return action.apply(open);
          } finally {
            open.releaseProducer();
          }
        },
        this::shouldRetry);
  }

  private boolean shouldRetry(Exception error) {
    if (closed || !isCausedBy(error, RetriableException.class)) {
      return false;
    }
    warnings.warn(error.getMessage() + "; trying again");
    return true;
  }
}
