package dev.weir.runner;

import dev.weir.join.JoinConfig;
import dev.weir.join.WindowJoin;
import dev.weir.local.Folders;
import dev.weir.pipeline.Pipeline;
import dev.weir.pipeline.StepType;
import dev.weir.reports.KafkaAccess;
import dev.weir.reports.ProgressFeed;
import dev.weir.reports.SideTopics;
import dev.weir.reports.TopicReader;
import dev.weir.reports.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** One run of a pipeline. Interrupt its thread to stop it; close it in any case. */
public final class Run implements AutoCloseable {
  private static final long LOOK_MILLIS = 100;
  private static final Duration STATUS_INTERVAL = Duration.ofSeconds(10);

  private final Pipeline pipeline;
  private final Consumer<String> say;
  private final String read = UUID.randomUUID().toString();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Map<Pipeline.DataStream, WindowJoin> joins = new LinkedHashMap<>();
  private final boolean bounded;
  private final KafkaAccess kafka;
  private final Topics topics;
  private final TopicReader reader;
  private final ProgressFeed progress;
  private final EmbeddedWorker worker;
  private final Tally tally;
  private List<String> status = List.of();
  private long statusDue = System.nanoTime() + STATUS_INTERVAL.toNanos();

  /**
   * Starts every step, the sources last, so that nothing is taken that cannot be passed on.
   *
   * @param folder holds the local state
   * @param say is told of the progress, a line at a time
   */
  public Run(Pipeline pipeline, boolean bounded, Path folder, Consumer<String> say)
      throws InterruptedException {
    this.pipeline = pipeline;
    this.bounded = bounded;
    this.say = say;
    boolean started = false;
    try {
      opened(Folders.lock(folder, "run"));
      Connectors.requireReachable(pipeline);
      kafka =
          new KafkaAccess(
              pipeline.kafka().isEmpty()
                  ? opened(new EmbeddedBroker(folder.resolve("kafka"))).clientProperties()
                  : pipeline.kafka());
      topics = opened(kafka.topics());
      topics.create(pipeline.streams().stream().flatMap(Run::topicsOf).toList());
      reader = opened(new TopicReader(kafka));
      progress =
          opened(
              new ProgressFeed(
                  kafka, pipeline.streams().stream().map(Pipeline.DataStream::topic).toList()));
      tally = new Tally(pipeline, progress, topics, reader, read, bounded);
      startJoins(folder.resolve("joins"));
      worker = opened(new EmbeddedWorker(pipeline.name(), kafka));
      for (Pipeline.Step sink :
          pipeline.streams().stream().flatMap(stream -> stream.sinks().stream()).toList()) {
        worker.startSink(sink);
      }
      // A sink that failed on a row fails on it again, and must do so before more is taken.
      for (Pipeline.DataStream stream : pipeline.streams()) {
        awaitSinks(stream, IsolationLevel.READ_COMMITTED);
      }
      for (Pipeline.DataStream stream : sourceStreams()) {
        worker.startSource(stream.writer(), read);
      }
      started = true;
    } finally {
      if (!started) {
        close();
      }
    }
  }

  /** Works until a bounded run is complete, or a step fails. A live run never returns. */
  public void complete() throws InterruptedException {
    say.accept(
        pipeline.name()
            + " is running, on Kafka at "
            + kafka.servers()
            + (bounded ? "" : "; Ctrl-C stops it"));
    for (Pipeline.DataStream stream : sourceStreams()) {
      until(() -> progress.of(stream.topic()).finished(read));
    }
    if (!bounded) {
      say.accept(
          "every source has finished; with --bounded the run would now close its windows and end");
      until(() -> false);
    }
    // Offsets come before windows: a rerun after a crash must not read anew what would then be
    // late.
    for (Pipeline.DataStream stream : sourceStreams()) {
      worker.stop(stream.writer());
    }
    joins.values().forEach(WindowJoin::finish);
    for (Pipeline.DataStream stream : pipeline.streams()) {
      until(() -> progress.of(stream.topic()).finished(read));
      awaitSinks(stream, IsolationLevel.READ_UNCOMMITTED);
    }
    tally.lines().forEach(say);
    tally.setAside(false).forEach(say);
    // Nobody has asked a join to skip rows, so there it is a fault.
    List<String> faults = tally.setAside(true);
    if (!faults.isEmpty()) {
      throw new RunException(String.join("\n", faults));
    }
  }

  @Override
  public void close() {
    // An interrupt that ended the run must not cut its last commits short.
    boolean interrupted = Thread.interrupted();
    while (!resources.isEmpty()) {
      org.apache.kafka.common.utils.Utils.closeQuietly(resources.pop(), "a part of the run");
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private <T extends AutoCloseable> T opened(T resource) {
    resources.push(resource);
    return resource;
  }

  private static Stream<NewTopic> topicsOf(Pipeline.DataStream stream) {
    return Stream.concat(
        Stream.of(
            SideTopics.stream(
                stream.topic(),
                Optional.of(stream.partitions()),
                stream.replicas(),
                stream.topicConfig())),
        SideTopics.of(stream.topic(), stream.replicas()).stream());
  }

  private List<Pipeline.DataStream> sourceStreams() {
    return pipeline.streams().stream()
        .filter(stream -> stream.writer().type() != StepType.JOIN)
        .toList();
  }

  private void startJoins(Path state) {
    for (Pipeline.DataStream stream : pipeline.streams()) {
      if (stream.writer().type() == StepType.JOIN) {
        Map<String, String> options = stream.writer().optionsWith(kafka.properties());
        options.put(JoinConfig.STATE_DIR, state.toString());
        options.put(JoinConfig.INSTANCE_ID, "weir-run");
        stream
            .replicas()
            .ifPresent(
                replicas ->
                    options.put(KafkaAccess.PREFIX + "replication.factor", replicas.toString()));
        joins.put(
            stream,
            opened(
                new WindowJoin(
                    new JoinConfig(options), bounded ? Optional.of(read) : Optional.empty())));
      }
    }
  }

  private void awaitSinks(Pipeline.DataStream stream, IsolationLevel isolation)
      throws InterruptedException {
    List<Long> ends = topics.ends(stream.topic(), isolation);
    for (Pipeline.Step sink : stream.sinks()) {
      until(() -> hasCommitted(sink, stream.topic(), ends));
    }
  }

  /** Connect never commits past a transaction's marker, so the test is that no row lies beyond. */
  private boolean hasCommitted(Pipeline.Step sink, String topic, List<Long> ends) {
    Map<TopicPartition, Long> committed = topics.committed(EmbeddedWorker.groupOf(sink));
    return IntStream.range(0, ends.size())
        .mapToObj(partition -> new TopicPartition(topic, partition))
        .allMatch(
            partition ->
                reader
                    .first(
                        partition,
                        committed.getOrDefault(partition, 0L),
                        ends.get(partition.partition()))
                    .isEmpty());
  }

  private void until(BooleanSupplier done) throws InterruptedException {
    while (true) {
      worker.requireHealthy();
      joins.forEach(
          (stream, join) ->
              join.failure()
                  .ifPresent(
                      fault -> {
                        throw new RunException(stream.topic() + ": " + fault.getMessage(), fault);
                      }));
      if (done.getAsBoolean()) {
        return;
      }
      if (System.nanoTime() > statusDue) {
        List<String> now = tally.lines();
        now.stream()
            .filter(line -> !status.contains(line) && !line.endsWith(Tally.NOTHING))
            .forEach(line -> say.accept("so far, " + line));
        status = now;
        statusDue = System.nanoTime() + STATUS_INTERVAL.toNanos();
      }
      Thread.sleep(LOOK_MILLIS);
    }
  }
}
