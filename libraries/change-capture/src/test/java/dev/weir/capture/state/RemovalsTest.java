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

class RemovalsTest {
  private static final String WITHOUT_REMOVALS =
      "{\"generation\":{\"number\":1,\"topic\":\"x\"},\"changes\":[\"a int was added\"]}";

  private final StreamStateStore.StreamEntry entry =
      VersionedJsonCodec.read(
          WITHOUT_REMOVALS.getBytes(UTF_8), StreamStateStore.StreamEntry.class, "state");

  @Test
  void anEntryThatListsNoRemovalsStopsNothing() {
    assertThat(entry.changes()).containsExactly("a int was added");
    assertThat(entry.removalsAfter(1)).isEmpty();
  }

  @Test
  void aRemovalThatIsReadAgainKeepsItsVersion() {
    StreamStateStore.StreamEntry later =
        entry.withRemoval("first", 1).withRemoval("second", 1).withRemoval("first", 1);
    later =
        VersionedJsonCodec.read(
            VersionedJsonCodec.write(later), StreamStateStore.StreamEntry.class, "state");

    assertThat(later.removalsAfter(2))
        .contains(new SinkStoppingSchemaChange(4, false, true, "first; second"));
    assertThat(later.removalsAfter(3))
        .contains(new SinkStoppingSchemaChange(4, false, true, "second"));
    assertThat(later.removalsAfter(4)).isEmpty();
  }

  @Test
  void aVersionThatWasAcceptedBeforehandAcceptsNoNewRemoval() {
    StreamStateStore.StreamEntry later = entry.withRemoval("a", 5);

    assertThat(later.removalsAfter(5)).contains(new SinkStoppingSchemaChange(6, false, true, "a"));
    assertThat(later.withRemoval("a", 6).removalsAfter(6)).as("read again").isEmpty();
  }

  @Test
  void aLaterChangeOfColumnsDoesNotHideARemoval() {
    SinkStoppingSchemaChange both =
        new SinkStoppingSchemaChange(2, false, true, "s.t was dropped")
            .merge(new SinkStoppingSchemaChange(3, false, false, "c int was added"), "s.t");

    assertThat(both.stopMessage("s.t"))
        .contains("s.t was dropped; in s.t, c int was added", "schema_version to 3");
  }

  @Test
  void manyRemovalsAreCounted() {
    assertThat(
            entry
                .withRemoval("a", 1)
                .withRemoval("b", 1)
                .withRemoval("c", 1)
                .withRemoval("d", 1)
                .removalsAfter(1))
        .contains(new SinkStoppingSchemaChange(6, false, true, "a; b; c; and 1 more"));
  }

  @ParameterizedTest
  @EnumSource
  void aRemovalStopsTheSinksInEveryModeUntilItIsAccepted(SchemaChangePolicy.SchemaChangeMode mode) {
    SinkStoppingSchemaChange removal =
        SinkStoppingSchemaChange.parse(
            entry.withRemoval("a", 1).removalsAfter(1).orElseThrow().toHeader());

    assertThat(new SchemaChangePolicy(mode, 2).stopsAt(removal)).isTrue();
    assertThat(new SchemaChangePolicy(mode, 3).stopsAt(removal)).isFalse();
  }

  @Test
  void onlyRowsFromBeforeAStatementCanBeLeftBehind() {
    CapturedTableState table =
        new CapturedTableState(
            true, List.of(new TrackedTableSchema("id int", List.of("id"), 20, null)), null, false);

    assertThat(CapturedTableState.UNKNOWN.hadRowsBefore(30)).isFalse();
    assertThat(table.hadRowsBefore(10)).isFalse();
    assertThat(table.hadRowsBefore(20)).isTrue();
  }
}
