package dev.weir.cli;

import dev.weir.pipeline.Pipeline;
import dev.weir.pipeline.PipelineFile;
import dev.weir.runner.Run;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Runs a whole pipeline in this process.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--bounded",
      description = "Reads what is there, closes every window, commits every sink, and exits.")
  private boolean bounded;

  @Option(
      names = "--dir",
      paramLabel = "D",
      defaultValue = ".weir",
      description =
          "Holds the embedded broker's data, the joins' state and the log. Default: .weir")
  private Path folder;

  @Override
  public Integer call() throws InterruptedException {
    Pipeline pipeline = PipelineFile.read(file, System.getenv(), bounded);
    Terminal.beginWork(folder, "run");
    try (Run run = new Run(pipeline, bounded, folder, Terminal::say)) {
      run.complete();
    } catch (InterruptedException | RuntimeException e) {
      if (bounded || !Terminal.isInterrupt(e)) {
        throw e;
      }
      Terminal.say(pipeline.name() + " has stopped");
    }
    return 0;
  }
}
