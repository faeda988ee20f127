package dev.weir.steps.mysql;

import dev.weir.capture.CaptureStreamOptions;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.mysql.MysqlSourceConfig;
import dev.weir.mysql.MysqlSourceConnector;
import dev.weir.mysql.SchemaAlert;
import dev.weir.mysql.capture.MysqlStreamOptions;
import dev.weir.mysql.debezium.BinlogReaderTopics;
import dev.weir.options.TypedConfig;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StepDescriptor.ConnectorPlugin;
import dev.weir.pipeline.spi.StepDescriptor.OptionBlock;
import dev.weir.steps.capture.DatabaseSourceDescriptor;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;

/** Describes the source {@code type: mysql}. */
public final class MysqlSourceDescriptor extends DatabaseSourceDescriptor {
  private static final Set<String> SERVER_OPTIONS =
      MysqlSourceConfig.defineServer(new ConfigDef()).names();

  public MysqlSourceDescriptor() {
    super(
        "mysql",
        "MySQL",
        MysqlSourceConfig::streamDefinition,
        new ConnectorPlugin(MysqlSourceConnector.class, "mysql-source-connector"),
        SchemaAlert.class);
  }

  @Override
  public List<OptionBlock> blocks() {
    return List.of(new OptionBlock(MysqlSourceConfig.DEBEZIUM, false, "Debezium's properties."));
  }

  @Override
  protected CaptureStreamOptions parse(StepBuilder source) {
    source.setFromBlock(
        MysqlSourceConfig.DEBEZIUM,
        MysqlSourceConfig.DEBEZIUM,
        source.context().resolver()::flatten);
    return source.validate(
        options -> {
          MysqlSourceConfig.validateServer(
              new TypedConfig(MysqlSourceConfig.streamDefinition(), options));
          return MysqlStreamOptions.of("", options);
        });
  }

  @Override
  protected boolean isServerOption(String option) {
    return SERVER_OPTIONS.contains(option) || option.startsWith(MysqlSourceConfig.DEBEZIUM + ".");
  }

  @Override
  protected List<String> topicsOf(String reader) {
    return List.of(CompactedStateTopic.nameOf(reader), new BinlogReaderTopics(reader).history());
  }

  @Override
  public boolean dependsOnConnectOffsets() {
    return true;
  }
}
