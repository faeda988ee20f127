package dev.weir.audit;

import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;

/** Whether all has arrived. The later one is the worse. */
public enum Verdict {
  BALANCED,
  IN_FLIGHT,
  UNKNOWN,
  MISSING;

  public static Verdict worstOf(Stream<Verdict> verdicts) {
    return verdicts.max(Comparator.naturalOrder()).orElse(BALANCED);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
