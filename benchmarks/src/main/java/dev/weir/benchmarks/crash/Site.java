package dev.weir.benchmarks.crash;

import static java.util.Objects.requireNonNull;

import dev.weir.local.Artifacts;
import dev.weir.local.Folders;
import dev.weir.local.LocalKafka;
import dev.weir.local.LocalStack;
import dev.weir.local.Server;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** All the servers of a run, and what can be done to them. */
final class Site implements AutoCloseable {
  /** On few cores, the optimising compiler costs a JVM that is soon killed more than it gains. */
  static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final Set<Server> SERVICES = Set.of(Server.SQS, Server.ELASTICSEARCH, Server.S3);

  private final LocalStack stack;
  private final Broker broker;
  private final Workers workers;
  private final Map<Server, Relay> relays = new EnumMap<>(Server.class);
  private final Map<String, String> variables;
  private final Path bucket;

  Site(Path work, Path plugins) throws IOException {
    LocalKafka kafka = new LocalKafka(new Artifacts(System.err::println));
    stack = new LocalStack(SERVICES, work, true, plugins, System.err::println);
    bucket = Folders.create(work.resolve("s3/buckets/lake"));
    broker = new Broker(kafka, work.resolve("kafka"));
    variables = new HashMap<>(stack.endpoints());
    for (Server service : SERVICES) {
      relays.put(service, new Relay(URI.create(stack.address(service)).getPort()));
      variables.put(service.variable(), relay(service).url());
    }
    variables.put(Server.KAFKA.variable(), broker.relay().address());
    variables.put("SPOOL_DIR", Folders.create(work.resolve("spool")).toString());
    workers = new Workers(kafka, work, plugins, broker.relay().address(), variables);
    variables.put(Server.CONNECT.variable(), workers.urls());
  }

  void start() throws InterruptedException {
    CompletableFuture<Void> cluster =
        CompletableFuture.runAsync(
            () -> {
              broker.start();
              IntStream.range(0, Workers.COUNT).parallel().forEach(workers::start);
            });
    try {
      stack.start();
    } finally {
      cluster.join();
    }
  }

  /** The addresses that Weir is given, and the credentials. */
  Map<String, String> variables() {
    return variables;
  }

  /** A service's own address, which is never cut off. */
  String address(Server service) {
    return stack.address(service);
  }

  /** The folder in which S3Proxy keeps the bucket. */
  Path bucket() {
    return bucket;
  }

  Broker broker() {
    return broker;
  }

  Workers workers() {
    return workers;
  }

  /** Returns once the fault has passed, and what was killed answers again. */
  void suffer(Fault fault) throws Exception {
    switch (fault.kind()) {
      case KILL_WORKER -> {
        workers.process(fault.worker()).kill();
        Thread.sleep(fault.lasts().toMillis());
        workers.start(fault.worker());
      }
      case FREEZE_WORKER -> workers.process(fault.worker()).freeze(fault.lasts());
      case KILL_BROKER -> {
        broker.kill();
        Thread.sleep(fault.lasts().toMillis());
        broker.restart();
      }
      case CUT_KAFKA -> cut(List.of(broker.relay()), fault);
      case CUT_SQS -> cut(List.of(relay(Server.SQS)), fault);
      case CUT_GATEWAY -> cut(workers.gateways(), fault);
      case CUT_ELASTICSEARCH -> cut(List.of(relay(Server.ELASTICSEARCH)), fault);
      case CUT_S3 -> cut(List.of(relay(Server.S3)), fault);
    }
    stack.requireAlive();
  }

  @Override
  public void close() throws IOException {
    try (stack;
        broker;
        workers) {
      for (Relay relay : relays.values()) {
        relay.close();
      }
    }
  }

  private Relay relay(Server service) {
    return requireNonNull(relays.get(service));
  }

  private static void cut(List<Relay> ways, Fault fault) throws InterruptedException {
    ways.forEach(way -> way.cut(fault.cut()));
    Thread.sleep(fault.lasts().toMillis());
    ways.forEach(Relay::mend);
  }
}
