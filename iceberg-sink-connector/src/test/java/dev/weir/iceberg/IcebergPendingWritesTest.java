package dev.weir.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.rows.RowHeaders;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergPendingWritesTest {
  private TestTable table;

  @BeforeEach
  void chooseAFolder(@TempDir Path folder) {
    table = new TestTable(folder).with("schema", "n int");
  }

  private List<SinkRecord> numbers(int... numbers) {
    return IntStream.of(numbers).mapToObj(n -> table.record(null, "{'n': " + n + "}")).toList();
  }

  private SinkRecord change(String source, int n) {
    return table.record(
        "{'n': " + n + "}", "{'n': " + n + "}", RowHeaders.OP, "+I", RowHeaders.TABLE, source);
  }

  @Test
  void anOffsetIsPendingUntilTheTableHasItsRow() {
    try (TestIcebergTask task = table.newTask()) {
      task.put(numbers(1, 2));
      assertThat(task.writes().firstPendingOffsets()).containsEntry(TestTable.PARTITION, 0L);
      assertThat(table.rows()).isEmpty();
      task.commit();
      assertThat(task.writes().firstPendingOffsets()).isEmpty();
      assertThat(table.rows()).containsExactly("Record(1)", "Record(2)");
    }
  }

  @Test
  void recordsThatAreReadAgainAreSkippedEvenAfterTheirSnapshotsHaveExpired() {
    table.append(numbers(1, 2));
    table.table().newAppend().commit();
    table.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    numbers(3);
    assertThat(table.append(table.recordsFrom(0)).rows())
        .containsExactlyInAnyOrder("Record(1)", "Record(2)", "Record(3)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aZombieTaskAndItsSuccessorCommitEachRowOnce(boolean zombieIsFirst) {
    try (TestIcebergTask zombie = table.newTask();
        TestIcebergTask successor = table.newTask()) {
      zombie.put(numbers(1, 2));
      numbers(3);
      successor.put(table.recordsFrom(0));
      (zombieIsFirst ? List.of(zombie, successor) : List.of(successor, zombie))
          .forEach(TestIcebergTask::commit);
      assertThat((zombieIsFirst ? successor : zombie).rewinds()).isEqualTo(1);
    }
    assertThat(table.rows()).containsExactlyInAnyOrder("Record(1)", "Record(2)", "Record(3)");
  }

  @Test
  void aSinkWhoseOffsetsAreRemovedStopsUntilTheyAreRestored() {
    String property = "weir.sink.lake";
    String offsets;
    try (TestIcebergTask running = table.newTask()) {
      running.put(numbers(1));
      running.commit();
      offsets = table.table().properties().get(property);
      table.table().updateProperties().remove(property).commit();
      running.put(numbers(2));
      assertThatThrownBy(running::commit).hasMessageContaining(property + " was removed");
    }
    assertThatThrownBy(() -> table.append(table.recordsFrom(0)))
        .hasMessageContaining(property + " was removed");

    table.table().updateProperties().set(property, offsets).commit();
    assertThat(table.append(table.recordsFrom(0)).rows())
        .containsExactlyInAnyOrder("Record(1)", "Record(2)");
  }

  @Test
  void losingOnePartitionRereadsTheOthersAndKeepsTheirOffsetsPending() {
    try (TestIcebergTask task = table.newTask()) {
      task.deliver(numbers(1));
      task.writes().abandon(Set.of(new TopicPartition("rows", 1)));
      task.put(numbers(2));
      assertThat(task.writes().firstPendingOffsets()).containsEntry(TestTable.PARTITION, 0L);
      task.commit();
    }
    assertThat(table.rows()).containsExactly("Record(1)", "Record(2)");
  }

  @Test
  void aRowThatDoesNotFitCanBeADeadLetter() {
    table.with("errors.tolerance", "all").with("errors.deadletterqueue.topic.name", "dead");
    try (TestIcebergTask task = table.newTask()) {
      table.record(null, "{'n': 'one'}");
      numbers(2);
      task.put(table.recordsFrom(0));
      task.commit();
      assertThat(task.deadLetters()).singleElement().asString().startsWith("0: field \"n\"");
    }
    assertThat(table.rows()).containsExactly("Record(2)");
  }

  @Test
  void aCommitHasTheRowsAndDeadLettersOfTheBatchThatIsStillBeingConverted() {
    table.with("errors.tolerance", "all").with("errors.deadletterqueue.topic.name", "dead");
    try (TestIcebergTask task = table.newTask()) {
      task.deliver(numbers(1));
      task.passSeconds(1);
      numbers(IntStream.range(0, 5000).toArray());
      table.record(null, "{'n': 'last'}");
      task.deliver(table.recordsFrom(1));
      assertThat(task.deadLetters()).hasSize(1);
      task.commit();
    }
    assertThat(table.rows()).hasSize(5001);
  }

  @Test
  void aRowThatStopsTheTaskIsNeverPassedByACommit() {
    try (TestIcebergTask task = table.newTask()) {
      task.deliver(numbers(1));
      task.passSeconds(1);
      table.record(null, "{'n': 'one'}");
      numbers(2);
      assertThatThrownBy(() -> task.deliver(table.recordsFrom(1))).hasMessageContaining("offset 1");
      assertThat(task.writes().firstPendingOffsets()).containsEntry(TestTable.PARTITION, 0L);
    }
    assertThat(table.rows()).isEmpty();
  }

  @Test
  void aDroppedColumnComesBackAndADroppedTableStopsTheTask() {
    table.with("schema", "n int, other int");
    try (TestIcebergTask task = table.newTask()) {
      task.put(numbers(1));
      table.table().updateSchema().deleteColumn("n").commit();
      task.commit();
      assertThat(table.rows()).containsExactly("Record(null, 1)");
      table.catalog().dropTable(TableIdentifier.parse("lake.db.rows"));
      task.put(numbers(2));
      assertThatThrownBy(task::commit).hasMessageStartingWith("the table lake.db.rows: ");
      assertThat(task.writes().firstPendingOffsets()).containsEntry(TestTable.PARTITION, 1L);
    }
  }

  @Test
  void eachSourceTableGetsItsOwnTableWhoseNameStaysInTheNamespace() {
    table.with("table", "lake.{table}").with("write.mode", "upsert");
    table.append(List.of(change("shop.Orders", 1), change("shop.public.../x y", 2)));
    assertThat(table.catalog().listTables(Namespace.of("lake")))
        .map(TableIdentifier::name)
        .containsExactlyInAnyOrder("orders", "___x_y");
    assertThat(TestTable.records(table.table("lake.orders")))
        .map(Record::toString)
        .containsExactly("Record(1)");
  }

  @Test
  void twoSourceTablesNeverShareATableByAccident() {
    table.with("table", "lake.{table}").append(List.of(change("shop.orders", 1)));
    assertThatThrownBy(() -> table.append(List.of(change("crm.orders", 1))))
        .hasMessageContaining(
            "lake.orders: it holds the rows of shop.orders, and would get those of crm.orders too");
    table.with("table", "{database}.{table}").append(List.of(change("crm.orders", 1)));
    assertThat(TestTable.records(table.table("crm.orders"))).hasSize(1);
  }

  @Test
  void aBranchGetsTheRowsAndMainDoesNot() {
    table
        .with("iceberg.tables.default-commit-branch", "staging")
        .append(numbers(1))
        .append(numbers(2));
    assertThat(table.rows()).isEmpty();
    assertThat(table.table().snapshot("staging").summary()).containsEntry("total-records", "2");
  }

  @Test
  void smallFilesAreMergedAndOldSnapshotsExpireUnlessMaintenanceIsOff() {
    table
        .with("iceberg.tables.auto-create-props.history.expire.max-snapshot-age-ms", "0")
        .with("maintenance", "false");
    IntStream.range(0, 9).forEach(n -> table.append(numbers(n)));
    assertThat(table.files().list()).hasSize(9);
    assertThat(table.table().snapshots()).hasSize(9);
    table.with("maintenance", "true").append(numbers(9));
    assertThat(table.files().list()).hasSize(1);
    assertThat(table.table().snapshots()).hasSize(1);
    assertThat(table.rows()).hasSize(10).doesNotHaveDuplicates();
  }
}
