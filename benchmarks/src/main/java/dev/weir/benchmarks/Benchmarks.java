package dev.weir.benchmarks;

import dev.weir.local.Folders;
import dev.weir.local.LocalStack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The entry point of {@code benchmarks/run}. */
public final class Benchmarks {
  private static final int DEFAULT_MESSAGES = 600_000;

  private Benchmarks() {}

  public static void main(String[] arguments) throws Exception {
    if (!String.join(" ", arguments).matches("sqs( [1-9]\\d{3,7})?")) {
      System.err.println("usage: benchmarks/run sqs [messages]");
      System.exit(2);
    }
    Path root = Path.of(System.getProperty("weir.root"));
    Path work = root.resolve("benchmarks/target/work");
    if (Files.exists(work)) {
      LocalStack.delete(work);
    }
    Path plugins;
    try (Stream<Path> built = Files.list(root.resolve("app/distribution/target/unpacked"))) {
      plugins = built.findFirst().orElseThrow().resolve("plugins");
    }
    SqsBenchmark.run(
        Folders.create(work),
        plugins,
        arguments.length > 1 ? Integer.parseInt(arguments[1]) : DEFAULT_MESSAGES);
  }
}
