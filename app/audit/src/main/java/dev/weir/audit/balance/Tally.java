package dev.weir.audit.balance;

import dev.weir.audit.Finding;
import dev.weir.audit.Hop;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** What has been found of one hop so far. */
public final class Tally {
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();

  private final NavigableMap<Long, Map<Hop.Count, long[]>> minutes = new TreeMap<>();
  private final Map<Hop.Count, Long> timeless = new EnumMap<>(Hop.Count.class);
  private final List<Finding> findings = new ArrayList<>();
  private long lastMinute = Long.MIN_VALUE;
  private Map<Hop.Count, long[]> last = Map.of();

  public static Instant minuteOf(long time) {
    return Instant.ofEpochMilli(time).truncatedTo(ChronoUnit.MINUTES);
  }

  /** Counts one record that was written at this time. */
  void count(Hop.Count count, long time) {
    long minute = Math.floorDiv(time, MINUTE) * MINUTE;
    if (minute != lastMinute) {
      lastMinute = minute;
      last = minutes.computeIfAbsent(minute, none -> new EnumMap<>(Hop.Count.class));
    }
    last.computeIfAbsent(count, none -> new long[1])[0]++;
  }

  /** Counts records whose times are not known. */
  void add(Hop.Count count, long records) {
    timeless.merge(count, records, Long::sum);
  }

  public void find(Finding finding) {
    findings.add(finding);
  }

  public long total(Hop.Count count) {
    return timeless.getOrDefault(count, 0L)
        + minutes.values().stream()
            .mapToLong(minute -> minute.getOrDefault(count, new long[1])[0])
            .sum();
  }

  public List<Finding> findings() {
    return findings;
  }

  /** The hop, with its counts as {@code view} tells them. */
  public Hop hop(String name, String stream, Hop.Kind kind, View view) {
    SortedMap<Instant, Map<Hop.Count, Long>> byMinute = new TreeMap<>();
    minutes.forEach(
        (minute, counts) ->
            byMinute.put(
                Instant.ofEpochMilli(minute),
                view.of(count -> counts.getOrDefault(count, new long[1])[0])));
    return new Hop(
        name,
        stream,
        kind,
        view.of(this::total),
        byMinute,
        kind == Hop.Kind.TRANSFORM ? List.of() : List.copyOf(findings));
  }
}
