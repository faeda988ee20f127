package dev.weir.kafkaconnector.sink.transaction;

import dev.weir.connector.RetryStatusPublisher;
import dev.weir.kafka.Backoff;
import dev.weir.kafka.FutureResults;
import dev.weir.kafka.MonotonicClock;
import dev.weir.kafkaconnector.sink.encode.EncodedRecord;
import dev.weir.kafkaconnector.sink.transaction.KafkaSinkMetrics.KafkaSinkCounter;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Runs one input partition's transactions, one at a time, on a thread of its own. No method blocks,
 * so the task keeps polling during an outage and learns when it has lost the partition.
 */
public final class PartitionTransactionRunner {
  /** An idle session is closed, so that it is recorded as closed before its offset can expire. */
  private static final Duration MAX_IDLE = Duration.ofMinutes(10);

  private final UnsentRecordQueue queue = new UnsentRecordQueue();
  private final ExecutorService executor;
  private final ExactlyOnceWriter writer;
  private final KafkaSinkMetrics metrics;
  private final RetryStatusPublisher retries;
  private final LongSupplier pollingMs;
  private final Backoff backoff = new Backoff();
  private List<EncodedRecord> batch = List.of();
  private long batchBytes;
  private @Nullable Future<Integer> running;
  private long lastStartMs = MonotonicClock.nowMs();

  /** {@code pollingMs} is the clock by which a tombstone waits for its key's next record. */
  public PartitionTransactionRunner(
      String name,
      Supplier<TransactionSession> sessions,
      KafkaSinkMetrics metrics,
      RetryStatusPublisher retries,
      LongSupplier pollingMs) {
    this.pollingMs = pollingMs;
    executor = Executors.newSingleThreadExecutor(work -> new Thread(work, "writing " + name));
    writer = new ExactlyOnceWriter(sessions);
    this.metrics = metrics;
    this.retries = retries;
  }

  public void add(EncodedRecord record) {
    queue.add(record, pollingMs.getAsLong());
  }

  public void markConsumed(long offset) {
    queue.markConsumed(offset);
  }

  /**
   * Collects a finished transaction, and starts the next if the last began {@code interval} ago.
   *
   * @throws KafkaException if a transaction has failed, and trying again cannot help
   */
  public void advance(Duration interval) {
    if (running != null && running.isDone()) {
      Future<Integer> finished = running;
      running = null;
      collect(finished);
    }
    long now = MonotonicClock.nowMs();
    if (running != null || !backoff.hasElapsed() || now - lastStartMs < interval.toMillis()) {
      return;
    } else if (batch.isEmpty()) {
      long queued = queue.bytes();
      batch = queue.takeReady(pollingMs.getAsLong());
      batchBytes = queued - queue.bytes();
    }
    if (!batch.isEmpty()) {
      List<EncodedRecord> records = batch;
      running = executor.submit(() -> writer.write(records));
      lastStartMs = now;
    } else if (now - lastStartMs > MAX_IDLE.toMillis()) {
      executor.execute(writer::close);
      lastStartMs = now;
    }
  }

  /** Whether it can write more without another poll. */
  public boolean hasReady() {
    return !batch.isEmpty() || queue.hasReady(pollingMs.getAsLong());
  }

  public OptionalLong firstPendingOffset() {
    return batch.isEmpty() ? queue.firstOffset() : OptionalLong.of(batch.get(0).offset());
  }

  public int pendingCount() {
    return batch.size() + queue.size();
  }

  public long pendingBytes() {
    return batchBytes + queue.bytes();
  }

  /** Lets a running transaction end, because an open one would hold up the topic's consumers. */
  public void close() {
    executor.execute(writer::close);
    executor.shutdown();
    retries.recordSuccess(this);
  }

  public boolean isClosed() {
    return executor.isTerminated();
  }

  private void collect(Future<Integer> finished) {
    try {
      int written = FutureResults.await(finished, cause -> new KafkaException(cause));
      metrics.add(KafkaSinkCounter.WRITTEN, written);
      metrics.add(KafkaSinkCounter.SKIPPED, batch.size() - written);
      batch = List.of();
      batchBytes = 0;
      backoff.reset();
      retries.recordSuccess(this);
    } catch (KafkaException e) {
      if (KafkaWriteErrors.isFatal(e)) {
        throw e;
      }
      metrics.add(KafkaSinkCounter.RETRIED, 1);
      backoff.recordFailure();
      retries.logFailure(this, "a transaction failed: " + KafkaWriteErrors.describe(e));
    }
  }
}
