package dev.weir.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A map that is stored in a connector's compacted topic. A write returns once Kafka has it.
 * Connect's offsets cannot replace it, since they are stored up to a minute after the rows.
 */
public final class CompactedStateTopic implements AutoCloseable {
  private static final int VERSION = 1;
  private static final String VERSION_HEADER = "weir.version";

  private final KafkaClientFactory kafka;
  private final String topic;
  private final Map<String, byte[]> entries = new HashMap<>();
  private @Nullable Producer<byte[], byte[]> producer;
  private long loadedEnd;
  private boolean closed;

  public CompactedStateTopic(KafkaClientFactory kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
    try (KafkaAdmin admin = kafka.admin()) {
      admin.createTopics(
          List.of(
              new NewTopic(topic, Optional.of(1), Optional.empty())
                  .configs(
                      Map.of(
                          TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT))));
    }
    reload();
  }

  /** Reads what has been written since the last load, by this task or another. */
  public void reload() {
    try (KafkaAdmin admin = kafka.admin();
        RecordByOffsetReader reader = new RecordByOffsetReader(kafka)) {
      long end = admin.endOffsets(topic, IsolationLevel.READ_COMMITTED).get(0);
      reader.readRange(new TopicPartition(topic, 0), loadedEnd, end).forEach(this::load);
      loadedEnd = end;
    }
  }

  public static String nameOf(String connector) {
    return prefixOf(connector) + ".state";
  }

  /** The start of the names of a reader's internal topics. */
  public static String prefixOf(String connector) {
    return connector.replaceAll("[^a-zA-Z0-9._-]", "_");
  }

  public <T> Optional<T> get(String key, Class<T> type) {
    return Optional.ofNullable(entries.get(key))
        .map(json -> VersionedJsonCodec.read(json, type, "a record on " + topic));
  }

  public void put(String key, Object value) {
    update(Map.of(key, value), List.of());
  }

  /** Stores some entries, and removes others once those are stored. */
  public void update(Map<String, ?> values, Collection<String> removedKeys) {
    Map<String, byte[]> changed = new HashMap<>();
    values.forEach((key, value) -> changed.put(key, VersionedJsonCodec.write(value)));
    changed
        .entrySet()
        .removeIf(entry -> Arrays.equals(entry.getValue(), entries.get(entry.getKey())));
    send(changed.keySet(), changed);
    send(removedKeys, Map.of());
  }

  public void removeIf(Predicate<String> filter) {
    update(Map.of(), entries.keySet().stream().filter(filter).toList());
  }

  public Set<String> keys() {
    return Set.copyOf(entries.keySet());
  }

  /** Closes the producer until the next write. */
  public synchronized void releaseProducer() {
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    releaseProducer();
  }

  private synchronized Producer<byte[], byte[]> producer() {
    if (closed) {
      throw new IllegalStateException(topic + " was written after its task had stopped");
    } else if (producer == null) {
      producer = kafka.producer(Duration.ofSeconds(30));
    }
    return producer;
  }

  /** A key that has no value is removed. */
  private void send(Collection<String> keys, Map<String, byte[]> values) {
    List<Future<?>> sends = new ArrayList<>();
    for (String key : keys) {
      Future<?> sent = producer().send(recordOf(key, values.get(key)));
      sends.add(sent);
      if (sent.isDone()) {
        // In an outage, each further send would wait for the topic's metadata again.
        await(sent);
      }
    }
    sends.forEach(this::await);
    keys.forEach(key -> entries.compute(key, (same, previous) -> values.get(key)));
  }

  private void await(Future<?> sent) {
    FutureResults.await(
        sent,
        cause -> new KafkaException(topic + " cannot be written: " + cause.getMessage(), cause));
  }

  private void load(ConsumerRecord<byte[], byte[]> record) {
    Header version = record.headers().lastHeader(VERSION_HEADER);
    VersionedJsonCodec.requireVersion(
        version == null ? "none" : new String(version.value(), UTF_8),
        VERSION,
        "a record on " + topic);
    entries.compute(new String(record.key(), UTF_8), (key, previous) -> record.value());
  }

  private ProducerRecord<byte[], byte[]> recordOf(String key, byte @Nullable [] value) {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value);
    record.headers().add(VERSION_HEADER, Integer.toString(VERSION).getBytes(UTF_8));
    return record;
  }
}
