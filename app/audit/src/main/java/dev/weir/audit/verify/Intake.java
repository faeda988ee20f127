package dev.weir.audit.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.reports.KafkaAccess;
import dev.weir.reports.audit.AuditReport;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.connect.NoRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * Does to a record what a sink's worker does: its converters, and then its transforms. These get no
 * way to Kafka, so they set nothing aside and report nothing.
 */
final class Intake implements AutoCloseable {
  private static final String OWN = "dev.weir.";
  private static final Set<String> KAFKAS_CONVERTERS =
      Set.of(
          "org.apache.kafka.connect.converters.ByteArrayConverter",
          "org.apache.kafka.connect.storage.StringConverter",
          "org.apache.kafka.connect.json.JsonConverter");
  private static final String KEYS = "key.converter";
  private static final String VALUES = "value.converter";

  private final Converter keys;
  private final Converter values;
  private final List<Transformation<SinkRecord>> chain = new ArrayList<>();

  /** Takes a connector's config that has no {@link #obstacle}. */
  Intake(Map<String, String> config) {
    keys = converter(config, KEYS);
    values = converter(config, VALUES);
    for (String prefix : transforms(config)) {
      Map<String, Object> own = under(config, prefix);
      @SuppressWarnings("unchecked") // Weir's transforms take any kind of record.
      Transformation<SinkRecord> transform =
          load(String.valueOf(own.get("type")), Transformation.class);
      own.keySet()
          .removeIf(key -> key.startsWith(KafkaAccess.PREFIX) || key.equals(AuditReport.TOPIC));
      transform.configure(own);
      chain.add(transform);
    }
  }

  /**
   * The first plugin in the way that is another project's. It may read the clock or call a server,
   * so it is not run.
   */
  static Optional<String> obstacle(Map<String, String> config) {
    return Stream.concat(
            Stream.of(VALUES, KEYS).map(config::get),
            transforms(config).stream().map(prefix -> config.get(prefix + "type")))
        .map(String::valueOf)
        .filter(type -> !type.startsWith(OWN) && !KAFKAS_CONVERTERS.contains(type))
        .findFirst();
  }

  /** A record's {@code weir.id}, or what stands in for it. */
  static String idOf(ConsumerRecord<byte[], byte[]> record) {
    Header id = record.headers().lastHeader(RowHeaders.ID);
    return id == null || id.value() == null
        ? RowHeaders.idOf(record.topic(), record.partition(), record.offset())
        : new String(id.value(), UTF_8);
  }

  /**
   * The row that the sink is handed, if any. A record that cannot be read or transformed is a
   * {@link DataException}.
   */
  Optional<SinkRecord> rowOf(ConsumerRecord<byte[], byte[]> read) {
    SchemaAndValue key = keys.toConnectData(read.topic(), read.headers(), read.key());
    SchemaAndValue value = values.toConnectData(read.topic(), read.headers(), read.value());
    ConnectHeaders headers = new ConnectHeaders();
    for (Header header : read.headers()) {
      headers.addString(
          header.key(), header.value() == null ? null : new String(header.value(), UTF_8));
    }
    SinkRecord record =
        new SinkRecord(
            read.topic(),
            read.partition(),
            key.schema(),
            key.value(),
            value.schema(),
            value.value(),
            read.offset(),
            read.timestamp() < 0 ? null : read.timestamp(),
            read.timestampType(),
            headers);
    for (int i = 0; i < chain.size() && record != null; i++) {
      record = chain.get(i).apply(record);
    }
    return Optional.ofNullable(record).filter(row -> !NoRow.is(row));
  }

  @Override
  public void close() {
    chain.forEach(Transformation::close);
  }

  /** What each transform's options start with. */
  private static List<String> transforms(Map<String, String> config) {
    return Stream.of(config.getOrDefault("transforms", "").split(",", -1))
        .filter(alias -> !alias.isBlank())
        .map(alias -> "transforms." + alias.strip() + ".")
        .toList();
  }

  private static Converter converter(Map<String, String> config, String option) {
    Converter converter = load(String.valueOf(config.get(option)), Converter.class);
    converter.configure(under(config, option + "."), option.equals(KEYS));
    return converter;
  }

  private static Map<String, Object> under(Map<String, String> config, String prefix) {
    return new HashMap<>(Utils.<Object>entriesWithPrefix(new HashMap<>(config), prefix));
  }

  private static <T> T load(String name, Class<T> kind) {
    try {
      return Utils.newInstance(name, kind);
    } catch (ClassNotFoundException e) {
      throw new ConfigException("there is no plugin " + name);
    }
  }
}
