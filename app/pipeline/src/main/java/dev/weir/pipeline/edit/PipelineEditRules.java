package dev.weir.pipeline.edit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.connector.sink.PreviousSinkConnectors;
import dev.weir.pipeline.edit.LastRunRecord.StepSummary;
import dev.weir.pipeline.model.Pipeline;
import dev.weir.pipeline.model.PipelineStream;
import dev.weir.pipeline.model.Step;
import dev.weir.pipeline.model.StepName;
import dev.weir.pipeline.spi.SinkDescriptor.WriteMode;
import dev.weir.pipeline.spi.SourceDescriptor;
import dev.weir.pipeline.spi.SourceOrOperatorDescriptor;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides whether an edited pipeline can start without duplicating or stranding rows.
 *
 * @param hostChanged whether the pipeline moved between {@code weir run} and a cluster
 * @param topics the topics that exist
 * @param nonEmptyInputs the input topics of operators that have rows
 * @param undrainedStreams the removed streams with rows that a sink has not committed
 */
record PipelineEditRules(
    Pipeline pipeline,
    Map<String, StepSummary> previousSteps,
    boolean hostChanged,
    Set<String> topics,
    Set<String> nonEmptyInputs,
    Set<String> undrainedStreams) {

  /** Why the pipeline must not start, if there is a reason. */
  Optional<String> findViolation() {
    return pipeline.streams().stream().flatMap(this::violations).findFirst();
  }

  /** Why a source that the edit removes must stay, if there is a reason. */
  Optional<String> findRemovalError(Optional<Path> stateDir) {
    return previousSteps.entrySet().stream()
        .filter(old -> !StepName.of(old.getKey()).isSink())
        .filter(old -> steps().noneMatch(step -> step.name().equals(old.getKey())))
        .flatMap(old -> removalErrors(old.getKey(), old.getValue(), stateDir))
        .findFirst();
  }

  private Stream<String> removalErrors(String name, StepSummary old, Optional<Path> stateDir) {
    return pipeline.types().all().stream()
        .filter(type -> (old.kind() + " ").startsWith(type.label() + " "))
        .flatMap(
            type ->
                type instanceof SourceDescriptor source
                    ? source.removalError(name, old.paths(), stateDir).stream()
                    : Stream.empty());
  }

  /** The summaries to store for the next run. */
  Map<String, StepSummary> summaries() {
    Map<String, StepSummary> summaries = new TreeMap<>();
    for (PipelineStream stream : pipeline.streams()) {
      for (Step step : stream.steps()) {
        List<String> inputs = step.isSource() ? readerOf(stream) : step.inputTopics();
        summaries.put(step.name(), new StepSummary(kindOf(step), inputs, pathsOf(step)));
      }
    }
    return summaries;
  }

  /** Gives a source its previous paths, so that it finds its offsets. */
  Step withPreviousPaths(Step step) {
    return step.isSource() ? step.asSource().withPaths(step, pathsOf(step)) : step;
  }

  /** Names the connectors whose rows an append-once sink must not find in its destination. */
  Map<String, String> validationOptions(PipelineStream stream, Step sink) {
    if (sink.asSink().writeMode(sink) != WriteMode.APPEND_ONCE
        || pipeline.renames().startsFresh(sink)) {
      return Map.of();
    }
    boolean rereads = rereadsRows(stream);
    // An external topic has different rows once it is recreated.
    boolean repeatsOwnRows = rereads && !stream.isExternal();
    String allowed =
        steps()
            .filter(step -> step.type().equals(sink.type()))
            .filter(step -> !repeatsOwnRows || !step.equals(sink))
            .map(step -> Pattern.quote(step.name()))
            .collect(joining("|"));
    String inAnyPipeline = "[^.]+" + Pattern.quote(sink.name().substring(pipeline.name().length()));
    String conflicting =
        rereads
            ? pipeline.name() + "\\..*|" + inAnyPipeline
            : Pattern.quote(stream.writer().name() + ".") + ".*";
    return Map.of(
        PreviousSinkConnectors.OPTION, "(?!(?:%s)$)(?:%s)".formatted(allowed, conflicting));
  }

  private Stream<String> violations(PipelineStream stream) {
    return Stream.concat(
        writerViolations(stream),
        stream.sinks().stream().flatMap(sink -> sinkViolations(stream, sink)));
  }

  private Stream<String> writerViolations(PipelineStream stream) {
    Step writer = stream.writer();
    if (pipeline.renames().startsFresh(writer)) {
      return Stream.empty();
    } else if (topics.contains(stream.topic())) {
      return Stream.ofNullable(previousSteps.get(writer.name()))
          .filter(old -> writer.isSource() && old.kind().equals(kindOf(writer)))
          .flatMap(old -> sourceViolation(stream, old).stream());
    }
    boolean holdsRows = ((SourceOrOperatorDescriptor) writer.type()).buffersRows();
    return Stream.concat(
        undrainedStreams.stream()
            .sorted()
            .map(old -> describe(writer, old, "with rows that its sinks have not committed")),
        removedStepsLike(writer)
            .filter(old -> holdsRows && topics.contains(old))
            .map(old -> describe(writer, old, "but may still hold undelivered rows")));
  }

  /** Why a source that has run before would not continue where it stopped, and how to fix that. */
  private Optional<String> sourceViolation(PipelineStream stream, StepSummary old) {
    Step source = stream.writer();
    String cause;
    if (hostChanged && source.asSource().dependsOnConnectOffsets()) {
      cause = "weir run and a cluster keep separate offsets. Run it where it ran before";
    } else if (!old.inputs().equals(readerOf(stream))) {
      cause =
          "its offsets belong to %s, which is named after its connection. Restore that name"
              .formatted(old.inputs().get(0));
    } else {
      return source.asSource().pathChangeError(source, old.paths());
    }
    return Optional.of(
        "%s would read all its rows again, since %s, or set fresh_start: true on the stream and give it empty destinations"
            .formatted(source.name(), cause));
  }

  /** The name of the connector that the stream shares with others, if it does. */
  private List<String> readerOf(PipelineStream stream) {
    return Stream.of(pipeline.writerOf(stream).name())
        .filter(name -> StepName.of(name).isSharedReader())
        .toList();
  }

  /** A sink whose {@code writeMode} is {@code APPEND_ONCE} validates its destination itself. */
  private Stream<String> sinkViolations(PipelineStream stream, Step sink) {
    if (previousSteps.containsKey(sink.name()) || pipeline.renames().startsFresh(sink)) {
      return Stream.empty();
    }
    WriteMode mode = sink.asSink().writeMode(sink);

    boolean addsDocuments =
        mode == WriteMode.UPSERT_BY_ID
            && !((SourceOrOperatorDescriptor) stream.writer().type()).hasStableIds();
    boolean renamedStream = !topics.contains(stream.topic()) && rereadsRows(stream);
    boolean resends = mode == WriteMode.APPEND || sink.asSink().forgetsWriters();
    // A new sink of an external topic begins at the start option, not at the old sink's offsets.
    boolean unsafeOnSameTopic = resends || (stream.isExternal() && mode != WriteMode.PRINT);
    boolean unsafeOnNewTopic = (resends || addsDocuments) && renamedStream;
    return removedStepsLike(sink)
        .filter(
            old -> inputsOf(old).equals(sink.inputTopics()) ? unsafeOnSameTopic : unsafeOnNewTopic)
        .map(old -> describe(sink, old, "but the new sink would not start where it stopped"));
  }

  private static String describe(Step step, String old, String reason) {
    return "%s is new, and %s was removed %s. %s; otherwise set fresh_start: true on the new one"
        .formatted(step.name(), old, reason, PreviousSinkConnectors.renameAdvice(old, step.name()));
  }

  /** The removed steps that are of the same kind as this one. */
  private Stream<String> removedStepsLike(Step step) {
    return previousSteps.entrySet().stream()
        .filter(old -> old.getValue().kind().equals(kindOf(step)))
        .map(Map.Entry::getKey)
        .filter(old -> StepName.of(old).isSink() == StepName.of(step.name()).isSink())
        .filter(old -> steps().noneMatch(other -> other.name().equals(old)));
  }

  /** Whether a new topic of this stream would get rows that an earlier one had. */
  private boolean rereadsRows(PipelineStream stream) {
    Step writer = stream.writer();
    return writer.isSource()
        ? writer.asSource().rereadsRows(writer)
        : pipeline.streams().stream()
            .filter(input -> writer.inputTopics().contains(input.topic()))
            .anyMatch(input -> nonEmptyInputs.contains(input.topic()) || rereadsRows(input));
  }

  private List<String> pathsOf(Step step) {
    StepSummary old = previousSteps.get(step.name());
    List<String> previous =
        old == null || pipeline.renames().startsFresh(step) ? List.of() : old.paths();
    return step.isSource() ? step.asSource().paths(step, previous) : List.of();
  }

  private List<String> inputsOf(String previousStep) {
    return requireNonNull(previousSteps.get(previousStep)).inputs();
  }

  static String kindOf(Step step) {
    return (step.type().label() + " " + step.type().identity(step)).strip();
  }

  private Stream<Step> steps() {
    return pipeline.streams().stream().flatMap(stream -> stream.steps().stream());
  }
}
