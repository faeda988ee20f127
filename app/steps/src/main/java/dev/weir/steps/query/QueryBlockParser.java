package dev.weir.steps.query;

import dev.weir.join.query.QueryInputOptions;
import dev.weir.join.query.plan.KeyedStep;
import dev.weir.join.query.plan.QueryPlan;
import dev.weir.options.InvalidOptionException;
import dev.weir.pipeline.spi.OperatorDescriptor.StreamResolver;
import dev.weir.pipeline.spi.ParseContext;
import dev.weir.pipeline.spi.ParsedSourceOrOperator;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.spi.StreamSchema.ChangeMode;
import dev.weir.pipeline.spi.StreamSchema.ReadSettings;
import dev.weir.pipeline.spi.StreamTime.StreamWriterKind;
import dev.weir.pipeline.spi.TransformListParser;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.query.QueryConfig;
import dev.weir.query.planner.InvalidQueryException;
import dev.weir.query.planner.QueryPlanner;
import dev.weir.steps.operator.OperatorStepBuilder;
import java.time.ZoneId;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Parses and validates a stream's {@code query}: the SQL alone, or a block that has it under {@code
 * sql}.
 */
final class QueryBlockParser {
  static final String SQL = "sql";

  private final YamlEntry entry;
  private final YamlEntry sqlEntry;
  private final String sql;
  private final StepBuilder builder;
  private final OperatorStepBuilder operator;

  QueryBlockParser(
      QueryDescriptor type, String topic, int partitions, YamlEntry entry, ParseContext context) {
    this.entry = entry;
    YamlMapping block =
        entry.isBlock()
            ? entry.asMapping(type.options(), SQL, StepBuilder.TASKS_MAX, TransformListParser.KEY)
            : new YamlMapping(entry, List.of(), List.of());
    sqlEntry = entry.isBlock() ? block.require(SQL) : entry;
    Optional<String> secret = context.resolver().findSecretReference(sqlEntry);
    if (secret.isPresent()) {
      throw sqlEntry
          .at(sqlEntry.text().indexOf(secret.get()))
          .valueError(
              secret.get()
                  + " looks like a secret, but a query's text is stored in Kafka and shown in"
                  + " errors; to hash with a secret, use a mask's hash_key, or else give the"
                  + " reference another name");
    }
    sql = context.resolver().resolveRequired(sqlEntry);
    builder = new StepBuilder(topic, type, entry, block, context);
    operator = new OperatorStepBuilder(builder, partitions);
  }

  ParsedSourceOrOperator parse(StreamResolver streams) {
    if (sql.isBlank()) {
      throw sqlEntry.keyError(sqlEntry.key() + " needs a SELECT statement");
    }
    builder.set(QueryConfig.QUERY, sql.strip());
    Map<String, StreamSchema> inputs = new LinkedHashMap<>();
    List<QueryPlanner.StreamReference> references =
        locatingErrors(() -> QueryPlanner.streamsOf(sql.strip()));
    for (QueryPlanner.StreamReference stream : references) {
      YamlEntry reference = at(stream.line(), stream.column());
      StreamSchema input = streams.resolve(stream.name(), reference);
      addInput(stream.name(), input, reference);
      inputs.put(stream.name(), input);
    }

    builder.set(QueryConfig.INPUTS, String.join(",", inputs.keySet()));
    operator
        .wallClockZone(entry)
        .or(() -> inheritedZone(inputs.values()))
        .ifPresent(zone -> builder.setIfAbsent(QueryConfig.TIME_ZONE, zone.getId()));

    QueryConfig config =
        builder.validate(options -> locatingErrors(() -> new QueryConfig(options)));
    if (hasGaps(config.queryPlan())) {
      builder.warn(
          sqlEntry.valueError(
              "a HOP's slide is longer than its size, so the rows between its windows are dropped;"
                  + " the slide comes first"));
    }
    Optional<String> zone = builder.get(QueryConfig.TIME_ZONE);
    StreamSchema output =
        new StreamSchema(
            builder.name(),
            Optional.of(config.schema()),
            ChangeMode.NONE,
            List.of(),
            zone,
            Map.of(),
            ReadSettings.PLAIN,
            QueryOutputTime.of(config.queryPlan(), ZoneId.of(zone.orElse("UTC").strip())),
            QueryUniqueKey.of(config.queryPlan()));
    return operator.finish(new TransformListParser(builder, output));
  }

  /**
   * Whether an aggregate has windows that leave rows out, as when a HOP's intervals are swapped.
   */
  private static boolean hasGaps(QueryPlan plan) {
    return plan.steps().stream()
        .anyMatch(
            step ->
                step instanceof KeyedStep.WindowAggregateStep aggregate
                    && aggregate.windows().stepMs() > aggregate.windows().sizeMs());
  }

  private void addInput(String name, StreamSchema input, YamlEntry reference) {
    String prefix = QueryInputOptions.prefix(name);
    var unused = operator.addInput(prefix, name, input, reference);
    List<String> attributes = input.time().attributes();
    if (!attributes.isEmpty()) {
      builder.set(prefix + QueryInputOptions.EVENT_TIME, String.join(",", attributes));
      operator.addEventTime(input, attributes.get(0));
    }
    input.time().inputOptions().forEach((option, value) -> builder.setFrom(prefix + option, value));
    if (input.isChangelog()) {
      builder.set(prefix + QueryInputOptions.CHANGE_STREAM, "true");
      if (!input.keyFields().isEmpty()) {
        builder.set(prefix + QueryConfig.KEY, String.join(",", input.keyFields()));
      }
    }
  }

  /**
   * The zone of a chain of queries holds for all of them, and so does that of rows with no event
   * time.
   */
  private static Optional<ZoneId> inheritedZone(Collection<StreamSchema> inputs) {
    List<ZoneId> zones =
        inputs.stream()
            .filter(input -> input.timeZone().isPresent() && !input.isChangelog())
            .filter(
                input ->
                    input.time().attributes().isEmpty()
                        || input.time().writer() == StreamWriterKind.QUERY)
            .map(OperatorStepBuilder::zoneOf)
            .distinct()
            .toList();
    return zones.size() == 1 ? Optional.of(zones.get(0)) : Optional.empty();
  }

  private <T> T locatingErrors(Supplier<T> planning) {
    try {
      return planning.get();
    } catch (InvalidQueryException | InvalidOptionException e) {
      if ((e instanceof InvalidQueryException ? e : e.getCause())
          instanceof InvalidQueryException error) {
        throw at(error.line(), error.column())
            .valueError(
                "%s (line %d, column %d of the SQL)"
                    .formatted(error.getMessage(), error.line(), error.column()));
      }
      throw e;
    }
  }

  /** A place in the SQL. The planner gets it without white space at its start. */
  private YamlEntry at(int line, int column) {
    int lineStart = sql.length() - sql.stripLeading().length();
    for (int i = 1; i < line && sql.indexOf('\n', lineStart) >= 0; i++) {
      lineStart = sql.indexOf('\n', lineStart) + 1;
    }
    return sqlEntry.at(lineStart + column - 1);
  }
}
