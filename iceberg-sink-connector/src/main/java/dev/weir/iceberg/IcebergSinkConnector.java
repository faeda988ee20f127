package dev.weir.iceberg;

import dev.weir.iceberg.options.ControlTopic;
import dev.weir.iceberg.options.IcebergOptions;
import dev.weir.iceberg.options.TableColumns;
import dev.weir.options.Validation;
import dev.weir.options.WeirVersion;
import dev.weir.reports.TaskId;
import dev.weir.reports.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;

/** Appends rows to an Iceberg table, each once. */
public final class IcebergSinkConnector extends SinkConnector {
  /** Tells the tasks the name of the control topic. */
  static final String CONTROL_TOPIC = "weir.control.topic";

  private final Map<String, String> forTasks = new HashMap<>();

  @Override
  public String version() {
    return WeirVersion.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return IcebergOptions.definition();
  }

  @Override
  public Config validate(Map<String, String> options) {
    return Validation.of(config(), options, IcebergOptions::new);
  }

  /** Makes the table if its columns are known, so that what is wrong shows before a row comes. */
  @Override
  public void start(Map<String, String> given) {
    IcebergOptions options = new IcebergOptions(given);
    try (Destination table = Destination.open(options);
        Topics topics = options.kafka().topics()) {
      options
          .schema()
          .ifPresentOrElse(
              rows -> table.admit(TableColumns.of(rows, options.isChangelog())), table::refresh);
      forTasks.putAll(given);
      forTasks.put(
          CONTROL_TOPIC, ControlTopic.prepare(topics, TaskId.in(given).connector()).name());
    } catch (RuntimeException e) {
      throw Faults.of(options, e);
    }
  }

  @Override
  public Class<? extends Task> taskClass() {
    return IcebergSinkTask.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return TaskId.numbered(forTasks, maxTasks);
  }

  @Override
  public void stop() {}
}
