package dev.weir.pipeline.spi;

import dev.weir.connector.sink.SinkDeadLetterOptions;
import dev.weir.converters.FormatConfig;
import dev.weir.options.OptionValidators;
import dev.weir.pipeline.yaml.ValidatingConfigFactory;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.pipeline.yaml.YamlValueResolver;
import dev.weir.rows.RowHeaders;
import dev.weir.rows.RowType;
import dev.weir.rowtransforms.RowTransformChain;
import dev.weir.rowtransforms.TransformType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a step's {@code transforms} into options, and tracks the schema that they output. */
public final class TransformListParser {
  public static final String KEY = "transforms";

  private static final String PREDICATE = "bookmark";
  private static final String KAFKA_TRANSFORMS = "org.apache.kafka.connect.transforms.";

  private final StepBuilder builder;
  private final YamlValueResolver resolver;
  private final List<String> builtInPrefixes = new ArrayList<>();
  private StreamSchema schema;
  private final UnknownKeyMaskingCheck unknownKeyMasking = new UnknownKeyMaskingCheck();
  private KeyMaskingCheck keyMasking;
  private int count;

  public TransformListParser(StepBuilder builder, StreamSchema schema) {
    this.builder = builder;
    this.schema =
        schema.isChangelog()
                && !schema.keyFields().isEmpty()
                && schema.uniqueKey().parts().isEmpty()
            ? schema.withUniqueKey(new UniqueKeyLineage(schema.keyFields(), Map.of()))
            : schema;
    resolver = builder.context().resolver();
    keyMasking = new KeyMaskingCheck(schema.keyFields(), List.of());
  }

  /** Accounts for a join's own select, which can use the key columns of both sides. */
  public void startAfterJoin(String selectList, List<String> rightKey) {
    keyMasking = new KeyMaskingCheck(schema.keyFields(), rightKey);
    var unused = keyMasking.applySelect(selectList, schema.keyFields(), schema.keyFields());
  }

  public static boolean isThirdParty(YamlEntry item) {
    return item.find(StepBuilder.CLASS).isPresent();
  }

  /** The schema after the transforms that have been added. */
  public StreamSchema outputSchema() {
    return schema;
  }

  /** Makes the writer apply the transforms up to the first third-party one. Returns the rest. */
  public List<YamlEntry> addToWriter(List<YamlEntry> items) {
    List<YamlEntry> builtIn = items.stream().takeWhile(item -> !isThirdParty(item)).toList();
    builtIn.forEach(item -> addBuiltIn(RowTransformChain.OPTION, item));
    return items.subList(builtIn.size(), items.size());
  }

  /** Adds the transforms as Connect's single message transforms. */
  public void addToConnector(List<YamlEntry> items) {
    for (YamlEntry item : items) {
      if (isThirdParty(item)) {
        addThirdParty(item);
      } else {
        addBuiltIn(KEY, item);
      }
    }
  }

  /** Routes every record to the stream's topic, whichever topic the source names. */
  public void addTopicRouter() {
    builder.addTransform(
        "route",
        KAFKA_TRANSFORMS + "RegexRouter",
        Map.of("regex", ".*", "replacement", schema.topic()));
  }

  /** Makes a sink's transforms dead-letter the records that they fail on, as the sink does. */
  public void enableDeadLetters(String topic) {
    for (String prefix : builtInPrefixes) {
      builder.set(prefix + SinkDeadLetterOptions.TOPIC, topic);
      builder.set(prefix + "name", builder.name());
    }
  }

  /** Lets a Weir sink count the rows that its transforms drop. No third-party one may follow. */
  public void enableDropMarkers() {
    builtInPrefixes.forEach(prefix -> builder.set(prefix + TransformType.MARK_DROPPED, "true"));
  }

  private void addBuiltIn(String listKey, YamlEntry item) {
    List<String> labels = Stream.of(TransformType.values()).map(TransformType::label).toList();
    Map<String, YamlEntry> declared = item.asMapping(labels, StepBuilder.CLASS).entries();
    if (declared.size() != 1) {
      throw item.valueError(
          "each item is one of filter, select, mask and class; start each with a dash");
    }
    TransformType kind =
        OptionValidators.parseEnum(TransformType.class, declared.keySet().iterator().next());
    YamlEntry entry = declared.values().iterator().next();
    Map<String, YamlEntry> entries =
        entry.isBlock()
            ? entry.asMapping(kind.definition().names()).entries()
            : Map.of(kind.requiredOption(), entry);
    String prefix = builder.appendAlias(listKey, kind.label() + ++count);
    boolean runsInConnect = listKey.equals(KEY);
    builder.set(prefix + "type", runsInConnect ? kind.className() : kind.label());
    Map<String, String> options =
        new HashMap<>(kind == TransformType.MASK ? Map.of() : schema.timeFormats());
    if (runsInConnect) {
      options.forEach((option, pattern) -> builder.set(prefix + option, pattern));
    }
    entries.forEach(
        (option, value) -> {
          builder.setFrom(prefix + option, value);
          builder.get(prefix + option).ifPresent(text -> options.put(option, text));
        });
    if (entries.containsKey(kind.requiredOption()) && !options.containsKey(kind.requiredOption())) {
      throw entry.valueError("its reference is not set, and validation needs the value");
    }
    if (runsInConnect) {
      builtInPrefixes.add(prefix);
      schema
          .rowType()
          .ifPresent(type -> builder.set(prefix + FormatConfig.SCHEMA, type.columnList()));
      if (kind == TransformType.FILTER && schema.isChangelog()) {
        builder.set(
            prefix + FormatConfig.CHANGELOG_MODE,
            schema.tombstoneKey().isPresent() ? "upsert" : "retract");
      }
    }
    RowTransformChain transform = compile(kind, options, entry, entries);
    String selectList = options.get(TransformType.SELECT.requiredOption());
    validateKey(transform, entry, selectList);
    if (selectList != null) {
      schema = schema.withUniqueKey(schema.uniqueKey().afterSelect(selectList));
    }
    schema =
        schema
            .withColumns(transform.schema(), transform.outputKey(schema.keyFields()))
            .withTime(schema.time().retain(transform::keepsUnchanged));
  }

  /** The key reaches every destination of the row, and a delete may have only the key. */
  private void validateKey(
      RowTransformChain transform, YamlEntry entry, @Nullable String selectList) {
    try {
      schema.tombstoneKey().ifPresent(transform::validateTombstoneKey);
    } catch (IllegalArgumentException e) {
      throw entry.valueError(String.valueOf(e.getMessage()));
    }
    List<String> key = schema.keyFields();
    if (selectList != null) {
      for (String field : keyMasking.applySelect(selectList, key, transform.outputKey(key))) {
        if (builder.isSource()) {
          builder.warn(entry.valueError(field + " is left out of the row, but stays in its key"));
        }
      }
    }
    if (key.isEmpty()
        && schema.isChangelog()
        && schema.changeMode() != StreamSchema.ChangeMode.KEYLESS) {
      validateUnknownKey(transform, entry, selectList);
    }
    Optional<String> exposed = keyMasking.applyMask(transform::masks);
    if (exposed.isPresent()) {
      throw entry.valueError(
          ("it hides a column computed from %s, which would stay unmasked in the key; keep %1$s"
                  + " under that name until it is masked")
              .formatted(exposed.get()));
    }
    for (String field : key) {
      if (schema.isChangelog() && transform.masksLossily(field)) {
        throw entry.valueError(RowTransformChain.describeMergedKeys(field));
      }
    }
  }

  private void validateUnknownKey(
      RowTransformChain transform, YamlEntry entry, @Nullable String selectList) {
    if (selectList != null) {
      unknownKeyMasking.applySelect(selectList, transform);
    }
    Optional<String> exposed = unknownKeyMasking.applyMask(transform);
    if (exposed.isPresent()) {
      throw entry.valueError(
          ("it hides a column computed from %s, which would stay unmasked if it is in the table's"
                  + " key; set the source's key_fields, or keep %1$s under that name until it is"
                  + " masked")
              .formatted(exposed.get()));
    }
  }

  private RowTransformChain compile(
      TransformType kind,
      Map<String, String> options,
      YamlEntry block,
      Map<String, YamlEntry> entries) {
    BiConsumer<String, String> onError =
        (option, problem) -> {
          YamlEntry entry = entries.get(option);
          throw entry == null
              ? block.keyError(block.key() + " needs " + YamlMapping.yamlKey(option))
              : entry.valueError(YamlMapping.withYamlKeys(problem, kind.definition()));
        };
    Function<Map<String, String>, RowTransformChain> constructor =
        valid -> RowTransformChain.of(kind, valid, schema.rowType(), false);
    return ValidatingConfigFactory.parse(kind.definition(), options, constructor, onError)
        .orElseThrow();
  }

  /** The transform's output schema is unknown, unless the file declares it. */
  private void addThirdParty(YamlEntry item) {
    if (schema.isChangelog() && !builder.isSource()) {
      // The transform would not update the counterpart header, which would mislead a later filter.
      builder.addTransform(
          "unpair" + ++count,
          KAFKA_TRANSFORMS + "DropHeaders",
          Map.of("headers", RowHeaders.COUNTERPART));
    }
    String prefix = builder.appendAlias(KEY, "custom" + ++count);
    Optional<RowType> rowType = Optional.empty();
    for (YamlEntry entry : item.entries()) {
      switch (entry.yamlKey()) {
        case StepBuilder.CLASS ->
            builder.set(prefix + "type", resolver.resolveRequired(entry).strip());
        case StepBuilder.CONFIG -> passThrough(prefix, entry.entries());
        case FormatConfig.SCHEMA -> rowType = Optional.of(parseRowType(entry));
        default -> passThrough(prefix, List.of(entry));
      }
    }
    if (builder.isSource() && !builder.type().isThirdParty()) {
      builder.set("predicates", PREDICATE);
      builder.set(
          "predicates." + PREDICATE + ".type", KAFKA_TRANSFORMS + "predicates.HasHeaderKey");
      builder.set("predicates." + PREDICATE + ".name", RowHeaders.BOOKMARK);
      builder.set(prefix + "predicate", PREDICATE);
      builder.set(prefix + "negate", "true");
    }
    boolean typed = schema.rowType().isPresent() && !builder.isSource();
    schema =
        (typed ? schema.withCarriedTypes() : schema)
            .withColumns(rowType, List.of())
            .withUniqueKey(UniqueKeyLineage.UNKNOWN)
            .withTime(schema.time().retain(column -> false));
    keyMasking = new KeyMaskingCheck(List.of(), List.of());
  }

  private void passThrough(String prefix, List<YamlEntry> options) {
    for (YamlEntry option : options) {
      if (option.key().equals("type") && !option.isBlock()) {
        throw option.keyError("a transform cannot have type, since Connect reads it as the class");
      }
    }
    resolver.flatten(options).forEach((key, value) -> builder.set(prefix + key, value));
  }

  private RowType parseRowType(YamlEntry entry) {
    try {
      return RowType.parse(resolver.resolveRequired(entry));
    } catch (IllegalArgumentException e) {
      throw entry.valueError(String.valueOf(e.getMessage()));
    }
  }
}
