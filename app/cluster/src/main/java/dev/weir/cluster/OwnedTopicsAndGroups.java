package dev.weir.cluster;

import dev.weir.audit.deadletter.DeadLetterReader;
import dev.weir.kafka.StreamTopics;
import dev.weir.kafka.retry.RetryReport;
import dev.weir.pipeline.edit.LastRunRecord;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.StepName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the topics and consumer groups that belong to some of a pipeline's streams.
 *
 * <p>A name alone proves nothing, because anyone may have a topic {@code web.clicks}. A topic
 * belongs to a stream only if its progress topic exists too, so that one is deleted last.
 *
 * @param readers the names of the shared readers that only these streams use
 * @param unmanaged the names of the connectors that the pipeline did not create
 */
record OwnedTopicsAndGroups(
    Pipeline pipeline, Set<String> streams, Set<String> readers, Set<String> unmanaged) {
  /** Returns the topics to delete next. Call it again until it returns none. */
  List<String> topicsToDelete(Set<String> existing) {
    List<String> owned = new ArrayList<>();
    for (StepName stream : writers()) {
      String topic = stream.toString();
      String deadLetters = StreamTopics.deadLetters(topic);
      List<String> candidates = new ArrayList<>();
      Collections.addAll(
          candidates,
          deadLetters,
          DeadLetterReader.markerTopic(deadLetters),
          StreamTopics.startOffsets(topic),
          StreamTopics.connectorState(topic),
          StreamTopics.audit(topic));
      if (existing.contains(StreamTopics.progress(topic))) {
        candidates.add(topic);
        String stateTopics = Pattern.quote(stream.groupId()) + "-[a-z-]+-(changelog|repartition)";
        existing.stream().filter(name -> name.matches(stateTopics)).forEach(candidates::add);
      }
      Predicate<String> isOwnSink =
          sink -> sink.startsWith(topic + ".") && !unmanaged.contains(sink);
      existing.stream().filter(name -> ownersOf(name).anyMatch(isOwnSink)).forEach(candidates::add);
      candidates.removeIf(name -> !existing.contains(name) || isExternal(name));
      owned.addAll(
          candidates.isEmpty() && !isExternal(topic)
              ? List.of(StreamTopics.progress(topic))
              : candidates);
    }
    existing.stream()
        .filter(name -> ownersOf(name).anyMatch(readers::contains))
        .forEach(owned::add);
    if (pipeline.streams().stream().allMatch(stream -> streams.contains(stream.name()))) {
      owned.add(LastRunRecord.topicOf(pipeline.name()));
      owned.add(RetryReport.topicOf(pipeline.name()).name());
    }
    return owned.stream().filter(existing::contains).toList();
  }

  List<String> groupsToDelete(Collection<String> existing) {
    List<String> owned = new ArrayList<>();
    for (StepName stream : writers()) {
      String sinkPrefix =
          new StepName(stream.pipeline(), stream.stream(), Optional.of("")).groupId();
      for (String group : existing) {
        String sink = group.startsWith(sinkPrefix) ? group.substring(sinkPrefix.length()) : "";
        if (group.equals(stream.groupId())
            || (sink.matches("[a-z0-9-]+") && !unmanaged.contains(stream + "." + sink))) {
          owned.add(group);
        }
      }
    }
    return owned;
  }

  private List<StepName> writers() {
    return streams.stream()
        .map(stream -> new StepName(pipeline.name(), stream, Optional.empty()))
        .filter(name -> !unmanaged.contains(name.toString()))
        .toList();
  }

  /** The name of the connector that created this topic for its own use, if any. */
  private Stream<String> ownersOf(String topic) {
    return Stream.concat(
        StreamTopics.connectorOfState(topic).stream(),
        pipeline.types().all().stream().flatMap(type -> type.ownerOf(topic).stream()));
  }

  private boolean isExternal(String topic) {
    return pipeline.streams().stream()
        .anyMatch(stream -> stream.isExternal() && stream.topic().equals(topic));
  }
}
