package dev.weir.join.io;

import dev.weir.reports.ProgressReport;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** What a join knows of its input topics beside the records that it is handed. */
public interface Inputs {
  /** The committed end of each partition, as seen at a time. */
  record Ends(List<Long> offsets, long seenAt) {}

  Ends ends(String topic);

  /** What the topic's sources report, if they are caught up. */
  Optional<ProgressReport.Source> caughtUp(String topic);

  /** The first committed record from {@code from} to before {@code until}. */
  Optional<ConsumerRecord<byte[], byte[]>> first(TopicPartition partition, long from, long until);

  /** The name of the bounded run, if this is one. */
  Optional<String> boundedRead();

  /** Where a bounded run's input ends, once that is known. */
  Optional<List<Long>> finalEnds(String topic);
}
