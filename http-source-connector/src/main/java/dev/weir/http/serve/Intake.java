package dev.weir.http.serve;

import dev.weir.http.read.BadMessageException;
import dev.weir.http.read.Batch;
import dev.weir.http.read.BodyReader;
import dev.weir.http.read.RequestIds;
import dev.weir.http.relay.Counts;
import dev.weir.http.relay.Outcome;
import dev.weir.http.relay.Relay;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Connection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's end of a path: takes each request from its headers to its answer. */
public final class Intake {
  /** Senders that were turned away hold a backlog, and have this long to come back with it. */
  private static final long RETURN_MILLIS = 5000;

  private static final Logger LOG = LoggerFactory.getLogger(Intake.class);

  private final Terms terms;
  private final Doorkeeper doorkeeper;
  private final Allowance memory;
  private final BodyReader reader;
  private final Relay relay;
  private final Counts counts;
  private final Consumer<List<String>> onFiltered;
  private final LongSupplier clock;
  private final RequestIds ids = new RequestIds();

  /** Before the start, every sender was turned away. */
  private volatile long deferredAt;

  public Intake(
      Terms terms,
      Allowance memory,
      BodyReader reader,
      Relay relay,
      Counts counts,
      Consumer<List<String>> onFiltered,
      LongSupplier clock) {
    this.onFiltered = onFiltered;
    this.terms = terms;
    this.memory = memory;
    this.reader = reader;
    this.relay = relay;
    this.counts = counts;
    this.clock = clock;
    doorkeeper = new Doorkeeper(terms, clock);
    deferredAt = clock.getAsLong();
  }

  /**
   * How many milliseconds ago Kafka had all that had been sent by then. It is empty while there is
   * a backlog, here or with the senders.
   */
  public OptionalLong lag() {
    OptionalLong own = relay.lag();
    return clock.getAsLong() - deferredAt < RETURN_MILLIS ? OptionalLong.empty() : own;
  }

  /** Why a request is likely to get 503. */
  Optional<Outcome> trouble() {
    return relay.trouble();
  }

  void take(Exchange exchange) {
    Optional<Reply> objection =
        doorkeeper
            .objection(exchange)
            .or(() -> relay.refusal().map(why -> Reply.unavailable(why.reason())));
    if (objection.isPresent()) {
      exchange.answerUnread(counted(objection.get()));
      return;
    }
    Connection connection = exchange.connection();
    Allowance.Share share = memory.open(() -> Connections.hangUp(connection));
    var unused =
        exchange
            .receive(
                new Body(terms.maxBytes(), exchange.request().getLength(), share), terms.timeout())
            .thenCompose(body -> deliver(exchange, body, share))
            .whenCompleteAsync(
                (reply, fault) -> {
                  share.close();
                  finish(
                      exchange,
                      reply,
                      fault instanceof CompletionException ? fault.getCause() : fault);
                },
                exchange.executor());
  }

  private CompletableFuture<Reply> deliver(Exchange exchange, Body body, Allowance.Share share) {
    share.arrived();
    byte[] content = body.content(Doorkeeper.isGzip(exchange));
    String key = exchange.header(Doorkeeper.IDEMPOTENCY_KEY);
    Batch batch =
        reader.read(
            key == null ? ids.fresh() : RequestIds.of(key, reader.digestOf(content)),
            content,
            share::takeIfPlenty);
    int rows = batch.rows();
    List<List<String>> filtered = batch.filtered();
    return relay.submit(batch).thenApply(outcome -> replyTo(outcome, rows, filtered));
  }

  private Reply replyTo(Outcome outcome, int rows, List<List<String>> filtered) {
    if (!outcome.isDurable()) {
      return Reply.unavailable(outcome.reason());
    }
    counts.add(Counts.Count.FILTERED, filtered.stream().mapToInt(List::size).sum());
    filtered.forEach(onFiltered);
    counts.add(Counts.Count.SPOOLED, outcome == Outcome.SPOOLED ? 1 : 0);
    return Reply.ok("rows", rows).with("spooled", outcome == Outcome.SPOOLED);
  }

  private void finish(Exchange exchange, @Nullable Reply reply, @Nullable Throwable fault) {
    if (reply != null) {
      exchange.answer(counted(reply));
    } else if (fault instanceof RefusalException refusal) {
      exchange.answer(counted(refusal.reply()));
    } else if (fault instanceof BadMessageException bad) {
      int status = bad.isTooLarge() ? HttpStatus.PAYLOAD_TOO_LARGE_413 : HttpStatus.BAD_REQUEST_400;
      exchange.answer(
          counted(Reply.error(status, String.valueOf(bad.getMessage())).with("line", bad.line())));
    } else if (fault instanceof IOException broken) {
      exchange.done().failed(broken.getCause());
    } else {
      LOG.error("a request could not be handled", fault);
      exchange.answer(
          counted(Reply.error(HttpStatus.INTERNAL_SERVER_ERROR_500, "see the worker's log")));
    }
  }

  private Reply counted(Reply reply) {
    if (reply.defers()) {
      deferredAt = clock.getAsLong();
      counts.add(Counts.Count.DEFERRED, 1);
    } else {
      counts.add(
          reply.status() == HttpStatus.OK_200 ? Counts.Count.REQUESTS : Counts.Count.REFUSED, 1);
    }
    return reply;
  }
}
