package dev.weir.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.it.support.BuiltArtifacts;
import dev.weir.it.support.Command;
import dev.weir.it.support.Http;
import dev.weir.local.LocalServerFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the archives that the build leaves in target/dist. */
@Order(1)
class PackagingIT {
  private static final Set<String> SHARED =
      Set.of(
          "converters",
          "options",
          "rows",
          "expressions",
          "row-transforms",
          "kafka",
          "aws-credentials",
          "connector-kit",
          "change-capture",
          "object-store",
          "jsonl-csv");

  @Test
  void thereIsOneZipForEachPlugin() {
    assertThat(BuiltArtifacts.zips())
        .map(PackagingIT::moduleOf)
        .containsExactly(
            "converters",
            "es-sink-connector",
            "files-connector",
            "http-source-connector",
            "iceberg-sink-connector",
            "kafka-connector",
            "mysql-source-connector",
            "postgres-source-connector",
            "sqs-source-connector",
            "streams-join",
            "streams-query",
            "transforms");
  }

  @ParameterizedTest
  @MethodSource("dev.weir.it.support.BuiltArtifacts#zips")
  void aZipHoldsItsManifestItsDocsAndOnlyItsAllowedDependencies(Path zip) throws IOException {
    Path plugin = BuiltArtifacts.PLUGINS.resolve(zip.getFileName().toString().replace(".zip", ""));
    assertThat(
            Http.parse(Files.readString(plugin.resolve("manifest.json"))).get("version").asText())
        .isEqualTo(BuiltArtifacts.VERSION);
    assertThat(plugin.resolve("doc"))
        .isDirectoryContaining("glob:**/LICENSE")
        .isDirectoryContaining("glob:**.md");
    try (Stream<Path> listed = Files.list(plugin.resolve("lib"))) {
      List<Path> jars = listed.toList();
      boolean isQuery = moduleOf(zip).equals("streams-query");
      assertThat(jars)
          .filteredOn(jar -> jar.getFileName().toString().startsWith("weir-"))
          .map(PackagingIT::moduleOf)
          .contains(moduleOf(zip))
          .allMatch(
              module ->
                  module.equals(moduleOf(zip))
                      || SHARED.contains(module)
                      || (isQuery && module.equals("streams-join")));
      assertThat(
              jars.stream()
                  .anyMatch(jar -> jar.getFileName().toString().matches("(kafka|connect)[-_].*")))
          .isEqualTo(moduleOf(zip).startsWith("streams-"));
      assertThat(
              jars.stream()
                  .anyMatch(
                      jar -> jar.getFileName().toString().matches("(calcite|avatica|flink)-.*")))
          .as("whether it has the SQL planner")
          .isEqualTo(isQuery);
    }
  }

  @Test
  @Tag("ci")
  @Tag("extended")
  void aFreshCloneBuildsADistributionThatOutlivesIt(@TempDir Path folder) {
    // A repository of the working tree, so that what is tested is what would be committed.
    Map<String, String> origin =
        Map.of(
            "GIT_DIR",
            folder.resolve("origin.git").toString(),
            "GIT_WORK_TREE",
            BuiltArtifacts.ROOT.toString());
    Command.run(
            folder,
            origin,
            "sh",
            "-c",
            "git init -q && cd \"$GIT_WORK_TREE\" && git add -A && git -c user.name=test -c"
                + " user.email=test@example.invalid -c commit.gpgsign=false commit -qm test")
        .succeeds();
    Command.run(
            folder,
            Map.of(),
            "git",
            "clone",
            folder.resolve("origin.git").toUri().toString(),
            "a clone")
        .succeeds();
    Path clone = folder.resolve("a clone");
    assertThat(
            Command.run(folder, Map.of(), clone.resolve("weir").toString(), "--version")
                .succeeds()
                .out())
        .isEqualTo("weir " + BuiltArtifacts.VERSION + "\n");
    assertThat(
            Command.run(folder, Map.of(), clone.resolve("weir").toString(), "--version")
                .succeeds()
                .err())
        .as("a second call builds nothing")
        .isEmpty();
    Command.run(
            folder,
            Map.of(),
            System.getProperty("maven.home") + "/bin/mvn",
            "--batch-mode",
            "--file",
            "a clone",
            "-Dquick",
            "-Darchive.skip=false",
            "package")
        .succeeds();
    Path home = BuiltArtifacts.untar(clone, folder);
    LocalServerFiles.deleteRecursively(clone);

    Command run =
        Command.run(
                folder,
                Map.of(),
                home.resolve("bin/weir").toString(),
                "run",
                "--bounded",
                home.resolve("config/pipelines/files-to-console.yaml").toString())
            .succeeds();
    assertThat(
            run.out()
                .lines()
                .map(
                    row ->
                        row.replaceAll("\"window_\\w+\":\"2024-05-20T(.....):00\"", "$1")
                            .replace('"', '\'')))
        .containsExactlyInAnyOrder(
            "{09:00,09:05,'order_id':1,'item':'kettle','amount':24.50}",
                "{09:00,09:05,'order_id':2,'item':'lamp','amount':null}",
            "{09:00,09:05,'order_id':9,'item':null,'amount':5.00}",
                "{09:05,09:10,'order_id':3,'item':'chair','amount':80.00}");
  }

  private static String moduleOf(Path artifact) {
    return artifact.getFileName().toString().replaceAll("^weir-|-\\d.*", "");
  }
}
