package dev.weir.mysql.capture;

import dev.weir.capture.CaptureStreamOptions;
import dev.weir.capture.route.CaptureProgressReporter;
import dev.weir.capture.route.CapturedStreams;
import dev.weir.capture.route.RecordAckQueue;
import dev.weir.capture.route.TableRoute;
import dev.weir.capture.route.TableRouter;
import dev.weir.capture.row.QualifiedTableName;
import dev.weir.connector.RetryStatusPublisher;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.mysql.debezium.SchemaHistoryRepair;
import dev.weir.mysql.server.BinlogPosition;
import dev.weir.mysql.server.MysqlClient;
import dev.weir.mysql.server.MysqlErrorClassifier;
import dev.weir.mysql.server.MysqlServerValidator;
import dev.weir.options.InvalidOptionException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one {@link MysqlCaptureSession} after another. It reconnects after a retriable error, such
 * as an unreachable server, and fails the task on any other.
 */
public final class CaptureRetryLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CaptureRetryLoop.class);
  private static final Duration RETRY_BACKOFF = Duration.ofSeconds(1);

  private static final Duration TABLE_REFRESH_INTERVAL = Duration.ofMinutes(1);

  private final BinlogReaderOptions options;
  private final CapturedStreams streams;
  private final CompactedStateTopic stateTopic;
  private final BinlogOffsetStore offsetStore;
  private final RecordAckQueue queue = new RecordAckQueue(BinlogOffsetStore.PARTITION);
  private final CaptureProgressReporter progress;
  private final RetryStatusPublisher retries;
  private final Set<String> addedToHistory = new HashSet<>();

  private @Nullable MysqlCaptureSession session;
  private @Nullable BinlogPosition drainEnd;
  private Optional<RuntimeException> failure = Optional.empty();
  private long tablesListedNanos = System.nanoTime();
  private boolean drained;
  private volatile boolean offsetsCommitted;

  public CaptureRetryLoop(
      BinlogReaderOptions options,
      CompactedStateTopic stateTopic,
      OffsetStorageReader offsets,
      RetryStatusPublisher retries) {
    this.options = options;

    this.retries = retries;
    this.stateTopic = stateTopic;
    streams = new CapturedStreams(options.capture(), stateTopic);
    offsetStore = new BinlogOffsetStore(stateTopic, offsets);
    progress = streams.startReporting();
  }

  public List<SourceRecord> poll() throws InterruptedException {
    try {
      queue.runReadyActions();
      if (offsetsCommitted) {
        offsetsCommitted = false;
        offsetStore.pruneFirstOffset();
      }
      // A session starts from the stored state, which must have all that the last one finished.
      if (drained || (session == null && !queue.isAcknowledged())) {
        Thread.sleep(50);
      } else {
        read(session != null ? session : connect());
        retries.recordSuccess(this);
      }
    } catch (SQLException e) {
      backOffOrFail(e);
    } catch (RuntimeException e) {
      if (session == null) {
        backOffOrFail(e);
      } else {
        // Send the rows read so far. Validation on reconnect may then find a clearer cause.
        disconnect();
        failure = Optional.of(e);
      }
    }
    return queue.drain();
  }

  /** May be called on any thread. */
  public void audit(SourceRecord record, @Nullable RecordMetadata metadata) {
    progress.acknowledge(record, metadata);
  }

  /** May be called on any thread. */
  public void onOffsetsCommitted() {
    offsetsCommitted = true;
  }

  @Override
  public void close() {
    disconnect();

    progress.close();
  }

  private void read(MysqlCaptureSession current) throws SQLException, InterruptedException {
    current.read();
    if (System.nanoTime() - tablesListedNanos > TABLE_REFRESH_INTERVAL.toNanos()) {
      tablesListedNanos = System.nanoTime();
      try (MysqlClient client = options.connect()) {
        requireNoCascades(client);
        current.addTables(client.tables());
      }
    }
    queue.afterAcked(progress.progressUpdate(current.watermark(), current.awaitingSnapshot()));
    if (drainEnd != null && current.hasReached(drainEnd)) {
      current.bookmark();
      queue.afterAcked(progress::finish);
      drained = true;
      disconnect();
    }
  }

  private MysqlCaptureSession connect() throws SQLException {
    try (MysqlClient client = options.connect()) {
      MysqlServerValidator validator = new MysqlServerValidator(client);
      validator.validateServer();
      streams.findGenerations();
      requireNoGap(client);
      List<QualifiedTableName> tables = client.tables();
      recoverOrRethrow(client, tables);

      TableRouter router = streams.start(offsetStore.position().isEmpty());
      tables.forEach(router::routesFor);
      validator.validateBinlogFilters(
          tables.stream().filter(table -> !router.routesFor(table).isEmpty()).toList());
      validator.validateAccess(
          router.awaitingSnapshot().stream().map(TableRoute::table).distinct().toList());
      requireNoCascades(client);

      BinlogPosition binlogEnd = client.binlogEnd();
      if (options.capture().bounded()
          && (drainEnd == null || !drainEnd.isOnServer(binlogEnd.serverUuid()))) {
        drainEnd = binlogEnd;
      }
      session =
          new MysqlCaptureSession(
              options,
              client,
              offsetStore,
              router,
              new SnapshotChangeReplay(stateTopic, router),
              queue);
      progress.setConnected(true);
      return session;
    }
  }

  private void requireNoCascades(MysqlClient client) throws SQLException {
    List<QualifiedTableName> cascading = client.cascadingTables();
    for (CaptureStreamOptions stream : options.capture().streams()) {
      MysqlTableCaptureValidator.validateCascades(cascading, CaptureStreamOptions.TABLE, stream);
    }
  }

  private void requireNoGap(MysqlClient client) throws SQLException {
    Optional<BinlogPosition> position = offsetStore.position();
    Optional<String> gap = position.isEmpty() ? Optional.empty() : client.gapAfter(position.get());
    if (gap.isPresent()) {
      streams.requireNoneStarted(gap.get());
      offsetStore.reset();
    }
  }

  /**
   * Handles the error that ended the last session, now that the server has passed validation. It
   * repairs a schema history that lacks a table, and rethrows any other error.
   */
  private void recoverOrRethrow(MysqlClient client, List<QualifiedTableName> tables)
      throws SQLException {
    if (failure.isEmpty()) {
      return;
    }
    RuntimeException error = failure.get();
    failure = Optional.empty();
    Optional<String> name =
        SchemaHistoryRepair.missingTable(MysqlErrorClassifier.rootMessage(error));
    Optional<QualifiedTableName> missing =
        tables.stream().filter(table -> name.equals(Optional.of(table.toString()))).findFirst();
    if (missing.isEmpty() || !addedToHistory.add(missing.get().toString())) {
      throw error;
    }
    String definition = client.showCreateTable(missing.get());
    SchemaHistoryRepair.addTable(
        options.debezium(), missing.get(), definition, offsetStore.position().orElseThrow());
  }

  private void backOffOrFail(Exception error) throws InterruptedException {
    String reason =
        error instanceof InvalidOptionException invalid
            ? invalid.problem()
            : MysqlErrorClassifier.rootMessage(error);
    String cause = "MySQL at " + options.capture().address() + ": " + reason;
    if (!MysqlErrorClassifier.isRetriable(error)) {
      // Logged and not chained, or Debezium's vague exception would be shown as the cause.
      LOG.info("the binlog reader has failed", error);
      throw new ConnectException(cause);
    }
    retries.logFailure(this, cause);
    Thread.sleep(RETRY_BACKOFF.toMillis());
  }

  private void disconnect() {
    if (session != null) {
      session.close();
      session = null;
      progress.setConnected(drained);
    }
  }
}
