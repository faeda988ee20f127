package dev.weir.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.local.ChildProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;

/**
 * One contender's turn. Its first half warms the JVM up, and the figures are of the second.
 *
 * @param rate records a second
 * @param cpuMicros the process's CPU time for each record
 * @param cpuMicrosFromStart the same for the whole turn, with start-up and compilation
 * @param liveHeapBytes what is left after a full collection, a little before halfway
 */
record Measurement(double rate, double cpuMicros, double cpuMicrosFromStart, long liveHeapBytes) {
  private static final Duration STALL = Duration.ofMinutes(2);
  private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");

  private record Sample(long records, long nanos, long cpuNanos) {}

  /** Watches a process until {@code progress} says that it has moved nearly all of the records. */
  static Measurement of(ChildProcess child, Callable<Long> progress, long records)
      throws Exception {
    reach(child, progress, records * 4 / 10);
    long heap = liveHeap(child.server());
    Sample from = reach(child, progress, records / 2);
    // The last few would add the time that it takes to notice the end.
    Sample to = reach(child, progress, records * 98 / 100);
    double moved = to.records() - (double) from.records();
    return new Measurement(
        moved * 1e9 / (to.nanos() - from.nanos()),
        (to.cpuNanos() - from.cpuNanos()) / 1e3 / moved,
        to.cpuNanos() / 1e3 / to.records(),
        heap);
  }

  private static Sample reach(ChildProcess child, Callable<Long> progress, long goal)
      throws Exception {
    long last = -1;
    long deadline = 0;
    for (long records = progress.call(); ; records = progress.call()) {
      if (records >= goal) {
        return new Sample(
            records,
            System.nanoTime(),
            child.server().info().totalCpuDuration().orElseThrow().toNanos());
      } else if (records != last) {
        last = records;
        deadline = System.nanoTime() + STALL.toNanos();
      } else if (!child.isAlive() || System.nanoTime() > deadline) {
        throw new IllegalStateException(
            "no progress after " + records + " records; see " + child.log());
      }
      Thread.sleep(200);
    }
  }

  private static long liveHeap(ProcessHandle jvm) throws IOException {
    Process jcmd =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
                Long.toString(jvm.pid()),
                "GC.class_histogram")
            .start();
    try (InputStream histogram = jcmd.getInputStream()) {
      return Long.parseLong(
          HISTOGRAM_TOTAL
              .matcher(new String(histogram.readAllBytes(), UTF_8))
              .results()
              .findFirst()
              .orElseThrow()
              .group(1));
    }
  }
}
