package dev.weir.postgres;

import static java.util.Objects.requireNonNull;

import dev.weir.capture.CaptureReaderOptions;
import dev.weir.connector.RetryStatusPublisher;
import dev.weir.connector.source.AcknowledgingSourceTask;
import dev.weir.connector.source.RowIdPartitioner;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.capture.SlotReader;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The one task of a {@link PostgresSourceConnector}. */
public final class PostgresSourceTask extends AcknowledgingSourceTask {
  private volatile @Nullable SlotReader reader;

  @Override
  protected RowIdPartitioner.Poller open(
      Map<String, String> options, RetryStatusPublisher retries) {
    PostgresSourceConfig config = new PostgresSourceConfig(options);
    CaptureReaderOptions capture = config.captureOptions();
    CompactedStateTopic state =
        register(
            new CompactedStateTopic(
                capture.kafka(), CompactedStateTopic.nameOf(capture.task().connector())));
    reader = new SlotReader(capture, config.server(), state, retries);
    return register(reader)::poll;
  }

  @Override
  protected void onAcknowledged(SourceRecord record, @Nullable RecordMetadata metadata) {
    requireNonNull(reader).audit(record, metadata);
  }
}
