package dev.weir.capture.route;

import static java.util.stream.Collectors.toSet;

import dev.weir.capture.CaptureReaderOptions;
import dev.weir.capture.CaptureStreamOptions;
import dev.weir.capture.state.SnapshotGeneration;
import dev.weir.capture.state.StreamStateStore;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.kafka.KafkaAdmin;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;

/** All streams of a running reader. */
public final class CapturedStreams {
  private final CaptureReaderOptions options;
  private final CompactedStateTopic stateTopic;
  private final List<CapturedStream> streams;
  private final Map<CapturedStream, SnapshotGeneration> generations = new LinkedHashMap<>();

  public CapturedStreams(CaptureReaderOptions options, CompactedStateTopic stateTopic) {
    this.options = options;
    this.stateTopic = stateTopic;
    streams = options.streams().stream().map(each -> new CapturedStream(each, stateTopic)).toList();
  }

  public CaptureProgressReporter startReporting() {
    return new CaptureProgressReporter(options, streams);
  }

  /** Looks up the streams' topics. Each session starts with this. */
  public void findGenerations() {
    try (KafkaAdmin admin = options.kafka().admin()) {
      Set<String> existing = admin.listTopics();
      for (CapturedStream stream : streams) {
        String topic = stream.options().topic();
        String topicId = existing.contains(topic) ? admin.topicId(topic) : null;
        generations.put(stream, new SnapshotGeneration(stream.options().generation(), topicId));
      }
    }
  }

  /**
   * Throws unless every stream starts with a snapshot anyway, which makes a gap in the log
   * harmless.
   */
  public void requireNoneStarted(String gap) {
    for (Map.Entry<CapturedStream, SnapshotGeneration> entry : generations.entrySet()) {
      if (entry.getKey().state().hasStarted(entry.getValue())) {
        throw new ConnectException(
            gap
                + ". To start over with a snapshot, give all of the connection's streams a new"
                + " generation. Rows that were deleted meanwhile then stay in the sinks; to be rid"
                + " of them, give each stream a new name, fresh_start: true and an empty"
                + " destination instead");
      }
    }
  }

  /**
   * Brings the stored state up to date. With no position in the log, every table needs a snapshot.
   */
  public TableRouter start(boolean noPosition) {
    StreamStateStore.retainStreams(
        stateTopic, options.streams().stream().map(CaptureStreamOptions::name).collect(toSet()));
    generations.forEach((stream, generation) -> stream.start(generation, noPosition));
    return new TableRouter(streams);
  }
}
