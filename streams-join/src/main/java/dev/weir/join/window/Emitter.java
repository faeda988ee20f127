package dev.weir.join.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.join.io.Address;
import dev.weir.join.io.Inputs;
import dev.weir.join.io.Outputs;
import dev.weir.join.pack.Pack;
import dev.weir.join.pack.PackedRow;
import dev.weir.join.pack.Section;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.Mark;
import dev.weir.reports.DeadLetter;
import dev.weir.reports.ProgressReport;
import dev.weir.rows.Json;
import dev.weir.rows.UnreadableException;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Writes a task's joined rows, dead letters and reports, and counts them. */
final class Emitter {
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  private final JoinPlan plan;
  private final Inputs inputs;
  private final Outputs outputs;
  private final ProcessorContext<Address, byte[]> context;
  private final ByteArrayOutputStream scratch = new ByteArrayOutputStream();
  private final Map<Side, Map<Integer, Pack.Progress>> upstream = new EnumMap<>(Side.class);
  private final List<ProgressReport.Window> closed = new ArrayList<>();
  private byte[] opening = new byte[0];
  private byte[] idPrefix = new byte[0];
  private long matched;
  private long unmatched;
  private long duplicates;
  private long late;
  private long uncomputable;

  Emitter(
      JoinPlan plan, Inputs inputs, Outputs outputs, ProcessorContext<Address, byte[]> context) {
    this.plan = plan;
    this.inputs = inputs;
    this.outputs = outputs;
    this.context = context;
  }

  void note(int partition, Pack.Progress progress) {
    upstream.computeIfAbsent(progress.side(), side -> new HashMap<>()).put(partition, progress);
  }

  void beginWindow(long start) {
    opening = plan.output().opening(start);
    idPrefix = ("join:" + start).getBytes(UTF_8);
  }

  /** Writes a result of the window that was begun, and says whether it became a row. */
  boolean write(WindowMatch.Result result, long now) {
    byte[] value;
    try {
      value = plan.output().row(opening, result.left(), result.right(), scratch);
    } catch (UnreadableException e) {
      uncomputable++;
      setAside(
          result.left() != null ? Side.LEFT : Side.RIGHT,
          result.present(),
          DeadLetter.Kind.UNREADABLE,
          "select: " + e.getMessage(),
          now);
      return false;
    }
    scratch.reset();
    scratch.writeBytes(idPrefix);
    appendId(result.left());
    appendId(result.right());
    context.forward(outputs.row(result.present().key(), value, scratch.toByteArray(), now));
    if (result.matched()) {
      matched++;
    } else {
      unmatched++;
    }
    return true;
  }

  void endWindow(long start, long rows, long duplicateRows) {
    closed.add(new ProgressReport.Window(start, plan.windows().endOf(start), rows));
    duplicates += duplicateRows;
  }

  void late(Section section, long now) {
    String reason =
        "%s side: its window, from %s, has closed"
            .formatted(
                section.side(), Json.plainText(plan.windows().valueOf(section.windowStart())));
    for (PackedRow row : section.rows()) {
      late++;
      setAside(section.side(), row, DeadLetter.Kind.LATE, reason, now);
    }
  }

  boolean hasUnreportedWindows() {
    return !closed.isEmpty();
  }

  void report(ProgressReport.State state, long watermark, long now) {
    int task = context.taskId().partition();
    // Every task hears the first stage's counts, so only one passes them on.
    List<Pack.Progress> first =
        task == 0
            ? upstream.values().stream().flatMap(side -> side.values().stream()).toList()
            : List.of();
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("read", first.stream().mapToLong(Pack.Progress::read).sum());
    counts.put("filtered", first.stream().mapToLong(Pack.Progress::filtered).sum());
    counts.put("duplicates", duplicates);
    counts.put("late", late);
    counts.put(
        "unjoinable", uncomputable + first.stream().mapToLong(Pack.Progress::setAside).sum());
    counts.put("matched", matched);
    counts.put("unmatched", unmatched);
    ProgressReport.Join join =
        new ProgressReport.Join(watermark == Mark.NONE ? null : watermark, List.copyOf(closed));
    context.forward(
        outputs.report(
            new ProgressReport(
                ProgressReport.VERSION,
                outputs.name(),
                task,
                plan.partitions(),
                inputs.boundedRead().orElse(""),
                now,
                state,
                counts,
                null,
                join)));
    closed.clear();
  }

  private void appendId(@Nullable PackedRow row) {
    scratch.write(':');
    if (row != null) {
      scratch.writeBytes(BASE64.encode(row.idBytes()));
    }
  }

  /** Packs carry no raw bytes, since few rows ever need them; those are read again. */
  private void setAside(Side side, PackedRow row, DeadLetter.Kind kind, String reason, long now) {
    Outputs.Origin origin =
        new Outputs.Origin(
            new TopicPartition(plan.input(side).topic(), row.partition()), row.offset());
    Optional<Record<byte[], byte[]>> raw =
        inputs
            .first(origin.partition(), origin.offset(), origin.offset() + 1)
            .map(record -> new Record<>(record.key(), record.value(), now, record.headers()));
    context.forward(
        outputs.deadLetter(
            origin,
            raw.orElseGet(() -> new Record<>(null, null, now)),
            kind,
            reason + (raw.isPresent() ? "" : "; Kafka no longer holds the record"),
            now));
  }
}
