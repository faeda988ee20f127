package dev.weir.postgres;

import dev.weir.capture.CaptureReaderConnector;
import dev.weir.capture.CaptureReaderOptions;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.capture.SlotPositionStore;
import dev.weir.postgres.server.PostgresClient;
import dev.weir.postgres.server.PostgresErrors;
import dev.weir.postgres.server.PostgresRequirements;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.errors.ConnectException;

/** Captures PostgreSQL tables into any number of streams, through one replication slot. */
public final class PostgresSourceConnector extends CaptureReaderConnector<PostgresSourceConfig> {
  public PostgresSourceConnector() {
    super(PostgresSourceTask.class, PostgresSourceConfig::definition, PostgresSourceConfig::new);
  }

  /** The reader has no offsets in Connect. A reset drops its slot, so that it starts over. */
  @Override
  public boolean alterOffsets(
      Map<String, String> options, Map<Map<String, ?>, Map<String, ?>> offsets) {
    if (offsets.values().stream().anyMatch(Objects::nonNull)) {
      throw new ConnectException(
          "the reader's position cannot be set; reset its offsets to start over");
    }
    PostgresSourceConfig config = new PostgresSourceConfig(options);
    CaptureReaderOptions reader = config.captureOptions();
    try (CompactedStateTopic state =
            new CompactedStateTopic(
                reader.kafka(), CompactedStateTopic.nameOf(reader.task().connector()));
        PostgresClient client = config.server().connect()) {
      new SlotPositionStore(state, config.server()).dropSlot(client);
      return true;
    } catch (SQLException e) {
      throw new ConnectException(PostgresErrors.describe(reader.address(), e));
    }
  }

  @Override
  protected void checkServer(PostgresSourceConfig config) throws SQLException {
    try (PostgresClient client = config.server().connect()) {
      PostgresRequirements.validate(config.server(), client, config.streams());
    }
  }

  @Override
  protected String describe(String address, SQLException error) {
    return PostgresErrors.describe(address, error);
  }
}
