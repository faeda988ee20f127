package dev.weir.elasticsearch;

import dev.weir.elasticsearch.bulk.BulkLimits;
import dev.weir.elasticsearch.bulk.Connection;
import dev.weir.elasticsearch.document.DocumentOptions;
import dev.weir.options.Settings;
import dev.weir.options.Validators;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;

/** The options of the Elasticsearch sink, checked against each other. */
public final class ElasticsearchSinkConfig extends Settings {
  static final String BATCH_SIZE = "batch.size";
  static final String BATCH_BYTES = "batch.bytes";
  static final String LINGER_MS = "linger.ms";
  static final String MAX_IN_FLIGHT_REQUESTS = "max.in.flight.requests";

  private final Connection connection;
  private final DocumentOptions documents;

  public ElasticsearchSinkConfig(Map<String, String> options) {
    super(definition(), options);
    connection = new Connection(this);
    documents = new DocumentOptions(this);
  }

  public static ConfigDef definition() {
    return DocumentOptions.define(Connection.define(new ConfigDef()))
        .define(
            BATCH_SIZE,
            Type.INT,
            2000,
            ConfigDef.Range.between(1, 100_000),
            Importance.LOW,
            "The most operations in one bulk request.")
        .define(
            BATCH_BYTES,
            Type.STRING,
            "5MB",
            Validators.size("1KB", "100MB"),
            Importance.LOW,
            "The most bytes in one, unless a single document is larger.")
        .define(
            LINGER_MS,
            Type.INT,
            50,
            ConfigDef.Range.between(0, 60_000),
            Importance.LOW,
            "How long a request that is not full waits for more, in milliseconds.")
        .define(
            MAX_IN_FLIGHT_REQUESTS,
            Type.INT,
            4,
            ConfigDef.Range.between(1, 64),
            Importance.LOW,
            "Bulk requests under way at once, for each task.");
  }

  /** The options that say what a document is, which can be held against a stream's columns. */
  public DocumentOptions documents() {
    return documents;
  }

  Connection connection() {
    return connection;
  }

  BulkLimits limits() {
    return new BulkLimits(
        getInt(BATCH_SIZE), size(BATCH_BYTES), getInt(LINGER_MS), getInt(MAX_IN_FLIGHT_REQUESTS));
  }
}
