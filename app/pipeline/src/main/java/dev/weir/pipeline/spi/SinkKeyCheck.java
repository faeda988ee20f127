package dev.weir.pipeline.spi;

import java.util.List;
import java.util.TreeSet;

/**
 * Refuses a sink whose own key would let two rows of a change stream or a query replace each other.
 */
public final class SinkKeyCheck {
  /** The sink's key in a pipeline file that turns the check off. */
  public static final String KEY = "check_key";

  private SinkKeyCheck() {}

  /** {@code fields} decide which row of the destination a row replaces, as {@code option} says. */
  public static void validate(StepBuilder sink, String option, List<String> fields) {
    if (fields.isEmpty()
        || !sink.entry(KEY).map(sink.context().resolver()::parseBoolean).orElse(true)) {
      return;
    }
    UniqueKeyLineage key = sink.outputSchema().uniqueKey();
    List<String> missing = key.partsMissingFrom(fields);
    if (!missing.isEmpty()) {
      throw sink.error(
          option,
          ("the stream's rows also differ by %s, so two of them could replace each other. Add a"
                  + " column for that. If no two rows share these values, or if one should replace"
                  + " the other, set %s: false")
              .formatted(String.join(" and ", missing), KEY));
    } else if (key.parts().isEmpty()) {
      TreeSet<String> columns = new TreeSet<>(key.originsOf(fields));
      columns.addAll(fields);
      columns.remove("");
      sink.setUncheckedKey(List.copyOf(columns));
    }
  }
}
