package dev.weir.pipeline;

import dev.weir.rows.UnreadableException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** A mapping of the file whose keys are all known. Their case, dots and dashes do not matter. */
final class Block {
  private final Entry owner;
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  Block(Entry owner, Collection<String> known) {
    this(owner, owner.entries(), known);
  }

  Block(Entry owner, List<Entry> given, Collection<String> known) {
    this.owner = owner;
    Map<String, String> bySpelling =
        known.stream().collect(Collectors.toMap(Block::spelling, name -> name));
    List<PipelineException> mistakes = new ArrayList<>();
    for (Entry entry : given) {
      String name = bySpelling.get(spelling(entry.key()));
      if (name == null) {
        mistakes.add(
            entry.wrongKey(
                "unknown key "
                    + UnreadableException.quote(entry.key())
                    + " in "
                    + owner.key()
                    + Nearest.suggest(spelling(entry.key()), bySpelling.keySet())));
      } else if (entries.putIfAbsent(name, entry) != null) {
        mistakes.add(entry.wrongKey(spelling(name) + " is given twice"));
      }
    }
    if (!mistakes.isEmpty()) {
      throw PipelineException.of(mistakes);
    }
  }

  /** A key as the file spells it. */
  static String spelling(String key) {
    return key.toLowerCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }

  Optional<Entry> find(String key) {
    return Optional.ofNullable(entries.get(key));
  }

  Entry require(String key) {
    return find(key).orElseThrow(() -> owner.wrongKey(owner.key() + " needs " + spelling(key)));
  }

  Map<String, Entry> entries() {
    return entries;
  }
}
