package dev.weir.pipeline.spi;

import dev.weir.connector.source.CommonSourceOptions;
import dev.weir.connector.source.DeadLetterReplayDecoder;
import dev.weir.converters.FormatConfig;
import dev.weir.options.TypedConfig;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.spi.StepDescriptor.ConnectorPlugin;
import dev.weir.rows.RowType;
import dev.weir.rowtransforms.RowTransformChain;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** Describes a type of source. */
public abstract non-sealed class SourceDescriptor extends SourceOrOperatorDescriptor {
  private static final Set<String> FORMAT_OPTIONS = FormatConfig.define(new ConfigDef()).names();

  /** The options, beside a format's, that say what a message becomes. */
  private static final Pattern DECODING_OPTIONS =
      Pattern.compile(
          ".*\\.columns?|key\\..*|value\\.fields|multiline\\.start|sns\\.unwrap|body\\.encoding"
              + "|ignore\\.parse\\.errors|dead\\.letters");

  protected SourceDescriptor(
      String label, Supplier<ConfigDef> definition, @Nullable ConnectorPlugin plugin) {
    super(label, definition, plugin);
  }

  /** Makes the source stop at the end of its current data, or throws if it cannot. */
  public abstract void makeBounded(StepBuilder source);

  /** Completes and validates the options, and returns the stream's schema before transforms. */
  public abstract StreamSchema configure(StepBuilder source);

  /** Adds the file's transforms to the options, and returns the schema after them. */
  public StreamSchema addTransforms(StepBuilder source, StreamSchema schema) {
    TransformListParser parser = new TransformListParser(source, schema);
    parser.addToConnector(parser.addToWriter(source.transforms()));
    return parser.outputSchema();
  }

  /** Adds what each sink of the stream needs, before the sink's own transforms. */
  public void prepareSink(StepBuilder source, StepBuilder sink) {}

  /** Whether a row's changes may reach the topic in another order than they were sent. */
  public boolean reordersChanges(Step source) {
    return false;
  }

  /** Throws if a fully configured sink cannot read the stream. */
  public void validateSink(StepBuilder sink) {}

  /** Completes and validates all the file's sources of this type together, after their sinks. */
  public void configureAll(List<StepBuilder> sources) {}

  /** Whether the stream is an existing topic that others write. Nothing runs for such a source. */
  public boolean isExternal() {
    return false;
  }

  /** The {@link #isExternal external} type that replaces this one where no copy is needed. */
  public Optional<SourceDescriptor> inPlaceVariant() {
    return Optional.empty();
  }

  /**
   * Whether the {@link #inPlaceVariant} serves this block.
   *
   * @param transformsInSource whether an operator reads the stream, which has transforms
   */
  public boolean readsInPlace(StepBuilder source, boolean transformsInSource) {
    return false;
  }

  /**
   * Whether it reads topics of the pipeline's own cluster, which cannot then be an embedded one.
   */
  public boolean readsPipelineCluster(Step source) {
    return false;
  }

  /** Whether a new connector with the same options would read the same rows again. */
  public abstract boolean rereadsRows(Step source);

  /** Whether its offsets must be reset for it to start over once its topics are deleted. */
  public boolean needsOffsetReset(Step source) {
    return true;
  }

  /** Whether it starts over without Connect's offsets, which a run and a cluster do not share. */
  public boolean dependsOnConnectOffsets() {
    return false;
  }

  /** The local or remote paths to record for the next run, given those that the last recorded. */
  public List<String> paths(Step source, List<String> previous) {
    return List.of();
  }

  /** The source to run, given its {@link #paths}. */
  public Step withPaths(Step source, List<String> paths) {
    return source;
  }

  /**
   * Why a source with these {@link #paths} must not be removed now, if it must not.
   *
   * @param stateDir the folder of {@code weir run}, or empty on a cluster
   */
  public Optional<String> removalError(String source, List<String> paths, Optional<Path> stateDir) {
    return Optional.empty();
  }

  /** Why the source must not run with changed {@link #paths}, if it must not. */
  public Optional<String> pathChangeError(Step source, List<String> previous) {
    return Optional.empty();
  }

  /** Settings that make the source's producer faster, beyond those that every source gets. */
  public Map<String, String> producerTuning(Step source) {
    return Map.of();
  }

  /** Defaults that make an idle source cheap on a cluster. Not given to an operator's input. */
  public Map<String, String> idleDefaults() {
    return Map.of();
  }

  /** Where senders reach the source, if it is a server. {@code weir run} prints it. */
  public Optional<String> endpoint(Step source) {
    return Optional.empty();
  }

  /** Why a bounded run has failed, given the counts that the source reported in it. */
  public Optional<String> boundedRunError(Map<String, Long> counts) {
    return Optional.empty();
  }

  /** Whether progress reports go on while the source retries. */
  public boolean reportsWhileRetrying() {
    return true;
  }

  /** Whether a failure with this cause stops only the stream's sinks, and not a live run. */
  public boolean stopsOnlySinks(String cause) {
    return false;
  }

  /**
   * A factory that takes the connector's config, and gives the decoder for replayed dead letters.
   */
  public Optional<Function<Map<String, String>, DeadLetterReplayDecoder>> deadLetterDecoder() {
    return Optional.empty();
  }

  /**
   * Decodes a pipeline test's messages as the connector would, without contacting any server.
   *
   * @param schema the stream's schema, after the source's transforms
   */
  public void readSamples(
      Step source, StreamSchema schema, SampleInput input, SampleOutput output) {
    throw input.entry().keyError("a test cannot give messages to a source of type " + label());
  }

  /** What a test's message may have beside its value, such as {@link GivenMessage#HEADERS}. */
  public List<String> sampleMetadata(Step source) {
    return List.of();
  }

  /** The keys with which a test tells what the source would learn from its server. */
  public List<String> sampleOptions() {
    return List.of();
  }

  @Override
  protected boolean decidesRows(String option) {
    return super.decidesRows(option)
        || FORMAT_OPTIONS.contains(option)
        || DECODING_OPTIONS.matcher(option).matches();
  }

  @Override
  public boolean buffersRows() {
    return false;
  }

  /** The effect of a transform that Connect runs is not known. */
  @Override
  public Optional<RowType> rowType(Step source) {
    if (source.options().containsKey(TransformListParser.KEY) && !isExternal()) {
      return Optional.empty();
    }
    TypedConfig config =
        new TypedConfig(RowTransformChain.define(new ConfigDef()), source.options());
    return RowTransformChain.of(config, source.rowType(FormatConfig.SCHEMA), true).schema();
  }

  @Override
  public Map<String, String> runOptions(PipelineStream stream, Step source, RunContext run) {
    return isThirdParty() ? Map.of() : Map.of(CommonSourceOptions.READ_ID, run.readId());
  }
}
