package dev.weir.capture.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.connector.schemachange.SchemaChangePolicy;
import dev.weir.connector.schemachange.SinkStoppingSchemaChange;
import dev.weir.kafka.VersionedJsonCodec;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CapturedTableStateTest {
  private StreamStateStore.StreamEntry entry =
      new StreamStateStore.StreamEntry(new SnapshotGeneration(1, null), List.of(), List.of());
  private CapturedTableState state = CapturedTableState.UNKNOWN;

  private TrackedTableSchema observe(
      SchemaChangePolicy.SchemaChangeMode mode, long time, String columns, String... key) {
    CapturedTableState.TableStateUpdate update =
        state.observe(
            new TrackedTableSchema(columns, List.of(key), time, null),
            new SchemaChangePolicy(mode, 1),
            (description, aboveVersion) -> {
              entry = entry.withChange(description, aboveVersion);
              return entry.versionOf(description);
            });
    state =
        VersionedJsonCodec.read(
            VersionedJsonCodec.write(update.state()), CapturedTableState.class, "state");
    return update.definition();
  }

  @Test
  void anAlertNamesEachChangeOnceThoughTheBinlogIsReadAgain() {
    SchemaChangePolicy.SchemaChangeMode alert = SchemaChangePolicy.SchemaChangeMode.ALERT;
    assertThat(observe(alert, 10, "id int, a int, b int", "id").change()).isNull();
    SinkStoppingSchemaChange change = observe(alert, 20, "id int, a bigint, c date", "id").change();
    assertThat(change)
        .isEqualTo(
            new SinkStoppingSchemaChange(
                2, false, false, "a int became bigint, c date was added, b int was dropped"));

    assertThat(observe(alert, 15, "id int, a int, b int", "id").change()).isNull();
    assertThat(observe(alert, 20, "id int, a bigint, c date", "id").change()).isEqualTo(change);
    assertThat(observe(alert, 30, "id int, a int, b int", "id").change().version())
        .as("undone later")
        .isEqualTo(3);
    assertThat(observe(alert, 40, "id int, a bigint, c date", "id").change().version())
        .as("made again")
        .isEqualTo(4);

    state = CapturedTableState.UNKNOWN;
    observe(alert, 10, "id int, a int, b int", "id");
    assertThat(observe(alert, 50, "id int, a bigint, c date", "id").change().version())
        .as("in another shard")
        .isEqualTo(4);
  }

  @Test
  void ignoreKeepsTheKnownColumnsButNotTheKnownKey() {
    SchemaChangePolicy.SchemaChangeMode ignore = SchemaChangePolicy.SchemaChangeMode.IGNORE;
    observe(ignore, 10, "id int, a int", "id");
    assertThat(observe(ignore, 20, "id int, b int", "id"))
        .isEqualTo(new TrackedTableSchema("id int, a int", List.of("id"), 10, null));

    TrackedTableSchema rekeyed = observe(ignore, 30, "id int, b int", "id", "b");
    assertThat(rekeyed.columns()).isEqualTo("id int, a int, b int");
    assertThat(new SchemaChangePolicy(ignore, 1).stopsAt(rekeyed.change())).isTrue();
    assertThat(new SchemaChangePolicy(ignore, 2).stopsAt(rekeyed.change())).isFalse();
  }

  @Test
  void evolveStopsNothingAndALaterAlertStartsFromTheEvolvedColumns() {
    observe(SchemaChangePolicy.SchemaChangeMode.EVOLVE, 10, "id int", "id");
    assertThat(
            observe(SchemaChangePolicy.SchemaChangeMode.EVOLVE, 20, "id int, a int", "id").change())
        .isNull();
    assertThat(
            observe(SchemaChangePolicy.SchemaChangeMode.ALERT, 30, "id int, a int", "id").change())
        .isNull();
    assertThat(entry.changes()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"EVOLVE", "IGNORE"})
  void aKeyThatSerializesDifferentlyStopsTheSinksButAWiderOneDoesNot(
      SchemaChangePolicy.SchemaChangeMode mode) {
    observe(mode, 10, "id int, t timestamp(3)", "id", "t");
    assertThat(observe(mode, 20, "id decimal(20,0), t timestamp(6)", "id", "t").change()).isNull();
    assertThat(observe(mode, 30, "id string, t timestamp(6)", "id", "t").change())
        .isEqualTo(new SinkStoppingSchemaChange(2, true, false, "id decimal(20,0) became string"));
  }

  @Test
  void readsAStreamEntryThatHasNoRemovalsField() {
    String stored =
        """
        {"generation":{"number":1,"topic":"WLBcLKeqRc2AEn5uVeBABg"},"changes":["x int was added"]}\
        """;
    StreamStateStore.StreamEntry read =
        VersionedJsonCodec.read(
            stored.getBytes(UTF_8), StreamStateStore.StreamEntry.class, "state");
    assertThat(read.versionOf("x int was added")).isEqualTo(2);
    assertThat(read.removals()).isEmpty();
  }

  @Test
  void onlyALaterSnapshotReplacesRows() {
    SchemaChangePolicy.SchemaChangeMode evolve = SchemaChangePolicy.SchemaChangeMode.EVOLVE;
    observe(evolve, 10, "id int, a string", "id");
    state = state.withNewSnapshot();
    assertThat(state.replacesRows()).isFalse();

    state = state.withSnapshotDone().withNewSnapshot();
    observe(evolve, 20, "id int, a int", "id");
    assertThat(state.replacesRows()).isTrue();
  }

  @Test
  void readsFormatOne() {
    String stored =
        """
        {"copied":true,"definitions":[{"columns":"id int","key":["id"],"since":7,"change":{"version":2,"of_key":true,"what":"w"}}]}\
        """;
    assertThat(VersionedJsonCodec.read(stored.getBytes(UTF_8), CapturedTableState.class, "state"))
        .isEqualTo(
            new CapturedTableState(
                true,
                List.of(
                    new TrackedTableSchema(
                        "id int",
                        List.of("id"),
                        7,
                        new SinkStoppingSchemaChange(2, true, false, "w"))),
                null,
                false));
  }
}
