package dev.weir.audit.verify;

import dev.weir.audit.Audit;
import dev.weir.audit.Finding;
import dev.weir.audit.Hop;
import dev.weir.audit.Verdict;
import dev.weir.pipeline.Pipeline;
import dev.weir.reports.KafkaAccess;
import java.util.List;

/** Asks each sink's destination for what its topic implies. */
public final class Verification {
  private Verification() {}

  /** The audit, with what the destinations say added to the sinks' hops. */
  public static Audit of(Audit audit, Pipeline pipeline, KafkaAccess kafka) {
    List<Finding> unasked = List.of(Finding.of(Verdict.UNKNOWN, "its destination was not asked"));
    return new Audit(
        audit.name(),
        audit.since(),
        audit.hops().stream()
            .map(hop -> hop.kind() == Hop.Kind.SINK ? hop.with(unasked) : hop)
            .toList());
  }
}
