package dev.weir.kafkaconnector.sink.transaction;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.connector.ConnectorState;
import dev.weir.kafkaconnector.sink.encode.EncodedRecord;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session whose offset outlasts the target cluster's {@code offsets.retention.minutes}.
 *
 * <p>It is recorded as open before it writes a row, and as closed, with its offset, once it is
 * known to write no more. So if the target has lost the offset, either the record has it, or the
 * record shows that rows may have been written since. Each session has its own record, which a
 * zombie cannot overwrite. A session removes only the records that it read before it fenced their
 * sessions.
 */
public final class RecordedTransactionSession implements TransactionSession {
  private static final Logger LOG = LoggerFactory.getLogger(RecordedTransactionSession.class);

  private final TransactionSession session;
  private final ConnectorState state;
  private final String name;
  private final String keyPrefix;
  private final String key;
  private Map<String, SessionRecord> earlier = Map.of();

  /** Empty unless the session is recorded as open, and the outcome of its last commit is known. */
  private OptionalLong offset = OptionalLong.empty();

  record SessionRecord(@JsonProperty("offset") long offset, @JsonProperty("open") boolean open) {}

  /** A recreated target topic has no offsets, so the records are kept by {@code targetTopicId}. */
  public RecordedTransactionSession(
      TransactionSession session,
      ConnectorState state,
      SinkTransactionalId id,
      String targetTopicId) {
    this.session = session;
    this.state = state;
    name = id.toString();
    keyPrefix = "session/%s/%d/%s/".formatted(id.topicId(), id.partition(), targetTopicId);
    key = keyPrefix + UUID.randomUUID();
  }

  @Override
  public OptionalLong fenceOthers() {
    OptionalLong stored = fence();
    if (stored.isPresent()) {
      record(stored.getAsLong());
      return stored;
    } else if (hasOpenRecord()) {
      throw new ConnectException(
          ("the sink did not stop cleanly, and the target cluster has since deleted its offset in"
                  + " the group %s, as it does after offsets.retention.minutes. So the topic may"
                  + " already have rows after the last offset that Connect committed. To write them"
                  + " again, run weir replay with the current time as --from. To skip them, first"
                  + " move the sink's consumer group past the last row that the topic has")
              .formatted(name));
    }
    // Otherwise a crash before the first commit would look like an expired offset.
    session.commit(List.of(), recordedOffset().orElse(0));
    record(recordedOffset().orElse(0));
    return recordedOffset();
  }

  /** Makes later sessions write every row from {@code from} on. Call no other method before it. */
  public void rewind(long from) {
    OptionalLong stored = fence();
    if (stored.orElse(0) > from) {
      session.commit(List.of(), from);
    }
    long written = stored.orElse(hasOpenRecord() ? from : recordedOffset().orElse(0));
    state.update(Map.of(key, new SessionRecord(Math.min(from, written), false)), earlier.keySet());
  }

  @Override
  public void commit(List<EncodedRecord> records, long nextOffset) {
    offset = OptionalLong.empty();
    session.commit(records, nextOffset);
    offset = OptionalLong.of(nextOffset);
  }

  @Override
  public void close() {
    try (session) {
      offset.ifPresent(end -> state.update(Map.of(key, new SessionRecord(end, false)), List.of()));
    } catch (KafkaException e) {
      LOG.warn("the end of {} was not recorded: {}", name, e.getMessage());
    }
  }

  private OptionalLong fence() {
    earlier = state.read(keyPrefix, SessionRecord.class);
    return session.fenceOthers();
  }

  private void record(long start) {
    state.update(Map.of(key, new SessionRecord(start, true)), earlier.keySet());
    offset = OptionalLong.of(start);
  }

  private boolean hasOpenRecord() {
    return earlier.values().stream().anyMatch(SessionRecord::open);
  }

  private OptionalLong recordedOffset() {
    return earlier.values().stream().mapToLong(SessionRecord::offset).max();
  }
}
