package dev.weir.join.window;

import dev.weir.join.io.Address;
import dev.weir.join.io.Inputs;
import dev.weir.join.io.Outputs;
import dev.weir.join.io.Stage;
import dev.weir.join.io.StoredJson;
import dev.weir.join.pack.Pack;
import dev.weir.join.pack.Section;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.WatermarkRules;
import dev.weir.join.watermark.Watermarks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Holds the open windows of one partition of the shuffle. A window takes no more rows from the
 * moment that the watermark passes its end.
 */
public final class WindowStage implements Stage<Address> {
  public static final String STORE = "windows";
  public static final Duration TICK = Duration.ofMillis(50);

  private final JoinPlan plan;
  private final ProcessorContext<Address, byte[]> context;
  private final WindowStore store;
  private final Watermarks watermarks;
  private final Outputs outputs;
  private final WindowBooks books;
  private final Emitter emitter;
  private final Closer closer;
  private final Reporter reporter;
  private WindowState saved;
  private long sequence;

  /**
   * Kafka fences an instance that has lost this task by the offsets in its transactions. So the
   * task writes nothing until it has an offset to commit.
   */
  private boolean hasConsumed;

  public WindowStage(
      JoinPlan plan,
      Function<Side, WatermarkRules> rules,
      Inputs inputs,
      Outputs outputs,
      ClosingRoom room,
      ProcessorContext<Address, byte[]> context) {
    this.plan = plan;
    this.outputs = outputs;
    this.context = context;
    store = new WindowStore(context.getStateStore(STORE));
    saved = store.state();
    plan.requireSame(saved.definition());
    sequence = saved.sequence();
    watermarks = new Watermarks(plan, rules, inputs, saved.sides(), saved.closedThrough());
    books = new WindowBooks(saved.booksOr(store.ids()));
    emitter = new Emitter(plan, inputs, outputs, books, context);
    reporter = new Reporter(plan, inputs, outputs, context, watermarks, store, emitter);
    closer = new Closer(plan, store, emitter, room, context.stateDir().toPath(), saved);
  }

  @Override
  public void process(Record<Address, byte[]> record) {
    hasConsumed = true;
    Pack pack = Pack.decode(record.value());
    List<Section> late = new ArrayList<>();
    for (Section section : pack.sections()) {
      if (plan.windows().endOf(section.windowStart()) <= watermarks.closedThrough()) {
        late.add(section);
      } else {
        store.add(section, sequence++);
      }
    }
    long now = context.currentSystemTimeMs();
    books.received(pack, late);
    emitter.late(late, now);
    for (Pack.Progress progress : pack.progress()) {
      watermarks.of(progress.side()).mark(pack.partition(), progress.mark());
      reporter.note(pack.partition(), progress);
    }
    endStep(now);
  }

  @Override
  public void tick(long now) {
    if (hasConsumed) {
      watermarks.advance(now);
      boolean allClosed = closer.closeThrough(watermarks.closedThrough(), now);
      endStep(now);
      reporter.report(allClosed, now);
    }
  }

  @Override
  public void close() {
    closer.close();
    reporter.close();
  }

  private void endStep(long now) {
    books
        .report(store.ids(), watermarks.inputEnded(), now)
        .flatMap(rows -> outputs.audit(context.taskId().partition(), List.of(), rows, now))
        .ifPresent(context::forward);
    WindowState state =
        new WindowState(
            StoredJson.VERSION,
            plan.definition(),
            watermarks.states(),
            watermarks.closedThrough(),
            sequence,
            closer.passed(),
            closer.written(),
            closer.limit(),
            books.state());
    if (!state.equals(saved)) {
      store.save(state);
      saved = state;
    }
  }
}
