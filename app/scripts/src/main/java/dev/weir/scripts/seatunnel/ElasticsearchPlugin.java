package dev.weir.scripts.seatunnel;

import dev.weir.pipeline.spi.SinkKeyCheck;
import dev.weir.scripts.DraftBlock;
import java.util.List;

/** SeaTunnel's {@code Elasticsearch} sink. */
final class ElasticsearchPlugin {
  private ElasticsearchPlugin() {}

  static JobTable sink(PluginOptions options, DraftBlock sink, JobTable rows) {
    sink.put("type", "elasticsearch", options.at());
    HoconEntry hosts = options.require("hosts");
    List<String> urls =
        PluginOptions.values(hosts).stream()
            .map(
                host ->
                    host.contains("://") || host.matches("\\$\\{[^}]*}") ? host : "http://" + host)
            .toList();
    sink.put("connection_url", String.join(", ", urls), hosts.at());
    HoconEntry index = options.require("index");
    sink.put("index", indexOf(index, rows), index.at());
    for (String name : List.of("username", "password")) {
      options
          .take(name)
          .filter(entry -> !entry.text().isEmpty())
          .ifPresent(entry -> PluginOptions.put(sink, "connection_" + name, entry));
    }
    options.take("primary_keys").ifPresent(keys -> putIds(options, sink, keys, rows));
    options.choose("tls_verify_certificate", "true");
    options.choose("tls_verify_hostname", "true");
    options.refuse("key stores for Elasticsearch", "tls_keystore_path", "tls_keystore_password");
    options.refuse(
        "trust stores for Elasticsearch; remove it, and give tls_ca_file a PEM file with --set",
        "tls_truststore_path",
        "tls_truststore_password");
    requireAppend(options);
    options.passOver("max_batch_size|max_retry_count|index_type|key_delimiter");
    return rows;
  }

  /** No sink of Weir's empties its destination, or fails because that exists. */
  static void requireAppend(PluginOptions options) {
    options.choose("schema_save_mode", "CREATE_SCHEMA_WHEN_NOT_EXIST", "IGNORE");
    options.choose("data_save_mode", "APPEND_DATA");
  }

  /**
   * With keys, SeaTunnel merges each row into its document, and joins the id's parts as they are.
   */
  private static void putIds(
      PluginOptions options, DraftBlock sink, HoconEntry keys, JobTable rows) {
    boolean fromSchema =
        keys.texts().equals(List.of("${primary_key}")) && !rows.primaryKey().isEmpty();
    List<String> fields = fromSchema ? rows.primaryKey() : PluginOptions.values(keys);
    if (!fields.isEmpty()) {
      sink.put("id_fields", fields, keys.at())
          .put("id_escape", "false", keys.at())
          .put("write_method", "upsert", keys.at());
      if (rows.isChanges()) {
        sink.put(SinkKeyCheck.KEY, "false", keys.at());
      }
      options
          .take("key_delimiter")
          .ifPresent(each -> PluginOptions.put(sink, "id_delimiter", each));
    }
  }

  /** A variable that names a column is filled in from each row. */
  private static String indexOf(HoconEntry index, JobTable rows) {
    String text = index.text();
    for (String column : rows.columns().keySet()) {
      text = text.replace("${" + column + "}", "{" + column + "}");
    }
    return JobVariables.toReferences(text, index);
  }
}
