package dev.weir.capture.state;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.weir.connector.schemachange.SchemaChangePolicy;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.kafka.CompactedStateTopic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads and writes one stream's entries on the state topic. */
public record StreamStateStore(CompactedStateTopic topic, String stream) {
  private static final String PREFIX = "streams/";

  /**
   * The entry for the stream as a whole.
   *
   * @param changes the changes that have stopped its sinks. The first has schema version 2
   * @param removals the versions of the changes that removed rows which are in its topic
   */
  record StreamEntry(
      @JsonProperty("generation") SnapshotGeneration generation,
      @JsonProperty("changes") List<String> changes,
      @JsonProperty("removals") @JsonSetter(nulls = Nulls.AS_EMPTY) List<Integer> removals) {
    private static final int MAX_REMOVALS_LISTED = 3;
    private static final int MAX_SKIPPED_VERSIONS = 10_000;

    /** Adds a removal of rows. One that is reread after a restart keeps its version. */
    StreamEntry withRemoval(String description, int acceptedVersion) {
      StreamEntry updated =
          changes.contains(description) ? this : withChange(description, acceptedVersion);
      Stream<Integer> versions =
          Stream.concat(removals.stream(), Stream.of(updated.versionOf(description)));
      return new StreamEntry(generation, updated.changes, versions.distinct().toList());
    }

    /** The removals after this version, as one change. */
    Optional<SinkStoppingSchemaChange> removalsAfter(int acceptedVersion) {
      List<Integer> versions =
          removals.stream().filter(version -> version > acceptedVersion).toList();
      int unlisted = versions.size() - MAX_REMOVALS_LISTED;
      String description =
          versions.stream()
              .limit(MAX_REMOVALS_LISTED)
              .map(version -> changes.get(version - 2))
              .collect(joining("; ", "", unlisted > 0 ? "; and " + unlisted + " more" : ""));
      return versions.stream()
          .max(Integer::compare)
          .map(latest -> new SinkStoppingSchemaChange(latest, false, true, description));
    }

    /** Adds a change, with a version above the given one. Equal changes of shards share one. */
    StreamEntry withChange(String change, int aboveVersion) {
      if (versionOf(change) > aboveVersion) {
        return this;
      }
      // A schema.version left over from an earlier stream must not silently accept this change.
      int skipped =
          aboveVersion > MAX_SKIPPED_VERSIONS ? 0 : Math.max(0, aboveVersion - 1 - changes.size());
      List<String> updated = new ArrayList<>(changes);
      updated.addAll(Collections.nCopies(skipped, ""));
      updated.add(change);
      return new StreamEntry(generation, List.copyOf(updated), removals);
    }

    int versionOf(String change) {
      return changes.lastIndexOf(change) + 2;
    }
  }

  /** Forgets all other streams. They miss changes from now on, so their snapshots are stale. */
  public static void retainStreams(CompactedStateTopic topic, Set<String> streams) {
    topic.removeIf(key -> key.startsWith(PREFIX) && !streams.contains(key.split("/", -1)[1]));
  }

  /** Whether the stream has started in this generation, and so needs an unbroken log. */
  public boolean hasStarted(SnapshotGeneration generation) {
    return entry()
        .map(StreamEntry::generation)
        .filter(stored -> stored.number() == generation.number() && stored.hasSameTopic(generation))
        .isPresent();
  }

  /**
   * Forgets the tables that no longer match, or all tables if the topic is new. In a new
   * generation, or if the reader has no position, every table needs a new snapshot.
   */
  public void start(SnapshotGeneration generation, Predicate<String> matches, boolean noPosition) {
    boolean sameTopic =
        entry().filter(entry -> entry.generation().hasSameTopic(generation)).isPresent();
    topic.removeIf(
        key -> tableOfKey(key).filter(table -> !sameTopic || !matches.test(table)).isPresent());
    if (noPosition || !hasStarted(generation)) {
      tables().forEach(this::requestSnapshot);
    }
    topic.put(
        PREFIX + stream,
        new StreamEntry(
            generation,
            entry().map(StreamEntry::changes).orElse(List.of()),
            entry().filter(entry -> sameTopic).map(StreamEntry::removals).orElse(List.of())));
  }

  /** The tables that have an entry, as {@code database.table}. */
  public List<String> tables() {
    return topic.keys().stream().flatMap(key -> tableOfKey(key).stream()).sorted().toList();
  }

  /** Records that rows which the stream has written were removed from their table. */
  public void recordRemoval(String description, SchemaChangePolicy policy) {
    topic.put(
        PREFIX + stream, entry().orElseThrow().withRemoval(description, policy.acceptedVersion()));
  }

  /** The removals of rows that the user has yet to accept. */
  public Optional<SinkStoppingSchemaChange> unacceptedRemovals(SchemaChangePolicy policy) {
    return entry().flatMap(entry -> entry.removalsAfter(policy.acceptedVersion()));
  }

  public CapturedTableState get(String table) {
    return topic.get(keyOf(table), CapturedTableState.class).orElse(CapturedTableState.UNKNOWN);
  }

  public void put(String table, CapturedTableState state) {
    topic.put(keyOf(table), state);
  }

  public void requestSnapshot(String table) {
    put(table, get(table).withNewSnapshot());
  }

  public void setSnapshotDone(String table) {
    put(table, get(table).withSnapshotDone());
  }

  /** Returns a change's schema version, which is above the given one. */
  public int assignVersion(String change, int aboveVersion) {
    StreamEntry entry = entry().orElseThrow().withChange(change, aboveVersion);
    topic.put(PREFIX + stream, entry);
    return entry.versionOf(change);
  }

  private Optional<StreamEntry> entry() {
    return topic.get(PREFIX + stream, StreamEntry.class);
  }

  private Optional<String> tableOfKey(String key) {
    return key.startsWith(keyOf(""))
        ? Optional.of(key.substring(keyOf("").length()))
        : Optional.empty();
  }

  private String keyOf(String table) {
    return PREFIX + stream + "/" + table;
  }
}
