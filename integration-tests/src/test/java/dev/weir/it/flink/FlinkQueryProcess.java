package dev.weir.it.flink;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.PackageVersion;
import dev.weir.benchmarks.FlinkSqlRunner;
import dev.weir.it.support.Command;
import dev.weir.local.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.RowKind;

/**
 * Runs queries on real Flink, all on one cluster in one JVM. A query that fails has its error in
 * place of its columns.
 */
final class FlinkQueryProcess {
  static final String FAILED = "failed: ";
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String ANSWERS = "answers.json";
  private static final int JOBS_AT_ONCE = 3;

  /** The timeouts outlast any stall of a busy machine. */
  private static final Map<String, String> SETTINGS =
      Map.of(
          "parallelism.default", "1",
          "rest.bind-port", "0",
          "taskmanager.memory.managed.size", 128 * JOBS_AT_ONCE + "m",
          "taskmanager.memory.network.min", 64 * JOBS_AT_ONCE + "m",
          "taskmanager.memory.network.max", 64 * JOBS_AT_ONCE + "m",
          "heartbeat.timeout", "10 min",
          "pekko.ask.timeout", "10 min",
          "web.timeout", "10 min");

  private FlinkQueryProcess() {}

  static Map<String, QueryAnswer> run(Map<String, FlinkQuery> queries, Path folder)
      throws IOException {
    try (ChildProcess flink =
        FlinkSqlRunner.start(
            FlinkQueryProcess.class,
            JSON.writeValueAsString(queries),
            SETTINGS,
            List.of(("-Xmx2g -XX:+UseSerialGC " + Command.QUICK_START).split(" ")),
            folder,
            "com.fasterxml.jackson.core:jackson-databind:" + PackageVersion.VERSION)) {
      flink.awaitSuccess();
    }
    return JSON.readValue(folder.resolve(ANSWERS).toFile(), new TypeReference<>() {});
  }

  public static void main(String[] settingsAndQueries) throws Exception {
    Properties settings = new Properties();
    try (InputStream in = Files.newInputStream(Path.of(settingsAndQueries[0]))) {
      settings.load(in);
    }
    Map<String, FlinkQuery> queries =
        JSON.readValue(new File(settingsAndQueries[1]), new TypeReference<>() {});
    Configuration cluster = startCluster(settings);
    Executor threads = Executors.newFixedThreadPool(JOBS_AT_ONCE);
    Map<String, CompletableFuture<QueryAnswer>> running = new LinkedHashMap<>();
    queries.forEach(
        (name, query) ->
            running.put(
                name, CompletableFuture.supplyAsync(() -> answer(query, cluster), threads)));
    Map<String, QueryAnswer> answers = new LinkedHashMap<>();
    running.forEach((name, answer) -> answers.put(name, answer.join()));
    JSON.writeValue(new File(ANSWERS), answers);
    System.exit(0);
  }

  /**
   * Returns the settings with which jobs use the cluster. By default each job would start its own,
   * which costs more than the job does.
   */
  private static Configuration startCluster(Properties settings) throws Exception {
    Configuration configuration = new Configuration();
    settings.forEach((key, value) -> configuration.setString(key.toString(), value.toString()));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumSlotsPerTaskManager(JOBS_AT_ONCE)
                .build());
    cluster.start();
    configuration.setString("execution.target", "remote");
    configuration.setString(
        "rest.port", Integer.toString(cluster.getRestAddress().get().getPort()));
    return configuration;
  }

  private static QueryAnswer answer(FlinkQuery query, Configuration cluster) {
    Configuration configuration = new Configuration(cluster);
    configuration.setString("table.local-time-zone", query.timeZone());
    configuration.setString("execution.runtime-mode", query.batch() ? "batch" : "streaming");
    try {
      TableEnvironment tables = TableEnvironment.create(configuration);
      query.tables().forEach(tables::executeSql);
      return collect(tables.executeSql(query.sql()));
    } catch (Throwable e) { // Calcite throws errors too
      Throwable cause = e;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return new QueryAnswer(FAILED + cause, "");
    }
  }

  private static QueryAnswer collect(TableResult result) {
    var type = result.getResolvedSchema().toSourceRowDataType().getLogicalType();
    List<String> rows = new ArrayList<>();
    result
        .collect()
        .forEachRemaining(
            row -> {
              if (row.getKind() != RowKind.INSERT) {
                throw new IllegalStateException("the query updates its results: " + row);
              }
              rows.add(FlinkValues.json(row, type));
            });
    return QueryAnswer.of(FlinkValues.columns(type), rows);
  }
}
