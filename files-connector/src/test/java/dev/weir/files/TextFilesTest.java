package dev.weir.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.rows.connect.ConnectJsonWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * CSV, text and logs, as the files source reads them. The rows of files.jsonl are model-labelled.
 */
class TextFilesTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String[] CSV = {"format", "csv", "schema", "n int, name string"};
  private static final String[] LOG = {
    "format", "raw", "schema", "n string", "multiline.start", "^\\d", "mode", "stream"
  };

  @TempDir private Path folder;
  private SourceDriver source;

  @BeforeEach
  void makeSource() {
    source = new SourceDriver(folder);
  }

  @AfterEach
  void stop() {
    source.close();
  }

  static List<String> cases() throws IOException {
    try (InputStream in = TextFilesTest.class.getResourceAsStream("/files.jsonl")) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void everyCaseGivesItsRowsOrIsRejected(String line) throws Exception {
    JsonNode sample = JSON.readTree(line);
    String file = sample.get("file").asText();
    Files.writeString(folder.resolve(file), sample.get("content").asText());
    source.age(file, 1);
    List<String> options = new ArrayList<>(List.of("dead.letters", "discard"));
    sample
        .get("source")
        .properties()
        .forEach(
            option ->
                options.addAll(
                    List.of(option.getKey().replace('_', '.'), option.getValue().asText())));
    List<JsonNode> rows = new ArrayList<>();
    for (Struct row : source.start(file, options.toArray(String[]::new)).rows()) {
      rows.add(JSON.readTree(ConnectJsonWriter.bytes(row.schema(), row)));
    }
    assertThat(rows).containsExactlyElementsOf(sample.path("rows"));
    if (sample.has("refused")) {
      source.offsets.clear();
      options.addAll(List.of("ignore.parse.errors", "false"));
      assertThatThrownBy(() -> source.start(file, options.toArray(String[]::new)).scan())
          .hasMessageContaining("header");
    }
  }

  @Test
  void aLaterRunStillUsesTheHeader() throws Exception {
    source.append("a", "Title\n\nname;n\n'A\nda';1\n");
    assertThat(source.start("a", CSV).scan()).containsExactly(1);
    source.append("a", "Bo;2\nCy;x\n");
    assertThatThrownBy(() -> source.start("a", CSV).scan()).hasMessageContaining("line 7 of");
    assertThat(source.records)
        .map(record -> ((Struct) record.value()).get("name"))
        .containsExactly("Bo");
  }

  @Test
  void aStreamWaitsForTheHeaderAndForAClosingQuote() throws Exception {
    source.append("a", "Title\n");
    assertThat(source.start("a", with(CSV, "mode", "stream")).scan()).isEmpty();
    source.append("a", "n,name\n1,'A\n2,B\n");
    assertThat(source.scan()).isEmpty();
    source.append("a", "'\n3,C");
    assertThat(source.scan()).containsExactly(1);
    source.age("a", 2);
    assertThat(source.scan()).containsExactly(3);
  }

  @Test
  void anotherHeaderInTheMiddleStopsTheTaskEvenIfErrorsAreIgnored() throws Exception {
    source.append("a", "n,name\n1,2\n" + "1,2\n".repeat(60) + "name,n\n3,4\n");
    assertThatThrownBy(
            () ->
                source
                    .start("a", with(CSV, "ignore.parse.errors", "true", "dead.letters", "discard"))
                    .scan())
        .hasMessageContaining("differs from the first");
    assertThat(source.records).hasSize(61);
  }

  @Test
  void theRestOfALineThatWasReadInPartIsNeverARow() throws Exception {
    source.append("a", "1\n12");
    source.age("a", 1);
    assertThat(source.start("a", "format", "text").scan()).containsExactly(1, 12);
    source.append("a", "\r\n34");
    source.age("a", 1);
    assertThat(source.start("a", "format", "text").scan()).containsExactly(34);
    source.append("a", "5\n6\n");
    assertThatThrownBy(() -> source.start("a", "format", "text").scan())
        .hasMessageContaining("grew within this line");
    assertThat(
            source
                .start(
                    "a", "format", "text", "ignore.parse.errors", "true", "dead.letters", "discard")
                .scan())
        .containsExactly(6);
  }

  @Test
  void aBoundedRunLeavesALineThatIsStillBeingWritten() throws Exception {
    source.append("a", "1\n12");
    CompletableFuture<?> writer =
        CompletableFuture.runAsync(
            () -> Uncheck.run(() -> source.append("a", "345\n")),
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS));
    List<Object> rows = new ArrayList<>(source.start("a", "format", "text").scan());
    writer.join();
    rows.addAll(source.start("a", "format", "text").scan());
    assertThat(rows).containsExactly(1, 12345);
  }

  @Test
  void gzipIsKnownByItsContentAndThePathIsAColumn() throws Exception {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("firehose-1")))) {
      out.write("name,n\nAda,1".getBytes(UTF_8));
    }
    assertThat(source.start("*", with(CSV, "path.column", "file")).rows())
        .map(row -> row.get("n") + " " + row.get("file"))
        .containsExactly("1 " + folder.resolve("firehose-1"));
  }

  @Test
  void anEntryWaitsForItsStackTraceAcrossARestart() throws Exception {
    source.append("app.log", "1 up\r\n2 boom\r\n at a\r\n");
    assertThat(source.start("app.log", LOG).scan()).containsExactly("1 up");
    source.append("app.log", " at b\r\n");
    assertThat(source.start("app.log", LOG).scan()).isEmpty();
    source.age("app.log", 1);
    assertThat(source.scan()).containsExactly("2 boom\n at a\n at b");
  }

  @Test
  void theRestOfAnEntryThatWasReadInPartIsNeverARow() throws Exception {
    source.append("app.log", "1 boom\n at a\n");
    source.age("app.log", 1);
    assertThat(source.start("app.log", LOG).scan()).containsExactly("1 boom\n at a");
    source.append("app.log", "\n2 boom\n");
    source.age("app.log", 1);
    assertThat(source.scan()).containsExactly("2 boom");
    source.append("app.log", " at b\n3 on\n");
    assertThatThrownBy(() -> source.start("app.log", LOG).scan())
        .hasMessageContainingAll("line 5 of", "earlier row is truncated", "ignore_parse_errors");
  }

  @ParameterizedTest
  @CsvSource({"app.log*,false", "app.log*,true", "app.log,false", "app.log,true"})
  void aStackTraceThatARotationSplitsIsOneRow(String path, boolean restarts) throws Exception {
    source.append("app.log", "1 up\n2 boom\n at a\n");
    assertThat(source.start(path, LOG).scan()).containsExactly("1 up");
    Files.move(folder.resolve("app.log"), folder.resolve("app.log.1"));
    source.append("app.log", " at b\n");
    assertThat((restarts ? source.start(path, LOG) : source).scan()).isEmpty();
    source.append("app.log", " at c\n3 on\n4 on\n");
    assertThat((restarts ? source.start(path, LOG) : source).scan())
        .containsExactly("2 boom\n at a\n at b\n at c", "3 on");
    source.age("app.log.1", 2);
    source.age("app.log", 1);
    assertThat((restarts ? source.start(path, LOG) : source).scan()).containsExactly("4 on");
  }

  @Test
  void aFirstEntryThatWaitsIsFoundAfterARotation() throws Exception {
    source.append("app.log", "1 up\n");
    assertThat(source.start("app.log", LOG).scan()).isEmpty();
    Files.move(folder.resolve("app.log"), folder.resolve("app.log.1"));
    source.append("app.log", "2 on\n3 on\n");
    assertThat(source.scan()).containsExactly("1 up", "2 on");
  }

  private static String[] with(String[] options, String... more) {
    return Stream.concat(Stream.of(options), Stream.of(more)).toArray(String[]::new);
  }
}
