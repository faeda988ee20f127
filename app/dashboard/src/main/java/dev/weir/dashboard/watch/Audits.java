package dev.weir.dashboard.watch;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.weir.audit.Audit;
import dev.weir.audit.Auditor;
import dev.weir.pipeline.Pipeline;
import dev.weir.reports.KafkaAccess;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.utils.Utils;

/** Audits the recent records of each group. */
public final class Audits implements AutoCloseable {
  /** How far back an audit goes, at least. */
  public static final Duration SPAN = Duration.ofMinutes(15);

  private final Map<Pipeline, Auditor> auditors = new HashMap<>();
  private final Map<String, Snapshot.Audited> results = new ConcurrentHashMap<>();

  Audits() {}

  /** An auditor is kept while its pipeline stays the same, since it then reads only what is new. */
  synchronized void audit(List<Pipeline> pipelines, KafkaAccess kafka) {
    Set<Pipeline> present = Set.copyOf(pipelines);
    for (Pipeline gone : List.copyOf(auditors.keySet())) {
      if (!present.contains(gone)) {
        drop(gone);
      }
    }
    results.keySet().retainAll(pipelines.stream().map(Pipeline::name).collect(toSet()));
    for (Pipeline pipeline : pipelines) {
      Instant now = Instant.now();
      try {
        Audit audit =
            auditors
                .computeIfAbsent(pipeline, none -> new Auditor(pipeline, kafka))
                .audit(Optional.of(now.minus(SPAN).truncatedTo(ChronoUnit.MINUTES)));
        results.put(
            pipeline.name(), new Snapshot.Audited(now, Optional.of(audit), Optional.empty()));
      } catch (InterruptException e) {
        throw e;
      } catch (RuntimeException e) {
        drop(pipeline);
        String fault = requireNonNullElse(e.getMessage(), e.toString());
        results.put(
            pipeline.name(), new Snapshot.Audited(now, Optional.empty(), Optional.of(fault)));
      }
    }
  }

  Optional<Snapshot.Audited> of(String group) {
    return Optional.ofNullable(results.get(group));
  }

  @Override
  public synchronized void close() {
    List.copyOf(auditors.keySet()).forEach(this::drop);
  }

  private void drop(Pipeline pipeline) {
    Utils.closeQuietly(auditors.remove(pipeline), "an auditor");
  }
}
