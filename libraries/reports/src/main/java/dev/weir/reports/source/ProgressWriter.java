package dev.weir.reports.source;

import dev.weir.reports.Background;
import dev.weir.reports.KafkaAccess;
import dev.weir.reports.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.Producer;

/** Publishes the status of each stream that a source's task writes, with one client for all. */
public final class ProgressWriter implements AutoCloseable {
  private final Topics topics;
  private final Producer<byte[], byte[]> producer;
  private final Background thread;

  /**
   * Starts reporting.
   *
   * @param isAlive while it is false the task stays silent, as one that has died does
   */
  public ProgressWriter(
      KafkaAccess kafka,
      Map<SourceOptions, Supplier<SourceStatus>> streams,
      BooleanSupplier isAlive) {
    topics = kafka.topics();
    producer = kafka.producer(Duration.ofSeconds(10));
    List<Reporter> reporters =
        streams.entrySet().stream()
            .map(stream -> new Reporter(stream.getKey(), stream.getValue(), topics))
            .toList();
    thread =
        new Background(
            "reporting the progress of " + streams.keySet().iterator().next().task().connector(),
            Duration.ofMillis(250),
            () -> {
              if (isAlive.getAsBoolean()) {
                reporters.forEach(reporter -> reporter.reportIfDue(producer));
              }
            });
  }

  @Override
  public void close() {
    thread.close();
    producer.close(Duration.ZERO);
    topics.close();
  }
}
