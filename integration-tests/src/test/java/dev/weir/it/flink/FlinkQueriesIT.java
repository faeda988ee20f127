package dev.weir.it.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.PipelineFolder;
import dev.weir.it.support.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real Flink SQL and {@code weir run} both give the answers that the unit tests expect. Pass
 * -Dweir.rewrite to record Flink's answers to the queries.
 */
@Tag("ci")
@Order(1)
class FlinkQueriesIT {
  @TempDir private Path folder;

  @Test
  void flinkGivesTheRecordedAnswersToQueriesAndFunctions() throws IOException {
    Map<String, FlinkQuery> queries = new QueryCaseFile(folder).forFlink();
    FunctionCaseFile functions = new FunctionCaseFile(folder);
    Map<String, FlinkQuery> all = new LinkedHashMap<>(queries);
    all.putAll(functions.forFlink());
    Map<String, QueryAnswer> answers =
        FlinkQueryProcess.run(all, BuiltArtifacts.WORK.resolve(BuiltArtifacts.uniqueName()));
    List<String> differences = functions.differences(answers);
    answers.keySet().retainAll(queries.keySet());
    assertThat(answers)
        .allSatisfy(
            (name, answer) ->
                assertThat(answer.rows()).as("%s: %s", name, answer.columns()).isNotEmpty());
    if (System.getProperty("weir.rewrite") != null) {
      QueryCaseFile.recordAnswers(answers);
    }
    assertThat(answers).containsExactlyInAnyOrderEntriesOf(QueryCaseFile.recordedAnswers());
    assertThat(differences).isEmpty();
  }

  @Test
  void aBoundedRunGivesFlinksRows() throws IOException {
    QueryCaseFile cases = new QueryCaseFile(folder);
    PipelineFolder pipeline = new PipelineFolder(folder).writeStreams(cases.forWeir());
    pipeline.runBounded().succeeds();
    assertThat(cases.expectedOfWeir())
        .hasSizeGreaterThan(50)
        .allSatisfy(
            (name, rows) ->
                assertThat(TestBroker.shared().values(pipeline.name() + "." + name))
                    .as(name)
                    .containsExactlyInAnyOrderElementsOf(rows));
  }
}
