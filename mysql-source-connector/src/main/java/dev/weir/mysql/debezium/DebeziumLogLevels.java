package dev.weir.mysql.debezium;

import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Silences the Debezium loggers that print unmasked rows or private keys at a worker's default
 * level. SLF4J cannot set a level, so this calls the worker's Log4j by reflection. Kafka 4 has
 * Log4j 2, and earlier versions have Log4j 1.
 */
final class DebeziumLogLevels {
  private static final Map<String, String> LEVELS =
      Map.of(
          // Logs the rows that it skips after a restart, and at WARN a statement's values.
          "io.debezium.connector.binlog.BinlogStreamingChangeEventSource", "ERROR",
          // These log configs, and do not treat ssl.keystore.key as a password.
          "io.debezium.connector.common.BaseSourceTask", "WARN",
          "io.debezium.storage.kafka.history.KafkaSchemaHistory", "WARN");

  private DebeziumLogLevels() {}

  /** Log4j stores a level before it applies it. A second task must not look in between. */
  static synchronized void raise() {
    LEVELS.forEach(
        (name, level) -> {
          if (isEnabledBelow(name, level)
              && !setInLog4j2(name, level)
              && !setInLog4j1(name, level)) {
            LoggerFactory.getLogger(DebeziumLogLevels.class)
                .warn("the logger {} prints rows or keys; set its level to {}", name, level);
          }
        });
  }

  private static boolean isEnabledBelow(String name, String level) {
    Logger logger = LoggerFactory.getLogger(name);
    return level.equals("ERROR") ? logger.isWarnEnabled() : logger.isInfoEnabled();
  }

  private static boolean setInLog4j2(String name, String level) {
    try {
      Class.forName("org.apache.logging.log4j.core.config.Configurator")
          .getMethod("setLevel", String.class, String.class)
          .invoke(null, name, level);
      return !isEnabledBelow(name, level);
    } catch (ReflectiveOperationException absent) {
      return false;
    }
  }

  private static boolean setInLog4j1(String name, String level) {
    try {
      Class<?> loggers = Class.forName("org.apache.log4j.Logger");
      Class<?> levels = Class.forName("org.apache.log4j.Level");
      loggers
          .getMethod("setLevel", levels)
          .invoke(
              loggers.getMethod("getLogger", String.class).invoke(null, name),
              levels.getField(level).get(null));
      return !isEnabledBelow(name, level);
    } catch (ReflectiveOperationException absent) {
      return false;
    }
  }
}
