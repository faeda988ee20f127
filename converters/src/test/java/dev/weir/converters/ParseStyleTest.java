package dev.weir.converters;

import static dev.weir.converters.Decoding.shown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rows.DecodeException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParseStyleTest {
  private static List<String> read(
      String style, String invalid, String format, String schema, String message) {
    return shown(
        Map.of(
            "parse.style",
            style,
            "invalid.values",
            invalid,
            "format",
            format,
            "schema",
            schema,
            "text.header",
            "none"),
        message.replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          int => 1.9 => 1
          bigint => -1.9 => -1
          int => 1e-999999999 => 0
          int => '1.9' => null
          int => 3000000000 => null
          int => {'a':[1]} => null
          tinyint => 1.9 => null
          decimal(4,2) => 1.005 => 1.01
          decimal(4,2) => '-0.005' => -0.01
          decimal(4,2) => 99.999 => null
          decimal(4,2) => 1e999999999 => null
          boolean => 1 => false
          boolean => ' TRUE' => true
          date => 'soon' => null
          array<int> => [1,'x',3] => [1,null,3]
          array<int> => 5 => null
          map<string,int> => {'a':'x','b':2} => {'a':null,'b':2}
          row<a int, b int> => {'a':'x','B':2} => {'a':null,'b':null}
          row<a int not null, b array<int>> => {'a':'x','b':[1]} => null
          """)
  void flinksStyleConvertsWhatFlinkDoesAndTheRestOfTheRowSurvivesABadValue(
      String type, String json, String value) {
    assertThat(
            read("flink", "set_null", "json", "v " + type + ", n int", "{'v':" + json + ",'n':7}"))
        .containsExactly("- {'v':" + value + ",'n':7}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          flink => error => json => v int => {'v':'x'} => "x" is not an int
          flink => set_null => json => v int not null => {'v':'x'} => "x" is not an int
          flink => set_null => json => v array<int> => {'v':[1,} => invalid JSON
          flink => set_null => text => a int => 1,2 => it has 2 fields
          seatunnel => error => json => v decimal(4,2) => {'v':1.005} => more fraction digits
          """)
  void rejectsTheMessage(
      String style, String invalid, String format, String schema, String message, String reason) {
    assertThatThrownBy(() -> read(style, invalid, format, schema, message))
        .isInstanceOf(DecodeException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "timestamp, 9999-12-31T10:00:00.123456000, 9999-12-31T10:00:00.123456",
    "timestamp(6), 2024-05-20T10:00:00.123456789, 2024-05-20T10:00:00.123456",
    "timestamp(9), 2024-05-20T10:00:00.123456789, 2024-05-20T10:00:00.123456789"
  })
  void dropsDigitsOnlyAsDeclared(String type, String text, String value) {
    assertThat(read("seatunnel", "error", "json", "v " + type, "{'v':'" + text + "'}"))
        .containsExactly("- {'v':'" + value + "'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '~',
      textBlock =
          """
          json => timestamp => {'v':'2024-05-20T10:00:00.123456001'}
          json => timestamp_tz => {'v':1716199200123456789}
          json => timestamp => {'v':1716199200.1234567}
          json => array<row<t time>> => {'v':[{'t':'10:00:00.1234567'}]}
          text => time => 10:00:00.1234567
          text => timestamp => 20240520100000.1234567
          canal_json => timestamp => {'type':'INSERT','data':[{'v':'2024-05-20 10:00:00.1234567'}]}
          debezium_json => timestamp => {'op':'c','after':{'v':1716199200123456789}}
          """)
  void onlySeaTunnelsStyleRejectsDigitsThatTheDefaultPrecisionDrops(
      String format, String type, String message) {
    assertThatThrownBy(() -> read("seatunnel", "error", format, "v " + type, message))
        .hasMessageContaining("(9)\" to keep them");
    for (String style : List.of("weir", "flink")) {
      assertThat(read(style, "error", format, "v " + type, message))
          .singleElement()
          .asString()
          .containsPattern("\\.123456\\D");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "NanoTimestamp, 1716199200123456789",
    "IsoTimestamp, \"2024-05-20T10:00:00.123456789Z\"",
    "ZonedTimestamp, \"2024-05-20T10:00:00.123456789Z\""
  })
  void keepsTheNanosecondsOfAnEventWithItsOwnSchema(String type, String value) {
    String event =
        ("{'schema':{'fields':[{'field':'after','fields':[{'field':'v','name':'io.debezium.time.%s'}]}]},"
             + "'payload':{'op':'c','after':{'v':%s}}}")
            .formatted(type, value);
    assertThat(read("weir", "error", "debezium_json", "v timestamp(9)", event))
        .singleElement()
        .asString()
        .contains("2024-05-20T10:00:00.123456789");
    assertThatThrownBy(() -> read("seatunnel", "error", "debezium_json", "v timestamp", event))
        .hasMessageContaining("(9)\" to keep them");
  }

  @ParameterizedTest
  @CsvSource({"flink", "seatunnel"})
  void anObjectWithNoColumnAndALineOfDelimitersAreRows(String style) {
    assertThat(read(style, "error", "json", "id int", "{'ID':1}")).containsExactly("- {'id':null}");
    assertThat(read(style, "error", "text", "a int, b int", ",\n\n1,2"))
        .containsExactly("- {'a':null,'b':null}", "- {'a':1,'b':2}");
  }

  @ParameterizedTest
  @CsvSource({"flink", "seatunnel"})
  void aRepeatedFieldHasItsLastValue(String style) {
    assertThat(read(style, "error", "json", "a int, b int", "{'a':1,'a':2,'b':3}"))
        .containsExactly("- {'a':2,'b':3}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          json => timestamp => '2024-05-20 10:00:00.5' => true
          json => timestamp => '2024-05-20T10:00:00' => false
          json => timestamp => '2024-05-20 10:00' => false
          json => timestamp => 1716199200000 => false
          json => timestamp_tz => '2024-05-20 10:00:00Z' => true
          json => timestamp_tz => '2024-05-20 10:00:00' => false
          json_iso_8601 => timestamp => '2024-05-20T10:00' => true
          json_iso_8601 => timestamp => '2024-05-20 10:00:00' => false
          json_iso_8601 => timestamp_tz => '2024-05-20T10:00:00+02:00' => false
          json => date => '2024-05-20' => true
          json => date => '2024-5-20' => false
          json => time => '10:00:00' => true
          json => time => '10:00' => false
          json => int => 1.9 => true
          json => int => ' 12' => true
          json => int => '2.0' => false
          json => smallint => 2 => true
          json => smallint => 2.0 => false
          csv => date => 2024-5-20 => true
          csv => date => 2024/05/20 => false
          csv => timestamp => 2024-05-20 10:00:00 => true
          csv => timestamp => 2024-05-20T10:00:00 => false
          csv => bigint => 2.0 => false
          """)
  void aSpellingThatFlinkDoesNotReadIsNull(
      String format, String type, String value, boolean isRead) {
    boolean isCsv = format.equals("csv");
    Map<String, String> options =
        Map.of(
            "parse.style",
            "flink",
            "invalid.values",
            "set_null",
            "value.spellings",
            "flink_" + format,
            "format",
            isCsv ? "text" : "json",
            "schema",
            "v " + type);

    assertThat(shown(options, isCsv ? value : "{\"v\":" + value.replace('\'', '"') + "}"))
        .singleElement()
        .matches(row -> row.equals("- {'v':null}") != isRead);
  }

  @Test
  void anEmptyLineOfAFileIsARowIfFlinkIgnoresErrorsButAnEmptyMessageIsNot() {
    Map<String, String> options =
        Map.of(
            "parse.style", "flink",
            "invalid.values", "set_null",
            "format", "text",
            "text.header", "none",
            "schema", "a int, b string");
    String nulls = "{'a':null,'b':null}";

    assertThat(Decoding.file(options, "\n1,x\r\n\r\n2,y\n"))
        .containsExactly(nulls, "{'a':1,'b':'x'}", nulls, "{'a':2,'b':'y'}");
    assertThat(shown(options, "")).isEmpty();
  }

  @Test
  void flinksCsvKeepsSpacesAndFillsAShortLine() {
    assertThat(read("flink", "set_null", "text", "a int, b string, c int", "x, y, 3\n4"))
        .containsExactly("- {'a':null,'b':' y','c':3}", "- {'a':4,'b':null,'c':null}");
  }

  @Test
  void aChangeEventKeepsItsRowButNotWithABadKey() {
    String event = "{'type':'INSERT','pkNames':['id'],'data':[{'id':'%s','v':'x'}]}";
    assertThat(read("flink", "set_null", "canal_json", "id int, v int", event.formatted("1")))
        .singleElement()
        .asString()
        .contains("{'id':1,'v':null}");
    assertThatThrownBy(
            () -> read("flink", "set_null", "canal_json", "id int, v int", event.formatted("y")))
        .hasMessageContaining("\"y\" is not an int");
  }

  @Test
  void aDebeziumDecimalThatMayBeBase64IsTheNumberThatFlinkReads() {
    assertThat(
            read(
                "flink",
                "set_null",
                "debezium_json",
                "d decimal(6,1), v int",
                "{'op':'c','after':{'d':'1234','v':'x'}}"))
        .singleElement()
        .asString()
        .contains("{'d':1234.0,'v':null}");
  }
}
