package dev.weir.join;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.join.pack.Pack;
import dev.weir.join.pack.PackProcessor;
import dev.weir.join.plan.JoinType;
import dev.weir.reports.DeadLetter;
import dev.weir.reports.ProgressReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JoinTest {
  private static final String FIRST_MINUTE =
      "{'window_start':'2024-05-20T10:00:00','window_end':'2024-05-20T10:01:00',";

  private record Event(String topic, String id, Integer key, int second) {
    String json() {
      return "{'k':%s,'t':%d,'a':'%s','b':'%s'}".formatted(key, 1_716_199_200 + second, id, id);
    }
  }

  private static List<String> values(List<TestRecord<String, String>> records) {
    return records.stream().map(record -> record.value().replace('"', '\'')).toList();
  }

  @Property(seed = "11", tries = 36)
  void everyTypeEqualsANaiveModelWhateverTheOrderAndTheRedeliveries(
      @ForAll JoinType type, @ForAll boolean nullsMatch, @ForAll long seed) {
    Random random = new Random(seed);
    List<Event> events =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    new Event(
                        random.nextBoolean() ? "l" : "r",
                        "e" + i,
                        random.nextInt(6) == 0 ? null : random.nextInt(6),
                        random.nextInt(180)))
            .toList();
    List<Event> deliveries = new ArrayList<>(events);
    deliveries.addAll(events.subList(0, 10));
    Collections.shuffle(deliveries, random);
    try (JoinDriver join =
        new JoinDriver(
            Map.of(
                "type",
                type.name(),
                "null.keys.match",
                "" + nullsMatch,
                "select",
                type.pairs() ? "a, b" : "a, null as b"))) {
      deliveries.forEach(event -> join.send(event.topic(), event.id(), event.json()));
      List<TestRecord<String, String>> rows = join.finish();
      assertThat(values(rows))
          .map(
              row ->
                  row.replaceAll(".*start':'.{14}(..).*'a':'?(\\w+)'?,'b':'?(\\w+).*", "$1 $2 $3"))
          .containsExactlyInAnyOrderElementsOf(model(type, nullsMatch, events));
      assertThat(rows)
          .map(row -> new String(row.headers().lastHeader("weir.id").value(), UTF_8))
          .doesNotHaveDuplicates();
    }
  }

  private static List<String> model(JoinType type, boolean nullsMatch, List<Event> events) {
    List<String> rows = new ArrayList<>();
    for (Event event : events) {
      String minute = "0" + event.second() / 60 + " ";
      List<Event> partners =
          events.stream()
              .filter(
                  other ->
                      !other.topic().equals(event.topic())
                          && other.second() / 60 == event.second() / 60)
              .filter(
                  other ->
                      Objects.equals(other.key(), event.key())
                          && (nullsMatch || event.key() != null))
              .toList();
      if (event.topic().equals("r")) {
        if (partners.isEmpty() && Set.of(JoinType.FULL, JoinType.RIGHT).contains(type)) {
          rows.add(minute + "null " + event.id());
        }
      } else if (partners.isEmpty()
          ? Set.of(JoinType.FULL, JoinType.LEFT, JoinType.ANTI).contains(type)
          : type == JoinType.SEMI) {
        rows.add(minute + event.id() + " null");
      } else if (type != JoinType.ANTI) {
        partners.forEach(other -> rows.add(minute + event.id() + " " + other.id()));
      }
    }
    return rows;
  }

  @Test
  void aStarGivesTheKeyOnceAndPutsTheSideBeforeSharedNames() {
    try (JoinDriver join =
        new JoinDriver(Map.of("select", "*, a || '!' as loud", "right.where", "b <> 'no'"))) {
      join.send("l", "1", "{'k':1,'t':'2024-05-20 10:00:01','a':'x'}");
      join.send("r", "2", "{'k':1.0,'t':'2024-05-20 10:00:02','b':'y'}");
      join.send("r", "3", "{'k':1,'t':null,'b':'no'}");
      List<TestRecord<String, String>> rows = join.finish();
      assertThat(values(rows))
          .containsExactly(
              FIRST_MINUTE
                  + "'k':1.00,'left_t':'2024-05-20T10:00:01','a':'x','right_t':'2024-05-20T10:00:02','b':'y','loud':'x!'}");
      assertThat(rows.get(0).key()).isEqualTo("{\"k\":1}");
      assertThat(join.read("out.dead-letters")).isEmpty();
    }
  }

  @Test
  void oneTopicCanBeBothSides() {
    try (JoinDriver join =
        new JoinDriver(
            Map.of(
                "right.topic",
                "l",
                "left.where",
                "a is not null",
                "right.where",
                "b is not null"))) {
      join.send("l", "1", "{'k':1,'t':'2024-05-20 10:00','a':'x'}");
      join.send("l", "2", "{'k':1,'t':'2024-05-20 10:00','b':'y'}");
      assertThat(values(join.finish())).containsExactly(FIRST_MINUTE + "'a':'x','b':'y'}");
    }
  }

  @Test
  void whatCannotBeJoinedIsKeptRawWithItsReasonAndTheNextRunCarriesOn() {
    try (JoinDriver join = new JoinDriver(Map.of("select", "cast(a as int) as n"))) {
      List<String> bad =
          List.of(
              "{'k':'x'}",
              "{'k':1}",
              "{'t':'2030-01-01'}",
              "{'t':'2024-05-20 10:00','a':'x'}",
              "{'t':'2024-05-20 10:00:59','more':1}");
      bad.subList(0, 4).forEach(json -> join.send("l", json, json));
      assertThat(join.finish()).isEmpty();
      join.send("l", "late", bad.get(4));
      join.send("l", "next", "{'t':'2024-05-20 10:01','a':'7'}");
      assertThat(values(join.finish())).singleElement().asString().endsWith("'n':7}");
      List<TestRecord<String, String>> letters = join.read("out.dead-letters");
      assertThat(values(letters)).isEqualTo(bad);
      assertThat(letters)
          .map(letter -> DeadLetter.of(letter.headers()).kind().name())
          .containsExactly("UNREADABLE", "NULL_TIME", "FUTURE", "UNREADABLE", "LATE");
    }
  }

  @Test
  void reportsEachClosedWindowWithItsRows() {
    try (JoinDriver join = new JoinDriver(Map.of())) {
      join.send("l", "1", new Event("l", "1", 1, 0).json());
      join.send("r", "2", new Event("r", "2", 2, 1).json());
      join.finish();
      List<ProgressReport> reports =
          join.read("out.progress").stream()
              .map(record -> ProgressReport.parse(record.value().getBytes(UTF_8)))
              .toList();
      assertThat(reports)
          .flatMap(report -> report.join().closed())
          .containsExactly(new ProgressReport.Window(1_716_199_200_000L, 1_716_199_260_000L, 2));
      assertThat(reports.get(reports.size() - 1).state()).isEqualTo(ProgressReport.State.FINISHED);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1000000", "1", "0"})
  void anOpenPackIsSavedBeforeEachCommitWhateverTheCacheHolds(String cacheBytes) {
    try (JoinDriver join = new JoinDriver(Map.of("cache", cacheBytes))) {
      KeyValueStore<String, byte[]> saved = join.streams.getKeyValueStore(PackProcessor.STORE);
      for (int rows = 1; rows <= 3; rows++) {
        join.send("l", "e" + rows, new Event("l", "e", 1, 0).json());
        assertThat(Pack.decode(saved.get("pack-0")).sections().get(0).rows()).hasSize(rows);
      }
      join.finish();
      assertThat(saved.get("pack-0")).isNull();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select|t|both sides have t; write left.t or right.t
          select|left.k, right.k|two columns are named k
          select|zz|there is no column zz; left has k, t, a
          left.where|right.b = a|sees only the left side
          left.time|a|declare it timestamp
          right.key|b|cannot be compared
          right.key|k,b|has 2 columns
          topic|l|own inputs
          """)
  void aMistakeIsLaidOnItsOwnOption(String option, String value, String message) {
    assertThatThrownBy(() -> JoinDriver.config(Map.of(option, value)))
        .hasMessageStartingWith(option + ": ")
        .hasMessageContaining(message);
  }
}
