package dev.weir.audit.balance;

import dev.weir.audit.Hop;
import dev.weir.audit.Verdict;
import dev.weir.audit.evidence.Reports;
import dev.weir.audit.evidence.Stretch;
import dev.weir.reports.audit.AuditReport;
import dev.weir.reports.audit.JoinReport;
import dev.weir.reports.audit.OffsetSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds what retention has taken from a topic before its reader had finished it. A source's reports
 * tell what lay there. Of other writers only gaps show, and a gap may be an aborted transaction.
 */
final class Expiry {
  /** A gap of so few offsets may be only the markers of transactions. */
  private static final int MARKERS = 8;

  private final Reports reader;
  private final List<AuditReport> writer;
  private final boolean compacted;
  private final Faults expired = new Faults();
  private final Faults doubtful = new Faults();

  /** {@code writer} has the reports of whoever writes the topic, within the window. */
  Expiry(Reports reader, List<AuditReport> writer, boolean compacted) {
    this.reader = reader;
    this.writer = writer;
    this.compacted = compacted;
  }

  void weigh(Stretch stretch, Course course, Optional<Long> committed) {
    TopicPartition partition = stretch.partition();
    OffsetSet unseen = OffsetSet.range(0, stretch.oldest()).without(course.finished());
    if (unseen.isEmpty()) {
      return;
    }
    long toldFrom = Long.MAX_VALUE;
    for (AuditReport report : writer) {
      OffsetSet wrote = Course.did(report, AuditReport.Deed.WROTE, partition);
      toldFrom = wrote.isEmpty() ? toldFrom : Math.min(toldFrom, wrote.first());
      if (report.time() >= reader.answersFrom()) {
        expired.add(partition, wrote.and(unseen), report.time());
      }
    }
    long time = lastSeen(stretch);
    OffsetSet ahead = unseen.without(OffsetSet.range(0, committed.orElse(Long.MAX_VALUE)));
    if (ahead.size() > MARKERS) {
      expired.add(partition, ahead, time);
    } else if (!compacted) {
      long owedFrom = course.recent().isEmpty() ? toldFrom : course.recent().first();
      unseen
          .and(OffsetSet.range(cameBeforeEveryJoinedRow() ? 0 : owedFrom, toldFrom))
          .runs()
          .filter(run -> run.until() - run.from() > MARKERS)
          .forEach(run -> doubtful.add(partition, OffsetSet.range(run.from(), run.until()), time));
    }
  }

  void tell(Tally tally) {
    tally.add(Hop.Count.MISSING, expired.size());
    expired.tell(
        Verdict.MISSING,
        count -> "had not finished " + Tally.counted(count, "offset") + " when Kafka deleted them",
        tally);
    doubtful.tell(
        Verdict.UNKNOWN,
        count ->
            "never saw "
                + Tally.counted(count, "offset")
                + " that Kafka has deleted, and that may have held records",
        tally);
  }

  /** The records' own times have gone with them. */
  private long lastSeen(Stretch stretch) {
    if (!reader.all().isEmpty()) {
      return reader.all().get(reader.all().size() - 1).time();
    }
    return stretch.records().size() > 0 ? stretch.records().time(0) : reader.since();
  }

  private boolean cameBeforeEveryJoinedRow() {
    return writer.stream().flatMap(Expiry::holding).anyMatch(each -> each.number() == 0)
        && reader.earlier() == Reports.Earlier.NOTHING
        && writer.stream()
            .filter(report -> report.time() < reader.answersFrom())
            .flatMap(Expiry::holding)
            .allMatch(each -> each.written().count() == 0);
  }

  private static Stream<JoinReport.Holding> holding(AuditReport report) {
    return Optional.ofNullable(report.join()).map(JoinReport::holding).stream();
  }
}
