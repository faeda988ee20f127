package dev.weir.join.pack;

import dev.weir.join.io.Inputs;
import dev.weir.join.plan.InputPlan;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.Mark;
import dev.weir.reports.DeadLetter;
import dev.weir.rows.Json;
import dev.weir.rows.UnreadableException;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One partition of one side: it sorts its rows out, and keeps its mark. */
final class InputReader {
  private final Side side;
  private final JoinPlan plan;
  private final InputPlan input;
  private final TopicPartition partition;
  private long position;
  private long latest;
  private long lastEnd;
  private boolean idle;
  private long read;
  private long filtered;
  private long setAside;
  private long readAtLastLook;
  private long quietSince;
  private long windowStart;
  private long windowEnd = Mark.NONE;

  /** What becomes of a row. */
  sealed interface Outcome {}

  record Kept(@Nullable Object[] row, long windowStart) implements Outcome {}

  record Filtered() implements Outcome {}

  record SetAside(DeadLetter.Kind kind, String reason) implements Outcome {}

  InputReader(Side side, JoinPlan plan, int partition, Mark mark, long now) {
    this.side = side;
    this.plan = plan;
    input = plan.input(side);
    this.partition = new TopicPartition(input.topic(), partition);
    position = mark.position();
    latest = mark.latest();
    lastEnd = mark.lastEnd();
    quietSince = now;
  }

  Side side() {
    return side;
  }

  TopicPartition partition() {
    return partition;
  }

  Outcome read(byte @Nullable [] json, long offset, long now) {
    position = offset + 1;
    idle = false;
    read++;
    try {
      return json == null
          ? aside(DeadLetter.Kind.UNREADABLE, "the record has no value")
          : sort(input.read(json), now);
    } catch (UnreadableException e) {
      return aside(DeadLetter.Kind.UNREADABLE, String.valueOf(e.getMessage()));
    }
  }

  /** With no row since the last look: passes over any gap before the end, and notices idleness. */
  void look(Inputs inputs, long idleTimeout, long now) {
    if (read != readAtLastLook) {
      readAtLastLook = read;
      quietSince = now;
      return;
    }
    Inputs.Ends ends = inputs.ends(partition.topic());
    long end = ends.offsets().get(partition.partition());
    if (position < end) {
      position = inputs.first(partition, position, end).map(ConsumerRecord::offset).orElse(end);
    }
    idle = position >= end && ends.seenAt() - quietSince >= idleTimeout;
  }

  Pack.Progress progress() {
    return new Pack.Progress(
        side, new Mark(position, latest, lastEnd, idle), read, filtered, setAside);
  }

  private Outcome sort(@Nullable Object[] row, long now) {
    boolean kept = input.keeps(row);
    OptionalLong time = input.time(row);
    boolean future =
        time.isPresent()
            && time.getAsLong() > latest
            && time.getAsLong() - plan.windows().eventTimeAt(now) > plan.maxFuture();
    if (time.isPresent() && !future) {
      latest = Math.max(latest, time.getAsLong());
    }
    if (!kept) {
      filtered++;
      return new Filtered();
    } else if (time.isEmpty()) {
      return aside(DeadLetter.Kind.NULL_TIME, "its time is null");
    } else if (future) {
      return aside(
          DeadLetter.Kind.FUTURE,
          "its time, "
              + Json.plainText(plan.windows().valueOf(time.getAsLong()))
              + ", is more than max.future ahead of the clock");
    }
    if (time.getAsLong() < windowStart || time.getAsLong() >= windowEnd) {
      windowStart = plan.windows().startOf(time.getAsLong());
      windowEnd = plan.windows().endOf(windowStart);
      lastEnd = Math.max(lastEnd, windowEnd);
    }
    return new Kept(row, windowStart);
  }

  private Outcome aside(DeadLetter.Kind kind, String reason) {
    setAside++;
    return new SetAside(kind, side + " side: " + reason);
  }
}
