package dev.weir.kafkaconnector.sink.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.connector.ConnectorState;
import dev.weir.kafkaconnector.sink.encode.EncodedRecord;
import dev.weir.kafkaconnector.sink.encode.EncodedRecord.WriteNeed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;

class ExactlyOnceWriterTest {
  /** Kafka's rules for one transactional id. A commit may fail before or after it takes effect. */
  private static final class ModelCluster {
    final List<Long> committed = new ArrayList<>();
    OptionalLong stored = OptionalLong.empty();
    BooleanSupplier fails = () -> false;
    private final ConnectorState state = new ConnectorState(Map.of());
    private int latestEpoch;
    String topicId = "first";

    RecordedTransactionSession open() {
      var id = new SinkTransactionalId("sink", "input", 0);
      return new RecordedTransactionSession(openOnTarget(), state, id, topicId);
    }

    private TransactionSession openOnTarget() {
      return new TransactionSession() {
        private int epoch;

        @Override
        public OptionalLong fenceOthers() {
          epoch = ++latestEpoch;
          maybeFail();
          return stored;
        }

        @Override
        public void commit(List<EncodedRecord> records, long nextOffset) {
          if (epoch != latestEpoch) {
            throw new ProducerFencedException("fenced");
          }
          maybeFail();
          records.forEach(record -> committed.add(record.offset()));
          stored = OptionalLong.of(nextOffset);
          maybeFail();
        }

        @Override
        public void close() {}
      };
    }

    private void maybeFail() {
      if (fails.getAsBoolean()) {
        throw new TimeoutException("no answer");
      }
    }
  }

  /** A task, which starts at Connect's offset and never learns that it has lost the partition. */
  private static final class ModelTask {
    final ExactlyOnceWriter writer;
    int position;

    ModelTask(ModelCluster cluster, int position) {
      writer = new ExactlyOnceWriter(cluster::open);
      this.position = position;
    }

    void write(List<Long> input, int count) {
      int end = Math.min(input.size(), position + count);
      try {
        writer.write(recordsAt(input.subList(position, end)));
        position = end;
      } catch (KafkaException e) {
        assertThat(KafkaWriteErrors.isFatal(e)).isFalse();
      }
    }
  }

  private static List<EncodedRecord> recordsAt(List<Long> offsets) {
    return offsets.stream()
        .map(
            offset ->
                new EncodedRecord(
                    offset, null, new byte[0], null, List.of(), false, WriteNeed.NEEDED))
        .toList();
  }

  @Property(seed = "21", tries = 500)
  void writesEachRecordOnceAndInOrderThroughCrashesZombiesAndLostAnswers(@ForAll long seed) {
    Random random = new Random(seed);
    List<Long> input =
        LongStream.range(0, 120).filter(any -> random.nextBoolean()).boxed().toList();
    ModelCluster cluster = new ModelCluster();
    cluster.fails = () -> random.nextInt(6) == 0;
    List<ModelTask> tasks = new ArrayList<>(List.of(new ModelTask(cluster, 0)));
    int connectPosition = 0;
    for (int step = 0; step < 80; step++) {
      ModelTask task = tasks.get(random.nextInt(tasks.size()));
      switch (random.nextInt(8)) {
        case 0 -> tasks.add(new ModelTask(cluster, connectPosition));
        case 1 -> connectPosition = task.position;
        default -> task.write(input, 1 + random.nextInt(9));
      }
      assertThat(cluster.committed).isEqualTo(input.subList(0, cluster.committed.size()));
      assertThat(task.position).isLessThanOrEqualTo(cluster.committed.size());
    }
    cluster.fails = () -> false;
    new ModelTask(cluster, connectPosition).write(input, input.size());
    assertThat(cluster.committed).isEqualTo(input);
  }

  @Test
  void aZombieDoesNotUndoAReplay() {
    ModelCluster cluster = new ModelCluster();
    ExactlyOnceWriter zombie = new ExactlyOnceWriter(cluster::open);
    zombie.write(recordsAt(List.of(0L, 1L)));
    cluster.open().rewind(0);
    List<EncodedRecord> next = recordsAt(List.of(2L));
    assertThatThrownBy(() -> zombie.write(next)).isInstanceOf(ProducerFencedException.class);
    assertThatThrownBy(() -> zombie.write(next))
        .hasMessageContaining("rewound")
        .matches(KafkaWriteErrors::isFatal);
    assertThat(cluster.stored).hasValue(0);
  }

  @Test
  void continuesAfterItsStoredOffsetHasExpired() {
    ModelCluster cluster = new ModelCluster();
    ExactlyOnceWriter writer = new ExactlyOnceWriter(cluster::open);
    writer.write(recordsAt(List.of(0L)));
    writer.close();
    cluster.stored = OptionalLong.empty();
    assertThat(writeInNewTask(cluster, 0L, 1L)).isOne();
    assertThat(cluster.committed).containsExactly(0L, 1L);
  }

  @Test
  void stopsUntilAReplayIfItsOffsetHasExpiredAfterACrash() {
    ModelCluster cluster = new ModelCluster();
    writeInNewTask(cluster, 0L, 1L);
    cluster.stored = OptionalLong.empty();
    for (int restart = 0; restart < 2; restart++) {
      assertThatThrownBy(() -> writeInNewTask(cluster, 0L, 1L, 2L))
          .hasMessageContainingAll("offsets.retention.minutes", "weir replay")
          .matches(KafkaWriteErrors::isFatal);
    }
    cluster.open().rewind(2);
    writeInNewTask(cluster, 2L);
    assertThat(cluster.committed).containsExactly(0L, 1L, 2L);
  }

  @Test
  void aZombieThatStopsCleanlyDoesNotHideTheCrashOfItsSuccessor() {
    ModelCluster cluster = new ModelCluster();
    ExactlyOnceWriter zombie = new ExactlyOnceWriter(cluster::open);
    zombie.write(recordsAt(List.of(0L)));
    writeInNewTask(cluster, 0L, 1L);
    zombie.close();
    cluster.stored = OptionalLong.empty();
    assertThatThrownBy(() -> writeInNewTask(cluster, 1L)).hasMessageContaining("stop cleanly");
  }

  @Test
  void goesOnInATopicThatWasRecreatedAfterACrash() {
    ModelCluster cluster = new ModelCluster();
    writeInNewTask(cluster, 0L);
    cluster.stored = OptionalLong.empty();
    cluster.topicId = "second";
    assertThat(writeInNewTask(cluster, 1L)).isOne();
  }

  /** The task then crashes. */
  private static int writeInNewTask(ModelCluster cluster, Long... offsets) {
    return new ExactlyOnceWriter(cluster::open).write(recordsAt(List.of(offsets)));
  }
}
