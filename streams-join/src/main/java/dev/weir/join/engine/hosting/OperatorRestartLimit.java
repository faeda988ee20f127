package dev.weir.join.engine.hosting;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Limits how often a task restarts its operator. A rebalance fences a task only rarely, but another
 * connector with the same {@code application.id} fences it every time that it rejoins.
 */
final class OperatorRestartLimit {
  private static final int MAX_RESTARTS = 5;
  private static final Duration PERIOD = Duration.ofMinutes(10);

  private final Deque<Instant> restarts = new ArrayDeque<>();

  boolean tryAcquire(Instant now) {
    restarts.removeIf(time -> time.isBefore(now.minus(PERIOD)));
    return restarts.size() < MAX_RESTARTS && restarts.add(now);
  }
}
