package dev.weir.elasticsearch.document;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What to do with each field of an object: leave it out, note its value, or look inside it. A path
 * {@code a.b} means a field of that name as well as {@code b} within {@code a}, as in
 * Elasticsearch.
 */
final class FieldRules {
  static final int NO_SLOT = -1;

  private final Map<String, FieldRules> fields = new HashMap<>();
  private boolean ignored;
  private int slot = NO_SLOT;

  /** Rules for a whole document. The noted fields fill the slots in the order given. */
  static FieldRules of(List<String> ignored, List<String> noted) {
    FieldRules root = new FieldRules();
    ignored.forEach(path -> root.at(path, rules -> rules.ignored = true));
    noted.forEach(path -> root.at(path, rules -> rules.slot = noted.indexOf(path)));
    return root;
  }

  /** The rules for one field; null if it is simply copied. */
  @Nullable FieldRules field(String name) {
    return fields.get(name);
  }

  boolean ignored() {
    return ignored;
  }

  int slot() {
    return slot;
  }

  boolean looksInside() {
    return !fields.isEmpty();
  }

  private void at(String path, Consumer<FieldRules> change) {
    change.accept(fields.computeIfAbsent(path, name -> new FieldRules()));
    int first = path.indexOf('.');
    if (first > 0) {
      fields
          .computeIfAbsent(path.substring(0, first), name -> new FieldRules())
          .at(path.substring(first + 1), change);
    }
  }
}
