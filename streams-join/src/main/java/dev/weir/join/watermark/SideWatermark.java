package dev.weir.join.watermark;

import dev.weir.reports.ProgressReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The watermark of one side. It never falls, and never passes the clock less the delay.
 *
 * <p>Behind a Weir source a timestamp proves nothing, since a queue hands out its backlog in any
 * order. A time counts only once a caught-up report covers the rows that showed it, and all that
 * the source had written by that report has arrived. An idle side moves to the end of the last open
 * window, but no further than the time that its source vouches for.
 *
 * <p>By timestamps alone, it is the lowest over the partitions that are not idle.
 */
public final class SideWatermark {
  private static final int MAX_SIGHTINGS = 64;

  private final WatermarkRules rules;
  private final List<Mark> marks;
  private final Deque<Sighting> uncovered = new ArrayDeque<>();
  private @Nullable Sighting awaited;
  private List<Long> quietOffsets = List.of();
  private long quietSince = Long.MAX_VALUE;
  private long value;

  /** An event time that counts once the rows before these offsets are accounted for. */
  private record Sighting(long time, List<Long> offsets) {}

  /** Resumes from a value, with one mark for each partition. */
  public SideWatermark(WatermarkRules rules, List<Mark> marks, long value) {
    this.rules = rules;
    this.marks = new ArrayList<>(marks);
    this.value = value;
  }

  public void mark(int partition, Mark mark) {
    while (marks.size() <= partition) {
      marks.add(Mark.START);
    }
    marks.set(partition, mark);
  }

  /**
   * Moves as far as is safe.
   *
   * @param promise what the side's sources report, if they are caught up
   * @param lastEnd the end of the last open window, of either side
   */
  public void advance(Optional<ProgressReport.Source> promise, long lastEnd, long now) {
    if (!rules.waitsForSource()) {
      OptionalLong slowest =
          marks.stream().filter(mark -> !mark.idle()).mapToLong(Mark::latest).min();
      raise(
          slowest.isPresent()
              ? slowest.getAsLong() - rules.delay()
              : Math.max(lastEnd, latest() - rules.delay()),
          now);
      return;
    }
    if (latest() - rules.delay() > value
        && (uncovered.isEmpty() || latest() > uncovered.getLast().time())) {
      if (uncovered.size() == MAX_SIGHTINGS) {
        uncovered.removeLast();
      }
      uncovered.add(new Sighting(latest(), positions()));
    }
    promise.ifPresent(report -> follow(report, lastEnd, now));
    if (awaited != null && hasReached(awaited.offsets())) {
      raise(awaited.time() - rules.delay(), now);
      awaited = null;
    }
  }

  public long value() {
    return value;
  }

  public List<Mark> marks() {
    return List.copyOf(marks);
  }

  public long lastEnd() {
    return marks.stream().mapToLong(Mark::lastEnd).max().orElse(Mark.NONE);
  }

  /** Whether every row before these offsets has arrived. */
  public boolean hasReached(List<Long> offsets) {
    return covers(positions(), offsets);
  }

  private void follow(ProgressReport.Source report, long lastEnd, long now) {
    // One report is held on to until its rows have arrived: a busy source would outrun the latest.
    if (awaited == null) {
      while (!uncovered.isEmpty() && covers(report.covered(), uncovered.getFirst().offsets())) {
        awaited =
            new Sighting(
                Math.min(
                    uncovered.removeFirst().time(),
                    rules.eventTimeAt().applyAsLong(report.through())),
                report.offsets());
      }
    }
    if (!report.offsets().equals(quietOffsets)
        || !covers(report.covered(), report.offsets())
        || quietSince == Long.MAX_VALUE) {
      quietOffsets = report.offsets();
      quietSince = report.through();
    } else if (report.through() - quietSince >= rules.idleTimeout()
        && hasReached(quietOffsets)
        && covers(quietOffsets, positions())) {
      raise(lastEnd, Math.min(now, report.through()));
    }
  }

  private void raise(long candidate, long clock) {
    value =
        Math.max(
            value, Math.min(candidate, rules.eventTimeAt().applyAsLong(clock) - rules.delay()));
  }

  private long latest() {
    return marks.stream().mapToLong(Mark::latest).max().orElse(Mark.NONE);
  }

  private List<Long> positions() {
    return marks.stream().map(Mark::position).toList();
  }

  private static boolean covers(List<Long> reached, List<Long> offsets) {
    return IntStream.range(0, offsets.size())
        .allMatch(i -> (i < reached.size() ? reached.get(i) : 0) >= offsets.get(i));
  }
}
