package dev.weir.steps.postgres;

import dev.weir.capture.CaptureStreamOptions;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.options.TypedConfig;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StepDescriptor.ConnectorPlugin;
import dev.weir.postgres.PostgresSchemaAlert;
import dev.weir.postgres.PostgresSourceConfig;
import dev.weir.postgres.PostgresSourceConnector;
import dev.weir.postgres.server.PostgresStreamOptions;
import dev.weir.postgres.server.ReplicationSlot;
import dev.weir.steps.StepOptionRewriter;
import dev.weir.steps.capture.DatabaseSourceDescriptor;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;

/** Describes the source {@code type: postgres}. */
public final class PostgresSourceDescriptor extends DatabaseSourceDescriptor {
  private static final Set<String> SERVER_OPTIONS =
      PostgresSourceConfig.defineServer(new ConfigDef()).names();

  public PostgresSourceDescriptor() {
    super(
        "postgres",
        "PostgreSQL",
        PostgresSourceConfig::streamDefinition,
        new ConnectorPlugin(PostgresSourceConnector.class, "postgres-source-connector"),
        PostgresSchemaAlert.class);
  }

  @Override
  protected CaptureStreamOptions parse(StepBuilder source) {
    StepOptionRewriter.resolvePaths(source, PostgresSourceConfig.SSL_CA_FILE);
    return source.validate(
        options -> {
          var unused = new TypedConfig(PostgresSourceConfig.streamDefinition(), options);
          return PostgresStreamOptions.of("", options);
        });
  }

  @Override
  protected boolean isServerOption(String option) {
    return SERVER_OPTIONS.contains(option);
  }

  @Override
  protected List<String> topicsOf(String reader) {
    return List.of(CompactedStateTopic.nameOf(reader));
  }

  @Override
  public Optional<String> manualCleanup(Map<String, String> config) {
    return Optional.of(
        "the replication slot may remain, and fill the server's disk, until you run "
            + ReplicationSlot.dropSql(PostgresSourceConfig.slotNameOf(config)));
  }
}
