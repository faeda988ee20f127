package dev.weir.pipeline.spi;

import static java.util.stream.Collectors.toSet;

import dev.weir.rowtransforms.ColumnLineage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What tells a stream's rows apart, followed through selects. A column that is computed from a part
 * of the key is taken to keep that part's values apart.
 *
 * @param parts the names of the key's parts; empty if the key is not known
 * @param origins for each selected column, in lower case, the parts and earlier columns that it is
 *     computed from
 */
public record UniqueKeyLineage(List<String> parts, Map<String, Set<String>> origins) {
  public static final UniqueKeyLineage UNKNOWN = new UniqueKeyLineage(List.of(), Map.of());

  UniqueKeyLineage afterSelect(String selectList) {
    Map<String, Set<String>> next = new HashMap<>(origins);
    ColumnLineage.of(selectList)
        .inputs()
        .forEach(
            (column, inputs) ->
                next.put(
                    column,
                    Stream.concat(inputs.stream(), originsOf(inputs).stream()).collect(toSet())));
    return new UniqueKeyLineage(parts, next);
  }

  /** The parts of the key that none of these fields is computed from. */
  List<String> partsMissingFrom(Collection<String> fields) {
    Set<String> found = originsOf(fields);
    return parts.stream().filter(part -> !found.contains(part.toLowerCase(Locale.ROOT))).toList();
  }

  /** A field may be a path, such as {@code user.id}. */
  Set<String> originsOf(Collection<String> fields) {
    return fields.stream()
        .map(field -> field.toLowerCase(Locale.ROOT))
        .flatMap(field -> Stream.of(field, field.replaceFirst("\\..*", "")))
        .flatMap(column -> origins.getOrDefault(column, Set.of(column)).stream())
        .collect(toSet());
  }
}
