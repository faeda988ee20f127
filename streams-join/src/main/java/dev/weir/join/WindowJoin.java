package dev.weir.join;

import dev.weir.join.io.KafkaInputs;
import dev.weir.join.plan.JoinException;
import dev.weir.reports.KafkaAccess;
import dev.weir.reports.SideTopics;
import dev.weir.reports.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;

/** One running instance of a join. */
public final class WindowJoin implements AutoCloseable {
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(20);

  private final KafkaInputs inputs;
  private final KafkaStreams streams;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /**
   * Creates the topics that are missing, and starts.
   *
   * @param read names a bounded run, in which no window closes before {@link #finish}
   */
  public WindowJoin(JoinConfig config, Optional<String> read) {
    createTopics(config);
    inputs =
        new KafkaInputs(
            config.kafka(),
            config.plan().topics(),
            read,
            read.isEmpty() && config.watermarkRules().waitsForSource());
    try {
      streams =
          new KafkaStreams(
              JoinTopology.of(config, inputs), new StreamsConfig(streamsProperties(config)));
      streams.setUncaughtExceptionHandler(
          fault -> {
            failure.compareAndSet(null, fault);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
          });
      streams.start();
    } catch (RuntimeException e) {
      inputs.close();
      throw e;
    }
  }

  /**
   * Says that the inputs hold all of a bounded run. Once the join has read them, it closes every
   * window.
   */
  public void finish() {
    inputs.finish();
  }

  /** Why the join has stopped, if it has. */
  public Optional<KafkaException> failure() {
    Throwable fault = failure.get();
    if (fault == null) {
      return Optional.empty();
    }
    Throwable cause = fault;
    while (!(cause instanceof JoinException) && cause.getCause() != null) {
      cause = cause.getCause();
    }
    return Optional.of(
        new KafkaException(
            cause instanceof JoinException ? cause.getMessage() : cause.toString(), fault));
  }

  @Override
  public void close() {
    streams.close(CLOSE_WAIT);
    inputs.close();
  }

  /**
   * An input that a Weir source will write may not exist yet, since connectors start in any order.
   */
  private static void createTopics(JoinConfig config) {
    List<NewTopic> needed = new ArrayList<>(SideTopics.of(config.topic(), Optional.empty()));
    needed.add(
        SideTopics.stream(
            config.topic(), Optional.of(config.plan().partitions()), Optional.empty(), Map.of()));
    for (String input : config.plan().topics()) {
      if (config.watermarkRules().waitsForSource()) {
        needed.add(SideTopics.stream(input, Optional.empty(), Optional.empty(), Map.of()));
        needed.addAll(SideTopics.of(input, Optional.empty()));
      }
    }
    try (Topics topics = config.kafka().topics()) {
      topics.create(needed);
    }
  }

  private static Map<String, Object> streamsProperties(JoinConfig config) {
    Map<String, Object> properties = new HashMap<>();
    properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 500);
    // Event time is the watermark's business, so a task never waits for an empty partition.
    properties.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, -1);
    properties.put(StreamsConfig.producerPrefix("compression.type"), "lz4");
    properties.put(StreamsConfig.producerPrefix("batch.size"), 256 << 10);
    properties.put(StreamsConfig.producerPrefix("max.request.size"), KafkaAccess.MAX_RECORD_BYTES);
    properties.put(
        StreamsConfig.topicPrefix(TopicConfig.MAX_MESSAGE_BYTES_CONFIG),
        KafkaAccess.MAX_RECORD_BYTES);
    properties.put(StreamsConfig.consumerPrefix("session.timeout.ms"), 20_000);
    config
        .optional(JoinConfig.STATE_DIR)
        .ifPresent(folder -> properties.put(StreamsConfig.STATE_DIR_CONFIG, folder));
    config
        .optional(JoinConfig.INSTANCE_ID)
        .ifPresent(id -> properties.put(StreamsConfig.mainConsumerPrefix("group.instance.id"), id));
    properties.putAll(config.kafka().properties());
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, config.applicationId());
    properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    return properties;
  }
}
