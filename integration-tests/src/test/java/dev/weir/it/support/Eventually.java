package dev.weir.it.support;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import software.amazon.awssdk.core.exception.SdkException;

/** Waits for real servers. The timeout only ends a test that hangs; it measures nothing. */
public final class Eventually {
  /** Four times the longest wait on two busy cores. */
  static final Duration LIMIT = Duration.ofMinutes(12);

  private Eventually() {}

  public static void holds(ThrowingRunnable assertion) {
    polling().untilAsserted(assertion);
  }

  /** Waits until the assertion has held for some time without a break. */
  public static void settles(Duration time, ThrowingRunnable assertion) {
    polling().during(time).untilAsserted(assertion);
  }

  /** Fails as soon as the assertion does. */
  public static void keepsHolding(Duration time, ThrowingRunnable assertion) {
    polling()
        .during(time)
        .pollInterval(Duration.ofMillis(500))
        .failFast(assertion)
        .until(() -> true);
  }

  /** Polls quickly, for a test that must act while the state lasts. */
  public static void reaches(Callable<Boolean> state) {
    polling().pollInterval(Duration.ofMillis(20)).until(state);
  }

  /** By default a wait would fail for an uncaught exception in a thread of any other test. */
  public static ConditionFactory polling() {
    return await()
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(new ProportionalPollInterval())
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .ignoreExceptionsMatching(Eventually::isFailedRead);
  }

  /** A file, topic or object cannot be read before it exists, or while it is being replaced. */
  private static boolean isFailedRead(Throwable error) {
    return Stream.of(
            IOException.class,
            UncheckedIOException.class,
            CompletionException.class,
            ExecutionException.class,
            SdkException.class)
        .anyMatch(type -> type.isInstance(error));
  }
}
