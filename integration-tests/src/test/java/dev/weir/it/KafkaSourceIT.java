package dev.weir.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.PipelineFolder;
import dev.weir.it.support.TestBroker;
import dev.weir.it.support.TestQueue;
import dev.weir.it.support.TestWorker;
import dev.weir.kafka.FutureResults;
import dev.weir.kafkaconnector.source.avro.CapturedAvroEvents;
import dev.weir.kafkaconnector.source.avro.FakeSchemaRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code kafka} source on a real broker. The schema registry is a fake. */
@Order(2)
class KafkaSourceIT {
  private static final String LAKE = "sinks: {lake: {type: files, path: lake}}";
  private static final String IDS = "select id from lake order by id";

  private final TestBroker kafka = TestBroker.shared();
  @AutoClose private final FakeSchemaRegistry registry = new FakeSchemaRegistry();

  @AutoClose
  private final Producer<byte[], byte[]> producer =
      new KafkaProducer<>(
          Map.of("bootstrap.servers", kafka.servers(), "linger.ms", 0),
          new ByteArraySerializer(),
          new ByteArraySerializer());

  private PipelineFolder job;

  @BeforeEach
  void createFolder(@TempDir Path folder) {
    job = new PipelineFolder(folder);
  }

  private String createTopic(String suffix, int partitions) {
    kafka.createTopic(new NewTopic(job.name() + suffix, partitions, (short) 1));
    return job.name() + suffix;
  }

  private void send(String topic, int partition, byte[] value) {
    FutureResults.await(producer.send(new ProducerRecord<>(topic, partition, null, value)));
  }

  private void send(String topic, int partition, String... values) {
    Stream.of(values)
        .forEach(value -> send(topic, partition, value.replace('\'', '"').getBytes(UTF_8)));
  }

  private List<String> values(String stream) {
    return kafka.values(job.name() + "." + stream);
  }

  /** All of each row but what depends on its transport: its id, and when it was sent. */
  private List<String> changes(String stream) {
    return kafka.read(job.name() + "." + stream).stream()
        .map(
            row ->
                Stream.of("weir.op", "weir.table", "weir.schema")
                        .map(name -> TestBroker.header(row, name))
                        .toList()
                    + TestBroker.header(row, "weir.order").replaceFirst("^(\\d+:\\d+:)\\d+", "$1")
                    + row.key()
                    + row.value())
        .sorted()
        .toList();
  }

  @Test
  void changeTopicsGiveTheRowsOfTheSameMessagesFromSqs() throws IOException {
    List<String> debezium = CapturedAvroEvents.read("debezium-mysql.jsonl");
    String canalEvent =
        "{'type':'%s','database':'d','table':'t','es':%d,'pkNames':['id'],'mysqlType':{'id':'int','p':'decimal(5,2)'},"
            + "'data':[{'id':'1','p':'1.50'},{'id':'2','p':null}],'old':%s}";
    List<String> canal =
        Stream.of(
                canalEvent.formatted("INSERT", 1, null),
                canalEvent.formatted("UPDATE", 2, "[{'p':'1.00'},{'id':'3'}]"),
                "{'type':'ALTER','isDdl':true}",
                canalEvent.formatted("DELETE", 3, null))
            .map(event -> event.replace('\'', '"'))
            .toList();
    String json = createTopic("-json", 1);
    String avro = createTopic("-avro", 1);
    for (String event : debezium) {
      send(json, 0, event.getBytes(UTF_8));
      send(avro, 0, CapturedAvroEvents.toAvro(event, registry));
    }
    send(avro, 0, (byte[]) null);
    send(createTopic("-canal", 1), 0, canal.toArray(String[]::new));
    registry.requireAuthorization("Basic YW5uOnMzY3JldA==");
    job.writeStreams(
        """
        queued: {source: {type: sqs, url: "%s", delete_message: true, format: debezium_json, key_fields: id}}
        json: {source: {type: kafka, topic: NAME-json, format: debezium_json, key_fields: id}}
        avro:
          source:
            type: kafka
            topic: NAME-avro
            format: debezium_avro
            key_fields: id
            schema_registry_url: %s
            schema_registry_user: ann
            schema_registry_password: s3cret
        canal-queued: {source: {type: sqs, url: "%s", delete_message: true, format: canal_json}}
        canal: {source: {type: kafka, topic: NAME-canal, format: canal_json}}
        """
            .formatted(
                TestQueue.standard().send(debezium).url(),
                registry.url(),
                TestQueue.standard().send(canal).url()));

    assertThat(job.runBounded().succeeds().err()).contains("balanced");
    assertThat(changes("queued"))
        .hasSizeGreaterThan(3)
        .isEqualTo(changes("json"))
        .isEqualTo(changes("avro"));
    assertThat(changes("canal-queued")).hasSize(8).isEqualTo(changes("canal"));
  }

  @Test
  void picksUpNewTopicsWaitsForTheRegistryAndWritesEachRowOnceAcrossACrash() throws IOException {
    String schema = "{'type':'record','name':'R','fields':[{'name':'id','type':'int'}]}";
    String first = createTopic("-a", 1);
    send(first, 0, registry.serialize(schema, "{'id':0}"));
    job.writeStreams(
        """
        rows:
          source:
            type: kafka
            topic_pattern: NAME.*
            start: latest
            format: avro
            schema: id bigint
            schema_registry_url: %s
            ignore_parse_errors: true
            tasks_max: 2
          %s
        """
            .formatted(registry.url(), LAKE));
    registry.failWith(503);
    try (Command run = job.weir("run")) {
      Eventually.holds(() -> assertThat(values("rows.start-offsets")).isNotEmpty());
      send(first, 0, registry.serialize(schema, "{'id':1}"));
      run.awaitStderr("HTTP 503");
      registry.failWith(0);
      send(createTopic("-b", 2), 1, registry.serialize(schema.replace("int", "long"), "{'id':2}"));
      kafka.increasePartitions(first, 2);
      send(first, 1, registry.serialize(schema, "{'id':3}"));
      Eventually.holds(() -> assertThat(Set.copyOf(values("rows"))).hasSize(3));
      run.process().destroyForcibly().onExit().join();
    }
    // As if no offset had been stored before the crash.
    kafka.deleteTopic(job.name() + "._offsets");
    int written = values("rows").size();
    send(createTopic("-c", 1), 0, registry.serialize(schema, "{'id':4}"));

    job.runBounded().succeeds();
    assertThat(values("rows")).hasSize(written + 4);
    assertThat(job.query("lake", IDS)).containsExactly("1", "2", "3", "4");
    assertThat(values("rows.dead-letters")).isEmpty();
  }

  @Test
  void namesABadRecordDeadLettersItAndStopsAtDeletedRecords() throws IOException {
    String topic = createTopic("-in", 1);
    send(topic, 0, "{'id':0}", "[{'id':1},{'id':2}]", "{'id':3,'n':'x'}", "{'id':4}");
    kafka.commitOffset(job.name() + "-old", new TopicPartition(topic, 0), 1);
    // The pipeline runs on its embedded broker.
    String file =
        """
        streams:
          rows:
            source:
              type: kafka
              topic: NAME-in
              kafka: {bootstrap.servers: '${env:KAFKA_BOOTSTRAP}'}
              start_group: NAME-old
              start: none
              schema: id int, n %s, o bigint
              metadata_columns: {o: offset}
              transforms: [select: 'id, o']
              %s
            sinks: {lake: {type: files, path: lake}}
        """;
    assertThat(job.write(file.formatted("int", "")).runBounded().exits(1).err())
        .contains("the record at offset 2 of " + topic + "-0 cannot be read");
    assertThat(
            job.write(file.formatted("int", "ignore_parse_errors: true"))
                .runBounded()
                .succeeds()
                .err())
        .contains("1 unreadable");
    job.write(file.formatted("string", "")).weir("dead-letters", "--replay").succeeds();

    send(topic, 0, "{'id':5}");
    kafka.deleteRecords(topic);
    send(topic, 0, "{'id':6}");
    assertThat(job.runBounded().exits(1).err())
        .contains("Kafka has deleted offsets 4 to 4 of " + topic + "-0");
    job.write(file.formatted("string", "on_missing_records: skip")).runBounded().succeeds();
    assertThat(job.query("lake", "select id || '@' || o from lake order by id"))
        .containsExactly("1@1", "2@1", "3@2", "4@3", "6@5");
  }

  @Test
  void aSinkThatReadsInPlaceGetsPastABadRecordAndACopyTakesOver() throws IOException {
    String topic = createTopic("-in", 1);
    send(topic, 0, "{'id':1}", "{'id':'x'}", "{'id':2}");
    String streams =
        "rows: {%s source: {type: kafka, topic: NAME-in, schema: id int, %s}, " + LAKE + "}";
    assertThat(job.writeStreams(streams.formatted("", "")).runBounded().exits(1).err())
        .contains("the record at offset 1 of " + topic + "-0 cannot be read");
    job.writeStreams(streams.formatted("", "ignore_parse_errors: true, read_mode: in_place"));
    assertThat(job.runBounded().succeeds().err()).contains("1 dead letter", "balanced");
    assertThat(values("rows.dead-letters")).containsExactly("{\"id\":\"x\"}");

    send(topic, 0, "[{'id':3},{'id':4}]");
    String offsets = "start_offsets: [\"" + topic + ":0:3\"]";
    assertThat(
            job.writeStreams(streams.formatted("", "read_mode: copy")).runBounded().exits(2).err())
        .contains(offsets);
    job.writeStreams(streams.formatted("fresh_start: true,", offsets)).runBounded().succeeds();
    assertThat(job.query("lake", IDS)).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aLaggingPartitionKeepsAQuerysWindowsOpen() throws IOException {
    String topic = createTopic("-in", 2);
    job.writeStreams(
        """
        rows:
          source: {type: kafka, topic: NAME-in, schema: t timestamp, read_mode: copy}
          event_time: t
          idle_timeout: 1s
        counts:
          query: SELECT window_start, COUNT(*) AS n FROM TUMBLE(TABLE `rows`, DESCRIPTOR(t), INTERVAL '1' MINUTE) GROUP BY window_start, window_end
        """);
    Map<String, Object> config =
        Map.of(
            "bootstrap.servers",
            kafka.servers(),
            "transactional.id",
            topic,
            "transaction.timeout.ms",
            600_000);
    try (var open = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      open.initTransactions();
      open.beginTransaction();
      FutureResults.await(
          open.send(new ProducerRecord<>(topic, 0, null, "{\"t\":\"2024-05-20 10:00:01\"}")));
      // The open transaction hides the first of these.
      send(topic, 0, "{'t':'2024-05-20 10:00:02'}");
      send(topic, 1, "{'t':'2024-05-20 10:00:03'}", "{'t':'2024-05-20 10:05:00'}");
      try (Command run = job.weir("run")) {
        Eventually.holds(() -> assertThat(values("rows")).hasSize(2));
        Eventually.holds(() -> assertThat(values("counts.progress")).hasSizeGreaterThan(8));
        assertThat(values("rows.progress"))
            .filteredOn(Objects::nonNull)
            .isNotEmpty()
            .allMatch(report -> report.contains("\"backlog\""));
        open.abortTransaction();
        Eventually.holds(
            () ->
                assertThat(values("counts"))
                    .containsExactlyInAnyOrder(
                        "{\"window_start\":\"2024-05-20T10:00:00\",\"n\":2}",
                        "{\"window_start\":\"2024-05-20T10:05:00\",\"n\":1}"));
        run.stop();
      }
    }
    assertThat(values("counts.dead-letters")).isEmpty();
  }

  @Test
  void onAClusterCopiesAnUpsertTopicStopsIfItIsRecreatedAndStartsOverAfterDelete()
      throws IOException {
    String connect = TestWorker.shared().url("");
    job.writeStreams(
        """
        rates:
          source:
            type: kafka
            topic: NAME-in
            start: 2020-01-01T00:00:00Z
            format: avro
            schema_registry_url: %s
            schema: id string, n int
            changelog_mode: upsert
            key_format: raw
            key_fields: id
        """
            .formatted(registry.url()));
    assertThat(job.weir("apply", "--connect", connect).exits(1).err())
        .contains("has no topic " + job.name() + "-in");
    String topic = createTopic("-in", 1);
    ProducerRecord<byte[], byte[]> upsert =
        new ProducerRecord<>(topic, "a".getBytes(UTF_8), registry.serialize("'int'", "1"));
    FutureResults.send(producer, upsert);
    FutureResults.send(producer, new ProducerRecord<>(topic, upsert.key(), null));
    job.weir("apply", "--connect", connect).succeeds();
    Eventually.holds(
        () -> assertThat(values("rates")).containsExactly("{\"id\":\"a\",\"n\":1}", null));

    job.weir("pause", "--connect", connect).succeeds();
    kafka.deleteTopic(topic);

    createTopic("-in", 1);
    kafka.write(List.of(new ProducerRecord<>(topic, "b", null)));
    TestWorker.shared().request("PUT", "/connectors/" + job.name() + ".rates/resume", null);
    Eventually.holds(
        () ->
            assertThat(TestWorker.shared().taskStatus(job.name() + ".rates").toString())
                .contains("it was recreated"));

    job.weir("delete", "--topics", "--connect", connect).succeeds();
    assertThat(kafka.topics())
        .filteredOn(name -> name.startsWith(job.name()))
        .containsExactly(topic);
    job.weir("apply", "--connect", connect).succeeds();
    Eventually.holds(() -> assertThat(values("rates")).containsExactly((String) null));
    job.weir("delete", "--connect", connect).succeeds();
  }
}
