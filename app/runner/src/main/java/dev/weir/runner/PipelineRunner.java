package dev.weir.runner;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.runAsync;

import dev.weir.audit.StartupRetentionLossCheck;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.kafka.RecordByOffsetReader;
import dev.weir.kafka.progress.ProgressTopicReader;
import dev.weir.kafka.retry.RetryReport;
import dev.weir.local.LocalServerFiles;
import dev.weir.pipeline.edit.LastRunRecord;
import dev.weir.pipeline.edit.PipelineEditValidator;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.model.StepName;
import dev.weir.pipeline.spi.RunContext;
import dev.weir.pipeline.spi.RunOptions;
import dev.weir.pipeline.spi.RunningOperator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Utils;

/**
 * Starts a pipeline's steps in this process, and ends a bounded run in the right order. Interrupt
 * the calling thread to stop a run. Always close it.
 */
public final class PipelineRunner implements AutoCloseable {
  private static final long POLL_INTERVAL_MS = 100;
  private static final int MAX_OPERATOR_THREADS = 4;

  private final Instant startTime = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Map<String, RunningOperator> operators = new LinkedHashMap<>();
  private final Consumer<String> log;
  private final RunProgressPrinter progressPrinter;
  private final RunContext context;
  private final Pipeline pipeline;
  private final SinkStartOffsetManager sinkOffsets;
  private final StartupRetentionLossCheck expiredRecords;
  private final ProgressTopicReader progress;
  private final RunSummary summary;
  private final RunFailureHandler failures;
  private final EmbeddedConnectWorker worker;

  /** Starts the sources last, so that they read nothing before it can be passed on. */
  public PipelineRunner(Pipeline declared, RunOptions options, Consumer<String> log)
      throws InterruptedException {
    this.log = log;
    progressPrinter = new RunProgressPrinter(log);
    boolean started = false;
    try {
      register(LocalServerFiles.lock(options.stateDir(), "run"));
      var plugins = RunPreconditions.requirePlugins(declared, options.pluginPath());
      RunPreconditions.requireReachable(declared);
      KafkaClientFactory kafka =
          new KafkaClientFactory(
              declared.kafka().isEmpty()
                  ? Map.of(
                      "bootstrap.servers",
                      register(EmbeddedBrokerConnection.start(options.stateDir())).address())
                  : declared.kafka());
      KafkaAdmin admin = register(pipelineAdmin(kafka, declared));
      context =
          new RunContext(
              UUID.randomUUID().toString(),
              options,
              kafka,
              admin,
              operatorThreads(declared),
              this::waitUntil);
      var edits = new PipelineEditValidator(declared, LastRunRecord.RunHost.RUN, kafka, admin);
      edits.requireRemovable(Optional.of(options.stateDir()));
      edits.notes().forEach(note -> log.accept("warning: " + note));
      pipeline = edits.pipeline();
      RecordByOffsetReader reader = register(new RecordByOffsetReader(kafka));
      sinkOffsets = new SinkStartOffsetManager(admin, reader);
      List<String> topics = createTopics(admin);
      expiredRecords = StartupRetentionLossCheck.run(pipeline, admin);
      // The audit reports these too, but the run may end before it.
      expiredRecords.lines().forEach(line -> log.accept("warning: " + line));
      pipeline.streams().forEach(sinkOffsets::prepare);
      progress = register(new ProgressTopicReader(kafka, topics));
      if (pipeline.kafka().isEmpty()) {
        register(new EmbeddedBrokerRecordPurger(pipeline, admin).start(progress, reader));
      }
      summary = new RunSummary(pipeline, context, progress, reader);
      failures = new RunFailureHandler(pipeline, context, log);
      register(this::closeOperators);
      for (Step step : pipeline.steps()) {
        if (step.isOperator()) {
          operators.put(step.name(), step.asOperator().start(step, context));
        }
      }
      worker = register(new EmbeddedConnectWorker(pipeline.name(), kafka, plugins));
      startConnectors(edits);
      started = true;
    } finally {
      if (!started) {
        close();
      }
    }
  }

  /**
   * Returns when a bounded run is complete, and throws if a step fails. A live run never returns.
   */
  public void run() throws InterruptedException {
    boolean bounded = context.options().bounded();
    String running = " is running, on Kafka at " + context.kafka().bootstrapServers();
    log.accept(pipeline.name() + running + (bounded ? "" : "; Ctrl-C stops it"));
    for (PipelineStream stream : sourceStreams()) {
      awaitFinished(stream.topic());
    }
    if (!bounded) {
      if (pipeline.streams().stream().noneMatch(PipelineStream::isExternal)) {
        log.accept(
            "every source has finished; with --bounded the run would close its windows and end");
      }
      waitUntil(() -> false);
    }
    drain();
    summary.report(startTime, expiredRecords, log);
    if (pipeline.kafka().isEmpty()) {
      new EmbeddedBrokerRecordPurger(pipeline, context.admin()).deleteAfterRun(log);
    }
  }

  /**
   * Like {@link #run}, for a run with a dashboard. After a failure the other steps keep running,
   * and the failure is thrown only when the thread is interrupted.
   */
  public void runAndStayUpOnFailure() throws InterruptedException {
    try {
      run();
    } catch (RunFailedException failure) {
      log.accept(pipeline.redactor().redact(String.valueOf(failure.getMessage())));
      log.accept("the dashboard stays up, and the other steps keep running; Ctrl-C ends the run");
      failures.logOnly();
      try {
        waitUntil(() -> false);
      } catch (InterruptedException e) {
        throw failure;
      }
    }
  }

  /** The controller is valid until the run is closed. */
  public RunningStepController controller() {
    return new RunningStepController(pipeline, context, worker, operators);
  }

  @Override
  public void close() {
    // The interrupt that ended the run must not abort its last commits.
    boolean interrupted = Thread.interrupted();
    while (!resources.isEmpty()) {
      Utils.closeQuietly(resources.pop(), "a part of the run");
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** A new broker rejects a group's first requests, and the usual backoff would outlast that. */
  private static KafkaAdmin pipelineAdmin(KafkaClientFactory kafka, Pipeline pipeline) {
    Map<String, Object> settings = new HashMap<>(kafka.properties());
    if (pipeline.kafka().isEmpty()) {
      settings.putAll(Map.of("retry.backoff.ms", 20, "retry.backoff.max.ms", 100));
    }
    return new KafkaClientFactory(settings).admin();
  }

  /** The operators share all cores but one, which is left to the sources, sinks and broker. */
  private static int operatorThreads(Pipeline pipeline) {
    int operators = (int) pipeline.steps().stream().filter(Step::isOperator).count();
    int share = (Runtime.getRuntime().availableProcessors() - 1) / Math.max(1, operators);
    return Math.max(1, Math.min(MAX_OPERATOR_THREADS, share));
  }

  /** Closing an operator is mostly waiting for the brokers, so they all close at the same time. */
  private void closeOperators() {
    CompletableFuture.allOf(
            operators.values().stream()
                .map(operator -> runAsync(operator::close, task -> new Thread(task).start()))
                .toArray(CompletableFuture[]::new))
        .join();
  }

  /** Returns the topics of the managed streams, once the brokers know them. */
  private List<String> createTopics(KafkaAdmin admin) {
    List<NewTopic> newTopics = new ArrayList<>();
    for (PipelineStream stream : pipeline.streams()) {
      newTopics.addAll(stream.newTopics());
      if (stream.isExternal()) {
        // This throws if the topic is missing.
        admin.partitionCount(stream.topic());
      }
    }
    newTopics.add(RetryReport.topicOf(pipeline.name()));
    admin.createTopics(newTopics);
    List<String> topics = pipeline.managedStreams().stream().map(PipelineStream::topic).toList();
    topics.forEach(admin::partitionCount);
    return topics;
  }

  private void startConnectors(PipelineEditValidator edits) throws InterruptedException {
    for (PipelineStream stream : pipeline.streams()) {
      for (Step sink : stream.sinks()) {
        Map<String, String> defaults = new HashMap<>(edits.validationOptions(sink.name()));
        defaults.putAll(sink.type().runOptions(stream, sink, context));
        worker.start(sink, defaults);
      }
    }
    edits.saveLastRun();
    // A sink that failed on a row fails on it again, and must do so before sources read more.
    Predicate<Step> prompt = sink -> sink.asSink().commitsPromptly() && worker.isRunning(sink);
    for (PipelineStream stream : pipeline.managedStreams()) {
      waitUntil(sinkOffsets.caughtUpCondition(stream, prompt, IsolationLevel.READ_COMMITTED));
    }
    Set<String> started = new HashSet<>();
    for (PipelineStream stream : sourceStreams()) {
      Step source = pipeline.writerOf(stream);
      if (started.add(source.name())) {
        worker.start(source, source.type().runOptions(stream, source, context));
        Optional<String> endpoint = source.asSource().endpoint(source);
        endpoint.ifPresent(url -> log.accept(stream.name() + " accepts " + url));
      }
    }
  }

  /** Stops the finished sources, closes the operators' windows, and waits for the sinks. */
  private void drain() throws InterruptedException {
    // A source's last report may say that a query must not use its rows.
    failures.checkReports(progress);
    // Sources commit before windows close. After a crash, rows that were read again would be late.
    for (Step source : sourceStreams().stream().map(pipeline::writerOf).distinct().toList()) {
      worker.stop(source);
    }
    drainOperators();
    for (PipelineStream stream : pipeline.streams()) {
      waitUntil(
          sinkOffsets.caughtUpCondition(stream, sink -> true, IsolationLevel.READ_UNCOMMITTED));
      for (Step sink : stream.sinks()) {
        sink.asSink().awaitCompletion(stream, sink, context);
      }
    }
  }

  /** Operators that do not read from each other close their windows at the same time. */
  private void drainOperators() throws InterruptedException {
    Set<String> ended = new HashSet<>();
    for (Step step : pipeline.steps().stream().filter(Step::isOperator).toList()) {
      for (String topic : step.inputTopics()) {
        if (ended.contains(topic)) {
          awaitFinished(topic);
        }
      }
      requireNonNull(operators.get(step.name())).endInput();
      ended.add(step.name());
    }
    for (String name : operators.keySet()) {
      awaitFinished(name);
      if (!context.options().keepsWindowsOpen()
          && progress.progressOf(name).joinProgress(context.readId()).stream()
              .anyMatch(task -> task.openWindows() > 0)) {
        log.accept(
            "note: %s has rows in windows that start in the future; those stay open for a later run"
                .formatted(StepName.of(name).stream()));
      }
    }
  }

  private void awaitFinished(String topic) throws InterruptedException {
    waitUntil(() -> progress.progressOf(topic).hasFinished(context.readId()));
  }

  private void waitUntil(BooleanSupplier done) throws InterruptedException {
    while (true) {
      worker.pollFailures().forEach(failures::handle);
      failures.checkReports(progress);
      operators.forEach(failures::checkOperator);
      if (done.getAsBoolean()) {
        return;
      }
      progressPrinter.printIfDue(summary::countLines);
      Thread.sleep(POLL_INTERVAL_MS);
    }
  }

  private List<PipelineStream> sourceStreams() {
    return pipeline.managedStreams().stream().filter(stream -> stream.writer().isSource()).toList();
  }

  private <T extends AutoCloseable> T register(T resource) {
    resources.push(resource);
    return resource;
  }
}
