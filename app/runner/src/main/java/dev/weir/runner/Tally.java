package dev.weir.runner;

import static java.util.stream.Collectors.joining;

import dev.weir.pipeline.Pipeline;
import dev.weir.pipeline.StepType;
import dev.weir.reports.DeadLetter;
import dev.weir.reports.ProgressFeed;
import dev.weir.reports.SideTopics;
import dev.weir.reports.TopicReader;
import dev.weir.reports.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/** What a run has done, from its streams' side topics. */
final class Tally {
  static final String NOTHING = "nothing new";

  private final Pipeline pipeline;
  private final ProgressFeed progress;
  private final Topics topics;
  private final TopicReader reader;
  private final String read;
  private final boolean bounded;
  private final Map<String, Long> earlierDeadLetters = new HashMap<>();

  /** Notes where the joins' dead letters stand, so it must be made before they start. */
  Tally(
      Pipeline pipeline,
      ProgressFeed progress,
      Topics topics,
      TopicReader reader,
      String read,
      boolean bounded) {
    this.bounded = bounded;
    this.pipeline = pipeline;
    this.progress = progress;
    this.topics = topics;
    this.reader = reader;
    this.read = read;
    for (Pipeline.DataStream stream : pipeline.streams()) {
      if (stream.writer().type() == StepType.JOIN) {
        earlierDeadLetters.put(stream.name(), end(stream, IsolationLevel.READ_UNCOMMITTED));
      }
    }
  }

  /** One line for each stream that has reported. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (Pipeline.DataStream stream : pipeline.streams()) {
      Map<String, Long> counts =
          progress
              .of(stream.topic())
              .counts(stream.writer().type() == StepType.JOIN && !bounded ? "" : read);
      String shown =
          counts.entrySet().stream()
              .filter(count -> count.getValue() > 0)
              .map(count -> String.format(Locale.ROOT, "%,d %s", count.getValue(), count.getKey()))
              .collect(joining(", "));
      lines.add(stream.name() + ": " + (shown.isEmpty() ? NOTHING : shown));
    }
    return lines;
  }

  /** Says which joins have set rows aside. Nobody asked for that, so it is a fault. */
  List<String> faults() {
    List<String> faults = new ArrayList<>();
    for (Pipeline.DataStream stream : pipeline.streams()) {
      Long from = earlierDeadLetters.get(stream.name());
      TopicPartition letters = new TopicPartition(SideTopics.deadLetters(stream.topic()), 0);
      if (from != null) {
        reader
            .first(letters, from, end(stream, IsolationLevel.READ_COMMITTED))
            .map(record -> DeadLetter.of(record.headers()))
            .ifPresent(
                first ->
                    faults.add(
                        "%s: rows that could not be joined are kept in %s; the first is %s (%s)"
                            .formatted(
                                stream.topic(), letters.topic(), first.id(), first.reason())));
      }
    }
    return faults;
  }

  private long end(Pipeline.DataStream stream, IsolationLevel isolation) {
    return topics.ends(SideTopics.deadLetters(stream.topic()), isolation).get(0);
  }
}
