package dev.weir.kafkaconnector.sink;

import static java.util.Objects.requireNonNull;

import dev.weir.connector.ConnectorState;
import dev.weir.connector.RetryStatusPublisher;
import dev.weir.connector.SinkRecordOrigin;
import dev.weir.connector.sink.PendingWrites;
import dev.weir.connector.sink.SinkDeadLetterReporter;
import dev.weir.kafka.MonotonicClock;
import dev.weir.kafka.PeriodicThread;
import dev.weir.kafkaconnector.sink.SinkTopicCatalog.SinkInputTopic;
import dev.weir.kafkaconnector.sink.transaction.KafkaSinkMetrics;
import dev.weir.kafkaconnector.sink.transaction.KafkaWriteErrors;
import dev.weir.kafkaconnector.sink.transaction.PartitionTransactionRunner;
import dev.weir.kafkaconnector.sink.transaction.TargetTopic;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Holds a task's unfinished work: each input partition's transactions, and the dead letters. */
final class PendingKafkaWrites implements PendingWrites {
  private static final long MAX_PENDING_BYTES = 16 << 20;
  private static final int MAX_PENDING_DEAD_LETTERS = 100;
  private static final Duration WAIT_STEP = Duration.ofMillis(2);
  private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(3);

  private final SinkTopicCatalog topics;
  private final ConnectorState state;
  private final Duration commitInterval;
  private final SinkDeadLetterReporter deadLetters;
  private final RetryStatusPublisher retries;
  private final KafkaSinkMetrics metrics = new KafkaSinkMetrics();
  private final KafkaRecordSelector selector;
  private final Map<String, SinkInputTopic> inputs = new HashMap<>();
  private final Map<TopicPartition, PartitionTransactionRunner> runners = new HashMap<>();
  private @Nullable TargetTopic target;
  private Optional<ConnectException> fatalError = Optional.empty();
  private volatile long pendingCount;
  private long lastActiveMs = MonotonicClock.nowMs();

  /** The time spent in polls. No record can arrive in any other time, such as during a commit. */
  private long pollingMs;

  PendingKafkaWrites(
      KafkaSinkConfig config, SinkDeadLetterReporter deadLetters, RetryStatusPublisher retries) {
    topics = new SinkTopicCatalog(config);
    state = new ConnectorState(config.originalsStrings());
    commitInterval = config.commitInterval();
    this.deadLetters = deadLetters;
    this.retries = retries;
    selector = new KafkaRecordSelector(config, deadLetters, metrics);
  }

  /** An input topic may have grown, or have been recreated. */
  @Override
  public void assign(Collection<TopicPartition> partitions) {
    inputs.clear();
  }

  @Override
  public Collection<SinkRecord> prepare(Collection<SinkRecord> batch) {
    long now = MonotonicClock.nowMs();
    pollingMs += now - lastActiveMs;
    lastActiveMs = now;
    try {
      if (target == null) {
        target = topics.findTarget().orElseGet(topics::createTarget);
      }
      batch.forEach(record -> inputs.computeIfAbsent(record.originalTopic(), this::describeInput));
    } catch (KafkaException e) {
      throw KafkaWriteErrors.isFatal(e)
          ? new ConnectException(e.getMessage(), e)
          : new RetriableException(e.getMessage(), e);
    }
    return selector.prepare(batch);
  }

  @Override
  public void add(SinkRecord record) {
    selector
        .select(record, requireNonNull(inputs.get(record.originalTopic())), requireNonNull(target))
        .ifPresent(
            runners.computeIfAbsent(SinkRecordOrigin.partitionOf(record), this::newRunner)::add);
  }

  @Override
  public void markConsumed(Map<TopicPartition, OffsetAndMetadata> consumed) {
    consumed.forEach(
        (partition, next) ->
            Optional.ofNullable(runners.get(partition))
                .ifPresent(runner -> runner.markConsumed(next.offset())));
  }

  @Override
  public void sendReady(Duration timeout) {
    // Starting at half full lets the task fill the other half while the transactions run.
    advance(pendingBytes() > MAX_PENDING_BYTES / 2 ? Duration.ZERO : commitInterval);
    advanceWhile(this::isFull, timeout);
  }

  @Override
  public void flush(Duration timeout) {
    advanceWhile(
        () ->
            deadLetters.pendingCount() > 0
                || runners.values().stream().anyMatch(PartitionTransactionRunner::hasReady),
        timeout);
  }

  @Override
  public Optional<ConnectException> fatalError() {
    return fatalError;
  }

  @Override
  public boolean isFull() {
    return pendingBytes() > MAX_PENDING_BYTES
        || deadLetters.pendingCount() > MAX_PENDING_DEAD_LETTERS;
  }

  @Override
  public boolean isEmpty() {
    return pendingBytes() == 0 && deadLetters.pendingCount() == 0;
  }

  @Override
  public Map<TopicPartition, Long> firstPendingOffsets() {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    runners.forEach(
        (partition, runner) ->
            runner.firstPendingOffset().ifPresent(offset -> offsets.put(partition, offset)));
    deadLetters.forEachPending((partition, offset) -> offsets.merge(partition, offset, Math::min));
    return offsets;
  }

  @Override
  public Map<String, Long> metrics() {
    Map<String, Long> snapshot = metrics.snapshot();
    snapshot.put("pending", pendingCount);
    return snapshot;
  }

  /** Waits for the sessions to record their ends, since the process may be about to exit. */
  @Override
  public void abandon(Set<TopicPartition> partitions) {
    var closing = partitions.stream().map(runners::remove).filter(Objects::nonNull).toList();
    closing.forEach(PartitionTransactionRunner::close);
    long deadline = MonotonicClock.nowMs() + HANDOVER_TIMEOUT.toMillis();
    while (!closing.stream().allMatch(PartitionTransactionRunner::isClosed)
        && MonotonicClock.nowMs() < deadline) {
      PeriodicThread.sleep(WAIT_STEP);
    }
    selector.reset(partitions);
    deadLetters.abandon(partitions);
  }

  @Override
  public void close() {
    abandon(Set.copyOf(runners.keySet()));
    state.close();
    selector.close();
    deadLetters.close();
  }

  private SinkInputTopic describeInput(String topic) {
    SinkInputTopic input =
        topics
            .findInput(topic)
            .orElseThrow(() -> new KafkaException("kafka.bootstrap.servers has no topic " + topic));
    SinkTopicCatalog.requireDistinct(input, requireNonNull(target));
    return input;
  }

  private PartitionTransactionRunner newRunner(TopicPartition partition) {
    SinkInputTopic input = requireNonNull(inputs.get(partition.topic()));
    TargetTopic topic = requireNonNull(target);
    return new PartitionTransactionRunner(
        partition + " to " + topic.name(),
        () -> topics.openSession(input, partition.partition(), topic, state),
        metrics,
        retries,
        () -> pollingMs);
  }

  private long pendingBytes() {
    return runners.values().stream().mapToLong(PartitionTransactionRunner::pendingBytes).sum();
  }

  private void advanceWhile(BooleanSupplier condition, Duration timeout) {
    long deadline = MonotonicClock.nowMs() + timeout.toMillis();
    while (fatalError.isEmpty() && condition.getAsBoolean() && MonotonicClock.nowMs() < deadline) {
      PeriodicThread.sleep(WAIT_STEP);
      advance(Duration.ZERO);
    }
  }

  private void advance(Duration interval) {
    try {
      if (fatalError.isEmpty()) {
        runners.values().forEach(runner -> runner.advance(interval));
        fatalError = deadLetters.removeCompleted();
      }
    } catch (KafkaException e) {
      String problem = topics.config().topic() + " cannot be written: ";
      fatalError = Optional.of(new ConnectException(problem + KafkaWriteErrors.describe(e), e));
    }
    lastActiveMs = MonotonicClock.nowMs();
    pendingCount = runners.values().stream().mapToLong(runner -> runner.pendingCount()).sum();
  }
}
