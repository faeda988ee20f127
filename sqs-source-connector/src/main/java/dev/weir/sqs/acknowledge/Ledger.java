package dev.weir.sqs.acknowledge;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The delete rule, for the messages that a task holds of one queue. It is not thread-safe.
 *
 * <p>A message is offered for deletion only when every one of its parts has been acknowledged. Its
 * parts are its rows, or its dead letter; it may have none. Once a part is lost, the message is
 * never offered. A delete counts only if it used the newest receipt handle, since SQS may accept an
 * older one and delete nothing.
 */
final class Ledger {
  private final boolean deletes;
  private final boolean keepsUndeleted;

  /** In order of arrival. */
  private final Map<String, Entry> unsettled = new LinkedHashMap<>();

  private final Map<String, Entry> kept = new HashMap<>();
  private final Deque<Entry> deletable = new ArrayDeque<>();
  private long unsettledBytes;

  /** One held message. */
  static final class Entry {
    private final String id;
    private final long sentAt;
    private String handle;
    private long hiddenUntil;
    private long bytes;
    private int unacknowledged;
    private boolean lost;

    private Entry(String id, String handle, long sentAt, long hiddenUntil) {
      this.id = id;
      this.handle = handle;
      this.sentAt = sentAt;
      this.hiddenUntil = hiddenUntil;
    }
  }

  /** A message with the handle that it had at one moment. */
  record Receipt(Entry entry, String handle) {
    Receipt(Entry entry) {
      this(entry, entry.handle);
    }
  }

  /**
   * Starts empty.
   *
   * @param keepsUndeleted whether a message that is done with but not deleted stays held, so that a
   *     bounded read meets it only once
   */
  Ledger(boolean deletes, boolean keepsUndeleted) {
    this.deletes = deletes;
    this.keepsUndeleted = keepsUndeleted;
  }

  /** Takes a delivery in. For a message that is held already it only notes the new handle. */
  @Nullable Entry admit(String id, String handle, long sentAt, long hiddenUntil) {
    Entry held = unsettled.getOrDefault(id, kept.get(id));
    if (held != null) {
      held.handle = handle;
      held.hiddenUntil = hiddenUntil;
      return null;
    }
    Entry entry = new Entry(id, handle, sentAt, hiddenUntil);
    unsettled.put(id, entry);
    return entry;
  }

  /** Says how many parts a message has, before any of them is sent. */
  void expect(Entry entry, int parts, long bytes) {
    if (isUnsettled(entry)) {
      entry.bytes = bytes;
      unsettledBytes += bytes;
      entry.unacknowledged = parts + 1;
      settle(entry, true);
    }
  }

  /** One part has been acknowledged, or is lost. */
  void settle(Entry entry, boolean acknowledged) {
    entry.lost |= !acknowledged;
    if (--entry.unacknowledged != 0 || !isUnsettled(entry)) {
      return;
    }
    if (deletes && !entry.lost) {
      deletable.add(entry);
    } else {
      forget(entry);
      if (keepsUndeleted) {
        kept.put(entry.id, entry);
      }
    }
  }

  int deletable() {
    return deletable.size();
  }

  /** Hands out messages to delete. Each must come back through {@link #deleted}. */
  List<Receipt> takeDeletable(int most) {
    List<Receipt> batch = new ArrayList<>();
    while (batch.size() < most && !deletable.isEmpty()) {
      batch.add(new Receipt(deletable.remove()));
    }
    return batch;
  }

  /** The outcome of a delete. One that may be tried again is offered again. */
  void deleted(Receipt receipt, boolean tryAgain) {
    if (isUnsettled(receipt.entry())
        && (tryAgain || !receipt.handle().equals(receipt.entry().handle))) {
      deletable.add(receipt.entry());
    } else {
      forget(receipt.entry());
    }
  }

  /** The messages that would become visible before {@code time}. */
  List<Receipt> expiringBefore(long time) {
    return all().filter(entry -> entry.hiddenUntil < time).map(Receipt::new).toList();
  }

  void extended(Receipt receipt, long hiddenUntil) {
    receipt.entry().hiddenUntil = hiddenUntil;
  }

  /** Gives a message up, whatever becomes of its parts. */
  Receipt release(Entry entry) {
    forget(entry);
    kept.remove(entry.id, entry);
    return new Receipt(entry);
  }

  List<Receipt> releaseAll() {
    deletable.clear();
    return all().toList().stream().map(this::release).toList();
  }

  /** The messages that are neither deleted nor kept yet. */
  int unsettled() {
    return unsettled.size();
  }

  long unsettledBytes() {
    return unsettledBytes;
  }

  int kept() {
    return kept.size();
  }

  OptionalLong oldestUnsettled() {
    return unsettled.values().stream().mapToLong(entry -> entry.sentAt).min();
  }

  private Stream<Entry> all() {
    return Stream.concat(unsettled.values().stream(), kept.values().stream());
  }

  private boolean isUnsettled(Entry entry) {
    return entry.equals(unsettled.get(entry.id));
  }

  private void forget(Entry entry) {
    if (unsettled.remove(entry.id, entry)) {
      unsettledBytes -= entry.bytes;
    }
  }
}
