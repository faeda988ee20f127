package dev.weir.kafkaconnector.source.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.options.TypedConfig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

class SourceTopicOptionsTest {
  private static List<String> select(String option, String value, String existing, boolean own) {
    var config = new TypedConfig(SourceTopicOptions.define(new ConfigDef()), Map.of(option, value));
    return new SourceTopicOptions(config, "shop.all")
        .select(() -> Set.of(existing.split(" ")), own);
  }

  @Test
  void aPatternNeverMatchesThePipelinesOwnTopics() {
    String topics =
        "shop.all shop.all.progress shop.all.dead-letters shop.all.dead-letters.replayed"
            + " shop.all.start-offsets shop.sum shop.sum.progress shop.sum.join-shuffle-repartition"
            + " shop.sum.dead-letters shop.raw.dead-letters shop.sum.out.connector-state"
            + " shop.raw.audit-reports shop._offsets shop.db.orders shop.users myshop.a";
    assertThat(select("topic.pattern", "shop\\..*", topics, true))
        .containsExactlyInAnyOrder("shop.db.orders", "shop.users");
  }

  @Test
  void aPatternMatchesOthersTopicsThatAreOnlyNamedLikeWeirs() {
    String others = "shop.x shop.x.progress shop.y.dead-letters shop.z.price-changelog";
    assertThat(select("topic.pattern", "shop\\..*", "shop.all shop.all.progress " + others, true))
        .containsExactlyInAnyOrder(others.split(" "));
  }

  @Test
  void aStreamThatIsBeingDeletedStaysThePipelinesOwn() {
    ConfigDef definition = SourceTopicOptions.define(new ConfigDef());
    var options =
        new SourceTopicOptions(new TypedConfig(definition, Map.of("topic.pattern", ".*")), "a.all");
    assertThat(options.select(() -> Set.of("a.b.progress", "a.b.dead-letters"), true)).isEmpty();
    assertThat(options.select(() -> Set.of("a.b.progress"), true)).isEmpty();
  }

  @Test
  void aPatternMatchesTheirNamesakesOnAnotherCluster() {
    assertThat(select("topic.pattern", "shop\\..*", "shop.all shop.db.progress a", false))
        .containsExactlyInAnyOrder("shop.all", "shop.db.progress");
  }

  @Test
  void theStreamsOwnNameMayBeListedOnlyForAnotherCluster() {
    assertThat(select("source.topics", "shop.all", "", false)).containsExactly("shop.all");
    assertThatThrownBy(() -> select("source.topics", "shop.all", "", true))
        .hasMessageContaining("also the topic of this stream");
  }
}
