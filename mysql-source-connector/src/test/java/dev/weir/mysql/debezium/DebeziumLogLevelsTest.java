package dev.weir.mysql.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.connector.binlog.BinlogStreamingChangeEventSource;
import io.debezium.connector.common.BaseSourceTask;
import io.debezium.connector.mysql.MySqlConnectorTask;
import io.debezium.storage.kafka.history.KafkaSchemaHistory;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class DebeziumLogLevelsTest {
  @Test
  void raisesOnlyTheLoggersThatPrintRowsOrKeys() {
    Configurator.setAllLevels("io.debezium", Level.INFO);

    DebeziumLogLevels.raise();

    assertThat(LoggerFactory.getLogger(BinlogStreamingChangeEventSource.class).isWarnEnabled())
        .isFalse();
    assertThat(LoggerFactory.getLogger(BaseSourceTask.class).isInfoEnabled()).isFalse();
    assertThat(LoggerFactory.getLogger(KafkaSchemaHistory.class).isInfoEnabled()).isFalse();
    assertThat(LoggerFactory.getLogger(MySqlConnectorTask.class).isInfoEnabled()).isTrue();
  }

  @Test
  void silencesTheLoggerForEachOfSeveralTasksThatStartTogether() {
    String name = BinlogStreamingChangeEventSource.class.getName();
    for (int round = 0; round < 300; round++) {
      Configurator.setLevel(name, "INFO");
      Supplier<Boolean> start =
          () -> {
            DebeziumLogLevels.raise();
            return LoggerFactory.getLogger(name).isWarnEnabled();
          };

      var other = CompletableFuture.supplyAsync(start);

      assertThat(start.get()).isFalse();
      assertThat(other.join()).isFalse();
    }
  }
}
