package dev.weir.pipeline.model;

import java.util.Map;
import java.util.TreeMap;

/**
 * The settings that make a connector's producer or consumer fast. No guarantee depends on them, so
 * they can be left out for a worker that forbids them.
 */
public final class KafkaClientTuning {
  private static final String OS_DEFAULT_SIZE = "-1";

  /** A producer keeps a batch for each partition: 100 MB for 200 streams of 2 partitions. */
  private static final Map<String, String> PRODUCER =
      Map.of(
          "compression.type",
          "lz4",
          "batch.size",
          Integer.toString(256 << 10),
          "send.buffer.bytes",
          OS_DEFAULT_SIZE);

  private static final Map<String, String> CONSUMER =
      Map.of("max.poll.records", "2000", "receive.buffer.bytes", OS_DEFAULT_SIZE);

  private KafkaClientTuning() {}

  /**
   * Returns a step's settings as connector options, without those that the step sets itself. A
   * setting of the file's {@code kafka} block replaces Weir's value.
   */
  public static Map<String, String> of(Step step, Map<String, ?> kafka) {
    Map<String, String> defaults = new TreeMap<>();
    if (step.isSource()) {
      defaults.putAll(PRODUCER);
      defaults.putAll(step.asSource().producerTuning(step));
    } else if (!step.isOperator()) {
      defaults.putAll(CONSUMER);
      defaults.putAll(step.asSink().consumerTuning());
    }
    String prefix = step.isSource() ? "producer.override." : "consumer.override.";
    Map<String, String> options = new TreeMap<>();
    defaults.forEach(
        (key, standard) -> {
          Object own = kafka.get(key);
          options.put(prefix + key, own == null ? standard : own.toString());
        });
    options.keySet().removeAll(step.options().keySet());
    return options;
  }
}
