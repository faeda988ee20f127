package dev.weir.kafkaconnector.source.read;

import dev.weir.kafka.KafkaAdmin;
import dev.weir.kafka.StreamTopics;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.options.InvalidOptionException;
import dev.weir.options.TypedConfig;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.errors.ConnectException;

/** Which topics the source reads, and for how long. */
public final class SourceTopicOptions {
  public static final String TOPICS = "source.topics";
  public static final String PATTERN = "topic.pattern";
  public static final String MODE = "mode";
  static final String DISCOVERY_INTERVAL = "discovery.interval";
  static final String ON_MISSING_RECORDS = "on.missing.records";

  /** The name of a stream's internal topic. The first group is the stream's topic. */
  private static final Pattern INTERNAL =
      Pattern.compile(
          "(.+)\\.(progress|audit-reports|start-offsets|dead-letters(\\.replayed)?|[^.]*-(changelog|repartition))");

  private enum TopicReadMode {
    STREAM,
    DRAIN
  }

  private enum MissingRecordsPolicy {
    FAIL,
    SKIP
  }

  private final TypedConfig config;
  private final String target;
  private final Optional<Pattern> pattern;
  private final Set<String> ownStreams = ConcurrentHashMap.newKeySet();

  /** {@code target} is the topic that the source writes. */
  public SourceTopicOptions(TypedConfig config, String target) {
    this.config = config;
    this.target = target;
    pattern = config.optional(PATTERN).map(Pattern::compile);
    if (pattern.isPresent() != listed().isEmpty()) {
      throw pattern.isPresent()
          ? new InvalidOptionException(
              PATTERN, "replaces a list of topics; set only one of the two")
          : new InvalidOptionException(PATTERN, "is needed if no topic is named");
    }
    listed().forEach(topic -> StreamTopics.nameValidator().ensureValid(TOPICS, topic));
  }

  public static ConfigDef define(ConfigDef definition) {
    return new ConfigDefBuilder(definition)
        .list(TOPICS, "")
        .high("The topics to read. In a Connect config, `topic` is the topic to write.")
        .parsed(PATTERN, null, Pattern::compile)
        .high("In place of `topic`: a regular expression that a topic's whole name must match.")
        .duration(DISCOVERY_INTERVAL, "1s", "100ms", "20s")
        .low(
            "How often a copy looks for new topics, partitions and end offsets. The watermark of a"
                + " join or a query waits for this.")
        .choice(ON_MISSING_RECORDS, "fail", MissingRecordsPolicy.class)
        .low(
            "What a copy does if Kafka has deleted records that it has not read: `fail` stops the"
                + " source, and `skip` continues with the records that are left.")
        .choice(MODE, "stream", TopicReadMode.class)
        .low("`stream` reads until it is stopped. `drain` reads what is there when a task starts.")
        .build();
  }

  /** The topics that are named one by one. */
  public List<String> listed() {
    return config.getList(TOPICS).stream().distinct().toList();
  }

  /** Throws if the cluster does not answer, or lacks a topic that is named. */
  public void requireReadable(KafkaAdmin admin) {
    var unused = pattern.isPresent() ? admin.listTopics() : admin.partitionsOf(listed());
  }

  /**
   * The topics to read. They never include the pipeline's own, or it would copy its copy. On
   * another cluster, topics of the same names are not its own.
   */
  List<String> select(Supplier<Set<String>> topics, boolean onPipelineCluster) {
    if (pattern.isPresent()) {
      Set<String> existing = topics.get();
      return existing.stream()
          .filter(pattern.get().asMatchPredicate())
          .filter(topic -> !(onPipelineCluster && isOwn(topic, existing)))
          .toList();
    } else if (onPipelineCluster && listed().contains(target)) {
      throw new ConnectException(
          target + " is also the topic of this stream; give the stream another name");
    }
    return listed();
  }

  private boolean isOwn(String topic, Set<String> existing) {
    Matcher internal = INTERNAL.matcher(topic);
    return topic.startsWith(pipelinePrefix() + "_")
        || (topic.startsWith(pipelinePrefix()) && StreamTopics.connectorOfState(topic).isPresent())
        || isOwnStream(topic, existing)
        || (internal.matches() && isOwnStream(internal.group(1), existing));
  }

  /**
   * One name proves nothing, since anyone may have a topic {@code shop.jobs.progress}. Weir creates
   * at least two internal topics for a stream at once. It deletes them one by one, so a stream is
   * remembered.
   */
  private boolean isOwnStream(String topic, Set<String> existing) {
    List<String> internal =
        List.of(
            StreamTopics.progress(topic),
            StreamTopics.deadLetters(topic),
            StreamTopics.audit(topic));
    if (topic.startsWith(pipelinePrefix())
        && internal.stream().filter(existing::contains).count() > 1) {
      ownStreams.add(topic);
    }
    return topic.equals(target) || ownStreams.contains(topic);
  }

  private String pipelinePrefix() {
    return target.replaceFirst("\\..*", "") + ".";
  }

  Duration discoveryInterval() {
    return config.duration(DISCOVERY_INTERVAL);
  }

  boolean skipsMissingRecords() {
    return config.choice(ON_MISSING_RECORDS, MissingRecordsPolicy.class)
        == MissingRecordsPolicy.SKIP;
  }

  boolean drains() {
    return config.choice(MODE, TopicReadMode.class) == TopicReadMode.DRAIN;
  }
}
