package dev.weir.audit.verify;

import static java.util.Objects.requireNonNull;

import dev.weir.reports.TopicReader;
import dev.weir.reports.Topics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** Reads Kafka as a sink does, but in no group. */
record KafkaLog(Topics topics, TopicReader reader) implements Log {
  @Override
  public void read(
      TopicPartition partition,
      long from,
      long until,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    reader.forEach(Map.of(partition, until), same -> from, action);
  }

  @Override
  public Optional<ConsumerRecord<byte[], byte[]>> first(
      TopicPartition partition, long from, long until) {
    return reader.first(partition, from, until);
  }

  @Override
  public long end(TopicPartition partition) {
    return requireNonNull(
        topics
            .offsets(List.of(partition), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED)
            .get(partition));
  }
}
