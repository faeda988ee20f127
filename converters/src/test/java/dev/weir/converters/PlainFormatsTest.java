package dev.weir.converters;

import static dev.weir.converters.Decoding.shown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rows.UnreadableException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainFormatsTest {
  private static final Map<String, String> TEXT =
      Map.of("format", "text", "schema", "a string, b string, n int");

  @Test
  void jsonWithNoSchemaPassesThroughWithItsKey() {
    assertThat(
            shown(
                Map.of("key.fields", "id,gone"), "\uFEFF{'ID': 1.50, 'x': [1e400]}\r\n{'id':'b'}"))
        .containsExactly(
            "{'id':1.50,'gone':null} {'ID':1.50,'x':[1e400]}", "{'id':'b','gone':null} {'id':'b'}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "12", "[{},[]]", "{} x", "{'a':1,}", "{'a':NaN}", "\0\0\0{"})
  void jsonThatIsNoRowsIsUnreadable(String message) {
    assertThatThrownBy(() -> shown(Map.of(), message)).isInstanceOf(UnreadableException.class);
  }

  @Test
  void textIsReadAsSpreadsheetsSaveIt() {
    assertThat(shown(TEXT, "\uFEFFA,B,N\r\n\r\n,,\r\nx,'two\nlines',1,extra\r\ny"))
        .containsExactly("- {'a':'x','b':'two\\nlines','n':1}", "- {'a':'y','b':null,'n':null}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\t", " ", "||", "\\t"})
  void aDelimiterIsLiteral(String delimiter) {
    assertThat(
            shown(
                Map.of("format", "text", "schema", "a string, n int", "field.delimiter", delimiter),
                "x" + delimiter.replace("\\t", "\t") + "2"))
        .containsExactly("- {'a':'x','n':2}");
  }

  @Test
  void textThatWouldBeMisreadNamesTheCause() {
    assertThatThrownBy(() -> shown(TEXT, "x;y;1"))
        .hasMessageContaining("separated by \";\"; set field.delimiter");
    assertThatThrownBy(() -> shown(TEXT, "'x';'y';1")).hasMessageContaining("field.delimiter");
    assertThatThrownBy(() -> shown(TEXT, "x, y, 1"))
        .hasMessageContaining("field.delimiter to \", \"");
    assertThatThrownBy(() -> shown(TEXT, "b,a,n")).hasMessageContaining("another order");
    assertThatThrownBy(() -> shown(TEXT, "'x,y,1")).hasMessageContaining("text.quote=none");
    assertThatThrownBy(() -> Decoding.decoder(TEXT).decode(new byte[] {'a', (byte) 0xe9}))
        .hasMessageContaining("UTF-8");
  }

  @Test
  void aLinePastTheLimitIsRefusedAndTheNextOneRead() throws IOException {
    LineReader lines =
        new LineReader(
            new ByteArrayInputStream(
                ("x".repeat(Decoder.MAX_MESSAGE_BYTES + 1) + "\nlast").getBytes(UTF_8)));
    assertThatThrownBy(lines.next()::message).hasMessageContaining("16MB");
    assertThat(lines.next().message()).asString(UTF_8).isEqualTo("last");
    assertThat(lines.next()).isNull();
  }

  @Test
  void prettyPrintedJsonIsNamedAsSuch() throws IOException {
    assertThatThrownBy(
            new LineReader(new ByteArrayInputStream("[\r\n {".getBytes(UTF_8))).next()::message)
        .hasMessageContaining("several lines");
  }
}
