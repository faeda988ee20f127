package dev.weir.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** A command that runs, or has run, with its output in files. */
public final class Command implements AutoCloseable {
  /**
   * On few cores, the optimising compiler costs a short-lived JVM more than it gains. Without it
   * the code cache would be a fifth of this, which can run out.
   */
  public static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m";

  /**
   * For {@code weir}, unless a test sets WEIR_OPTS itself. Other tests keep the other core busy, so
   * a parallel collector only costs. Loading classes would cause a full collection at each new size
   * of the metaspace.
   */
  private static final String WEIR_OPTIONS =
      QUICK_START + " -XX:+UseSerialGC -Xmn64m -XX:MetaspaceSize=256m";

  private final Process process;
  private final Path out;
  private final Path err;

  private Command(Path folder, Map<String, String> environment, List<String> command) {
    try {
      out = Files.createTempFile(folder, ".out", "");
      err = Files.createTempFile(folder, ".err", "");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().put("WEIR_OPTS", WEIR_OPTIONS);
      builder.environment().putAll(environment);
      builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
      builder.environment().put("XDG_CACHE_HOME", BuiltArtifacts.WORK.resolve("cache").toString());
      process = builder.start();
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Command run(Path folder, Map<String, String> environment, String... command) {
    return new Command(folder, environment, List.of(command));
  }

  /** Starts the distribution's {@code bin/weir}. */
  public static Command weir(Path folder, Map<String, String> environment, String... arguments) {
    return new Command(
        folder,
        environment,
        Stream.concat(
                Stream.of(BuiltArtifacts.HOME.resolve("bin/weir").toString()), Stream.of(arguments))
            .toList());
  }

  public Command succeeds() {
    return exits(0);
  }

  /** Waits for the end, and checks the exit code. */
  public Command exits(int code) {
    try {
      assertThat(process.waitFor(Eventually.LIMIT.toMinutes(), TimeUnit.MINUTES))
          .as(() -> "it hangs, after:\n" + err())
          .isTrue();
      assertThat(process.exitValue())
          .as(
              () ->
                  "the exit code, after:\n"
                      + err()
                      + out().substring(Math.max(0, out().length() - 3000)))
          .isEqualTo(code);
      return this;
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    } finally {
      process.destroyForcibly();
    }
  }

  /** Skips the test if the command has already succeeded, so that a kill would prove nothing. */
  public void assumeRunning() {
    if (!process.isAlive()) {
      succeeds();
      Assumptions.abort("the command finished before the test could kill it");
    }
  }

  public Command awaitStderr(String text) {
    Eventually.holds(() -> assertThat(err()).contains(text));
    return this;
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  public Process process() {
    return process;
  }

  /** Asks the process to stop. The JVM treats this signal as it does Ctrl-C. */
  public Command stop() {
    process.destroy();
    return this;
  }

  /** Kills the process, as a crash would. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
