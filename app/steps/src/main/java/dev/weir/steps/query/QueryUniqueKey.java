package dev.weir.steps.query;

import dev.weir.expressions.SqlExpression;
import dev.weir.join.query.plan.KeyedStep;
import dev.weir.join.query.plan.QueryPlan;
import dev.weir.join.query.plan.RowOperation;
import dev.weir.join.query.plan.RowPath;
import dev.weir.join.query.plan.WindowSpec;
import dev.weir.pipeline.spi.UniqueKeyLineage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Finds the key of a query that ends in an aggregate, which has a row for each group and window.
 */
final class QueryUniqueKey {
  private QueryUniqueKey() {}

  static UniqueKeyLineage of(QueryPlan plan) {
    RowPath path = plan.output().get(0);
    if (plan.output().size() > 1
        || !(path.from() instanceof RowPath.StepOrigin origin)
        || !(plan.steps().get(origin.index()) instanceof KeyedStep.WindowAggregateStep aggregate)) {
      return UniqueKeyLineage.UNKNOWN;
    }
    WindowSpec windows = aggregate.windows();
    if (windows.equals(WindowSpec.sameTime(windows.instantZone().isPresent()))) {
      // Its keys include each bound of the rows' own windows, though one bound may be enough.
      return UniqueKeyLineage.UNKNOWN;
    }
    List<String> parts = new ArrayList<>();
    List<Set<String>> slots = new ArrayList<>();
    for (String group : aggregate.resultNames().subList(0, aggregate.input().keys().size())) {
      parts.add(group.toLowerCase(Locale.ROOT));
      slots.add(Set.of(group.toLowerCase(Locale.ROOT)));
    }
    boolean sharesStarts = windows.kind() == WindowSpec.WindowKind.CUMULATE;
    String window = sharesStarts ? "their window's end" : "their window";
    parts.add(window);
    slots.addAll(List.of(sharesStarts ? Set.of() : Set.of(window), Set.of(window), Set.of(window)));
    aggregate.calls().forEach(call -> slots.add(Set.of()));
    List<Set<String>> columns = slots;
    for (RowOperation operation : path.operations()) {
      if (operation instanceof RowOperation.ProjectRow project) {
        List<Set<String>> before = columns;
        columns = project.values().stream().map(value -> partsOf(value, before, parts)).toList();
      } else if (!(operation instanceof RowOperation.FilterRows)) {
        return UniqueKeyLineage.UNKNOWN;
      }
    }
    Map<String, Set<String>> origins = new HashMap<>();
    for (int i = 0; i < plan.outputType().size(); i++) {
      origins.put(plan.outputType().column(i).name().toLowerCase(Locale.ROOT), columns.get(i));
    }
    return new UniqueKeyLineage(parts, origins);
  }

  /** A compiled expression does not say which slots it reads, so it may have any part. */
  private static Set<String> partsOf(
      SqlExpression value, List<Set<String>> slots, List<String> parts) {
    if (value.evaluator() instanceof SqlExpression.SlotCopy reader) {
      return slots.get(reader.slot());
    }
    return value.constant() ? Set.of() : Set.copyOf(parts);
  }
}
