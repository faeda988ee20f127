package dev.weir.elasticsearch.bulk;

import static dev.weir.backpressure.Backoff.now;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.backpressure.Backoff;
import dev.weir.backpressure.PendingWrites;
import dev.weir.elasticsearch.bulk.OperationQueue.Turn;
import dev.weir.reports.Warnings;
import dev.weir.rows.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.http.entity.ContentType;
import org.apache.http.nio.entity.NByteArrayEntity;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.Response;
import org.elasticsearch.client.ResponseListener;
import org.elasticsearch.client.RestClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends what the {@link OperationQueue} offers. All but the HTTP exchange runs on the task's
 * thread.
 */
public final class BulkWriter implements PendingWrites {
  private static final Logger LOG = LoggerFactory.getLogger(BulkWriter.class);
  private static final ContentType NDJSON = ContentType.create("application/x-ndjson");
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(90);

  private final Connection connection;
  private final BulkLimits limits;
  private final RestClient client;
  private final Function<SinkRecord, Operation> operations;
  private final Backoff backoff = new Backoff();
  private final OperationQueue queue = new OperationQueue();
  private final BlockingQueue<Answer> answers = new LinkedBlockingQueue<>();
  private final Warnings warnings = new Warnings(LOG);
  private @Nullable ConnectException fault;
  private long batchBytes;
  private int underWay;

  private long readySince;

  private record Answer(List<Turn> batch, BulkOutcome outcome) {}

  public BulkWriter(
      Connection connection, BulkLimits limits, Function<SinkRecord, Operation> operations) {
    this.operations = operations;
    this.connection = connection;
    this.limits = limits;
    client = connection.open(limits.requests(), REQUEST_TIMEOUT);
    batchBytes = limits.bytes();
  }

  @Override
  public void add(SinkRecord record) {
    if (queue.readyCount() == 0) {
      readySince = now();
    }
    queue.add(operations.apply(record));
  }

  @Override
  public void pump(Duration patience) {
    work(patience, false, this::isFull);
  }

  @Override
  public void flush(Duration patience) {
    work(patience, true, () -> !isEmpty());
  }

  @Override
  public Optional<ConnectException> fault() {
    return Optional.ofNullable(fault);
  }

  @Override
  public boolean isFull() {
    return queue.documents() > (limits.requests() + 1L) * limits.operations()
        || queue.bytes() > (limits.requests() + 1L) * limits.bytes();
  }

  @Override
  public boolean isEmpty() {
    return queue.documents() == 0;
  }

  @Override
  public Map<TopicPartition, Long> firstUnfinished() {
    return queue.firstUnfinished();
  }

  @Override
  public void abandon(Set<TopicPartition> partitions) {
    queue.abandon(partitions);
  }

  @Override
  public void close() {
    try {
      client.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void work(Duration patience, boolean urgent, BooleanSupplier unfinished) {
    long deadline = now() + patience.toMillis();
    try {
      long wait = 0;
      do {
        for (Answer answer = answers.poll(wait, TimeUnit.MILLISECONDS);
            answer != null;
            answer = answers.poll()) {
          underWay--;
          settle(answer);
        }
        while (isDue(urgent)) {
          send(queue.take(limits.operations(), batchBytes));
        }
        wait = 20;
      } while (fault == null && unfinished.getAsBoolean() && now() < deadline);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  private boolean isDue(boolean urgent) {
    boolean whole = queue.readyCount() >= limits.operations() || queue.readyBytes() >= batchBytes;
    return fault == null
        && queue.readyCount() > 0
        && underWay < limits.requests()
        && backoff.isOver()
        && (urgent || whole || now() - readySince >= limits.lingerMillis());
  }

  private void send(List<Turn> batch) {
    ByteArrayOutputStream body =
        new ByteArrayOutputStream(batch.stream().mapToInt(turn -> turn.operation().size()).sum());
    try (JsonGenerator json = Json.generator(body)) {
      for (Turn turn : batch) {
        turn.operation().writeTo(json, body);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Request request = new Request("POST", "/_bulk");
    // The status keeps every item in the answer, and so each in its place.
    request.addParameter("filter_path", "items.*.status,items.*.error.type,items.*.error.reason");
    request.setEntity(new NByteArrayEntity(body.toByteArray(), NDJSON));
    underWay++;
    readySince = now();
    client.performRequestAsync(
        request,
        new ResponseListener() {
          @Override
          public void onSuccess(Response response) {
            answers.add(new Answer(batch, BulkOutcome.of(response, batch.size())));
          }

          @Override
          public void onFailure(Exception e) {
            answers.add(new Answer(batch, BulkOutcome.of(e)));
          }
        });
  }

  private void settle(Answer answer) {
    List<Turn> batch = answer.batch();
    if (answer.outcome() instanceof BulkOutcome.Items judged) {
      settle(batch, judged.items());
      return;
    } else if (answer.outcome() instanceof BulkOutcome.Unavailable unavailable) {
      backOff(unavailable.reason());
    } else if (answer.outcome() instanceof BulkOutcome.Refused refused) {
      fail(connection + " refuses the request: " + refused.reason());
    } else if (batch.size() == 1) {
      refuse(batch.get(0).operation(), "it is larger than a request may be");
    } else {
      batchBytes =
          Math.min(batchBytes, batch.stream().mapToLong(turn -> turn.operation().size()).sum() / 2);
    }
    batch.forEach(queue::retry);
  }

  private void settle(List<Turn> batch, List<BulkOutcome.Item> items) {
    String busy = null;
    for (int i = 0; i < batch.size(); i++) {
      String error = items.get(i).error();
      if (error == null) {
        queue.finished(batch.get(i));
        continue;
      } else if (BulkOutcome.mayPass(items.get(i).status())) {
        busy = error;
      } else {
        refuse(batch.get(i).operation(), error);
      }
      queue.retry(batch.get(i));
    }
    if (busy == null) {
      backoff.success();
    } else {
      backOff("puts documents off: " + busy);
    }
  }

  private void backOff(String reason) {
    warnings.warn(connection + " " + reason + "; trying again");
    backoff.setback();
  }

  private void refuse(Operation operation, String reason) {
    fail(
        "%s refuses the record at offset %d of %s for the index %s: %s"
            .formatted(
                connection,
                operation.offset(),
                operation.partition(),
                operation.index(),
                reason.replaceAll("\\s+", " ")));
  }

  private void fail(String message) {
    fault = fault == null ? new ConnectException(message) : fault;
  }
}
