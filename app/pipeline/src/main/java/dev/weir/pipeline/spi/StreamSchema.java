package dev.weir.pipeline.spi;

import dev.weir.converters.FormatConfig;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.rows.RowType;
import dev.weir.rowtransforms.CastFormatOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is known about a stream's rows before any is read.
 *
 * @param keyFields the fields of its records' keys, if known
 * @param timeZone the zone of its wall-clock times, if it names one
 * @param timeFormats the options with which its source parses dates and times
 */
public record StreamSchema(
    String topic,
    Optional<RowType> rowType,
    ChangeMode changeMode,
    List<String> keyFields,
    Optional<String> timeZone,
    Map<String, String> timeFormats,
    ReadSettings readSettings,
    StreamTime time,
    UniqueKeyLineage uniqueKey) {
  /** The schema of a source's stream, before the stream's own keys declare its event time. */
  public StreamSchema(
      String topic,
      Optional<RowType> rowType,
      ChangeMode changeMode,
      List<String> keyFields,
      Optional<String> timeZone,
      Map<String, String> timeFormats,
      ReadSettings readSettings) {
    this(
        topic,
        rowType,
        changeMode,
        keyFields,
        timeZone,
        timeFormats,
        readSettings,
        StreamTime.UNDECLARED,
        UniqueKeyLineage.UNKNOWN);
  }

  /** Whether the rows are changes, and how an update is represented. */
  public enum ChangeMode {
    NONE,
    RETRACT,
    UPSERT,
    /** Retractions that are known to have no key. */
    KEYLESS
  }

  /**
   * How to read a topic that may not hold Weir's plain JSON.
   *
   * @param thirdPartyKeys whether a key may be anything, and not only a JSON object
   * @param carriesTypes whether records may reach a sink with types that the file does not declare
   * @param pendingTransforms the writer's transforms that each sink must apply instead
   */
  public record ReadSettings(
      Map<String, String> operatorOptions,
      Map<String, String> sinkOptions,
      boolean thirdPartyKeys,
      boolean carriesTypes,
      List<YamlEntry> pendingTransforms) {
    public static final ReadSettings PLAIN =
        new ReadSettings(Map.of(), Map.of(), false, false, List.of());

    private ReadSettings with(boolean carriesTypes, List<YamlEntry> pending) {
      return new ReadSettings(operatorOptions, sinkOptions, thirdPartyKeys, carriesTypes, pending);
    }
  }

  /** The schema of a source that decodes messages. The format's warnings go to the source. */
  public static StreamSchema of(
      StepBuilder source, Optional<RowType> rowType, FormatConfig format) {
    ChangeMode retractMode =
        format.isKeylessChangeStream() ? ChangeMode.KEYLESS : ChangeMode.RETRACT;
    ChangeMode mode = format.isUpsert() ? ChangeMode.UPSERT : retractMode;
    if (!source.type().isThirdParty()) {
      format.warnings().forEach((option, warning) -> source.warn(source.error(option, warning)));
    }
    return new StreamSchema(
        source.name(),
        rowType,
        format.isChangeStream() ? mode : ChangeMode.NONE,
        format.keyFields(),
        source.get(FormatConfig.TIME_ZONE),
        CastFormatOptions.inheritFrom(source::get),
        ReadSettings.PLAIN);
  }

  /** Whether rows may carry types that the file does not declare. */
  public boolean mayCarryTypes() {
    return isChangelog() || readSettings.carriesTypes();
  }

  public boolean isChangelog() {
    return changeMode != ChangeMode.NONE;
  }

  /** If its deletes are tombstones, the fields of their key, where those are known. */
  public Optional<List<String>> tombstoneKey() {
    return Optional.of(keyFields).filter(fields -> changeMode == ChangeMode.UPSERT);
  }

  public StreamSchema withColumns(Optional<RowType> columns, List<String> key) {
    return new StreamSchema(
        topic, columns, changeMode, key, timeZone, timeFormats, readSettings, time, uniqueKey);
  }

  public StreamSchema withTime(StreamTime newTime) {
    return new StreamSchema(
        topic,
        rowType,
        changeMode,
        keyFields,
        timeZone,
        timeFormats,
        readSettings,
        newTime,
        uniqueKey);
  }

  public StreamSchema withUniqueKey(UniqueKeyLineage key) {
    return new StreamSchema(
        topic, rowType, changeMode, keyFields, timeZone, timeFormats, readSettings, time, key);
  }

  /** The columns that an operator reads. A source may declare them for operators alone. */
  public Optional<RowType> operatorColumns() {
    return rowType.or(
        () ->
            Optional.ofNullable(readSettings.operatorOptions().get(FormatConfig.SCHEMA))
                .map(RowType::parse));
  }

  public StreamSchema withReadSettings(ReadSettings settings) {
    return new StreamSchema(
        topic, rowType, changeMode, keyFields, timeZone, timeFormats, settings, time, uniqueKey);
  }

  public StreamSchema withChangeMode(ChangeMode mode) {
    return new StreamSchema(
        topic, rowType, mode, keyFields, timeZone, timeFormats, readSettings, time, uniqueKey);
  }

  public StreamSchema withCarriedTypes() {
    return withReadSettings(readSettings.with(true, readSettings.pendingTransforms));
  }

  public StreamSchema withPending(List<YamlEntry> transforms) {
    return withReadSettings(readSettings.with(readSettings.carriesTypes, transforms));
  }

  /** Gives a sink the stream's schema and zone as these options, unless it has its own. */
  public void applyDefaults(StepBuilder sink, String schemaOption, String zoneOption) {
    rowType.ifPresent(type -> sink.setIfAbsent(schemaOption, type.columnList()));
    timeZone.ifPresent(zone -> sink.setIfAbsent(zoneOption, zone));
  }
}
