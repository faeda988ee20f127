package dev.weir.mysql.capture;

import dev.weir.mysql.ddl.DdlEffect;
import dev.weir.mysql.row.Table;
import dev.weir.mysql.state.SchemaRules;
import dev.weir.mysql.state.StateTopic;
import dev.weir.mysql.state.StreamState;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which tables go to which streams. */
final class Lanes {
  private final Map<StreamOptions, Counts> streams;
  private final StateTopic state;
  private final Map<Table, List<Lane>> byTable = new HashMap<>();
  private final Set<Lane> uncopied = new LinkedHashSet<>();

  Lanes(Map<StreamOptions, Counts> streams, StateTopic state) {
    this.streams = streams;
    this.state = state;
    streams.forEach(
        (stream, counts) ->
            counts.setRemovals(
                new StreamState(state, stream.name()).unacceptedRemovals(stream.rules())));
  }

  /** Its lanes, which are made when a table is first met. */
  List<Lane> of(Table table) {
    return byTable.computeIfAbsent(
        table,
        unmet -> {
          List<Lane> lanes =
              streams.entrySet().stream()
                  .filter(stream -> stream.getKey().takes(table))
                  .map(
                      stream ->
                          new Lane(
                              table,
                              stream.getKey(),
                              new StreamState(state, stream.getKey().name()),
                              stream.getValue()))
                  .toList();
          lanes.stream().filter(Lane::needsSnapshot).forEach(uncopied::add);
          return lanes;
        });
  }

  /**
   * Takes in a statement's effect: removed rows stop the sinks, and others are read by a snapshot.
   *
   * @return the lanes for which a snapshot from before the statement is out of date
   */
  List<Lane> apply(DdlEffect effect, long time) {
    if (effect instanceof DdlEffect.RowsRemoved removed) {
      streams.forEach((stream, counts) -> noteRemoval(stream, counts, removed, time));
      return uncopied().stream().filter(lane -> removed.matches(lane.table().toString())).toList();
    }
    List<Lane> stale =
        effect instanceof DdlEffect.RowsAdded added
            ? of(asKnown(added.table()))
            : of(asKnown(((DdlEffect.ValuesChanged) effect).table())).stream()
                .filter(lane -> lane.stream().rules().mode() != SchemaRules.Mode.IGNORE)
                .toList();
    stale.forEach(Lane::requestSnapshot);
    uncopied.addAll(stale);
    return stale;
  }

  /** Those that wait for a snapshot, or are in one. */
  Set<Lane> uncopied() {
    uncopied.removeIf(lane -> !lane.needsSnapshot());
    return new LinkedHashSet<>(uncopied);
  }

  private void noteRemoval(
      StreamOptions stream, Counts counts, DdlEffect.RowsRemoved removed, long time) {
    StreamState own = new StreamState(state, stream.name());
    Instant second = Instant.ofEpochMilli(time).truncatedTo(ChronoUnit.SECONDS);
    own.tables().stream()
        .filter(table -> removed.matches(table) && own.of(table).hadRowsBefore(time))
        .forEach(
            table ->
                own.noteRemoval(table + " " + removed.how() + " at " + second, stream.rules()));
    counts.setRemovals(own.unacceptedRemovals(stream.rules()));
  }

  /** A server that ignores letter case logs a statement as it was typed. */
  private Table asKnown(Table typed) {
    return byTable.containsKey(typed)
        ? typed
        : byTable.keySet().stream()
            .filter(known -> known.toString().equalsIgnoreCase(typed.toString()))
            .findFirst()
            .orElse(typed);
  }
}
