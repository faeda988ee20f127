package dev.weir.kafkaconnector.sink;

import static java.util.Objects.requireNonNullElse;

import dev.weir.connector.ConnectorState;
import dev.weir.connector.sink.AbstractSinkConnector;
import dev.weir.connector.sink.PreviousSinkConnectors;
import dev.weir.kafkaconnector.sink.SinkTopicCatalog.SinkInputTopic;
import dev.weir.kafkaconnector.sink.transaction.RecordedTransactionSession;
import dev.weir.kafkaconnector.sink.transaction.SinkTransactionalId;
import dev.weir.kafkaconnector.sink.transaction.TargetTopic;
import dev.weir.options.InvalidOptionException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkTask;

/** Writes each row once to a topic that others read, on any Kafka cluster. */
public final class KafkaSinkConnector extends AbstractSinkConnector<KafkaSinkConfig> {
  public KafkaSinkConnector() {
    super(KafkaSinkTask.class, KafkaSinkConfig::definition, KafkaSinkConfig::new);
  }

  @Override
  protected void checkExternal(KafkaSinkConfig config) {
    SinkTopicCatalog topics = new SinkTopicCatalog(config);
    try {
      Optional<TargetTopic> target =
          config.targetCluster().isOffline() ? Optional.empty() : topics.findTarget();
      if (target.isPresent() && !config.inputCluster().isOffline()) {
        checkInputs(topics, target.get());
      }
    } catch (InvalidOptionException e) {
      throw e;
    } catch (KafkaException e) {
      throw new InvalidOptionException(KafkaSinkConfig.TOPIC, String.valueOf(e.getMessage()));
    }
  }

  /**
   * Lowers the stored offsets too. Otherwise the tasks would skip the rows that they read again.
   */
  @Override
  public boolean alterOffsets(Map<String, String> options, Map<TopicPartition, Long> offsets) {
    SinkTopicCatalog topics = new SinkTopicCatalog(new KafkaSinkConfig(options));
    Optional<TargetTopic> target = topics.findTarget();
    ConnectorState state = new ConnectorState(options);
    Map<String, Optional<SinkInputTopic>> inputs = new HashMap<>();
    for (Map.Entry<TopicPartition, Long> entry : offsets.entrySet()) {
      TopicPartition partition = entry.getKey();
      Optional<SinkInputTopic> input = inputs.computeIfAbsent(partition.topic(), topics::findInput);
      if (target.isPresent() && input.isPresent()) {
        long offset = requireNonNullElse(entry.getValue(), 0L);
        try (RecordedTransactionSession session =
            topics.openSession(input.get(), partition.partition(), target.get(), state)) {
          session.rewind(offset);
        }
      }
    }
    return true;
  }

  private static void checkInputs(SinkTopicCatalog topics, TargetTopic target) {
    Map<String, String> options = topics.config().originalsStrings();
    List<SinkInputTopic> inputs =
        Stream.of(options.getOrDefault(SinkTask.TOPICS_CONFIG, "").split(",", -1))
            .filter(topic -> !topic.isBlank())
            .flatMap(topic -> topics.findInput(topic.strip()).stream())
            .toList();
    inputs.forEach(input -> SinkTopicCatalog.requireDistinct(input, target));
    Optional<PreviousSinkConnectors> previous = PreviousSinkConnectors.from(options);
    if (previous.isPresent()) {
      List<SinkTransactionalId> writers = topics.listWriters();
      boolean continues =
          writers.stream()
              .filter(writer -> writer.connector().equals(topics.connector()))
              .anyMatch(own -> inputs.stream().anyMatch(input -> input.id().equals(own.topicId())));
      if (!continues) {
        List<String> names = writers.stream().map(SinkTransactionalId::connector).toList();
        previous.get().requireNoneOf(names, KafkaSinkConfig.TOPIC);
      }
    }
  }
}
