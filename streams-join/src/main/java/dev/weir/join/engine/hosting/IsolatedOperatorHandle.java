package dev.weir.join.engine.hosting;

import static java.util.Objects.requireNonNullElse;

import dev.weir.connector.DefaultTempDirectory;
import dev.weir.join.engine.operator.OperatorConfig;
import dev.weir.kafka.PeriodicThread;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs an operator inside the {@link IsolatedClassLoader}. The Connect task is outside that loader,
 * so it controls the operator only through JDK interfaces.
 */
public final class IsolatedOperatorHandle implements Supplier<@Nullable Throwable>, AutoCloseable {
  /**
   * The task option that names its state folder, relative to the temporary folder. Only the task's
   * worker knows the full path, and a path that changed as the connector moved would restart every
   * task.
   */
  public static final String FOLDER = "weir.folder";

  private static final Logger LOG = LoggerFactory.getLogger(IsolatedOperatorHandle.class);

  /** Connect does not tell a task that it is paused. It only stops polling it. */
  private static final Duration PAUSE_THRESHOLD = Duration.ofSeconds(1);

  private final Map<String, String> options;
  private final Function<Map<String, String>, OperatorConfig> parser;
  private final PeriodicThread pauseDetector;

  /** Null until Kafka has answered. */
  private volatile @Nullable OperatorInstance instance;

  private volatile long lastPollNanos = System.nanoTime();
  private final OperatorRestartLimit restartLimit = new OperatorRestartLimit();

  public IsolatedOperatorHandle(
      Map<String, String> config, Function<Map<String, String>, OperatorConfig> parser) {
    this.parser = parser;
    options = new HashMap<>(config);
    String folder = requireNonNullElse(options.remove(FOLDER), "task");
    Path stateDir = DefaultTempDirectory.PATH.resolve("weir-join").resolve(folder);
    options.putIfAbsent(OperatorConfig.STATE_DIR, stateDir.toString());
    IsolatedSaslProvider.install();
    instance = start();
    pauseDetector =
        new PeriodicThread("watching for a pause", Duration.ofMillis(100), this::checkPause);
  }

  /** Returns why the operator has stopped, or null while it runs. */
  @Override
  public @Nullable Throwable get() {
    lastPollNanos = System.nanoTime();
    OperatorInstance running = instance;
    if (running == null) {
      instance = start();
      return null;
    }
    Throwable failure = running.failure().orElse(null);
    if (needsRestart(failure) && restartLimit.tryAcquire(Instant.now())) {
      running.close();
      instance = start();
      return null;
    }
    return failure;
  }

  @Override
  public void close() {
    pauseDetector.close();
    Optional.ofNullable(instance).ifPresent(OperatorInstance::close);
  }

  private void checkPause() {
    boolean paused = System.nanoTime() - lastPollNanos > PAUSE_THRESHOLD.toNanos();
    Optional.ofNullable(instance).ifPresent(running -> running.setPaused(paused));
  }

  /** Returns null during an outage of Kafka, since Connect would never restart a failed task. */
  private @Nullable OperatorInstance start() {
    try {
      return StateDirectoryAllocator.startWithFallback(
          options, resolved -> new OperatorInstance(parser.apply(resolved), Optional.empty()));
    } catch (KafkaException e) {
      if (!(e.getCause() instanceof TimeoutException)) {
        throw e;
      }
      LOG.warn("{}; trying again", e.getMessage());
      return null;
    }
  }

  /**
   * A task that Connect has abandoned may still join the group, and fence its replacement. The task
   * that Connect still polls is the right one. And Kafka Streams fails if it resumes while it has
   * only standby tasks to restore (KAFKA-20731).
   */
  static boolean needsRestart(@Nullable Throwable error) {
    return error instanceof FencedInstanceIdException
        || (error instanceof IllegalStateException
            && String.valueOf(error.getMessage()).contains("transit to update standby tasks"))
        || (error != null && needsRestart(error.getCause()));
  }
}
