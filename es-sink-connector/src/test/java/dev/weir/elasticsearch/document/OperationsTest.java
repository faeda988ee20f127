package dev.weir.elasticsearch.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.elasticsearch.bulk.Operation;
import dev.weir.options.Settings;
import dev.weir.rows.RowType;
import dev.weir.rows.connect.JsonObject;
import dev.weir.rows.connect.StructBuilder;
import dev.weir.rows.read.ReadRules;
import dev.weir.rows.read.ValueReaders;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

class OperationsTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static DocumentOptions options(Map<String, String> options) {
    return new DocumentOptions(new Settings(DocumentOptions.define(new ConfigDef()), options));
  }

  private static SinkRecord record(Object key, Object value) {
    return new SinkRecord(
        "Plant", 2, null, key, value instanceof Struct struct ? struct.schema() : null, value, 7);
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  private static String shown(Map<String, String> options, SinkRecord record) {
    Operation operation = new Operations(options(options)).of(record);
    return operation.index()
        + " "
        + operation.id()
        + " "
        + (operation.document() == null
            ? "deleted"
            : new String(operation.document(), UTF_8).replace('"', '\''));
  }

  @Test
  void anIgnoredFieldStillServesTheIdAndTheIndexWhateverFormTheRowHas() {
    Map<String, String> options =
        Map.of(
            "index",
            "{topic}-{at|yyyy.MM.dd}-{m.site}",
            "id.fields",
            "id, none",
            "ignore.fields",
            "id, at, m, items.secret",
            "time.zone",
            "Asia/Tokyo");
    byte[] row =
        json(
            "{'id':'a_b','none':null,'at':'2024-05-20T16:00:00Z','m':{'site':'X'},'p':1.50,'items':[{'secret':1,'n':2}]}");
    RowType type =
        RowType.parse(
            "id string, none int, at timestamp_tz, m row<site string>, p decimal(4,2), items"
                + " array<row<secret int, n int>>");
    Struct struct =
        new StructBuilder(type)
            .build(new ValueReaders(ReadRules.DEFAULT).row(type).read(row, 0, row.length));
    for (Object value : List.of(row, new String(row, UTF_8), new JsonObject(row), struct)) {
      assertThat(shown(options, record(null, value)))
          .isEqualTo("plant-2024.05.21-x a\\_b_\\N {'none':null,'p':1.50,'items':[{'n':2}]}");
    }
  }

  @Property(seed = "2", tries = 500)
  void cuttingBytesGivesWhatWalkingAMapGives(@ForAll long seed, @ForAll boolean pretty)
      throws IOException {
    Random random = new Random(seed);
    Map<String, Object> row = randomObject(random, 3);
    List<String> ignored =
        Stream.of("a", "b", "c", "a.a", "a.c", "b.b", "c.a.b", "d.d")
            .filter(path -> random.nextInt(3) == 0)
            .toList();
    FieldRules rules = FieldRules.of(ignored, List.of());
    byte[] cut =
        RawDocument.write(
            (pretty ? JSON.writerWithDefaultPrettyPrinter() : JSON.writer()).writeValueAsBytes(row),
            rules,
            new Noted(0));
    assertThat(cut).doesNotContain('\n');
    assertThat(JSON.readTree(cut))
        .isEqualTo(JSON.readTree(ConnectDocument.write(null, row, rules, new Noted(0))));
  }

  private static Map<String, Object> randomObject(Random random, int depth) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (String name : List.of("a", "b", "a.a", "c", "d")) {
      switch (random.nextInt(depth == 0 ? 3 : 5)) {
        case 0 -> object.put(name, "é,\"}\n");
        case 1 -> object.put(name, random.nextInt());
        case 3 -> object.put(name, randomObject(random, depth - 1));
        case 4 -> object.put(name, List.of(1, randomObject(random, depth - 1)));
        default -> object.remove(name);
      }
    }
    return object;
  }

  @Test
  void differentPartsNeverShareAnId() {
    List<String> values =
        Arrays.asList(
            null,
            "",
            "_",
            "__",
            "\\",
            "\\N",
            "N",
            "null",
            "\\E",
            "a_",
            "_a",
            "é".repeat(300),
            "é".repeat(301));
    for (String delimiter : List.of("_", "__")) {
      DocumentIds ids = new DocumentIds(delimiter);
      assertThat(values)
          .map(a -> ids.of(Collections.singletonList(a)))
          .doesNotHaveDuplicates()
          .allMatch(id -> !id.isEmpty() && id.getBytes(UTF_8).length <= 512);
      assertThat(values)
          .flatMap(a -> values.stream().map(b -> ids.of(Arrays.asList(a, b))).toList())
          .doesNotHaveDuplicates();
    }
  }

  @Test
  void withNoIdFieldsAReplayStillMeetsItsOwnDocument() {
    SinkRecord record = record(json("{'k':1,'j':'x'}"), json("{}"));
    assertThat(shown(Map.of(), record)).isEqualTo("plant kafka:Plant:2:7 {}");
    record.headers().addString("weir.id", "sqs:m_1:0");
    assertThat(shown(Map.of(), record)).isEqualTo("plant sqs:m_1:0 {}");
    record.headers().addString("weir.op", "-D");
    assertThat(shown(Map.of(), record)).isEqualTo("plant 1_x deleted");
    assertThat(shown(Map.of("id.fields", "j"), record(json("{'k':1,'j':'x'}"), null)))
        .isEqualTo("plant x deleted");
  }

  @Test
  void aRecordThatCannotBecomeADocumentIsNamed() {
    assertThatThrownBy(() -> shown(Map.of("index", "{a}"), record(null, json("{'a':'x/_search'}"))))
        .hasMessageContaining("offset 7 of Plant-2")
        .hasMessageContaining("cannot name an index");
    assertThatThrownBy(() -> shown(Map.of("index", "{a}"), record(json("{'k':1}"), null)))
        .hasMessageContaining("a tombstone has only its key");
    assertThatThrownBy(() -> shown(Map.of("id.fields", "typo"), record(null, json("{'a':1}"))))
        .hasMessageContaining("none of id.fields");
    assertThatThrownBy(() -> shown(Map.of(), record(null, json("{}\n{'delete':{}}"))))
        .hasMessageContaining("more follows");
  }

  @Test
  void aMistakenOptionIsRefusedBeforeAnyRecord() {
    assertThatThrownBy(() -> options(Map.of("index", "a-{t|HH:mm}")))
        .hasMessageStartingWith("index: \"a-10:00\" cannot name");
    assertThatThrownBy(
            () ->
                options(Map.of("ignore.fields", "a.c"))
                    .requireColumns(RowType.parse("a array<row<b int>>")))
        .hasMessageStartingWith("ignore.fields: there is no column c");
  }
}
