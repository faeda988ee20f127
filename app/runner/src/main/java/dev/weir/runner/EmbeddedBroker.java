package dev.weir.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.local.LocalKafka;
import dev.weir.local.Ports;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.Feature;

/** A broker in this process, on loopback, that keeps its data in a folder. */
final class EmbeddedBroker implements AutoCloseable {
  private final KafkaRaftServer server;
  private final int port = Ports.free();

  EmbeddedBroker(Path data) {
    if (data.toAbsolutePath().toString().contains(",")) {
      throw new RunException(
          "Kafka cannot keep its data in "
              + data
              + ", which has a comma in it; choose another folder with --dir");
    }
    Map<String, String> settings = LocalKafka.singleNode(data, port);
    // There is no replica, and a delete from SQS follows each acknowledgement.
    settings.put("log.flush.interval.messages", "1");
    // A pipeline that runs once a month must still find its place.
    settings.put("offsets.retention.minutes", Integer.toString(Integer.MAX_VALUE));
    format(data.toAbsolutePath().toString());
    server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
    server.startup();
  }

  Map<String, String> clientProperties() {
    return Map.of("bootstrap.servers", Ports.LOOPBACK + ":" + port);
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }

  private static void format(String data) {
    try {
      new Formatter()
          .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
          .setSupportedFeatures(Feature.PRODUCTION_FEATURES)
          .setNodeId(1)
          .setClusterId(LocalKafka.CLUSTER_ID)
          .setControllerListenerName("CONTROLLER")
          .addDirectory(data)
          .setMetadataLogDirectory(data)
          .setIgnoreFormatted(true)
          .run();
    } catch (Exception e) {
      throw new RunException("the embedded broker cannot use " + data + ": " + e.getMessage(), e);
    }
  }
}
