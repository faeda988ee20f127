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
  record Head(Generation generation, List<String> changes) {
    /** With a change whose version is above this one. Shards that change alike share theirs. */
    Head noting(String change, int above) {
      return versionOf(change) > above
          ? this
          : new Head(generation, Stream.concat(changes.stream(), Stream.of(change)).toList());
    }

    int versionOf(String change) {
      return changes.lastIndexOf(change) + 2;
    }
  }

  /** A stream that is no longer written misses changes, so its snapshots no longer count. */
  public static void keepOnly(StateTopic topic, Set<String> streams) {
    topic.removeIf(key -> key.startsWith(PREFIX) && !streams.contains(key.split("/", -1)[1]));
  }

  /** Whether the stream has begun in this generation, and so relies on the binlog from there on. */
  public boolean hasBegun(Generation now) {
    return head()
        .filter(
            head ->
                head.generation().number() == now.number() && head.generation().hasTheTopicOf(now))
        .isPresent();
  }

  /**
   * Forgets the snapshots of another generation, and the tables that {@code matches} no longer
   * does. A new topic has no table's rows or columns.
   *
   * @param anew whether the reader has no position, so that no snapshot counts
   */
  public void begin(Generation now, Predicate<String> matches, boolean anew) {
    boolean sameTopic = head().filter(head -> head.generation().hasTheTopicOf(now)).isPresent();
    topic.removeIf(
        key -> tableIn(key).filter(table -> !sameTopic || !matches.test(table)).isPresent());
    if (anew || !hasBegun(now)) {
      topic.keys().stream()
          .flatMap(key -> tableIn(key).stream())
          .forEach(table -> put(table, of(table).asCopied(false)));
    }
    topic.put(PREFIX + stream, new Head(now, head().map(Head::changes).orElse(List.of())));
  }

  public TableState of(String table) {
    return topic.get(keyOf(table), TableState.class).orElse(TableState.UNKNOWN);
  }

  public void put(String table, TableState state) {
    topic.put(keyOf(table), state);
  }

  /** The schema version, above the given one, that a change begins. */
  public int versionOf(String change, int above) {
    Head head = head().orElseThrow().noting(change, above);
    topic.put(PREFIX + stream, head);
    return head.versionOf(change);
  }

  private Optional<Head> head() {
    return topic.get(PREFIX + stream, Head.class);
  }

  private Optional<String> tableIn(String key) {
    return key.startsWith(keyOf(""))
        ? Optional.of(key.substring(keyOf("").length()))
        : Optional.empty();
  }

  private String keyOf(String table) {
    return PREFIX + stream + "/" + table;
  }
}
