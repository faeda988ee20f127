package dev.weir.elasticsearch.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.weir.connector.RetryStatusPublisher;
import dev.weir.connector.sink.SinkDeadLetterOptions;
import dev.weir.connector.sink.SinkDeadLetterReporter;
import dev.weir.elasticsearch.connection.ElasticsearchConnectionOptions;
import dev.weir.options.TypedConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the sink against a mock that responds as Elastic's and Amazon's services do. */
class ManagedSearchTest {
  private static final TopicPartition PARTITION = new TopicPartition("t", 0);
  private static final Reply WRITTEN = item("'status':201");
  private static final Reply THROTTLED =
      new Reply(403, "403 Request throttled due to too many requests /_bulk");

  private final Queue<Reply> replies = new ConcurrentLinkedQueue<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private BulkOperation.Action action = BulkOperation.Action.CREATE;
  private HttpServer server;
  private ElasticsearchConnectionOptions connection;

  private record Reply(int status, String body) {}

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath());
          Reply reply = replies.remove();
          String body = reply.body();
          if (!String.valueOf(exchange.getRequestURI().getQuery())
              .contains("items.*.failure_store")) {
            body = body.replace(",'failure_store':'used'", "");
          }
          if (!String.valueOf(exchange.getRequestURI().getQuery()).contains("items.*._index")) {
            body = body.replaceAll("'_index':'[^']*',", "");
          }
          exchange.sendResponseHeaders(reply.status(), 0);
          exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    connection =
        new ElasticsearchConnectionOptions(
            new TypedConfig(
                ElasticsearchConnectionOptions.define(new ConfigDef()),
                Map.of("connection.url", "http://127.0.0.1:" + server.getAddress().getPort())));
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private static Reply item(String fields) {
    return new Reply(
        200,
        "{'errors':%s,'items':[{'create':{%s}}]}".formatted(fields.contains("'error'"), fields));
  }

  private static Reply itemError(int status, String type, String reason) {
    return item("'status':%d,'error':{'type':'%s','reason':'%s'}".formatted(status, type, reason));
  }

  private static Reply denied(String action) {
    return new Reply(
        403,
        "{'Message':'User: arn:aws:iam::1:role/weir is not authorized to perform: "
            + action
            + "'}");
  }

  /** Writes one document, and returns the error that fails the task, if any. */
  private String write(Reply... responses) {
    replies.addAll(List.of(responses));
    try (PendingBulkWrites writer =
        new PendingBulkWrites(
            record -> Optional.of(Samples.operation(4, action, "a", null, null)),
            new BulkSender(connection, 1, Optional.empty()),
            new ElasticsearchBulkLimits(100, 1 << 20, 0, 1),
            new RejectedRecordHandler(
                new SinkDeadLetterReporter(
                    new SinkDeadLetterOptions("sink", false, Optional.empty(), Optional.empty()),
                    () -> null,
                    record -> {}),
                false),
            new RetryStatusPublisher(Map.of()))) {
      writer.add(new SinkRecord("t", 0, null, null, null, "{}", 4));
      writer.flush(Duration.ofSeconds(30));
      assertThat(replies).isEmpty();
      assertThat(writer.firstPendingOffsets())
          .isEqualTo(writer.fatalError().isPresent() ? Map.of(PARTITION, 4L) : Map.of());
      return writer.fatalError().map(Throwable::getMessage).orElse("");
    }
  }

  @Test
  void aDocumentInTheFailureStoreCountsAsRejected() {
    assertThat(write(item("'status':201,'failure_store':'used'")))
        .contains("rejected the record at offset 4", "::failures");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "find_match",
        "fail_processor_exception",
        "null_pointer_exception",
        "class_cast_exception"
      })
  void anIngestProcessorErrorRejectsTheDocument(String type) {
    assertThat(write(itemError(500, type, "why")))
        .contains("rejected the record at offset 4", type);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "node_closed_exception",
        "node_not_connected_exception",
        "i_o_exception",
        "exception"
      })
  void aCluster500IsRetried(String type) {
    assertThat(write(itemError(500, type, "why"), WRITTEN)).isEmpty();
  }

  @Test
  void amazonThrottlingAndAnExpiredTokenAreRetried() {
    assertThat(
            write(
                THROTTLED,
                new Reply(
                    403, "{'message':'The security token included in the request is expired'}"),
                WRITTEN))
        .isEmpty();
    assertThat(write(denied("es:ESHttpPost"))).contains("rejected the request", "es:ESHttpPost");
  }

  @Test
  void aCollectionWithoutIdSupportFailsTheTaskAndRejectsNoDocument() {
    assertThat(
            write(
                itemError(
                    400,
                    "illegal_argument_exception",
                    "Document ID is not supported in create/index operation request")))
        .contains("rejects writes to the index i", "type search")
        .doesNotContain("dead_letter");
  }

  @Test
  void aMissingBulkPermissionIsReportedAsAClusterPermission() {
    assertThat(
            write(
                new Reply(
                    403,
                    "{'error':{'type':'security_exception','reason':'no permissions for"
                        + " [indices:data/write/bulk] and User [name=weir]'}}")))
        .contains("cluster permissions");
  }

  @Test
  void aRoleThatMayOnlySendBulkRequestsPassesValidation() {
    replies.addAll(
        List.of(
            denied("es:ESHttpGet"),
            new Reply(
                400, "{'error':{'type':'parse_exception','reason':'request body is required'}}")));
    connection.requireReachable();
    assertThat(requests).containsExactly("GET /_cluster/health", "POST /_bulk");

    replies.addAll(List.of(THROTTLED, THROTTLED));
    connection.requireReachable();

    replies.addAll(List.of(denied("es:ESHttpGet"), denied("es:ESHttpPost")));
    assertThatThrownBy(connection::requireReachable).hasMessageContaining("es:ESHttpPost");
  }

  @ParameterizedTest
  @ValueSource(strings = {"INDEX", "UPSERT", "DELETE"})
  void nothingIsSentToAnAliasThatCanRollOver(BulkOperation.Action sent) {
    action = sent;
    assertThat(
            write(THROTTLED, new Reply(200, "{'i-1':{'aliases':{'i':{'is_write_index':true}}}}")))
        .contains("i is an alias that can roll over");
    assertThat(requests).containsOnly("GET /_alias/i");
  }

  @Test
  void anIndexOrAPlainAliasIsWrittenTo() {
    action = BulkOperation.Action.INDEX;
    assertThat(write(new Reply(404, "{'error':'alias [i] missing'}"), WRITTEN)).isEmpty();
    assertThat(write(new Reply(200, "{'i-1':{'aliases':{'i':{}}}}"), WRITTEN)).isEmpty();
    assertThat(write(denied("es:ESHttpGet"), item("'_index':'i-v2','status':201"))).isEmpty();
    assertThat(write(new Reply(200, "{'i-v2':{'aliases':{'i':{'is_write_index':true}}}}"), WRITTEN))
        .isEmpty();
  }

  @Test
  void anAliasThatHasRolledOverToAnyNameIsRejected() {
    action = BulkOperation.Action.INDEX;
    String aliases = "{'a':{'aliases':{'i':{}}},'b':{'aliases':{'i':{'is_write_index':true}}}}";
    assertThat(write(new Reply(200, aliases))).contains("i is an alias that can roll over");
  }

  @Test
  void anAliasThatARolloverWouldMoveIsRejected() {
    action = BulkOperation.Action.DELETE;
    assertThat(write(new Reply(200, "{'i-000001':{'aliases':{'i':{}}}}")))
        .contains("i is an alias that can roll over");
  }

  @Test
  void anAliasWithAWriteIndexIsCheckedBeforeEachRequest() {
    action = BulkOperation.Action.INDEX;
    Reply before = new Reply(200, "{'a':{'aliases':{'i':{'is_write_index':true}}}}");
    Reply after = new Reply(200, "{'a':{},'b':{'aliases':{'i':{'is_write_index':true}}}}");
    assertThat(write(before, THROTTLED, after)).contains("i is an alias that can roll over");
  }

  @Test
  void theFirstResponseShowsARolloverAliasThatTheUserMayNotSee() {
    action = BulkOperation.Action.INDEX;
    assertThat(write(denied("es:ESHttpGet"), item("'_index':'i-000002','status':201")))
        .contains("i, whose documents go to i-000002, is an alias that can roll over");
  }
}
