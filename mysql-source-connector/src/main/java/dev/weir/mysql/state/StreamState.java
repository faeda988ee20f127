package dev.weir.mysql.state;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One stream's entries on the state topic. */
public record StreamState(StateTopic topic, String stream) {
  private static final String PREFIX = "streams/";

  /**
   * The stream's own entry.
   *
   * @param changes those that have stopped its sinks; the first began schema version 2
   */
  record Head(int generation, List<String> changes) {}

  /** A stream that is no longer written misses changes, so its snapshots no longer count. */
  public static void keepOnly(StateTopic topic, Set<String> streams) {
    topic.removeIf(key -> key.startsWith(PREFIX) && !streams.contains(key.split("/", -1)[1]));
  }

  /** Whether the stream has begun in this generation, and so relies on the binlog from there on. */
  public boolean hasBegun(int generation) {
    return head().filter(head -> head.generation() == generation).isPresent();
  }

  /**
   * Forgets the snapshots of another generation, and the tables that {@code matches} no longer
   * does.
   *
   * @param anew whether the reader has no position, so that no snapshot counts
   */
  public void begin(int generation, Predicate<String> matches, boolean anew) {
    topic.removeIf(
        key -> key.startsWith(keyOf("")) && !matches.test(key.substring(keyOf("").length())));
    if (anew || !hasBegun(generation)) {
      topic.keys().stream()
          .filter(key -> key.startsWith(keyOf("")))
          .map(key -> key.substring(keyOf("").length()))
          .forEach(table -> put(table, of(table).asCopied(false)));
      topic.put(PREFIX + stream, new Head(generation, head().map(Head::changes).orElse(List.of())));
    }
  }

  public TableState of(String table) {
    return topic.get(keyOf(table), TableState.class).orElse(TableState.UNKNOWN);
  }

  public void put(String table, TableState state) {
    topic.put(keyOf(table), state);
  }

  /** The schema version that a change begins. */
  public int versionOf(String change) {
    Head head = head().orElseThrow();
    List<String> changes =
        Stream.concat(head.changes().stream(), Stream.of(change)).distinct().toList();
    topic.put(PREFIX + stream, new Head(head.generation(), changes));
    return changes.indexOf(change) + 2;
  }

  private Optional<Head> head() {
    return topic.get(PREFIX + stream, Head.class);
  }

  private String keyOf(String table) {
    return PREFIX + stream + "/" + table;
  }
}
