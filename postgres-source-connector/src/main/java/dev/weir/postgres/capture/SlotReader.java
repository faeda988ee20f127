package dev.weir.postgres.capture;

import dev.weir.capture.CaptureReaderOptions;
import dev.weir.capture.route.CaptureProgressReporter;
import dev.weir.capture.route.CapturedStreams;
import dev.weir.capture.route.RecordAckQueue;
import dev.weir.connector.RetryStatusPublisher;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.server.PostgresClient;
import dev.weir.postgres.server.PostgresErrors;
import dev.weir.postgres.server.PostgresServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one {@link SlotSession} after another. It reconnects after a retriable error, such as an
 * unreachable server, and fails the task on any other.
 *
 * <p>A session starts only once Kafka has the last one's rows and its position is stored. So it
 * starts from the state topic alone, as after a crash.
 */
public final class SlotReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SlotReader.class);
  private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);
  private static final Duration IDLE_SLEEP = Duration.ofMillis(20);
  private static final Duration MAX_BOUNDED_WAIT = Duration.ofSeconds(30);

  private final SlotContext context;
  private final RecordAckQueue queue = new RecordAckQueue(Map.of());
  private final CapturedStreams streams;
  private final CaptureProgressReporter progress;
  private final RetryStatusPublisher retries;
  private @Nullable SlotSession session;
  private SlotReaderPhase phase = SlotReaderPhase.READING;
  private long drainEnd = Long.MAX_VALUE;
  private long unblockedNanos = System.nanoTime();

  private enum SlotReaderPhase {
    READING,
    /** A bounded read has queued its last row. */
    DRAINING,
    /** The session has failed, and is closed. */
    BROKEN,
    FINISHED
  }

  public SlotReader(
      CaptureReaderOptions options,
      PostgresServer server,
      CompactedStateTopic state,
      RetryStatusPublisher retries) {
    this.retries = retries;
    context = new SlotContext(options, server, state, new SlotPositionStore(state, server), queue);
    streams = new CapturedStreams(options, state);
    progress = streams.startReporting();
  }

  public List<SourceRecord> poll() throws InterruptedException {
    try {
      queue.runReadyActions();
      if (!step()) {
        Thread.sleep(IDLE_SLEEP.toMillis());
      }
    } catch (SQLException | RuntimeException e) {
      backOffOrFail(e);
    }
    return queue.drain();
  }

  /** May be called on any thread. */
  public void audit(SourceRecord record, @Nullable RecordMetadata metadata) {
    progress.acknowledge(record, metadata);
  }

  /** Stores the position, so that an orderly restart repeats no row. */
  @Override
  public void close() {
    SlotSession last = session;
    try (progress;
        last) {
      if (last != null && phase == SlotReaderPhase.READING) {
        queue.runReadyActions();
        last.store();
      }
    }
  }

  /** Returns whether more work is ready. */
  private boolean step() throws SQLException, InterruptedException {
    if (phase == SlotReaderPhase.READING) {
      return read(session != null ? session : connect());
    } else if (session != null && queue.isAcknowledged()) {
      session.store();
      if (phase == SlotReaderPhase.DRAINING) {
        session.exchangeStatus();
        session.close();
        progress.finish();
      }
      phase =
          phase == SlotReaderPhase.DRAINING ? SlotReaderPhase.FINISHED : SlotReaderPhase.READING;
      session = null;
    }
    return false;
  }

  private boolean read(SlotSession current) throws SQLException, InterruptedException {
    boolean busy = current.read();
    progress.setHeldLogBytes(current.heldBytes());
    queue.afterAcked(progress.progressUpdate(current.watermark(), current.awaitingSnapshot()));
    Optional<String> problem = current.problem();
    if (problem.isEmpty()) {
      retries.recordSuccess(this);
      unblockedNanos = System.nanoTime();
    } else if (System.nanoTime() - unblockedNanos > RETRY_BACKOFF.toNanos()) {
      requireNotBlockedForLong(problem.get());
      retries.logFailure(this, problem.get());
    }
    if (current.hasReached(drainEnd)) {

      phase = SlotReaderPhase.DRAINING;
    }
    return busy;
  }

  private SlotSession connect() throws SQLException {
    PostgresClient client = context.server().connect();
    try {
      if (context.options().bounded() && drainEnd == Long.MAX_VALUE) {
        drainEnd = client.logEnd();
      }
      session = new SlotSession(context, client, streams);
    } catch (SQLException | RuntimeException e) {
      client.close();
      if (e instanceof SQLException failure && PostgresErrors.isLockTimeout(failure)) {
        requireNotBlockedForLong(String.valueOf(e.getMessage()));
      }
      throw e;
    }
    unblockedNanos = System.nanoTime();
    progress.setConnected(true);
    return session;
  }

  private void requireNotBlockedForLong(String problem) {
    if (context.options().bounded()
        && System.nanoTime() - unblockedNanos > MAX_BOUNDED_WAIT.toNanos()) {
      throw new ConnectException(problem);
    }
  }

  private void backOffOrFail(Exception error) throws InterruptedException {
    if (session != null) {
      session.close();
      phase = SlotReaderPhase.BROKEN;

      progress.setConnected(false);
    }
    String cause = PostgresErrors.describe(context.options().address(), error);
    if (!PostgresErrors.isRetriable(error)) {
      LOG.info("the slot's reader has failed", error);
      throw new ConnectException(cause);
    }
    retries.logFailure(
        this, error instanceof SQLException ? cause : "Kafka: " + error.getMessage());
    Thread.sleep(RETRY_BACKOFF.toMillis());
  }
}
