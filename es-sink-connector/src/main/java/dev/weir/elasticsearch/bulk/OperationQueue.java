package dev.weir.elasticsearch.bulk;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Which operations may be sent next.
 *
 * <p>A document has at most one operation under way, and the next is offered only when that one has
 * finished. So none overtakes another, however requests race, fail in part or are tried again. Each
 * operation replaces the whole document, so of those that wait behind one only the last is sent,
 * and the others finish with it.
 */
final class OperationQueue {
  private final Map<Document, Turn> turns = new HashMap<>();
  private final Deque<Turn> ready = new ArrayDeque<>();
  private long readyBytes;
  private long bytes;

  private record Document(String index, String id) {}

  /** An operation, with the lowest offsets of those that it stands for. */
  static final class Turn {
    private final Map<TopicPartition, Long> firstOffsets = new HashMap<>(2);
    private Operation operation;
    private @Nullable Turn next;
    private boolean underWay;

    private Turn(Operation operation) {
      this.operation = operation;
      firstOffsets.put(operation.partition(), operation.offset());
    }

    Operation operation() {
      return operation;
    }

    private Document document() {
      return new Document(operation.index(), operation.id());
    }
  }

  void add(Operation operation) {
    Turn turn = new Turn(operation);
    Turn current = turns.putIfAbsent(turn.document(), turn);
    Turn waiting =
        current == null || (!current.underWay && current.next == null) ? current : current.next;
    int growth = operation.size() - (waiting == null ? 0 : waiting.operation.size());
    bytes += growth;
    if (current == null) {
      offer(turn);
    } else if (waiting == null) {
      current.next = turn;
    } else {
      readyBytes += waiting.equals(current) ? growth : 0;
      waiting.operation = operation;
      waiting.firstOffsets.merge(operation.partition(), operation.offset(), Math::min);
    }
  }

  /** Takes the next batch: at least one operation, if any is ready. */
  List<Turn> take(int most, long mostBytes) {
    List<Turn> batch = new ArrayList<>();
    long taken = 0;
    while (!ready.isEmpty()
        && batch.size() < most
        && (batch.isEmpty() || taken + ready.getFirst().operation.size() <= mostBytes)) {
      Turn turn = ready.removeFirst();
      turn.underWay = true;
      taken += turn.operation.size();
      batch.add(turn);
    }
    readyBytes -= taken;
    return batch;
  }

  void finished(Turn turn) {
    bytes -= turn.operation.size();
    if (turn.next == null) {
      turns.remove(turn.document());
    } else {
      turns.put(turn.document(), turn.next);
      offer(turn.next);
    }
  }

  /** Offers an operation again, unless its partitions have been given up. */
  void retry(Turn turn) {
    turn.underWay = false;
    if (turn.firstOffsets.isEmpty()) {
      finished(turn);
    } else {
      offer(turn);
    }
  }

  /** Gives up what came only from these partitions, which their next owner reads again. */
  void abandon(Set<TopicPartition> partitions) {
    for (Turn turn : turns.values()) {
      turn.firstOffsets.keySet().removeAll(partitions);
      if (turn.next != null
          && turn.next.firstOffsets.keySet().removeAll(partitions)
          && turn.next.firstOffsets.isEmpty()) {
        bytes -= turn.next.operation.size();
        turn.next = null;
      }
    }
    take(Integer.MAX_VALUE, Long.MAX_VALUE).forEach(this::retry);
  }

  /** For each partition with unfinished records, the lowest of their offsets. */
  Map<TopicPartition, Long> firstUnfinished() {
    Map<TopicPartition, Long> first = new HashMap<>();
    for (Turn current : turns.values()) {
      for (Turn turn = current; turn != null; turn = turn.next) {
        turn.firstOffsets.forEach((partition, offset) -> first.merge(partition, offset, Math::min));
      }
    }
    return first;
  }

  int readyCount() {
    return ready.size();
  }

  long readyBytes() {
    return readyBytes;
  }

  /** The documents with unfinished operations. */
  int documents() {
    return turns.size();
  }

  long bytes() {
    return bytes;
  }

  private void offer(Turn turn) {
    ready.add(turn);
    readyBytes += turn.operation.size();
  }
}
