package dev.weir.mysql;

import dev.weir.capture.CaptureReaderConnector;
import dev.weir.capture.CaptureReaderOptions;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.mysql.capture.BinlogOffsetStore;
import dev.weir.mysql.capture.MysqlTableCaptureValidator;
import dev.weir.mysql.server.MysqlClient;
import dev.weir.mysql.server.MysqlErrorClassifier;
import java.sql.SQLException;
import java.util.Map;

/** Captures MySQL tables into any number of streams, over one binlog connection. */
public final class MysqlSourceConnector extends CaptureReaderConnector<MysqlSourceConfig> {

  public MysqlSourceConnector() {
    super(MysqlSourceTask.class, MysqlSourceConfig::definition, MysqlSourceConfig::new);
  }

  /** The state topic may hold a position too, which would win over the changed offset. */
  @Override
  public boolean alterOffsets(
      Map<String, String> options, Map<Map<String, ?>, Map<String, ?>> offsets) {
    CaptureReaderOptions reader = new MysqlSourceConfig(options).captureOptions();
    try (var state =
        new CompactedStateTopic(
            reader.kafka(), CompactedStateTopic.nameOf(reader.task().connector()))) {
      BinlogOffsetStore.forgetFirstOffset(state);
    }
    return true;
  }

  @Override
  protected void checkServer(MysqlSourceConfig config) throws SQLException {
    try (MysqlClient client = config.readerOptions().connect()) {
      MysqlTableCaptureValidator.validate(client, config.streams());
    }
  }

  @Override
  protected String describe(String address, SQLException error) {
    boolean unreachable =
        MysqlErrorClassifier.isRetriable(error)
            && error.getErrorCode() != MysqlErrorClassifier.LOCK_WAIT_TIMEOUT;
    String problem = unreachable ? " cannot be reached: " : " reports: ";
    return "MySQL at " + address + problem + MysqlErrorClassifier.rootMessage(error);
  }
}
