package dev.weir.elasticsearch.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.elasticsearch.bulk.OperationQueue.Turn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class OperationQueueTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);

  private static Operation write(long offset, String id) {
    return new Operation(PARTITION, offset, "i", id, new byte[(int) offset % 7]);
  }

  /** Requests are answered in any order, and any operation may fail, applied or not. */
  @Property(seed = "4", tries = 300)
  void noOperationOvertakesAnotherAndNoOffsetIsCommittedEarly(@ForAll long seed) {
    Random random = new Random(seed);
    OperationQueue queue = new OperationQueue();
    List<Operation> log = new ArrayList<>();
    List<Turn> underWay = new ArrayList<>();
    Map<String, Long> stored = new HashMap<>();
    for (int step = 0; step < 200 || queue.documents() > 0; step++) {
      int action = random.nextInt(3);
      if (action == 0 && step < 200) {
        log.add(write(log.size(), "d" + random.nextInt(4)));
        queue.add(log.get(log.size() - 1));
      } else if (action == 1) {
        underWay.addAll(queue.take(1 + random.nextInt(3), 100));
        assertThat(underWay).map(turn -> turn.operation().id()).doesNotHaveDuplicates();
      } else if (!underWay.isEmpty()) {
        Turn turn = underWay.remove(random.nextInt(underWay.size()));
        int fate = random.nextInt(4);
        if (fate > 0) {
          assertThat(turn.operation().offset())
              .isGreaterThanOrEqualTo(stored.getOrDefault(turn.operation().id(), -1L));
          stored.put(turn.operation().id(), turn.operation().offset());
        }
        if (fate > 1) {
          queue.finished(turn);
        } else {
          queue.retry(turn);
        }
      }
      long committed = queue.firstUnfinished().getOrDefault(PARTITION, (long) log.size());
      assertThat(log.subList(0, (int) committed))
          .allMatch(operation -> stored.getOrDefault(operation.id(), -1L) >= operation.offset());
    }
    assertThat(List.of(queue.bytes(), queue.readyBytes())).containsOnly(0L);
  }

  @Test
  void whatALostPartitionLeftIsNotSentAgain() {
    OperationQueue queue = new OperationQueue();
    queue.add(write(0, "a"));
    Turn sent = queue.take(1, 1000).get(0);
    queue.add(write(1, "a"));
    queue.add(write(2, "b"));
    queue.abandon(Set.of(PARTITION));
    queue.retry(sent);
    assertThat(queue.take(10, 1000)).isEmpty();
    assertThat(queue.bytes()).isZero();
  }
}
