package dev.weir.mysql.capture;

import dev.weir.mysql.row.Table;
import dev.weir.mysql.state.StateTopic;
import dev.weir.mysql.state.StreamState;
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

  /** Those that wait for a snapshot, or are in one. */
  Set<Lane> uncopied() {
    uncopied.removeIf(lane -> !lane.needsSnapshot());
    return new LinkedHashSet<>(uncopied);
  }
}
