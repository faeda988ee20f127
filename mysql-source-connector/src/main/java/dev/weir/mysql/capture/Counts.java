package dev.weir.mysql.capture;

import java.util.LinkedHashMap;
import java.util.Map;

/** What a stream has passed on since its task started. Another thread reports it. */
final class Counts {
  private final Map<String, Long> counts = new LinkedHashMap<>();

  synchronized void add(String name, long count) {
    counts.merge(name, count, Long::sum);
  }

  synchronized Map<String, Long> now() {
    return new LinkedHashMap<>(counts);
  }
}
