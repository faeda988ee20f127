package dev.weir.elasticsearch.document;

import dev.weir.connector.sink.ValueNotationOptions;
import dev.weir.elasticsearch.bulk.BulkOperation.Action;
import dev.weir.options.ConfigDefBuilder;
import dev.weir.options.InvalidOptionException;
import dev.weir.options.TypedConfig;
import dev.weir.rows.RowType;
import dev.weir.rows.ValueNotation;
import dev.weir.rows.ValueNotation.TimestampStandard;
import dev.weir.rows.read.TimeParsingOptions;
import dev.weir.rows.read.ValueReaders;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;

/** The options that turn a record into a document, and say how it is written. */
public final class ElasticsearchDocumentOptions {
  public static final String ID_FIELDS = "id.fields";
  public static final String SCHEMA = "schema";
  public static final String VERSION_FIELD = "version.field";
  public static final String MAPPING_CREATE = "mapping.create";
  public static final String WRITE_METHOD = "write.method";
  static final String ID_FROM_KEY = "id.from.key";
  public static final String INDEX = "index";
  static final String ID_DELIMITER = "id.delimiter";
  static final String ID_ESCAPE = "id.escape";
  static final String IGNORE_FIELDS = "ignore.fields";
  static final String INCLUDE_FIELDS = "include.fields";
  static final String ROUTING_FIELD = "routing.field";
  static final String TIMESTAMP_FIELD = "timestamp.field";
  public static final String TIME_ZONE = "time.zone";

  private enum WriteMethod {
    INDEX,
    UPSERT,
    CREATE
  }

  private final TypedConfig config;
  private final IndexNameTemplate index;
  private final DocumentIdEncoder idEncoder;

  public ElasticsearchDocumentOptions(TypedConfig config) {
    this.config = config;
    index =
        InvalidOptionException.wrap(
            INDEX, () -> new IndexNameTemplate(config.getString(INDEX), zone(), readers()));
    idEncoder =
        InvalidOptionException.wrap(
            ID_DELIMITER,
            () -> new DocumentIdEncoder(config.untrimmed(ID_DELIMITER), escapesIds()));
    if (versionField().isPresent() && writeAction() != Action.INDEX) {
      throw new InvalidOptionException(
          VERSION_FIELD,
          "needs %s=index: Elasticsearch accepts no version for an upsert or a create"
              .formatted(WRITE_METHOD));
    } else if (idFromKey() && !idFields().isEmpty()) {
      throw new InvalidOptionException(
          ID_FROM_KEY, "cannot be used together with " + ID_FIELDS + "; set only one");
    } else if (createsMappings()
        && EnumSet.of(TimestampStandard.SQL, TimestampStandard.SECONDS)
            .contains(notation().timestamps())) {
      throw new InvalidOptionException(
          MAPPING_CREATE,
          "maps timestamps as ISO dates, so %s cannot be sql or seconds"
              .formatted(ValueNotationOptions.TIMESTAMP_STANDARD));
    }
    schema().ifPresent(this::requireColumns);
  }

  public static ConfigDef define(ConfigDef definition) {
    return new ConfigDefBuilder(definition)
        .nonBlank(INDEX, "{topic}")
        .high(
            "The index, alias or data stream. The name may contain a field's value as"
                + " `{field}`, a formatted time field as `{field|yyyy.MM.dd}`, the Kafka"
                + " `{topic}`, and a change's database `{table}`. It is converted to lower case.")
        .list(ID_FIELDS, "")
        .high(
            "The fields that make up a document's id. By default, a change row uses its key. Other"
                + " rows use `weir.id`, or else their topic, partition and offset.")
        .list(IGNORE_FIELDS, "")
        .high(
            "Fields to leave out of the document. Other options can still use them. `a.b` is a"
                + " nested field, and `*` matches any text.")
        .list(INCLUDE_FIELDS, "")
        .medium(
            "The only fields to keep. A field that also matches `ignore.fields` is left" + " out.")
        .choice(WRITE_METHOD, "index", WriteMethod.class)
        .medium(
            "`index` replaces a document, `upsert` merges the row's fields into it, and `create`"
                + " leaves an existing document unchanged.")
        .nonBlank(VERSION_FIELD, null)
        .medium(
            "An integer or time field that grows with each change of a row. An older version never"
                + " replaces a newer one.")
        .flag(MAPPING_CREATE, false)
        .medium("Creates each missing index with a mapping derived from the rows' types.")
        .parsed(SCHEMA, null, RowType::parse)
        .low(
            "The rows' columns. They override any schema that the records carry. With a pipeline"
                + " file, Weir sets this option for you.")
        .flag(ID_FROM_KEY, false)
        .low("Uses the record's key as the id also for rows that are not changes.")
        .text(ID_DELIMITER, "_")
        .low("The separator between the parts of an id.")
        .flag(ID_ESCAPE, true)
        .low(
            "If false, the parts of an id are not escaped. Ids then match those of"
                + " Flink's sink, but different values may get the same id.")
        .nonBlank(ROUTING_FIELD, null)
        .low(
            "The field that chooses a document's shard. If that field is null, empty or missing in"
                + " a row, the document's id chooses the shard.")
        .nonBlank(TIMESTAMP_FIELD, null)
        .low("A time field to copy to `@timestamp`, which a data stream needs.")
        .include(ValueNotationOptions::define)
        .parsed(TIME_ZONE, "UTC", ZoneId::of)
        .low(
            "The time zone of the times in an index name. It also applies to a value of"
                + " `version.field` or `timestamp.field` that has no UTC offset.")
        .build();
  }

  public Action writeAction() {
    return Action.valueOf(config.choice(WRITE_METHOD, WriteMethod.class).name());
  }

  public List<String> idFields() {
    return config.getList(ID_FIELDS);
  }

  boolean idFromKey() {
    return config.getBoolean(ID_FROM_KEY);
  }

  public Optional<String> versionField() {
    return config.optional(VERSION_FIELD);
  }

  public boolean createsMappings() {
    return config.getBoolean(MAPPING_CREATE);
  }

  public Optional<RowType> schema() {
    return config.optional(SCHEMA).map(RowType::parse);
  }

  /** The fields that identify a delete's document, by option. The index's fields come first. */
  public Map<String, List<String>> deleteFields() {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    fields.put(INDEX, index.fields());
    fields.put(ID_FIELDS, idFields());
    fields.put(ROUTING_FIELD, routingField().stream().toList());
    fields.put(VERSION_FIELD, versionField().stream().toList());
    return fields;
  }

  ValueNotation notation() {
    return ValueNotationOptions.of(config);
  }

  IndexNameTemplate index() {
    return index;
  }

  DocumentIdEncoder idEncoder() {
    return idEncoder;
  }

  boolean escapesIds() {
    return config.getBoolean(ID_ESCAPE);
  }

  List<String> ignoredFields() {
    return config.getList(IGNORE_FIELDS);
  }

  List<String> includedFields() {
    return config.getList(INCLUDE_FIELDS);
  }

  Optional<String> routingField() {
    return config.optional(ROUTING_FIELD);
  }

  Optional<String> timestampField() {
    return config.optional(TIMESTAMP_FIELD);
  }

  ValueReaders readers() {
    return new ValueReaders(
        new TimeParsingOptions(zone(), Optional.empty(), Optional.empty(), Optional.empty()));
  }

  private ZoneId zone() {
    return ZoneId.of(config.getString(TIME_ZONE));
  }

  private void requireColumns(RowType schema) {
    FieldPathValidator.requireScalars(ID_FIELDS, idFields(), schema);
    FieldPathValidator.requireMatches(IGNORE_FIELDS, ignoredFields(), schema);
    FieldPathValidator.requireMatches(INCLUDE_FIELDS, includedFields(), schema);
    FieldPathValidator.requireScalars(INDEX, index.fields(), schema);
    for (String option : List.of(ROUTING_FIELD, VERSION_FIELD, TIMESTAMP_FIELD)) {
      FieldPathValidator.requireScalars(option, config.optional(option).stream().toList(), schema);
    }
  }
}
