package dev.weir.join.watermark;

import dev.weir.join.io.BoundedRun;
import dev.weir.join.io.Inputs;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.plan.Side;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The watermarks of both sides, and the time through which they have closed the windows. */
public final class Watermarks {
  private final JoinPlan plan;
  private final Inputs inputs;
  private final List<SideWatermark> sides;
  private long closedThrough;
  private boolean inputEnded;

  public Watermarks(
      JoinPlan plan,
      Function<Side, WatermarkRules> rules,
      Inputs inputs,
      Map<Side, SideWatermark.State> saved,
      long closedThrough) {
    this.plan = plan;
    this.inputs = inputs;
    this.closedThrough = closedThrough;
    sides =
        Side.BOTH.stream()
            .map(
                side ->
                    new SideWatermark(
                        rules.apply(side), saved.getOrDefault(side, SideWatermark.State.START)))
            .toList();
  }

  public SideWatermark of(Side side) {
    return sides.get(side.index());
  }

  public void advance(long now) {
    long lastEnd = sides.stream().mapToLong(SideWatermark::lastEnd).max().orElseThrow();
    Optional<BoundedRun> bounded = inputs.bounded();
    if (bounded.isEmpty()) {
      Side.BOTH.forEach(
          side -> of(side).advance(inputs.promise(topic(side)), ends(side), lastEnd, now));
      closedThrough = Math.max(closedThrough, of(slower()).value());
    } else if (!inputEnded && Side.BOTH.stream().allMatch(this::hasEnded)) {
      // Once only: a topic of others may go on growing.
      inputEnded = true;
      if (bounded.get().keepsOpen()) {
        Side.BOTH.forEach(
            side -> of(side).settle(inputs.finalPromise(topic(side)), ends(side), lastEnd, now));
      }
      closedThrough =
          Math.max(closedThrough, bounded.get().keepsOpen() ? of(slower()).value() : lastEnd);
    }
  }

  /** Every window that ends by this time takes no more rows. */
  public long closedThrough() {
    return closedThrough;
  }

  /** How far that would be if more windows were open. */
  public long expected() {
    return Math.max(
        closedThrough, sides.stream().mapToLong(SideWatermark::expected).min().orElseThrow());
  }

  /** Whether all of a bounded run has arrived. */
  public boolean inputEnded() {
    return inputEnded;
  }

  public boolean hasReadAll() {
    return Side.BOTH.stream().allMatch(side -> of(side).hasReached(ends(side)));
  }

  /** The slower side's topic, with the partition if one is to blame. */
  public String heldBackBy() {
    return topic(slower()) + of(slower()).slowest().map(partition -> ":" + partition).orElse("");
  }

  public Map<Side, SideWatermark.State> states() {
    Map<Side, SideWatermark.State> states = new EnumMap<>(Side.class);
    Side.BOTH.forEach(side -> states.put(side, of(side).state()));
    return states;
  }

  private Side slower() {
    return of(Side.RIGHT).value() < of(Side.LEFT).value() ? Side.RIGHT : Side.LEFT;
  }

  private boolean hasEnded(Side side) {
    return inputs.finalEnds(topic(side)).filter(of(side)::hasEndedAt).isPresent();
  }

  private List<Long> ends(Side side) {
    return inputs.ends(topic(side)).offsets();
  }

  private String topic(Side side) {
    return plan.input(side).topic();
  }
}
