package dev.weir.steps.join;

import dev.weir.expressions.ColumnReference;
import dev.weir.join.JoinConfig;
import dev.weir.join.windowjoin.JoinSide;
import dev.weir.pipeline.spi.OperatorDescriptor.StreamResolver;
import dev.weir.pipeline.spi.ParseContext;
import dev.weir.pipeline.spi.ParsedSourceOrOperator;
import dev.weir.pipeline.spi.StepBuilder;
import dev.weir.pipeline.spi.StreamSchema;
import dev.weir.pipeline.spi.StreamSchema.ChangeMode;
import dev.weir.pipeline.spi.StreamSchema.ReadSettings;
import dev.weir.pipeline.spi.StreamTime;
import dev.weir.pipeline.spi.TransformListParser;
import dev.weir.pipeline.spi.UniqueKeyLineage;
import dev.weir.pipeline.yaml.YamlEntry;
import dev.weir.pipeline.yaml.YamlMapping;
import dev.weir.rows.Column;
import dev.weir.rows.RowType;
import dev.weir.steps.operator.OperatorStepBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Parses and validates the YAML block of a join. */
final class JoinBlockParser {
  static final String STREAM = "stream";
  static final List<String> SIDE_OPTIONS =
      List.of("key", "time", "where", JoinConfig.WAIT_FOR_SOURCE);

  private final YamlEntry entry;
  private final YamlMapping block;
  private final StepBuilder builder;
  private final StreamResolver inputs;
  private final OperatorStepBuilder operator;

  JoinBlockParser(
      JoinDescriptor type,
      String topic,
      int partitions,
      YamlEntry entry,
      ParseContext context,
      StreamResolver inputs) {
    this.entry = entry;
    this.inputs = inputs;
    block =
        entry.asMapping(
            type.options(), "left", "right", StepBuilder.TASKS_MAX, TransformListParser.KEY);
    builder = new StepBuilder(topic, type, entry, block, context);
    operator = new OperatorStepBuilder(builder, partitions);
  }

  ParsedSourceOrOperator parse() {
    JoinSide.BOTH.forEach(this::readSide);
    operator
        .wallClockZone(entry)
        .ifPresent(zone -> builder.setIfAbsent(JoinConfig.WINDOW_ZONE, zone.getId()));
    JoinConfig config = builder.validate(JoinConfig::new);
    List<String> key = keyOf(config, JoinSide.LEFT);
    Optional<String> zone = builder.get(JoinConfig.WINDOW_ZONE);
    StreamSchema output =
        new StreamSchema(
            builder.name(),
            Optional.of(config.schema()),
            ChangeMode.NONE,
            key,
            zone,
            Map.of(),
            ReadSettings.PLAIN,
            outputTime(config.schema()),
            UniqueKeyLineage.UNKNOWN);
    TransformListParser parser = new TransformListParser(builder, output);
    parser.startAfterJoin(config.getString("select"), keyOf(config, JoinSide.RIGHT));
    return operator.finish(parser);
  }

  private void readSide(JoinSide side) {
    YamlEntry sideEntry = block.require(side.toString());
    YamlMapping sideBlock = sideEntry.asMapping(SIDE_OPTIONS, STREAM);
    YamlEntry stream = sideBlock.require(STREAM);
    StreamSchema input = inputs.resolve(stream.text(), stream);
    if (input.isChangelog()) {
      throw stream.valueError(
          stream.text()
              + " is a change stream, and a closed window cannot retract an updated or deleted row;"
              + " look its rows up with a query's temporal join");
    }
    builder.setParent(side.toString(), sideEntry);
    RowType columns = operator.addInput(side.option(""), stream.text(), input, stream);
    for (String option : SIDE_OPTIONS) {
      sideBlock.find(option).ifPresent(value -> builder.setFrom(side.option(option), value));
    }
    for (String option : input.time().inputOptions().keySet()) {
      if (block.find(option).or(() -> sideBlock.find(option)).isEmpty()) {
        builder.warn(
            stream.valueError(
                "the %s of %s applies only to queries; a join has its own"
                    .formatted(YamlMapping.yamlKey(option), stream.text())));
      }
    }
    Optional<String> time = timeOf(side).map(name -> Column.matchName(name, columns.names()));
    builder.get(side.option(JoinConfig.TIME)).ifPresent(name -> operator.addEventTime(input, name));
    Optional<String> problem =
        time.filter(name -> input.time().writer() == StreamTime.StreamWriterKind.QUERY)
            .flatMap(input.time()::findProblem);
    if (problem.isPresent()) {
      throw builder.error(side.option(JoinConfig.TIME), problem.get());
    }
  }

  /** The output watermark holds for the window's bounds, and for the times of the rows in it. */
  private StreamTime outputTime(RowType output) {
    List<String> bounds = List.of(output.column(0).name(), output.column(1).name());
    Stream<String> sideTimes =
        JoinSide.BOTH.stream()
            .flatMap(
                side -> timeOf(side).stream().flatMap(name -> Stream.of(name, side + "_" + name)));
    List<String> eligible =
        Stream.concat(bounds.stream(), sideTimes)
            .filter(name -> output.find(name).isPresent())
            .distinct()
            .toList();
    return new StreamTime(StreamTime.StreamWriterKind.JOIN, bounds, eligible, List.of(), Map.of());
  }

  private Optional<String> timeOf(JoinSide side) {
    return builder
        .get(side.option(JoinConfig.TIME))
        .map(name -> name.strip().replaceAll("^`(.*)`$", "$1"));
  }

  private static List<String> keyOf(JoinConfig config, JoinSide side) {
    return config.getList(side.option("key")).stream()
        .map(name -> String.join(".", ColumnReference.splitPath(name)))
        .toList();
  }
}
