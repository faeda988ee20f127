package dev.weir.elasticsearch;

import dev.weir.elasticsearch.bulk.BulkWriter;
import dev.weir.elasticsearch.document.Operations;
import dev.weir.options.WeirVersion;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** Hands records to the writer, and lets Connect commit only what Elasticsearch has accepted. */
@SuppressWarnings("NullAway.Init") // Connect calls start first.
public final class ElasticsearchSinkTask extends SinkTask {
  private static final Duration WAIT_FOR_ROOM = Duration.ofSeconds(1);
  private static final Duration WAIT_BEFORE_COMMIT = Duration.ofSeconds(2);
  private static final long BUSY_POLL_MILLIS = 20;

  private Operations operations;
  private BulkWriter writer;
  private boolean paused;

  @Override
  public String version() {
    return WeirVersion.CURRENT;
  }

  @Override
  public void start(Map<String, String> options) {
    ElasticsearchSinkConfig config = new ElasticsearchSinkConfig(options);
    operations = new Operations(config.documents());
    writer = new BulkWriter(config.connection(), config.limits());
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    records.forEach(record -> writer.add(operations.of(record)));
    writer.pump(WAIT_FOR_ROOM);
    writer.throwIfFailed();
    // Paused partitions cost no memory, and the consumer keeps its place in the group.
    if (writer.isFull() || paused) {
      paused = writer.isFull();
      TopicPartition[] all = context.assignment().toArray(TopicPartition[]::new);
      if (paused) {
        context.pause(all);
      } else {
        context.resume(all);
      }
    }
    if (!writer.isEmpty()) {
      context.timeout(BUSY_POLL_MILLIS);
    }
  }

  /** A fault is not thrown from here, where Connect would only rewind; the next put throws it. */
  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> consumed) {
    writer.flush(WAIT_BEFORE_COMMIT);
    Map<TopicPartition, OffsetAndMetadata> safe = new HashMap<>(consumed);
    writer
        .firstUnfinished()
        .forEach((partition, offset) -> safe.replace(partition, new OffsetAndMetadata(offset)));
    if (!writer.isEmpty()) {
      context.timeout(BUSY_POLL_MILLIS);
    }
    return safe;
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    writer.abandon(Set.copyOf(partitions));
  }

  @Override
  public void stop() {
    if (writer != null) {
      writer.close();
    }
  }
}
