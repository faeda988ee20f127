package dev.weir.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.iceberg.maintenance.IcebergTableMaintenance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The delete files of upserts, and their compaction. */
class IcebergDeleteFilesTest extends UpsertTableFixture {
  @Test
  void aTableThatIsUpgradedToFormat3KeepsItsDeletesAndACompactionKeepsRowIds() {
    table
        .append(IntStream.range(0, 20).mapToObj(id -> put(id, 0)).toList())
        .append(List.of(delete(0)));
    table.table().updateProperties().set("format-version", "3").commit();
    table.append(List.of(delete(1)));
    assertThat(table.rows()).hasSize(18);
    Map<Object, Object> before = rowIds();
    table.append(List.of(delete(2), delete(3), delete(4)));
    assertThat(table.table().currentSnapshot().operation()).isEqualTo("replace");
    assertThat(before).containsAllEntriesOf(rowIds()).doesNotContainValue(null);
    assertThat(rowIds()).hasSize(15);
  }

  private Map<Object, Object> rowIds() {
    Map<Object, Object> ids = new HashMap<>();
    Schema schema = MetadataColumns.schemaWithRowLineage(table.table().schema());
    IcebergGenerics.read(table.table())
        .project(schema)
        .build()
        .forEach(row -> ids.put(row.getField("id"), row.getField("_row_id")));
    return ids;
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro", "orc"})
  void aDeleteFileNamesItsDataFileAsIcebergsOwnDo(String format) {
    table
        .with("maintenance", "false")
        .with("iceberg.tables.auto-create-props.write.format.default", format)
        .with("iceberg.tables.auto-create-props.write.orc.bloom.filter.columns", "id")
        .with(
            "iceberg.tables.auto-create-props.write.parquet.bloom-filter-enabled.column.id", "true")
        .append(IntStream.range(0, 5).mapToObj(id -> put(id, 0)).toList())
        .append(List.of(delete(1), delete(3)));

    FileScanTask file = table.files().list().get(0);
    assertThat(file.deletes())
        .singleElement()
        .extracting(ContentFileUtil::referencedDataFileLocation)
        .isEqualTo(file.file().location());
    assertThat(table.rows()).containsExactly("Record(0, 0)", "Record(2, 0)", "Record(4, 0)");
  }

  @Test
  void rowsAreFoundWhenOneBufferFillsSeveralFiles() {
    table
        .with("maintenance", "false")
        .with("iceberg.tables.auto-create-props.write.target-file-size-bytes", "1");
    try (TestIcebergTask task = table.newTask()) {
      task.put(IntStream.range(0, 2500).mapToObj(id -> put(id, 0)).toList());
      task.commit();
      task.put(IntStream.range(1, 2499).mapToObj(this::delete).toList());
      task.commit();
    }

    assertThat(table.files().list()).hasSize(3);
    assertThat(table.rows()).containsExactlyInAnyOrder("Record(0, 0)", "Record(2499, 0)");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void aCompactionThatIsStoppedLeavesNoFileBehind(int stopAtFile) throws IOException {
    table.with("maintenance", "false").with("partition.by", "n");
    for (int first : List.of(0, 4)) {
      table.append(IntStream.range(first, first + 4).mapToObj(id -> put(id, id % 2)).toList());
    }
    table.append(List.of(delete(0), delete(1), delete(4), delete(5)));
    List<Path> before = filesOnDisk();
    AtomicInteger started = new AtomicInteger();
    Runnable stop =
        () -> {
          if (started.incrementAndGet() == stopAtFile) {
            throw new CancellationException();
          }
        };

    assertThatThrownBy(
            () ->
                new IcebergTableMaintenance(table.files(), stop, String::valueOf).run(() -> false))
        .isInstanceOf(CancellationException.class);
    assertThat(filesOnDisk()).isEqualTo(before);
  }

  private List<Path> filesOnDisk() throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(table.table().location()))) {
      return all.sorted().toList();
    }
  }

  @Test
  void aLargeDeleteFileIsNotWrittenAgainForAFewMoreDeletes() {
    table
        .with("maintenance", "false")
        .append(IntStream.range(0, 10_010).mapToObj(id -> put(id, 0)).toList());
    table.append(IntStream.rangeClosed(0, 10_000).mapToObj(this::delete).toList());
    table.append(List.of(delete(10_001))).append(List.of(delete(10_002)));
    assertThat(table.files().list().get(0).deletes())
        .map(DeleteFile::recordCount)
        .containsExactlyInAnyOrder(10_001L, 2L);
    assertThat(table.rows()).hasSize(7);
  }
}
