package dev.weir.join.io;

import static java.util.Objects.requireNonNull;

import dev.weir.reports.Background;
import dev.weir.reports.KafkaAccess;
import dev.weir.reports.ProgressFeed;
import dev.weir.reports.ProgressReport;
import dev.weir.reports.TopicReader;
import dev.weir.reports.Topics;
import dev.weir.reports.Warnings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@link Inputs} from the cluster, kept fresh in the background. */
public final class KafkaInputs implements Inputs, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaInputs.class);
  private static final long SILENCE_MILLIS = 60_000;

  private final long started = System.currentTimeMillis();
  private final Warnings warnings = new Warnings(LOG);
  private final boolean waitsForSources;
  private final List<String> names;
  private final Optional<String> read;
  private final Topics topics;
  private final TopicReader reader;
  private final ProgressFeed progress;
  private final Background refresher;
  private volatile Map<String, Ends> ends;
  private volatile Map<String, Ends> finalEnds = Map.of();

  public KafkaInputs(
      KafkaAccess kafka, List<String> names, Optional<String> read, boolean waitsForSources) {
    this.waitsForSources = waitsForSources;
    this.names = names;
    this.read = read;
    topics = kafka.topics();
    try {
      ends = fetch(topics, names);
    } catch (KafkaException e) {
      topics.close();
      throw e;
    }
    reader = new TopicReader(kafka);
    progress = new ProgressFeed(kafka, names);
    refresher = new Background("watching the join's inputs", Duration.ofMillis(500), this::refresh);
  }

  /** Takes the topics' present ends for those of the bounded run. */
  public void finish() {
    finalEnds = fetch(topics, names);
  }

  @Override
  public Ends ends(String topic) {
    return requireNonNull(ends.get(topic));
  }

  @Override
  public Optional<ProgressReport.Source> caughtUp(String topic) {
    return progress.of(topic).caughtUp();
  }

  @Override
  public Optional<ConsumerRecord<byte[], byte[]>> first(
      TopicPartition partition, long from, long until) {
    return reader.first(partition, from, until);
  }

  @Override
  public Optional<String> boundedRead() {
    return read;
  }

  @Override
  public Optional<List<Long>> finalEnds(String topic) {
    return Optional.ofNullable(finalEnds.get(topic)).map(Ends::offsets);
  }

  @Override
  public void close() {
    refresher.close();
    progress.close();
    reader.close();
    topics.close();
  }

  private void refresh() {
    ends = fetch(topics, names);
    long since = System.currentTimeMillis() - SILENCE_MILLIS;
    for (String topic : waitsForSources && since > started ? names : List.<String>of()) {
      progress
          .of(topic)
          .silence(since)
          .ifPresent(
              cause ->
                  warnings.warn(
                      "the join's windows wait for "
                          + topic
                          + ": "
                          + cause
                          + ". A source reports only with kafka.* options; for any other writer set"
                          + " wait.for.source=false"));
    }
  }

  private static Map<String, Ends> fetch(Topics topics, List<String> names) {
    long now = System.currentTimeMillis();
    return names.stream()
        .collect(
            Collectors.toUnmodifiableMap(
                name -> name,
                name -> new Ends(topics.ends(name, IsolationLevel.READ_COMMITTED), now)));
  }
}
