package dev.weir.dashboard.view;

import dev.weir.dashboard.watch.Snapshot;
import dev.weir.options.Redactor;
import dev.weir.pipeline.Pipeline;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One group, with all its streams.
 *
 * @param audit null until the first has been tried, and while Kafka is away
 */
public record GroupView(
    String name, List<StepView> steps, List<Lineage.Part> lineage, @Nullable AuditView audit) {

  public static GroupView of(Snapshot.Watched watched, Lineage lineage) {
    Pipeline pipeline = watched.group().pipeline();
    Redactor redactor = pipeline.redactor();
    return new GroupView(
        pipeline.name(),
        StepView.all(watched).stream().map(step -> step.cleaned(redactor)).toList(),
        lineage.of(pipeline),
        watched.audited().map(audited -> AuditView.of(audited, redactor)).orElse(null));
  }
}
