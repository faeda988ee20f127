package dev.weir.pipeline.edit;

import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.kafka.RecordByOffsetReader;
import dev.weir.kafka.StreamTopics;
import dev.weir.pipeline.edit.LastRunRecord.RunHost;
import dev.weir.pipeline.edit.LastRunRecord.StepSummary;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.model.StepName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;

/** Reads the state of earlier runs from Kafka, and applies the {@link PipelineEditRules}. */
public final class PipelineEditValidator {
  private final Pipeline pipeline;
  private final RunHost host;
  private final KafkaClientFactory kafka;
  private final KafkaAdmin admin;
  private final Optional<LastRunRecord> lastRun;
  private final PipelineEditRules rules;

  /**
   * Changes nothing. Call it before creating any of the pipeline's topics.
   *
   * @throws ConfigException if the pipeline would duplicate or strand rows
   */
  public PipelineEditValidator(
      Pipeline pipeline, RunHost host, KafkaClientFactory kafka, KafkaAdmin admin) {
    this.host = host;
    this.pipeline = pipeline;
    this.kafka = kafka;
    this.admin = admin;
    Set<String> topics = admin.listTopics();
    lastRun =
        topics.contains(LastRunRecord.topicOf(pipeline.name()))
            ? LastRunRecord.read(pipeline.name(), kafka, admin)
            : Optional.empty();
    Set<String> undrained =
        topics.stream()
            .filter(topic -> isRemovedStream(topic, topics) && hasUncommittedRows(topic))
            .collect(Collectors.toSet());
    Set<String> nonEmpty =
        pipeline.streams().stream()
            .flatMap(stream -> stream.writer().inputTopics().stream())
            .filter(topics::contains)
            .filter(topic -> admin.endOffsetsOrEmpty(topic).stream().anyMatch(end -> end > 0))
            .collect(Collectors.toSet());
    Map<String, StepSummary> steps = lastRun.map(LastRunRecord::steps).orElse(Map.of());
    boolean hostChanged = lastRun.filter(run -> run.host() != host).isPresent();
    rules = new PipelineEditRules(pipeline, steps, hostChanged, topics, nonEmpty, undrained);
    Optional<String> violation =
        new ReadModeSwitchRule(pipeline, steps, admin::committedOffsets, admin::hasMembers)
            .findViolation()
            .or(rules::findViolation);
    if (violation.isPresent()) {
      throw new ConfigException(violation.get());
    }
  }

  /** Rejects the removal of a source that holds rows. {@code stateDir} is empty on a cluster. */
  public void requireRemovable(Optional<Path> stateDir) {
    Optional<String> error = rules.findRemovalError(stateDir);
    if (error.isPresent()) {
      throw new ConfigException(error.get());
    }
  }

  /** The pipeline to run, in which sources know their previous paths. */
  public Pipeline pipeline() {
    return pipeline.mapWriters(rules::withPreviousPaths);
  }

  /** Extra options with which a connector's validation checks its destination. */
  public Map<String, String> validationOptions(String connector) {
    for (PipelineStream stream : pipeline.streams()) {
      for (Step sink : stream.sinks()) {
        if (sink.name().equals(connector)) {
          return rules.validationOptions(stream, sink);
        }
      }
    }
    return Map.of();
  }

  /** A note for each stream that this edit removes with undelivered rows. */
  public List<String> notes() {
    String note =
        " was removed with rows that its sinks have not committed; they stay in its topic, and are"
            + " delivered if you put it back";
    return rules.undrainedStreams().stream()
        .filter(rules.previousSteps()::containsKey)
        .sorted()
        .map(topic -> topic + note)
        .toList();
  }

  /** Stores the pipeline as the last run. Call it once its sinks have passed validation. */
  public void saveLastRun() {
    LastRunRecord current = new LastRunRecord(LastRunRecord.VERSION, host, rules.summaries());
    if (!lastRun.equals(Optional.of(current))) {
      current.write(pipeline.name(), kafka, admin);
    }
  }

  /** On an embedded broker, a stream of the same name in another pipeline counts too. */
  private boolean isRemovedStream(String topic, Set<String> topics) {
    if (!topic.matches("[^.]+\\.[^.]+") || !topics.contains(StreamTopics.progress(topic))) {
      return false;
    }
    StepName name = StepName.of(topic);
    boolean inFile =
        pipeline.streams().stream().anyMatch(stream -> stream.name().equals(name.stream()));
    return name.pipeline().equals(pipeline.name()) ? !inFile : inFile && pipeline.kafka().isEmpty();
  }

  private boolean hasUncommittedRows(String topic) {
    Map<TopicPartition, Long> ends =
        admin.listOffsets(
            admin.partitionsOf(List.of(topic)), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    try (RecordByOffsetReader reader = new RecordByOffsetReader(kafka)) {
      for (Map<TopicPartition, Long> committed : sinkOffsets(topic, ends.keySet())) {
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
          long from = committed.getOrDefault(end.getKey(), 0L);
          if (reader.readFirst(end.getKey(), from, end.getValue()).isPresent()) {
            return true;
          }
        }
      }
      return false;
    }
  }

  /** The committed offsets of each sink. Sinks that the last run omits are found by group. */
  private List<Map<TopicPartition, Long>> sinkOffsets(
      String topic, Set<TopicPartition> partitions) {
    Set<String> steps = lastRun.map(run -> run.steps().keySet()).orElse(Set.of());
    if (steps.contains(topic)) {
      return steps.stream()
          .filter(step -> step.startsWith(topic + "."))
          .map(sink -> admin.committedOffsets(StepName.of(sink).groupId()))
          .toList();
    }
    String prefix = StepName.of(topic + ".").groupId();
    List<Map<TopicPartition, Long>> offsets =
        admin.call(client -> client.listGroups().all()).stream()
            .map(GroupListing::groupId)
            .filter(group -> group.startsWith(prefix))
            .map(admin::committedOffsets)
            .filter(committed -> committed.keySet().stream().anyMatch(partitions::contains))
            .toList();
    // With no last run recorded, a sink may have run and never committed.
    return offsets.isEmpty() && lastRun.isEmpty() && !isReadAgain(topic)
        ? List.of(Map.of())
        : offsets;
  }

  /** Whether this pipeline's stream of that name reads all rows from their origin again. */
  private boolean isReadAgain(String topic) {
    return pipeline.streams().stream()
        .filter(stream -> stream.name().equals(StepName.of(topic).stream()))
        .map(PipelineStream::writer)
        .anyMatch(writer -> writer.isSource() && writer.asSource().rereadsRows(writer));
  }
}
