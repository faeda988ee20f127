package dev.weir.audit.join;

import dev.weir.audit.Finding;
import dev.weir.audit.Hop;
import dev.weir.audit.Verdict;
import dev.weir.reports.audit.AuditReport;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Balances a join's reports. */
public final class JoinBalance {
  private JoinBalance() {}

  /** The reports are the join's committed ones, in order. The earliest may be gone. */
  public static Hop of(String name, String stream, List<AuditReport> reports, Evidence evidence) {
    return new Hop(
        name,
        stream,
        Hop.Kind.JOIN,
        Map.of(),
        new TreeMap<>(),
        List.of(Finding.of(Verdict.UNKNOWN, "has reported nothing")));
  }
}
