package dev.weir.benchmarks;

import dev.weir.local.ChildProcess;
import dev.weir.local.LocalStack;
import dev.weir.local.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import software.amazon.awssdk.services.sqs.SqsClient;

/** SQS to Kafka: Weir beside a Camel route, and beside the bare SDK with no Kafka at all. */
final class SqsBenchmark {
  private static final String ROW = "%-34s %10s %12s %16s %12s%n";

  private final SqsClient sqs;
  private final Admin admin;
  private final String brokers;

  private interface Contender {
    ChildProcess start(Backlog backlog) throws IOException;
  }

  private SqsBenchmark(SqsClient sqs, Admin admin, String brokers) {
    this.sqs = sqs;
    this.admin = admin;
    this.brokers = brokers;
  }

  static void run(Path work, Path plugins, int messages) throws Exception {
    Consumer<String> progress = System.err::println;
    try (LocalStack stack =
        new LocalStack(Set.of(Server.KAFKA, Server.SQS), work, true, plugins, progress)) {
      stack.start();
      String brokers = stack.address(Server.KAFKA);
      try (SqsClient sqs = Backlog.client(stack.address(Server.SQS));
          Admin admin = Admin.create(Map.of("bootstrap.servers", brokers))) {
        new SqsBenchmark(sqs, admin, brokers)
            .compare(new SqsContenders(stack, work, plugins), messages);
      }
    }
  }

  private void compare(SqsContenders contenders, int messages) throws Exception {
    System.out.printf(
        ROW,
        String.format(Locale.ROOT, "%,d messages of 300 bytes", messages),
        "per second",
        "CPU us each",
        "with its start",
        "live heap");
    if (Boolean.getBoolean("weir.alone")) {
      shown("Weir", turn("weir", messages, contenders::weir));
      return;
    }
    // This turn is only for its heap. It goes first, and so warms the servers up for the others.
    long smallHeap = turn("weir-small", messages / 10, contenders::weir).liveHeapBytes();
    Measurement camel = shown("Camel", turn("camel", messages, contenders::camel));
    Measurement weir = shown("Weir", turn("weir", messages, contenders::weir));
    Measurement ceiling = shown("Bare SDK, no Kafka", ceiling(contenders, messages));
    System.out.println(
        "Weir's live heap with a tenth of the backlog: " + (smallHeap >> 20) + " MB");
    System.out.printf(
        Locale.ROOT,
        "{\"speed_ratio\":%.2f,\"cpu_ratio\":%.2f,\"share_of_ceiling\":%.2f,\"heap_growth\":%.2f}%n",
        weir.rate() / camel.rate(),
        camel.cpuMicros() / weir.cpuMicros(),
        weir.rate() / ceiling.rate(),
        (double) weir.liveHeapBytes() / smallHeap);
  }

  private static Measurement shown(String name, Measurement turn) {
    System.out.printf(
        ROW,
        name,
        Math.round(turn.rate()),
        Math.round(turn.cpuMicros()),
        Math.round(turn.cpuMicrosFromStart()),
        (turn.liveHeapBytes() >> 20) + " MB");
    return turn;
  }

  private Measurement ceiling(SqsContenders contenders, int messages) throws Exception {
    Backlog backlog = Backlog.fill(sqs, "sdk", messages);
    try (ChildProcess child = contenders.bareSdk(backlog)) {
      Measurement measured =
          Measurement.of(
              child,
              () ->
                  Files.readAllLines(child.log()).stream()
                      .filter(line -> line.matches("\\d+"))
                      .mapToLong(Long::parseLong)
                      .max()
                      .orElse(0),
              messages);
      backlog.requireEmptied();
      return measured;
    }
  }

  private Measurement turn(String name, int messages, Contender contender) throws Exception {
    Backlog backlog = Backlog.fill(sqs, name, messages);
    TopicPartition partition = new TopicPartition(name, 0);
    admin.createTopics(List.of(new NewTopic(name, 1, (short) 1))).all().get();
    Callable<Long> written =
        () ->
            admin
                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset();
    Measurement measured;
    try (ChildProcess child = contender.start(backlog)) {
      measured = Measurement.of(child, written, messages);
      backlog.requireEmptied();
    }
    requireEveryMessage(partition, written.call(), messages);
    return measured;
  }

  private void requireEveryMessage(TopicPartition partition, long end, int messages) {
    BitSet seen = new BitSet(messages);
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(
            Map.of("bootstrap.servers", brokers, "auto.offset.reset", "earliest"),
            new StringDeserializer(),
            new StringDeserializer())) {
      consumer.assign(List.of(partition));
      while (consumer.position(partition) < end) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
          int n =
              Integer.parseInt(record.value(), "{\"n\":".length(), record.value().indexOf(','), 10);
          if (!record.value().equals(Backlog.message(n))) {
            throw new IllegalStateException(
                partition.topic() + " wrote a wrong row: " + record.value());
          }
          seen.set(n);
        }
      }
    }
    if (seen.cardinality() != messages) {
      throw new IllegalStateException(
          partition.topic() + " wrote " + seen.cardinality() + " of " + messages + " messages");
    }
  }
}
