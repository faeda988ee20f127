package dev.weir.converters;

import static dev.weir.options.OptionValidators.parseEnum;

import dev.weir.options.InvalidOptionException;
import dev.weir.options.TypedConfig;
import dev.weir.rows.Column;
import dev.weir.rows.RowType;
import dev.weir.rows.read.NonCdcValueReaders;
import dev.weir.rows.read.ParseRules;
import dev.weir.rows.read.TimeParsingOptions;
import dev.weir.rows.read.ValueReader;
import dev.weir.rows.read.ValueReaders;
import dev.weir.rows.read.ValueSpellings;
import dev.weir.rows.scan.JsonSlice;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;

/** The options that say how messages are decoded, validated against each other. */
public final class FormatConfig {
  public static final String FORMAT = "format";
  public static final String SCHEMA = "schema";
  public static final String KEY_FIELDS = "key.fields";
  public static final String TIME_ZONE = "time.zone";
  public static final String PARSE_STYLE = "parse.style";
  static final String VALUE_SPELLINGS = "value.spellings";
  static final String INVALID_VALUES = "invalid.values";
  static final String DATE_FORMAT = "date.format";
  static final String TIMESTAMP_FORMAT = "timestamp.format";
  public static final String EPOCH_UNIT = "epoch.unit";
  public static final String CHANGELOG_MODE = "changelog.mode";
  public static final String COUNTERPART_HEADER = "counterpart.header";
  static final String IGNORE_TRUNCATES = "ignore.truncates";
  static final String DATABASE_INCLUDE = "database.include";
  static final String SCHEMA_INCLUDE = "schema.include";
  static final String TABLE_INCLUDE = "table.include";
  static final String INCLUDE_SCHEMA = "debezium.record.include.schema";
  static final String DECIMAL_ENCODING = "debezium.decimal.encoding";

  enum MessageFormat {
    JSON,
    TEXT,
    CSV,
    RAW,
    CANAL_JSON,
    DEBEZIUM_JSON
  }

  /** How a change stream represents updates and deletes. */
  public enum ChangelogMode {
    RETRACT,
    UPSERT
  }

  enum DecimalEncoding {
    BASE64,
    TEXT
  }

  enum InvalidValueHandling {
    ERROR,
    SET_NULL
  }

  enum EpochUnit {
    SECONDS(ChronoUnit.SECONDS),
    MILLISECONDS(ChronoUnit.MILLIS),
    MICROSECONDS(ChronoUnit.MICROS),
    NANOSECONDS(ChronoUnit.NANOS);

    private final ChronoUnit unit;

    EpochUnit(ChronoUnit unit) {
      this.unit = unit;
    }
  }

  private final TypedConfig config;
  private final TextFormatOptions textOptions;
  private final Optional<RowType> schema;

  /** Reads the format options of a config that {@link #define} has added them to. */
  public FormatConfig(TypedConfig config) {
    this(config, true);
  }

  private FormatConfig(TypedConfig config, boolean upsertNeedsKeyFields) {
    this.config = config;
    this.schema =
        config
            .optional(SCHEMA)
            .map(RowType::parse)
            .or(() -> Optional.of(RawDecoder.DEFAULT_SCHEMA).filter(unused -> isRaw()));
    schema.ifPresent(
        type -> InvalidOptionException.wrap(KEY_FIELDS, () -> type.project(keyFields())));
    if (isDelimited() && schema.isEmpty()) {
      String name = format().name().toLowerCase(Locale.ROOT);
      throw new InvalidOptionException(
          SCHEMA, "the " + name + " format needs one, to name its fields");
    } else if (isRaw() && schema.orElseThrow().size() != 1) {
      throw new InvalidOptionException(
          SCHEMA, "must be one column for the raw format, such as `message string`");
    } else if (format() != MessageFormat.DEBEZIUM_JSON && config.isSet(SCHEMA_INCLUDE)) {
      throw new InvalidOptionException(SCHEMA_INCLUDE, "applies only to debezium_json");
    } else if (upsertNeedsKeyFields && isUpsert() && isKeylessChangeStream()) {
      throw new InvalidOptionException(
          KEY_FIELDS,
          "must be set for " + CHANGELOG_MODE + "=upsert, since a Debezium message holds no key");
    }
    textOptions = TextFormatOptions.of(config, parseRules());
    for (String option : List.of(DATABASE_INCLUDE, TABLE_INCLUDE)) {
      if (!isChangeStream() && config.optional(option).isPresent()) {
        throw new InvalidOptionException(option, "applies only to canal_json and debezium_json");
      }
    }
  }

  public static FormatConfig of(Map<String, ?> options) {
    return new FormatConfig(
        new TypedConfig(define(new ConfigDef()), TypedConfig.toStringMap(options)));
  }

  /** As {@link #of}, where each message comes with its own key fields, which may be none. */
  public static FormatConfig withOptionalKey(Map<String, String> options) {
    return new FormatConfig(new TypedConfig(define(new ConfigDef()), options), false);
  }

  public static ConfigDef define(ConfigDef definition) {
    return FormatConfigDefinition.define(definition);
  }

  public MessageDecoder decoder() {
    return decoder(false);
  }

  /** With {@code withCounterparts}, each row of an update has its {@code counterpart} set. */
  public MessageDecoder decoder(boolean withCounterparts) {
    return switch (format()) {
      case JSON -> JsonRowMapper.of(schema, readers(), keyFields()).decoder();
      case TEXT, CSV -> new DelimitedTextDecoder(this);
      case RAW -> new RawDecoder(this);
      case CANAL_JSON -> new CanalDecoder(this, new ChangeEventRows(this, withCounterparts));
      case DEBEZIUM_JSON ->
          new DebeziumDecoder(this, new ChangeEventRows(this, withCounterparts), JsonSlice.NULL);
    };
  }

  /** A source's decoder. Its rows are plain JSON if only {@link RowConverter} will see them. */
  public MessageDecoder sourceDecoder(boolean withCounterparts) {
    Map<String, Object> options = config.originals();
    boolean onlyConverted =
        RowConverter.class.getName().equals(options.get(ExternalTopicFormat.VALUE_CONVERTER))
            && Stream.of("transforms", "row.transforms")
                .allMatch(option -> options.getOrDefault(option, "").equals(""));
    return onlyConverted
            && format() == MessageFormat.JSON
            && schema.isPresent()
            && !parseRules().followsOtherEngine()
        ? new JsonToJsonDecoder(schema.get(), readers(), keyFields())
        : decoder(withCounterparts);
  }

  /**
   * Decodes {@code json} or {@code debezium_json} messages whose types are known separately.
   *
   * @param connectSchema a message's schema, as Connect's {@code JsonConverter} writes it
   */
  public MessageDecoder decoder(boolean withCounterparts, JsonSlice connectSchema) {
    return isChangeStream()
        ? new DebeziumDecoder(this, new ChangeEventRows(this, withCounterparts), connectSchema)
        : DebeziumEmbeddedSchema.ofRow(connectSchema)
            .mapper(schema, keyFields(), new ValueReaders(timeOptions(), parseRules()))
            .decoder();
  }

  /** Columns that a source adds to every row, with the values read by this config's rules. */
  public MetadataColumns metadataColumns(RowType columns) {
    return new MetadataColumns(
        columns, new NonCdcValueReaders(timeOptions(), parseRules().withAnySpelling()));
  }

  /** The mapper of a format that always has a schema. */
  JsonToStructRowMapper typedMapper() {
    Function<Column, ValueReader> readerOf =
        isDelimited() && textOptions.followsSeaTunnel()
            ? new SeaTunnelTextReaders(readers())::of
            : readers()::of;
    return new JsonToStructRowMapper(
        schema.orElseThrow(), readerOf, keyFields(), false, parseRules());
  }

  ParseRules parseRules() {
    return new ParseRules(
        config.choice(PARSE_STYLE, ParseRules.ParseStyle.class),
        config.choice(INVALID_VALUES, InvalidValueHandling.class) == InvalidValueHandling.SET_NULL,
        config.choice(VALUE_SPELLINGS, ValueSpellings.class));
  }

  ValueReaders readers() {
    return new NonCdcValueReaders(timeOptions(), parseRules());
  }

  public Optional<RowType> schema() {
    return schema;
  }

  public boolean isChangeStream() {
    return format() == MessageFormat.CANAL_JSON || format() == MessageFormat.DEBEZIUM_JSON;
  }

  /** Whether this change stream certainly has no key. Canal events may name their own. */
  public boolean isKeylessChangeStream() {
    return format() == MessageFormat.DEBEZIUM_JSON && keyFields().isEmpty();
  }

  public List<String> keyFields() {
    return config.getList(KEY_FIELDS);
  }

  MessageFormat format() {
    return config.choice(FORMAT, MessageFormat.class);
  }

  TimeParsingOptions timeOptions() {
    return new TimeParsingOptions(
        ZoneId.of(config.getString(TIME_ZONE)),
        config.optional(DATE_FORMAT).map(TimeParsingOptions::formatter),
        config.optional(TIMESTAMP_FORMAT).map(TimeParsingOptions::formatter),
        config.optional(EPOCH_UNIT).map(unit -> config.choice(EPOCH_UNIT, EpochUnit.class).unit));
  }

  public boolean isRaw() {
    return format() == MessageFormat.RAW;
  }

  /** A warning for each include option whose pattern is likely to match nothing. */
  public Map<String, String> warnings() {
    Map<String, String> warnings = new LinkedHashMap<>();
    for (String option : List.of(DATABASE_INCLUDE, SCHEMA_INCLUDE, TABLE_INCLUDE)) {
      includePattern(option)
          .flatMap(CdcFormatTableFilter::warningFor)
          .ifPresent(warning -> warnings.put(option, warning));
    }
    return warnings;
  }

  boolean isDelimited() {
    return format() == MessageFormat.TEXT || format() == MessageFormat.CSV;
  }

  TextFormatOptions textOptions() {
    return textOptions;
  }

  public boolean isUpsert() {
    return config.choice(CHANGELOG_MODE, ChangelogMode.class) == ChangelogMode.UPSERT;
  }

  Optional<Pattern> includePattern(String option) {
    return config.optional(option).map(Pattern::compile);
  }

  Optional<Boolean> expectsWrapper() {
    return Optional.ofNullable(config.getBoolean(INCLUDE_SCHEMA));
  }

  Optional<DecimalEncoding> decimalEncoding() {
    return config.optional(DECIMAL_ENCODING).map(text -> parseEnum(DecimalEncoding.class, text));
  }

  public boolean writesCounterparts() {
    return config.getBoolean(COUNTERPART_HEADER);
  }

  boolean ignoresTruncates() {
    return config.getBoolean(IGNORE_TRUNCATES);
  }
}
