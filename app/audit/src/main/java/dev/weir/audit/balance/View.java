package dev.weir.audit.balance;

import dev.weir.audit.Hop;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Shares the counts of a connector out between it and its transforms. In each view, what is taken
 * is passed on, filtered, set aside or seen twice.
 */
public enum View {
  /** A source or a sink that has no transforms. */
  WHOLE,
  BEFORE_TRANSFORMS,
  SOURCE_TRANSFORMS,
  SINK_TRANSFORMS,
  AFTER_TRANSFORMS;

  /** What is set aside or seen twice counts for the connector, and only there. */
  Map<Hop.Count, Long> of(ToLongFunction<Hop.Count> whole) {
    Map<Hop.Count, Long> counts = new EnumMap<>(Hop.Count.class);
    boolean ofTransforms = this == SOURCE_TRANSFORMS || this == SINK_TRANSFORMS;
    for (Hop.Count count :
        List.of(Hop.Count.SET_ASIDE, Hop.Count.TWICE, Hop.Count.WAITING, Hop.Count.MISSING)) {
      counts.put(count, ofTransforms ? 0 : whole.applyAsLong(count));
    }
    long dropped = whole.applyAsLong(Hop.Count.FILTERED);
    long other = whole.applyAsLong(Hop.Count.SET_ASIDE) + whole.applyAsLong(Hop.Count.TWICE);
    long passed =
        whole.applyAsLong(Hop.Count.PASSED)
            + (this == BEFORE_TRANSFORMS ? dropped : 0)
            + (this == SINK_TRANSFORMS ? other : 0);
    long filtered = this == WHOLE || ofTransforms ? dropped : 0;
    counts.put(Hop.Count.PASSED, passed);
    counts.put(Hop.Count.FILTERED, filtered);
    counts.put(Hop.Count.TOOK, passed + filtered + (ofTransforms ? 0 : other));
    return counts;
  }
}
