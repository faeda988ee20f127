package dev.weir.mysql.capture;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.mysql.server.BinlogPosition;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/**
 * Tracks a reader's position in the binlog.
 *
 * <p>Connect stores offsets with a delay. A reader that died before its first offset was stored
 * would take a new snapshot, and miss the deletes in between. So the first position is written to
 * the state topic before any row is sent, and stays there until Connect has a later one. So is the
 * position before each later snapshot.
 */
public final class BinlogOffsetStore {
  static final Map<String, String> PARTITION = Map.of("binlog", "mysql");
  private static final String KEY = "place";
  private static final String CAPTURE_ID = "capture";

  private final CompactedStateTopic stateTopic;
  private final OffsetStorageReader offsets;
  private StoredCapture stored;
  private Optional<BinlogPosition> position;

  /**
   * The entry on the state topic. Each offset has the capture id too, so that an offset from before
   * a {@link #reset} is ignored.
   */
  record StoredCapture(
      @JsonProperty("capture") String capture,
      @JsonProperty("first") @Nullable Map<String, Object> first) {}

  BinlogOffsetStore(CompactedStateTopic stateTopic, OffsetStorageReader offsets) {
    this.stateTopic = stateTopic;
    this.offsets = offsets;
    stored = stateTopic.get(KEY, StoredCapture.class).orElseGet(BinlogOffsetStore::newCapture);
    position = isFirstSuperseded() ? committed() : first();
  }

  /** Lets Connect's offset alone decide where a stopped reader resumes. */
  public static void forgetFirstOffset(CompactedStateTopic stateTopic) {
    stateTopic
        .get(KEY, StoredCapture.class)
        .ifPresent(stored -> stateTopic.put(KEY, new StoredCapture(stored.capture(), null)));
  }

  /** Empty until the first snapshot has produced a record. */
  Optional<BinlogPosition> position() {
    return position;
  }

  BinlogPosition advance(Map<String, ?> offset, String serverUuid) {
    BinlogPosition next = BinlogPosition.of(offset, serverUuid);
    next.offset().put(CAPTURE_ID, stored.capture());
    if (position.isEmpty()) {
      store(new StoredCapture(stored.capture(), next.offset()));
    }
    position = Optional.of(next);
    return next;
  }

  /** Makes sure that no restart is before a position. Kafka must have all rows up to it. */
  void checkpoint(BinlogPosition acked) {
    if (stored.capture().equals(acked.offset().get(CAPTURE_ID))) {
      store(new StoredCapture(stored.capture(), acked.offset()));
    }
  }

  void reset() {
    store(newCapture());
    position = Optional.empty();
  }

  /** Drops the first position once Connect has a later offset. */
  void pruneFirstOffset() {
    if (stored.first() != null && isFirstSuperseded()) {
      store(new StoredCapture(stored.capture(), null));
    }
  }

  private boolean isFirstSuperseded() {
    return committed()
        .filter(
            committed ->
                first()
                    .filter(
                        first -> first.hasReachedRow(committed) && !committed.hasReachedRow(first))
                    .isEmpty())
        .isPresent();
  }

  private Optional<BinlogPosition> first() {
    return Optional.ofNullable(stored.first()).map(BinlogPosition::fromStored);
  }

  private Optional<BinlogPosition> committed() {
    return Optional.ofNullable(offsets.offset(PARTITION))
        .filter(offset -> stored.capture().equals(offset.get(CAPTURE_ID)))
        .map(BinlogPosition::fromStored);
  }

  private void store(StoredCapture next) {
    stateTopic.put(KEY, next);
    stored = next;
  }

  private static StoredCapture newCapture() {
    return new StoredCapture(UUID.randomUUID().toString(), null);
  }
}
