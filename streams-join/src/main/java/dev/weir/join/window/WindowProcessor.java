package dev.weir.join.window;

import dev.weir.join.io.Address;
import dev.weir.join.io.Inputs;
import dev.weir.join.io.Outputs;
import dev.weir.join.io.StoredJson;
import dev.weir.join.pack.Pack;
import dev.weir.join.pack.Section;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.Mark;
import dev.weir.join.watermark.SideWatermark;
import dev.weir.join.watermark.WatermarkRules;
import dev.weir.reports.ProgressReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Holds the open windows of one partition of the shuffle, and closes them in order.
 *
 * <p>A window takes no more rows from the moment that the watermark passes its end. Its results are
 * then written in slices, between which the task polls and commits; the state that says how far it
 * has come is saved with each slice.
 */
@SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
public final class WindowProcessor implements Processor<Address, byte[], Address, byte[]> {
  public static final String STORE = "windows";

  private static final Duration TICK = Duration.ofMillis(50);
  private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final int RESULTS_BETWEEN_LOOKS = 1024;
  private static final long REPORT_INTERVAL = 1000;

  private final JoinPlan plan;
  private final WatermarkRules rules;
  private final Inputs inputs;
  private final Outputs outputs;
  private final List<SideWatermark> sides = new ArrayList<>();
  private ProcessorContext<Address, byte[]> context;
  private WindowStore store;
  private Emitter emitter;
  private WindowState saved;
  private @Nullable WindowMatch closing;
  private long closedThrough;
  private long sequence;
  private long passed;
  private long written;
  private boolean inputEnded;
  private boolean reportedFinished;
  private long reportedAt;

  public WindowProcessor(JoinPlan plan, WatermarkRules rules, Inputs inputs, Outputs outputs) {
    this.plan = plan;
    this.rules = rules;
    this.inputs = inputs;
    this.outputs = outputs;
  }

  @Override
  public void init(ProcessorContext<Address, byte[]> context) {
    this.context = context;
    store = new WindowStore(context.getStateStore(STORE));
    emitter = new Emitter(plan, inputs, outputs, context);
    saved = store.state();
    plan.requireSame(saved.definition());
    for (Side side : Side.BOTH) {
      WindowState.SideState state =
          saved.sides().getOrDefault(side, new WindowState.SideState(List.of(), Mark.NONE));
      List<Mark> marks = new ArrayList<>(state.marks().stream().map(Mark::awake).toList());
      marks.addAll(
          Collections.nCopies(
              Math.max(0, inputs.ends(plan.input(side).topic()).offsets().size() - marks.size()),
              Mark.START));
      sides.add(new SideWatermark(rules, marks, state.watermark()));
    }
    closedThrough = saved.closedThrough();
    sequence = saved.sequence();
    passed = saved.passed();
    written = saved.written();
    context.schedule(TICK, PunctuationType.WALL_CLOCK_TIME, this::tick);
  }

  @Override
  public void process(Record<Address, byte[]> record) {
    Pack pack = Pack.decode(record.value());
    for (Section section : pack.sections()) {
      if (plan.windows().endOf(section.windowStart()) <= closedThrough) {
        emitter.late(section, context.currentSystemTimeMs());
      } else {
        store.add(section, sequence++);
      }
    }
    for (Pack.Progress progress : pack.progress()) {
      sides.get(progress.side().index()).mark(pack.partition(), progress.mark());
      emitter.note(pack.partition(), progress);
    }
    save();
  }

  private void tick(long now) {
    advance(now);
    boolean allClosed = closeWindows(now);
    save();
    boolean finished = inputEnded && allClosed;
    // A closed window is reported in the transaction of its last rows, or its count could be lost.
    if (now - reportedAt >= REPORT_INTERVAL
        || emitter.hasUnreportedWindows()
        || finished != reportedFinished) {
      ProgressReport.State live =
          allClosed && inputs.boundedRead().isEmpty() && hasReadAll()
              ? ProgressReport.State.CAUGHT_UP
              : ProgressReport.State.BACKLOG;
      emitter.report(
          finished ? ProgressReport.State.FINISHED : live,
          allClosed ? closedThrough : store.earliest().orElseThrow(),
          now);
      reportedAt = now;
      reportedFinished = finished;
    }
  }

  private void advance(long now) {
    long lastEnd = sides.stream().mapToLong(SideWatermark::lastEnd).max().orElseThrow();
    if (inputs.boundedRead().isPresent()) {
      inputEnded =
          Side.BOTH.stream()
              .allMatch(
                  side ->
                      inputs
                          .finalEnds(plan.input(side).topic())
                          .filter(sides.get(side.index())::hasReached)
                          .isPresent());
      closedThrough = inputEnded ? Math.max(closedThrough, lastEnd) : closedThrough;
      return;
    }
    Side.BOTH.forEach(
        side ->
            sides
                .get(side.index())
                .advance(inputs.caughtUp(plan.input(side).topic()), lastEnd, now));
    closedThrough =
        Math.max(closedThrough, sides.stream().mapToLong(SideWatermark::value).min().orElseThrow());
  }

  private boolean hasReadAll() {
    return Side.BOTH.stream()
        .allMatch(
            side ->
                sides
                    .get(side.index())
                    .hasReached(inputs.ends(plan.input(side).topic()).offsets()));
  }

  /** Writes results for one slice of time, and says whether that was all there is to write. */
  private boolean closeWindows(long now) {
    long deadline = System.nanoTime() + SLICE_NANOS;
    for (OptionalLong start = store.earliest();
        start.isPresent() && plan.windows().endOf(start.getAsLong()) <= closedThrough;
        start = store.earliest()) {
      if (System.nanoTime() > deadline || !closeSome(start.getAsLong(), deadline, now)) {
        return false;
      }
    }
    return true;
  }

  private boolean closeSome(long start, long deadline, long now) {
    WindowMatch match = closing;
    if (match == null) {
      match = new WindowMatch(plan.type(), store.sections(start));
      for (long skipped = 0; skipped < passed; skipped++) {
        match.next();
      }
      emitter.beginWindow(start);
      closing = match;
    }
    for (WindowMatch.Result result = match.next(); result != null; result = match.next()) {
      written += emitter.write(result, now) ? 1 : 0;
      if (++passed % RESULTS_BETWEEN_LOOKS == 0 && System.nanoTime() > deadline) {
        return false;
      }
    }
    emitter.endWindow(start, written, match.duplicates());
    store.delete(start);
    closing = null;
    passed = 0;
    written = 0;
    return true;
  }

  private void save() {
    Map<Side, WindowState.SideState> states = new EnumMap<>(Side.class);
    Side.BOTH.forEach(
        side ->
            states.put(
                side,
                new WindowState.SideState(
                    sides.get(side.index()).marks(), sides.get(side.index()).value())));
    WindowState state =
        new WindowState(
            StoredJson.VERSION,
            plan.definition(),
            states,
            closedThrough,
            sequence,
            passed,
            written);
    if (!state.equals(saved)) {
      store.save(state);
      saved = state;
    }
  }
}
