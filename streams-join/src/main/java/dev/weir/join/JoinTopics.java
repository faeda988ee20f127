package dev.weir.join;

import dev.weir.join.pack.PackStage;
import dev.weir.join.pack.PackStore;
import dev.weir.join.plan.JoinException;
import dev.weir.join.plan.Side;
import dev.weir.reports.SideTopics;
import dev.weir.reports.TopicReader;
import dev.weir.reports.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gets the cluster ready for a join. */
public final class JoinTopics {
  private static final Logger LOG = LoggerFactory.getLogger(JoinTopics.class);

  private JoinTopics() {}

  /** A join that does not fit its stored state is refused before anything is changed. */
  static void prepare(JoinConfig config) {
    String packs = packsOf(config);
    try (Topics topics = config.kafka().topics()) {
      boolean hasState = topics.exists(packs);
      requireFitsState(config, topics);
      create(config, topics);
      // An input may have gained partitions. Streams would refuse, but each has only its own packs.
      int needed = config.plan().topics().stream().mapToInt(topics::partitions).max().orElseThrow();
      if (hasState && topics.partitions(packs) < needed) {
        topics.grow(packs, needed);
      }
      // An instance that comes back under its name gets its old partitions, and no new ones.
      topics.removeMembersThatMiss(config.applicationId(), config.plan().topics());
      for (Side side : Side.BOTH) {
        config
            .start(side)
            .placeOnce(topics, config.applicationId(), config.plan().input(side).topic());
      }
    }
  }

  private static String packsOf(JoinConfig config) {
    return config.applicationId() + "-" + PackStage.STORE + "-changelog";
  }

  /** Refuses a join whose stored state, if it has any, was made under another definition. */
  public static void requireFitsState(JoinConfig config, Topics topics) {
    String changelog = packsOf(config);
    if (!topics.exists(changelog)) {
      return;
    }
    TopicPartition first = new TopicPartition(changelog, 0);
    long end = topics.ends(changelog, IsolationLevel.READ_COMMITTED).get(0);
    try (TopicReader reader = new TopicReader(config.kafka())) {
      reader
          .all(first, 0, end)
          .flatMap(record -> PackStore.definitionIn(record).stream())
          .findFirst()
          .ifPresent(config.plan()::requireSame);
    } catch (JoinException e) {
      throw new KafkaException(config.name() + ": " + e.getMessage(), e);
    }
  }

  private static void create(JoinConfig config, Topics topics) {
    List<NewTopic> needed = new ArrayList<>(SideTopics.of(config.topic(), Optional.empty()));
    needed.add(
        SideTopics.stream(
            config.topic(), Optional.of(config.plan().partitions()), Optional.empty(), Map.of()));
    config
        .auditTopic()
        .ifPresent(audit -> needed.add(SideTopics.auditTopic(audit, Optional.empty())));
    // An input that Weir writes may not exist yet, since connectors start in any order.
    for (String input : config.reportedTopics()) {
      if (!topics.exists(input)) {
        LOG.warn("the input {} does not exist, so it is made for a Weir source to write", input);
      }
      needed.add(SideTopics.stream(input, Optional.empty(), Optional.empty(), Map.of()));
      needed.addAll(SideTopics.of(input, Optional.empty()));
    }
    topics.create(needed);
  }
}
