package dev.weir.mysql;

import static java.util.Objects.requireNonNull;

import dev.weir.connector.RetryStatusPublisher;
import dev.weir.connector.source.AcknowledgingSourceTask;
import dev.weir.connector.source.RowIdPartitioner;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.mysql.capture.BinlogReaderOptions;
import dev.weir.mysql.capture.CaptureRetryLoop;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** The one task of a {@link MysqlSourceConnector}. */
public final class MysqlSourceTask extends AcknowledgingSourceTask {
  private volatile @Nullable CaptureRetryLoop capture;

  @Override
  protected RowIdPartitioner.Poller open(
      Map<String, String> options, RetryStatusPublisher retries) {
    BinlogReaderOptions reader = new MysqlSourceConfig(options).readerOptions();
    reader.debezium().topics().create(reader.capture().kafka());
    CompactedStateTopic state =
        register(
            new CompactedStateTopic(
                reader.capture().kafka(),
                CompactedStateTopic.nameOf(reader.capture().task().connector())));
    capture = new CaptureRetryLoop(reader, state, context.offsetStorageReader(), retries);
    return register(capture)::poll;
  }

  @Override
  protected void onAcknowledged(SourceRecord record, @Nullable RecordMetadata metadata) {
    requireNonNull(capture).audit(record, metadata);
  }

  @Override
  public void commit() {
    Optional.ofNullable(capture).ifPresent(CaptureRetryLoop::onOffsetsCommitted);
  }
}
