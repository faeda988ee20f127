package dev.weir.pipeline;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** What is wrong with a pipeline file: one mistake a line, each with its place. */
public final class PipelineException extends RuntimeException {
  PipelineException(String message) {
    super(message);
  }

  static PipelineException of(List<PipelineException> all) {
    return new PipelineException(
        all.stream().map(Throwable::getMessage).distinct().collect(joining("\n")));
  }
}
