package dev.weir.cluster;

import static dev.weir.cluster.connect.ConnectClient.forEachParallel;

import dev.weir.cluster.connect.ClusterException;
import dev.weir.cluster.connect.ConnectClient;
import dev.weir.cluster.connect.DeployedConnector;
import dev.weir.cluster.connect.DeployedConnector.StepState;
import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.KafkaClientFactory;
import dev.weir.kafka.PeriodicThread;
import dev.weir.kafka.StreamTopics;
import dev.weir.pipeline.model.ConnectorConfigBuilder;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.SharedReader;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.model.StepName;
import dev.weir.pipeline.spi.SharedSourceDescriptor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.kafka.common.config.ConfigException;

/**
 * Removes streams from a cluster. It reports what it removes to {@code log}, and what it has to
 * leave to {@code warn}.
 */
public record StreamRemover(
    Pipeline pipeline, ConnectClient connect, Consumer<String> log, Consumer<String> warn) {
  private static final int MAX_ATTEMPTS = 30;
  private static final int MAX_DELETED_UNPAUSED = 40;

  /** How long an SQS source takes to notice a pause. */
  private static final Duration PAUSE_DELAY = Duration.ofSeconds(5);

  /**
   * Removes the connectors. Topics and offsets stay, so a later apply resumes. A shared reader that
   * other streams use keeps writing these streams too, because they would otherwise miss changes.
   */
  public void removeConnectors(StreamSelection selection) {
    requireRemovable(selection);
    pauseIfMany(selection.withExclusiveReaders().connectors());
    deleteConnectors(selection);
  }

  /**
   * A worker stops only 8 tasks at a time, and each first finishes its long poll or its fetch.
   * Paused tasks start no new ones, so they all wait at the same time. Only speed depends on this.
   */
  private void pauseIfMany(List<DeployedConnector> connectors) {
    List<String> running =
        connectors.stream()
            .filter(connector -> connector.state() == StepState.RUNNING)
            .sorted(Comparator.comparing(connector -> connector.stepName().isSink()))
            .map(DeployedConnector::name)
            .toList();
    if (running.size() > MAX_DELETED_UNPAUSED) {
      forEachParallel(running, connect::pause);
      PeriodicThread.sleep(PAUSE_DELAY);
    }
  }

  private void deleteConnectors(StreamSelection selection) {
    for (boolean sinks : List.of(false, true)) {
      List<DeployedConnector> batch =
          selection.withExclusiveReaders().connectors().stream()
              .filter(connector -> connector.stepName().isSink() == sinks)
              .toList();
      forEachParallel(batch, connector -> connect.delete(connector.name()));
      batch.forEach(connector -> log.accept("- connector " + connector.name()));
    }
  }

  /** Also deletes offsets and topics. Empty {@code names} means the streams in the file. */
  public void removeAll(List<String> names, KafkaClientFactory kafka, KafkaAdmin admin) {
    StreamSelection selection =
        StreamSelection.of(pipeline, connect, names, orphanedStreams(admin)::contains)
            .withExclusiveReaders();
    Set<String> streams =
        new TreeSet<>(
            names.isEmpty()
                ? pipeline.streams().stream().map(PipelineStream::name).toList()
                : names);
    List<PipelineStream> managed =
        pipeline.managedStreams().stream()
            .filter(stream -> streams.contains(stream.name()))
            .toList();
    requireNoDependentOperator(streams, managed.stream().map(PipelineStream::topic).toList());
    requireRemovable(selection);
    selection.readers().stream()
        .filter(reader -> !selection.connectors().contains(reader))
        .forEach(reader -> removeFromReader(reader, streams));
    forEachParallel(selection.connectorNames(), connect::stop);
    connect.awaitState(selection.connectorNames(), Set.of(StepState.STOPPED, StepState.FAILED));
    forEachParallel(
        selection.connectors().stream()
            .filter(connector -> !connector.stepName().isSink())
            .filter(writer -> streams.contains(writer.stepName().stream()))
            .toList(),
        writer -> connect.resetOffsets(writer.name()));
    Set<String> existing = admin.listTopics();
    forEachParallel(
        managed.stream()
            .filter(stream -> existing.contains(StreamTopics.progress(stream.topic())))
            .map(PipelineStream::writer)
            .filter(step -> step.isSource() && step.asSource().needsOffsetReset(step))
            .filter(source -> !selection.connectorNames().contains(source.name()))
            .filter(source -> !selection.unmanaged().contains(source.name()))
            .toList(),
        this::resetDeletedSource);
    selection.connectors().stream()
        .filter(reader -> reader.isSharedReader() && streams.containsAll(reader.streams()))
        .forEach(
            reader ->
                releaseReader(
                    typeOf(reader), reader.config(), () -> connect.resetOffsets(reader.name())));
    pipeline.sharedReaders().stream()
        .filter(reader -> streams.containsAll(reader.streams()))
        .map(SharedReader::step)
        .filter(
            reader ->
                !selection.connectorNames().contains(reader.name())
                    && !selection.unmanaged().contains(reader.name()))
        .filter(
            reader ->
                existing.stream()
                    .anyMatch(
                        topic -> reader.type().ownerOf(topic).equals(Optional.of(reader.name()))))
        .forEach(
            reader ->
                releaseReader(
                    (SharedSourceDescriptor) reader.type(),
                    reader.options(),
                    () -> {
                      createStopped(reader);
                      resetAndDelete(reader);
                    }));
    deleteConnectors(selection);
    deleteTopics(selection, streams, kafka, admin);
    for (String name : orphanedStreams(admin)) {
      warn.accept(name + " is not in the file, so its topics stay; name it with --stream");
    }
  }

  private void deleteTopics(
      StreamSelection selection, Set<String> streams, KafkaClientFactory kafka, KafkaAdmin admin) {
    Set<String> readers = new TreeSet<>();
    selection.connectors().stream()
        .filter(reader -> reader.isSharedReader() && streams.containsAll(reader.streams()))
        .forEach(reader -> readers.add(reader.name()));
    pipeline.sharedReaders().stream()
        .filter(reader -> streams.containsAll(reader.streams()))
        .forEach(reader -> readers.add(reader.step().name()));
    // A source that kept its offsets would not fill its new topic, so they go before the topics.
    String runOffsets = Pipeline.runOffsetsTopic(pipeline.name());
    Set<String> sources = new TreeSet<>(readers);
    streams.forEach(stream -> sources.add(pipeline.name() + "." + stream));
    sources.removeAll(selection.unmanaged());
    if (admin.topicExists(runOffsets)
        && new RunOffsetRemover(runOffsets, kafka, admin).remove(sources)
        && pipeline.streams().stream().allMatch(stream -> streams.contains(stream.name()))) {
      admin.deleteTopics(List.of(runOffsets));
      log.accept("- topic " + runOffsets);
    }
    deleteResources(
            new OwnedTopicsAndGroups(pipeline, streams, readers, selection.unmanaged()), admin)
        .forEach(topic -> log.accept("- topic " + topic));
  }

  /** A reset makes a reader drop what it keeps on its server, such as a replication slot. */
  private void releaseReader(
      SharedSourceDescriptor type, Map<String, String> config, Runnable reset) {
    type.manualCleanup(config)
        .ifPresent(
            advice -> {
              try {
                reset.run();
              } catch (ClusterException e) {
                warn.accept(e.getMessage() + "; " + advice);
              }
            });
  }

  private SharedSourceDescriptor typeOf(DeployedConnector reader) {
    return (SharedSourceDescriptor)
        pipeline.types().findByConnector(reader.className()).orElseThrow();
  }

  private void removeFromReader(DeployedConnector reader, Set<String> streams) {
    connect.putConfig(reader.name(), typeOf(reader).withoutStreams(reader.config(), streams));
    connect.awaitState(
        List.of(reader.name()), EnumSet.complementOf(EnumSet.of(StepState.STARTING)));
    log.accept("~ connector " + reader.name());
  }

  /** Connect resets offsets only for an existing connector, so this recreates it, stopped. */
  private void resetDeletedSource(Step source) {
    try {
      createStopped(source);
    } catch (ClusterException e) {
      warn.accept("a source keeps its offsets, so it will not start over: " + e.getMessage());
      return;
    }
    resetAndDelete(source);
  }

  private void createStopped(Step source) {
    connect.create(
        source.name(), ConnectorConfigBuilder.build(source, pipeline.kafka()), StepState.STOPPED);
  }

  private void resetAndDelete(Step source) {
    try {
      connect.awaitState(List.of(source.name()), Set.of(StepState.STOPPED));
      connect.resetOffsets(source.name());
    } finally {
      connect.delete(source.name());
    }
  }

  /** Repeats, because a stopping task stays in its group and may recreate an internal topic. */
  private static Set<String> deleteResources(OwnedTopicsAndGroups owned, KafkaAdmin admin) {
    Set<String> removed = new TreeSet<>();
    for (int attempt = 0; ; attempt++) {
      var listings = admin.call(client -> client.listGroups().all());
      List<String> groups =
          owned.groupsToDelete(listings.stream().map(group -> group.groupId()).toList());
      List<String> topics = owned.topicsToDelete(admin.listTopics());
      if (groups.isEmpty() && topics.isEmpty()) {
        return removed;
      } else if (attempt == MAX_ATTEMPTS) {
        throw new ClusterException(
            "something else still uses " + String.join(", ", groups.isEmpty() ? topics : groups));
      } else if (groups.isEmpty()) {
        admin.deleteTopics(topics);
        removed.addAll(topics);
      } else {
        admin.deleteGroups(groups);
      }
      PeriodicThread.sleep(Duration.ofSeconds(1));
    }
  }

  /** The streams that are no longer in the file, but whose internal topics still exist. */
  private Set<String> orphanedStreams(KafkaAdmin admin) {
    Set<String> streams = new TreeSet<>();
    for (String topic : admin.listTopics()) {
      if (topic.startsWith(pipeline.name() + ".")) {
        String stream = StepName.of(topic).stream();
        String streamTopic = pipeline.name() + "." + stream;
        if (List.of(StreamTopics.progress(streamTopic), StreamTopics.deadLetters(streamTopic))
            .contains(topic)) {
          streams.add(stream);
        }
      }
    }
    pipeline.streams().forEach(stream -> streams.remove(stream.name()));
    return streams;
  }

  private void requireRemovable(StreamSelection selection) {
    List<String> errors = new ArrayList<>();
    for (PipelineStream stream : pipeline.streams()) {
      Step step = stream.writer();
      if (step.isSource() && selection.streams().contains(stream.name())) {
        List<String> paths = step.asSource().paths(step, List.of());
        step.asSource().removalError(step.name(), paths, Optional.empty()).ifPresent(errors::add);
      }
    }
    ClusterException.throwIfAny(errors);
  }

  private void requireNoDependentOperator(Set<String> streams, List<String> removedTopics) {
    for (PipelineStream stream : pipeline.streams()) {
      for (String input : stream.writer().inputTopics()) {
        if (!streams.contains(stream.name()) && removedTopics.contains(input)) {
          throw new ConfigException(
              "the %s %s reads %s; name it with --stream too, or remove it from the file"
                  .formatted(stream.writer().type(), stream.name(), input));
        }
      }
    }
  }
}
