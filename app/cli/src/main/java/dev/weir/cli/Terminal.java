package dev.weir.cli;

import dev.weir.local.Folders;
import dev.weir.pipeline.Columns;
import dev.weir.pipeline.Pipeline;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.logging.log4j.core.config.Configurator;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What a command says to its user, and where the libraries' logs go. */
final class Terminal {
  private static volatile @Nullable Path log;

  private Terminal() {}

  static void say(String line) {
    System.err.println(line);
  }

  static void sayNotes(List<String> notes) {
    notes.forEach(note -> say("note: " + note));
  }

  static void sayNotes(Pipeline pipeline) {
    sayNotes(pipeline.notes());
    pipeline.warnings().forEach(warning -> say("warning: " + warning));
  }

  static void printTable(List<List<String>> rows) {
    Columns.aligned(rows).forEach(System.out::println);
  }

  static void error(String message) {
    message.lines().forEach(line -> say(line.startsWith(" ") ? line : "weir: " + line));
  }

  /** Begins work that runs servers: their logs go to a file, and Ctrl-C waits for them to stop. */
  static void beginWork(Path folder, String command) {
    Path file = Folders.create(folder).resolve(command + ".log");
    if (!Files.isWritable(folder)) {
      throw new ConfigException(
          "the folder " + folder + " cannot be written; choose another with --dir");
    }
    System.setProperty("weir.log", file.toString());
    Configurator.reconfigure(URI.create("classpath:log4j2-file.properties"));
    log = file;
  }

  static boolean stopsInOrder() {
    return log != null;
  }

  /** Writes a fault's trace to the log, and gives the end of a sentence that says where that is. */
  static String logged(Throwable fault) {
    LoggerFactory.getLogger("weir").error("unexpected fault", fault);
    return log == null ? "" : "; the log is " + log;
  }

  static boolean isInterrupt(Throwable fault) {
    return fault instanceof InterruptedException
        || fault instanceof InterruptException
        || (fault.getCause() != null && isInterrupt(fault.getCause()));
  }
}
