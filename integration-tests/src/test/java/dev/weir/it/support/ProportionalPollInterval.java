package dev.weir.it.support;

import java.time.Duration;
import org.awaitility.pollinterval.PollInterval;

/**
 * Pauses for twice as long as the last check took, within limits. A check that reads a whole topic
 * or index would otherwise take the CPU from the work that it waits for. An instance serves one
 * wait.
 */
final class ProportionalPollInterval implements PollInterval {
  private static final long MIN_MILLIS = 250;
  private static final long MAX_MILLIS = 3000;

  private long checkStartNanos = System.nanoTime();

  @Override
  public Duration next(int pollCount, Duration previous) {
    long now = System.nanoTime();
    long checkMillis = Duration.ofNanos(now - checkStartNanos).toMillis();
    Duration pause = Duration.ofMillis(Math.max(MIN_MILLIS, Math.min(MAX_MILLIS, 2 * checkMillis)));
    checkStartNanos = now + pause.toNanos();
    return pause;
  }
}
