package dev.weir.elasticsearch.document;

import dev.weir.options.OptionException;
import dev.weir.options.Settings;
import dev.weir.options.Validators;
import dev.weir.rows.Column;
import dev.weir.rows.ColumnType;
import dev.weir.rows.RowType;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;

/** The options that say which document a record becomes. */
public final class DocumentOptions {
  static final String INDEX = "index";
  static final String ID_FIELDS = "id.fields";
  static final String ID_DELIMITER = "id.delimiter";
  static final String IGNORE_FIELDS = "ignore.fields";
  static final String TIME_ZONE = "time.zone";

  private final Settings settings;
  private final IndexPattern index;

  public DocumentOptions(Settings settings) {
    this.settings = settings;
    index =
        OptionException.blame(
            INDEX,
            () ->
                new IndexPattern(
                    settings.getString(INDEX), ZoneId.of(settings.getString(TIME_ZONE))));
    OptionException.blame(ID_DELIMITER, () -> new DocumentIds(delimiter()));
  }

  public static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            INDEX,
            Type.STRING,
            "{topic}",
            Validators.notBlank(),
            Importance.HIGH,
            "The index, with any of `{field}`, `{field|yyyy.MM.dd}`, `{topic}` and `{table}`. It is"
                + " put in lower case.")
        .define(
            ID_FIELDS,
            Type.LIST,
            "",
            Importance.HIGH,
            "The fields that make a document's id. Left out, it is the key of a change row; else"
                + " `weir.id`; else the topic, partition and offset.")
        .define(
            IGNORE_FIELDS,
            Type.LIST,
            "",
            Importance.MEDIUM,
            "Fields to leave out of the document; `a.b` is nested. They still serve the id and the"
                + " index.")
        .define(
            ID_DELIMITER,
            Type.STRING,
            "_",
            Importance.LOW,
            "What stands between the parts of an id.")
        .define(
            TIME_ZONE,
            Type.STRING,
            "UTC",
            Validators.parsedBy(ZoneId::of),
            Importance.LOW,
            "The zone in which `{field|pattern}` reads a time that has an offset, or counts from"
                + " the epoch.");
  }

  /** Refuses a field that the stream's rows do not have, as a misspelling would otherwise pass. */
  public void requireColumns(RowType schema) {
    Map<String, List<String>> paths =
        Map.of(INDEX, index.fields(), ID_FIELDS, idFields(), IGNORE_FIELDS, ignoredFields());
    new TreeMap<>(paths)
        .forEach((option, fields) -> fields.forEach(path -> requirePath(option, schema, path)));
  }

  /** Refuses a change stream whose updates and deletes could not find their documents. */
  public void requireIdFields() {
    if (idFields().isEmpty()) {
      throw new OptionException(
          ID_FIELDS,
          "must be set for a change stream with no key, or an update cannot find its document");
    }
  }

  IndexPattern index() {
    return index;
  }

  List<String> idFields() {
    return settings.getList(ID_FIELDS);
  }

  List<String> ignoredFields() {
    return settings.getList(IGNORE_FIELDS);
  }

  String delimiter() {
    return settings.untrimmed(ID_DELIMITER);
  }

  private static void requirePath(String option, ColumnType type, String path) {
    if (type instanceof ColumnType.ArrayOf array && option.equals(IGNORE_FIELDS)) {
      requirePath(option, array.element(), path);
    } else if (type instanceof RowType row && !row.names().contains(path)) {
      Column parent =
          row.columns().stream()
              .filter(column -> path.startsWith(column.name() + "."))
              .findFirst()
              .orElseThrow(
                  () ->
                      new OptionException(
                          option,
                          "there is no column "
                              + path
                              + "; the columns are "
                              + String.join(", ", row.names())));
      requirePath(option, parent.type(), path.substring(parent.name().length() + 1));
    } else if (!(type instanceof RowType || type instanceof ColumnType.MapOf)) {
      throw new OptionException(option, type + " has no field " + path);
    }
  }
}
