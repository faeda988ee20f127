package dev.weir.capture;

import dev.weir.connector.schemachange.SchemaChangePolicy;
import dev.weir.connector.schemachange.SchemaChangePolicy.SchemaChangeMode;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.options.TypedConfig;
import dev.weir.options.WeirVersion;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.connect.ConnectJsonWriter;
import dev.weir.rows.scan.LazyJsonObject;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;

/**
 * Stops a sink at the first row after a schema change that the user has not accepted, and at a row
 * whose key has a column that the sink's own key lacks.
 */
public abstract class SchemaChangeTransform<R extends ConnectRecord<R>>
    implements Transformation<R>, Versioned {
  public static final String SINK_KEY = "sink.key";

  private final Set<String> sinkKey = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private SchemaChangePolicy policy = new SchemaChangePolicy(SchemaChangeMode.EVOLVE, 1);

  @Override
  public String version() {
    return WeirVersion.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return new ConfigDefBuilder(SchemaChangePolicy.define(new ConfigDef()))
        .list(SINK_KEY, "")
        .low("The columns that the sink's own key is computed from, if it has one.")
        .build();
  }

  @Override
  public void configure(Map<String, ?> options) {
    TypedConfig config = new TypedConfig(config(), TypedConfig.toStringMap(options));
    policy = SchemaChangePolicy.of(config);
    sinkKey.addAll(config.getList(SINK_KEY));
  }

  @Override
  public R apply(R record) {
    String header = ConnectJsonWriter.headerText(record, RowHeaders.SCHEMA_CHANGE);
    SinkStoppingSchemaChange change =
        header == null ? null : SinkStoppingSchemaChange.parse(header);
    if (change != null && policy.stopsAt(change)) {
      throw new DataException(
          change.stopMessage(ConnectJsonWriter.headerText(record, RowHeaders.TABLE)));
    }
    if (!sinkKey.isEmpty()
        && record.key() instanceof byte[] key
        && key.length > 0
        && key[0] == '{') {
      LazyJsonObject.parse(key).byName().keySet().forEach(this::requireInSinkKey);
    }
    return record;
  }

  private void requireInSinkKey(String column) {
    if (!sinkKey.contains(column)) {
      throw new DataException(
          ("the sink's key lacks %s of the table's key, so two rows could replace each other. Add"
                  + " that column. If no two rows share the sink's key, set check_key: false")
              .formatted(column));
    }
  }

  @Override
  public void close() {}
}
