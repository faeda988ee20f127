package dev.weir.mysql;

import dev.weir.mysql.state.Change;
import dev.weir.mysql.state.SchemaRules;
import dev.weir.options.Settings;
import dev.weir.options.WeirVersion;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.connect.ConnectJson;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;

/** Stops a sink at the first row of a table that has changed in a way that nobody has accepted. */
public final class SchemaAlert<R extends ConnectRecord<R>> implements Transformation<R>, Versioned {
  private SchemaRules rules = new SchemaRules(SchemaRules.Mode.EVOLVE, 1);

  @Override
  public String version() {
    return WeirVersion.CURRENT;
  }

  @Override
  public ConfigDef config() {
    return SchemaRules.define(new ConfigDef());
  }

  @Override
  public void configure(Map<String, ?> options) {
    rules = SchemaRules.of(new Settings(config(), Settings.asText(options)));
  }

  @Override
  public R apply(R record) {
    String header = ConnectJson.header(record, RowHeaders.SCHEMA_CHANGE);
    Change change = header == null ? null : Change.parse(header);
    if (change != null && rules.stopsAt(change)) {
      throw new DataException(change.causeAt(ConnectJson.header(record, RowHeaders.TABLE)));
    }
    return record;
  }

  @Override
  public void close() {}
}
