package dev.weir.join.pack;

import dev.weir.join.io.Address;
import dev.weir.join.io.Inputs;
import dev.weir.join.io.Outputs;
import dev.weir.join.io.StoredJson;
import dev.weir.join.plan.JoinException;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.Mark;
import dev.weir.join.watermark.WatermarkRules;
import dev.weir.rows.RowHeaders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Packs the rows of one partition number of both inputs.
 *
 * <p>At every commit, each row that has been consumed is either in a pack that was sent or in an
 * open pack that is saved, within the same transaction.
 */
@SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
public final class PackProcessor implements Processor<byte[], byte[], Address, byte[]> {
  public static final String STORE = "packs";

  private static final String STATE = "state";
  private static final Duration SEND_INTERVAL = Duration.ofMillis(200);

  private final JoinPlan plan;
  private final WatermarkRules rules;
  private final Inputs inputs;
  private final Outputs outputs;
  private final RowPacker packer = new RowPacker();
  private final List<InputReader> readers = new ArrayList<>();
  private final List<OpenPack> packs;
  private final BitSet saved = new BitSet();
  private List<Pack.Progress> announced = List.of();
  private ProcessorContext<Address, byte[]> context;
  private KeyValueStore<String, byte[]> store;
  private BeforeCommit beforeCommit;
  private int partition;

  record State(int version, Map<String, String> definition, Map<Side, Mark> marks) {}

  public PackProcessor(JoinPlan plan, WatermarkRules rules, Inputs inputs, Outputs outputs) {
    this.plan = plan;
    this.rules = rules;
    this.inputs = inputs;
    this.outputs = outputs;
    packs = Stream.generate(OpenPack::new).limit(plan.partitions()).toList();
  }

  @Override
  public void init(ProcessorContext<Address, byte[]> context) {
    this.context = context;
    partition = context.taskId().partition();
    store = context.getStateStore(STORE);
    restore();
    beforeCommit = new BeforeCommit(context, this::save);
    context.schedule(SEND_INTERVAL, PunctuationType.WALL_CLOCK_TIME, this::sendAll);
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    RecordMetadata source = context.recordMetadata().orElseThrow();
    if (record.headers().lastHeader(RowHeaders.OP) != null) {
      throw new JoinException(
          source.topic()
              + " is a change stream, and a window that has closed cannot take back a row that is"
              + " updated or deleted");
    }
    long now = context.currentSystemTimeMs();
    for (InputReader reader : readers) {
      if (reader.partition().topic().equals(source.topic())) {
        take(reader, record, new Outputs.Origin(reader.partition(), source.offset()), now);
      }
    }
    beforeCommit.arm();
  }

  @Override
  public void close() {
    if (beforeCommit != null) {
      beforeCommit.close();
    }
  }

  private void take(
      InputReader reader, Record<byte[], byte[]> record, Outputs.Origin origin, long now) {
    InputReader.Outcome outcome = reader.read(record.value(), origin.offset(), now);
    if (outcome instanceof InputReader.Kept kept) {
      packer.pack(
          plan.input(reader.side()), kept.row(), origin.offset(), origin.id(record.headers()));
      int target = packer.target(packs.size());
      packs.get(target).add(reader.side(), kept.windowStart(), packer);
      if (packs.get(target).isFull()) {
        send(target, progress(), now);
      }
    } else if (outcome instanceof InputReader.SetAside aside) {
      context.forward(outputs.deadLetter(origin, record, aside.kind(), aside.reason(), now));
    }
  }

  private void sendAll(long now) {
    readers.forEach(reader -> reader.look(inputs, rules.idleTimeout(), now));
    List<Pack.Progress> progress = progress();
    if (!progress.equals(announced)) {
      IntStream.range(0, packs.size()).forEach(target -> send(target, progress, now));
      announced = progress;
      beforeCommit.arm();
    }
  }

  private void send(int target, List<Pack.Progress> progress, long now) {
    byte[] pack = new Pack(partition, progress, packs.get(target).sections(partition)).encode();
    packs.get(target).clear();
    context.forward(new Record<>(Address.shuffle(target), pack, now));
  }

  private List<Pack.Progress> progress() {
    return readers.stream().map(InputReader::progress).toList();
  }

  private void save() {
    Map<Side, Mark> marks = new EnumMap<>(Side.class);
    progress().forEach(each -> marks.put(each.side(), each.mark()));
    store.put(STATE, StoredJson.write(new State(StoredJson.VERSION, plan.definition(), marks)));
    for (int target = 0; target < packs.size(); target++) {
      OpenPack pack = packs.get(target);
      if (!pack.isEmpty() || saved.get(target)) {
        store.put(
            packKey(target),
            pack.isEmpty()
                ? null
                : new Pack(partition, List.of(), pack.sections(partition)).encode());
        saved.set(target, !pack.isEmpty());
      }
    }
  }

  private void restore() {
    byte[] json = store.get(STATE);
    State state =
        json == null
            ? new State(StoredJson.VERSION, Map.of(), Map.of())
            : StoredJson.read(json, State.class);
    plan.requireSame(state.definition());
    for (Side side : Side.BOTH) {
      if (partition < inputs.ends(plan.input(side).topic()).offsets().size()) {
        readers.add(
            new InputReader(
                side,
                plan,
                partition,
                state.marks().getOrDefault(side, Mark.START),
                context.currentSystemTimeMs()));
      }
    }
    for (int target = 0; target < packs.size(); target++) {
      byte[] pack = store.get(packKey(target));
      if (pack != null) {
        Pack.decode(pack).sections().forEach(packs.get(target)::restore);
        saved.set(target);
      }
    }
  }

  private static String packKey(int target) {
    return "pack-" + target;
  }
}
