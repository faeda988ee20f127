package dev.weir.cluster.status;

import dev.weir.cluster.connect.Deployed;
import dev.weir.pipeline.StepName;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How a stream is doing.
 *
 * @param state the worst of its steps'
 * @param steps its source or join, and then its sinks
 * @param figures empty if Kafka could not be asked
 */
public record StreamStatus(
    String name, Deployed.State state, List<Step> steps, Optional<Figures> figures) {
  /** A source, join or sink. A topic that is read in place is none. */
  public record Step(String name, String type, Deployed.State state, Optional<String> cause) {
    boolean isSink() {
      return StepName.of(name).isSink();
    }
  }

  /**
   * What Kafka shows.
   *
   * @param rate rows a second, over the last minute
   * @param lags by step, the records that it has not committed
   */
  public record Figures(
      double rate, Map<String, Long> lags, long deadLetters, Optional<Join> join) {
    /** That of the step which is furthest behind. */
    public long lag() {
      return lags.values().stream().mapToLong(Long::longValue).max().orElse(0);
    }
  }

  /** The join's task that is furthest behind, and the most windows that one has open. */
  public record Join(Optional<Instant> watermark, int openWindows, Optional<String> heldBackBy) {}

  public boolean hasFailed() {
    return state.compareTo(Deployed.State.SILENT) >= 0;
  }
}
