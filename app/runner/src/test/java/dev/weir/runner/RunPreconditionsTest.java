package dev.weir.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.local.LocalServerFiles;
import dev.weir.pipeline.PipelineFileReader;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.spi.RunOptions;
import dev.weir.pipeline.spi.StepRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the errors that stop a run before it starts its broker. */
class RunPreconditionsTest {
  @TempDir private Path folder;

  private void run(String stream, Path state) throws IOException, InterruptedException {
    Files.writeString(folder.resolve("in.jsonl"), "{}\n");
    Path file = Files.writeString(folder.resolve("p.yaml"), "name: p\nstreams:\n  s: " + stream);
    Pipeline pipeline = new PipelineFileReader(StepRegistry.load(), Map.of()).read(file, true);
    new PipelineRunner(
            pipeline,
            new RunOptions(List.of(file.toString()), true, false, state, Optional.empty()),
            line -> {})
        .close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          path: none.jsonl | {type: console} | p.s: path:
          path: in.jsonl, transforms: [class: a.B] | {type: console} | p.s: there is no plugin a.B; put its jar in
          path: in.jsonl | {type: connector, class: a.C} | p.s.out: there is no plugin a.C; put its jar in
          """)
  void aStepThatCannotStartIsNamedAndTheFolderIsReleased(String source, String sink, String message)
      throws IOException {
    Path state = folder.resolve("state");
    String stream = "{source: {type: files, %s}, sinks: {out: %s}}".formatted(source, sink);

    assertThatThrownBy(() -> run(stream, state)).hasMessageContaining(message);

    assertThat(EmbeddedBrokerConnection.existsIn(state)).isFalse();
    LocalServerFiles.lock(state, "run").close();
  }

  @Test
  void namesAnOptionAsTheFileDoes() {
    assertThat(RunPreconditions.fileKey("connection.url")).isEqualTo("connection_url");
    assertThat(RunPreconditions.fileKey("streams.web-orders.key.fields"))
        .isEqualTo("streams.web-orders.source.key_fields");
  }

  @Test
  void aFolderWithACommaIsRejectedBecauseKafkaWouldSplitItsPath() {
    assertThatThrownBy(() -> run("{source: {type: files, path: in.jsonl}}", folder.resolve("a,b")))
        .hasMessageContaining("has a comma in it");
  }
}
