package dev.weir.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.iceberg.maintenance.IcebergTableMaintenance;
import dev.weir.iceberg.table.IcebergTableFiles;
import dev.weir.rows.RowHeaders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which row a key has after changes, restarts and other writers. */
class IcebergUpsertTest extends UpsertTableFixture {
  /** Another writer adds a row. */
  private void insert(int id, int n) {
    IcebergTableFiles files = table.files();
    Table current = files.table();
    Record row = GenericRecord.create(current.schema()).copy("id", id, "n", n);
    PartitionKey partition = new PartitionKey(current.spec(), current.schema());
    partition.partition(row);
    current
        .newAppend()
        .appendFile(
            files
                .write(current.schema(), current.spec(), partition, writer -> writer.write(row))
                .get(0))
        .commit();
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "2, 2", "3, 3", "3, 4"})
  void eachKeyHasItsLatestRowThroughRestartsMovesAndOtherWriters(String format, long seed) {
    table.with("format.version", format).with("partition.by", "bucket(n, 2)");
    Random random = new Random(seed);
    Map<Integer, Integer> expected = new HashMap<>();
    TestIcebergTask task = table.newTask();
    for (int round = 0; round < 12; round++) {
      List<SinkRecord> batch = new ArrayList<>();
      Set<Integer> changed = new HashSet<>();
      for (int i = round == 0 ? 200 : 1 + random.nextInt(20); i > 0; i--) {
        int id = random.nextInt(100);
        int n = random.nextInt(1000);
        boolean deletes = random.nextInt(4) == 0;
        batch.add(deletes ? delete(id) : put(id, n));
        expected.compute(id, (key, old) -> deletes ? null : n);
        changed.add(id);
      }
      task.put(batch);
      switch (random.nextInt(4)) {
        case 0 -> insert(changed.iterator().next(), -1);
        case 1 ->
            new IcebergTableMaintenance(table.files(), () -> {}, String::valueOf).run(() -> false);
        case 2 -> {
          task.close();
          task = table.newTask();
          task.put(table.recordsFrom(random.nextLong(batch.get(0).kafkaOffset() + 1)));
        }
        default -> {}
      }
      task.commit();
      assertThat(table.rows())
          .containsExactlyInAnyOrderElementsOf(
              expected.entrySet().stream()
                  .map(row -> "Record(%d, %d)".formatted(row.getKey(), row.getValue()))
                  .toList());
    }
    task.close();
    assertThat(table.table().snapshots()).map(Snapshot::operation).contains("overwrite", "replace");
    for (Snapshot snapshot : table.table().snapshots()) {
      assertThat(snapshot.summary()).containsEntry("total-equality-deletes", "0");
      assertThat(snapshot.summary())
          .doesNotContainKey(format.equals("2") ? "added-dvs" : "added-position-delete-files");
    }
    assertThat(table.files().list())
        .allSatisfy(file -> assertThat(file.deletes()).hasSizeLessThan(2));
  }

  @Test
  void aLateChangeAndARedeliveredOneDoNotReplaceANewerRowOrUndoADelete() {
    put(3, 1, RowHeaders.ID, "sqs:a:0");
    put(3, 2, RowHeaders.ID, "sqs:b:0");
    put(3, 1, RowHeaders.ID, "sqs:a:0");
    put(1, 2, OP, "+U", RowHeaders.ORDER, "2:0:0:0:0:0:0:0");
    put(1, 1, OP, "+I", RowHeaders.ORDER, "1:0:0:0:0:0:0:0");
    delete(2, OP, "-D", RowHeaders.ORDER, "2:0:0:0:0:0:0:0");
    put(2, 1, OP, "+I", RowHeaders.ORDER, "1:0:0:0:0:0:0:0");

    assertThat(table.append(table.recordsFrom(0)).rows())
        .containsExactlyInAnyOrder("Record(1, 2)", "Record(3, 2)");
  }

  /** A change is its operation, source table and key. Its row has the change's number. */
  @ParameterizedTest
  @CsvSource({
    "table,        lake.rows,       +I:a.t:1 +I:b.t:2 +U:a.t:1, 1=2 2=1, 0",
    "table,        lake.rows,       +I:a.t:1 +I:b.t:1 -D:b.t:1, 1=0,     2",
    "table,        lake.rows,       +I:a.t:1 -D:a.t:1 +I:b.t:1, 1=2,     0",
    "table,        {database}.rows, +I:lake.t:1 +I:b.t:1 +I:lake.u:1, 1=0, 1",
    "key.fields,   id,              +I:a.t:1 +I:b.t:1,          1=0,     1",
    "merge.tables, true,            +I:a.t:1 +I:b.t:1,          1=1,     0"
  })
  void aShardNeverReplacesTheRowOfAnother(
      String option, String value, String changes, String rows, int refused) {
    table.with("errors.tolerance", "all").with("errors.deadletterqueue.topic.name", "dead");
    table.with("table", "lake.rows").with(option, value);
    try (TestIcebergTask task = table.newTask()) {
      int n = 0;
      for (String change : changes.split(" ")) {
        String[] parts = change.split(":");
        task.put(
            List.of(
                put(Integer.parseInt(parts[2]), n++, OP, parts[0], RowHeaders.TABLE, parts[1])));
      }
      task.commit();
      assertThat(task.deadLetters()).hasSize(refused).allMatch(why -> why.contains("merge_tables"));
    }
    assertThat(TestTable.records(table.table("lake.rows")))
        .map(row -> row.get(0) + "=" + row.get(1))
        .containsExactlyInAnyOrder(rows.split(" "));
  }

  @Test
  void byDefaultEqualKeysOfTwoShardsStopAnUpsertButNotAChangeLog() {
    put(1, 1, OP, "+I", RowHeaders.TABLE, "a.t");
    put(1, 2, OP, "+I", RowHeaders.TABLE, "b.t");
    assertThatThrownBy(() -> table.append(table.recordsFrom(0)))
        .hasMessageContaining("has the same key as this row of b.t");
    table.with("write.mode", "append").with("table", "lake.log");
    assertThat(table.append(table.recordsFrom(0)).rows()).hasSize(2);
  }

  @Test
  void shardsStopATaskThatDoesNotKnowTheEarlierKeysEvenIfItHasDeadLetters() {
    table.with("errors.tolerance", "all").with("errors.deadletterqueue.topic.name", "dead");
    table.append(List.of(put(1, 1, OP, "+I", RowHeaders.TABLE, "a.t")));
    put(2, 2, OP, "+I", RowHeaders.TABLE, "a.t");
    put(1, 3, OP, "+I", RowHeaders.TABLE, "b.t");
    assertThatThrownBy(() -> table.append(table.recordsFrom(1)))
        .hasMessageContaining("a.t and b.t share a destination");
    assertThat(table.rows()).containsExactly("Record(1, 1)");
    assertThat(table.with("merge.tables", "true").append(table.recordsFrom(1)).rows())
        .containsExactlyInAnyOrder("Record(1, 3)", "Record(2, 2)");
  }

  @Test
  void aZombieCannotBringAnOldRowBack() {
    try (TestIcebergTask zombie = table.newTask()) {
      zombie.put(List.of(put(1, 1)));
      put(1, 2);
      table.append(table.recordsFrom(0));
      zombie.commit();
    }
    assertThat(table.rows()).containsExactly("Record(1, 2)");
  }

  @Test
  void aRewindWritesRowsAgainThatSomeoneDeleted() {
    table.with("table", "{database}.{table}");
    table.append(
        List.of(
            put(1, 1, RowHeaders.TABLE, "shop.orders"),
            put(1, 2, RowHeaders.TABLE, "shop.orders")));
    table.table("shop.orders").newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    table.rewindTo(0);
    table.append(table.recordsFrom(0));
    assertThat(TestTable.records(table.table("shop.orders")))
        .map(Record::toString)
        .containsExactly("Record(1, 2)");
  }

  @Test
  void anotherWritersRowsStayUntilTheirKeyChanges() {
    try (TestIcebergTask task = table.newTask()) {
      task.put(List.of(put(1, 1)));
      task.commit();
      List.of(2, 3).forEach(n -> insert(1, n));
      task.put(List.of(put(2, 1)));
      task.commit();
      assertThat(table.rows()).hasSize(4);
      table.table().newDelete().deleteFromRowFilter(Expressions.equal("n", 3)).commit();
      task.put(List.of(put(1, 4)));
      task.commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder("Record(1, 4)", "Record(2, 1)");
  }

  @Test
  void aRowThatARollbackBringsBackIsReplacedByItsNextChange() {
    table.with("maintenance", "false").append(List.of(put(1, 1), put(2, 1)));
    long first = table.table().currentSnapshot().snapshotId();
    try (TestIcebergTask task = table.newTask()) {
      task.put(List.of(delete(1)));
      task.commit();
      table.table().manageSnapshots().rollbackTo(first).commit();
      task.put(List.of(put(1, 2)));
      task.commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder("Record(1, 2)", "Record(2, 1)");
  }

  @Test
  void aCommitThatIsDueWaitsForTheSecondRowOfAnUpdate() {
    try (TestIcebergTask task = table.newTask()) {
      task.put(List.of(put(1, 1, OP, "+I"), put(1, 1, OP, "-U")));
      task.passSeconds(1);
      task.put(List.of());
      assertThat(task.writes().metrics().get("buffered-bytes")).isPositive();
      task.put(List.of(put(1, 2, OP, "+U")));
      assertThat(task.writes().metrics().get("buffered-bytes")).isZero();
    }
  }
}
