package dev.weir.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.benchmarks.FlinkSqlRunner;
import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Eventually;
import dev.weir.it.support.Http;
import dev.weir.it.support.SharedServers;
import dev.weir.it.support.TestBroker;
import dev.weir.local.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs all six join types in Weir and in real Flink SQL, on the same two topics. */
@Tag("ci")
@Tag("extended")
class FlinkEqualityIT {
  private static final List<String> TYPES =
      List.of("full", "inner", "left", "right", "semi", "anti");
  private static final String LEFT = "k int, site string, x double, note string, t timestamp(3)";
  private static final String RIGHT = "k bigint, site string, price decimal(8,2), t timestamp(3)";
  private static final String LEFT_WHERE = "x > 1 or note like 'a%'";
  private static final String RIGHT_WHERE = "not (price in (1.5, 2.5))";
  private static final String LEFTS =
      "x, case when x > 5 then upper(note) else coalesce(note, '-') end as shown";
  private static final String PAIRS = LEFTS + ", price * 2 as twice";

  private final String name = BuiltArtifacts.uniqueName();
  private final TestBroker kafka = TestBroker.shared();

  @Test
  void everyTypeGivesFlinksRows(@TempDir Path folder) throws Exception {
    Random random = new Random(4);
    write(
        "l",
        3,
        random,
        () ->
            "\"x\":%s,\"note\":%s"
                .formatted(
                    orNull(random, random.nextInt(9) + ".25"),
                    orNull(random, "\"" + "aéz".charAt(random.nextInt(3)) + "b\"")));
    write("r", 2, random, () -> "\"price\":" + orNull(random, random.nextInt(9) + ".5"));
    TYPES.forEach(type -> kafka.createTopic(new NewTopic(name + "-flink." + type, 1, (short) 1)));

    Files.writeString(folder.resolve("p.yaml"), pipeline());
    Command.weir(folder, SharedServers.environment(Map.of()), "run", "--bounded", "p.yaml")
        .succeeds();
    try (ChildProcess flink =
        FlinkSqlRunner.start(
            statements(),
            Map.of("parallelism.default", "1"),
            List.of(("-Xmx1g " + Command.QUICK_START).split(" ")),
            BuiltArtifacts.WORK.resolve(name))) {
      Eventually.reaches(() -> !flink.isAlive());
    }

    for (String type : TYPES) {
      assertThat(rows(name + "." + type))
          .as(type)
          .hasSizeGreaterThan(100)
          .isEqualTo(rows(name + "-flink." + type));
    }
  }

  private static String orNull(Random random, String value) {
    return random.nextInt(12) == 0 ? "null" : value;
  }

  /** Rows in no order, with repeated and null keys, and with times on the windows' edges. */
  private void write(String side, int partitions, Random random, Supplier<String> rest) {
    kafka.createTopic(new NewTopic(name + side, partitions, (short) 1));
    kafka.write(
        Stream.generate(
                () ->
                    new ProducerRecord<String, String>(
                        name + side,
                        random.nextInt(partitions),
                        null,
                        "{\"k\":%s,\"site\":%s,%s,\"t\":\"%s\"}"
                            .formatted(
                                orNull(random, "" + random.nextInt(25)),
                                orNull(random, "\"s" + random.nextInt(3) + "\""),
                                rest.get(),
                                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                                    LocalDateTime.parse("2024-05-20T23:50:00")
                                        .plusSeconds(5L * random.nextInt(240))
                                        .minusNanos(1_000_000L * random.nextInt(2))))))
            .limit(2000)
            .toList());
  }

  private String pipeline() {
    String head =
        """
        name: %1$s
        kafka: {bootstrap.servers: "${env:KAFKA_BOOTSTRAP}"}
        streams:
          l: {source: {type: kafka, topic: %1$sl, schema: "%2$s"}}
          r: {source: {type: kafka, topic: %1$sr, schema: "%3$s"}}
        """
            .formatted(name, LEFT, RIGHT);
    String join =
        """
          %1$s:
            join:
              type: %1$s
              left: {stream: l, key: [k, site], time: t, where: "%2$s"}
              right: {stream: r, key: [k, site], time: t, where: "%3$s"}
              window: 1m
              window_offset: -15s
              select: k, %4$s
        """;
    return head
        + TYPES.stream()
            .map(type -> join.formatted(type, LEFT_WHERE, RIGHT_WHERE, pairs(type) ? PAIRS : LEFTS))
            .collect(joining());
  }

  private List<String> statements() {
    String kafkaOptions =
        "'connector'='kafka', 'format'='json', 'json.timestamp-format.standard'='ISO-8601',"
            + " 'properties.bootstrap.servers'='"
            + kafka.servers()
            + "'";
    List<String> statements = new ArrayList<>();
    for (String side : List.of("l", "r")) {
      statements.add(
          ("CREATE TABLE all_%s (%s, WATERMARK FOR t AS t - INTERVAL '1' DAY) WITH (%s,"
                  + " 'topic'='%s', 'scan.startup.mode'='earliest-offset',"
                  + " 'scan.bounded.mode'='latest-offset')")
              .formatted(side, side.equals("l") ? LEFT : RIGHT, kafkaOptions, name + side));
      statements.add(
          "CREATE VIEW %1$s AS SELECT * FROM TUMBLE(TABLE all_%1$s, DESCRIPTOR(t), INTERVAL '1' MINUTE, INTERVAL '-15' SECOND) WHERE %2$s"
              .formatted(side, side.equals("l") ? LEFT_WHERE : RIGHT_WHERE));
    }
    for (String type : TYPES) {
      statements.add(
          "CREATE TABLE out_%s (window_start timestamp(3), window_end timestamp(3), k bigint, x double, shown string%s) WITH (%s, 'topic'='%s')"
              .formatted(
                  type,
                  pairs(type) ? ", twice decimal(12,2)" : "",
                  kafkaOptions,
                  name + "-flink." + type));
    }
    statements.add(
        TYPES.stream()
            .map(type -> "INSERT INTO out_" + type + " " + query(type) + ";")
            .collect(joining(" ", "EXECUTE STATEMENT SET BEGIN ", " END")));
    return statements;
  }

  private static String query(String type) {
    String on =
        "l.k = r.k AND l.site = r.site AND l.window_start = r.window_start AND l.window_end ="
            + " r.window_end";
    return pairs(type)
        ? "SELECT COALESCE(l.window_start, r.window_start), COALESCE(l.window_end, r.window_end), COALESCE(l.k, r.k), %s FROM l %s JOIN r ON %s"
            .formatted(PAIRS, type, on)
        : "SELECT window_start, window_end, k, %s FROM l WHERE %s EXISTS (SELECT * FROM r WHERE %s)"
            .formatted(LEFTS, type.equals("anti") ? "NOT" : "", on);
  }

  private static boolean pairs(String type) {
    return !type.equals("semi") && !type.equals("anti");
  }

  /** Flink leaves a decimal's trailing zeros out, so numbers are compared by value. */
  private List<String> rows(String topic) {
    return kafka.values(topic).stream()
        .map(
            row ->
                Http.parse(row).properties().stream()
                    .map(
                        field ->
                            field.getKey()
                                + "="
                                + (field.getValue().isNumber()
                                    ? field.getValue().asDouble()
                                    : field.getValue()))
                    .collect(joining(" ")))
        .sorted()
        .toList();
  }
}
