package dev.weir.dashboard.view;

import static java.util.stream.Collectors.joining;

import dev.weir.audit.Audit;
import dev.weir.audit.Finding;
import dev.weir.audit.Hop;
import dev.weir.audit.Verdict;
import dev.weir.dashboard.watch.Snapshot;
import dev.weir.options.Redactor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A group's latest audit. Times are epoch milliseconds.
 *
 * @param minutes how far back it goes
 * @param verdict null if it could not be made, for the reason in {@code fault}
 */
public record AuditView(
    long time, long minutes, @Nullable Verdict verdict, @Nullable String fault, List<Row> hops) {
  private static final int MOST_FINDINGS = 10;
  private static final int MOST_RUNS = 5;

  /** One hop. */
  public record Row(
      String name,
      String stream,
      Hop.Kind kind,
      Verdict verdict,
      Map<Hop.Count, Long> counts,
      List<Note> findings) {}

  /** A finding. {@code where} names its partition and offsets. */
  public record Note(
      Verdict verdict,
      String what,
      @Nullable String where,
      @Nullable Long minute,
      @Nullable String mend) {}

  static AuditView of(Snapshot.Audited audited, Redactor redactor) {
    return new AuditView(
        audited.time().toEpochMilli(),
        audited.minutes(),
        audited.audit().map(Audit::verdict).orElse(null),
        audited.fault().map(redactor::clean).orElse(null),
        audited.audit().map(Audit::hops).orElse(List.of()).stream()
            .map(
                hop ->
                    new Row(
                        hop.name(),
                        hop.stream(),
                        hop.kind(),
                        hop.verdict(),
                        hop.counts(),
                        hop.findings().stream()
                            .sorted(Comparator.comparing(Finding::verdict).reversed())
                            .map(finding -> noteOf(finding, redactor))
                            .distinct()
                            .limit(MOST_FINDINGS)
                            .toList()))
            .toList());
  }

  private static Note noteOf(Finding finding, Redactor redactor) {
    return new Note(
        finding.verdict(),
        redactor.clean(finding.what()),
        finding.place().map(AuditView::words).orElse(null),
        finding.place().map(place -> place.minute().toEpochMilli()).orElse(null),
        finding.mend().orElse(null));
  }

  private static String words(Finding.Place place) {
    return "%s, partition %d, offsets %s%s"
        .formatted(
            place.partition().topic(),
            place.partition().partition(),
            place.offsets().runs().limit(MOST_RUNS).map(Object::toString).collect(joining(", ")),
            place.offsets().runs().count() > MOST_RUNS ? " and more" : "");
  }
}
