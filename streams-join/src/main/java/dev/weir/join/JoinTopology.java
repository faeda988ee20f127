package dev.weir.join;

import dev.weir.join.io.Address;
import dev.weir.join.io.Inputs;
import dev.weir.join.io.Outputs;
import dev.weir.join.pack.BeforeCommit;
import dev.weir.join.pack.PackProcessor;
import dev.weir.join.plan.JoinPlan;
import dev.weir.join.window.WindowProcessor;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.Stores;

/**
 * Wires the two processors together. The DSL is used only for its repartition topic, which Kafka
 * Streams creates and purges. The names here are part of what a join stores.
 */
final class JoinTopology {
  private static final Serde<Address> ADDRESSES =
      Serdes.serdeFrom(
          (topic, address) -> address.key(), (topic, key) -> Address.ofShuffleKey(key));

  private JoinTopology() {}

  @SuppressWarnings("removal") // The partitioner's only abstract method is the deprecated one.
  static Topology of(JoinConfig config, Inputs inputs) {
    JoinPlan plan = config.plan();
    Outputs outputs = new Outputs(config.name(), config.topic());
    StreamsBuilder builder = new StreamsBuilder();
    // The order counts: caches are flushed in it, and the first store writes to the second.
    builder.addStateStore(BeforeCommit.store());
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.inMemoryKeyValueStore(PackProcessor.STORE),
            Serdes.String(),
            Serdes.ByteArray()));
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(WindowProcessor.STORE),
            Serdes.Bytes(),
            Serdes.ByteArray()));

    KStream<Address, byte[]> packed =
        builder
            // The records' own timestamps mean nothing here, and a missing one must not stop the
            // join.
            .stream(
                plan.topics(),
                Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
                    .withTimestampExtractor((record, previous) -> Math.max(0, record.timestamp())))
            .process(
                () -> new PackProcessor(plan, config.watermarkRules(), inputs, outputs),
                Named.as("pack"),
                BeforeCommit.STORE,
                PackProcessor.STORE);
    write(packed.filter((address, value) -> !address.isShuffle()));
    write(
        packed
            .filter((address, value) -> address.isShuffle())
            .repartition(
                Repartitioned.<Address, byte[]>as("shuffle")
                    .withKeySerde(ADDRESSES)
                    .withValueSerde(Serdes.ByteArray())
                    .withNumberOfPartitions(plan.partitions())
                    .withStreamPartitioner(
                        (topic, address, pack, partitions) ->
                            Optional.of(Set.of(address.shufflePartition()))))
            .process(
                () -> new WindowProcessor(plan, config.watermarkRules(), inputs, outputs),
                Named.as("window"),
                WindowProcessor.STORE));
    return builder.build();
  }

  private static void write(KStream<Address, byte[]> records) {
    records.to(
        (address, value, context) -> address.topic(), Produced.with(ADDRESSES, Serdes.ByteArray()));
  }
}
