package org.apache.kafka.common.utils;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/**
 * Iceberg's task asks this class for Kafka's version, to note it in each snapshot. A worker looks
 * for Kafka's classes among its own first, so one from before 4.4 never loads this one.
 */
public final class AppInfoParser {
  private AppInfoParser() {}

  public static String getVersion() {
    Properties build = new Properties();
    try (InputStream in =
        AppInfoParser.class.getResourceAsStream("/kafka/kafka-version.properties")) {
      if (in != null) {
        build.load(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return build.getProperty("version", "unknown").strip();
  }
}
