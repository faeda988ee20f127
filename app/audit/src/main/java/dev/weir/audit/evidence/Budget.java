package dev.weir.audit.evidence;

import java.util.Locale;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Refuses, before it is read, what would not fit in half of the heap. */
final class Budget {
  static final int BYTES_A_REPORT = 800;
  static final int BYTES_A_LETTER = 600;

  private long left = Runtime.getRuntime().maxMemory() / 2;

  void spend(Map<TopicPartition, Long> from, Ends ends, int bytesEach, String what) {
    long count =
        from.entrySet().stream().mapToLong(at -> ends.readable(at.getKey()) - at.getValue()).sum();
    left -= count * bytesEach;
    if (left < 0) {
      throw new TooMuchException(
          String.format(
              Locale.ROOT,
              "the audit has no room for %,d %s; take fewer with --since or --stream, or allow more"
                  + " memory, as with WEIR_OPTS=-Xmx8g",
              count,
              what));
    }
  }
}
