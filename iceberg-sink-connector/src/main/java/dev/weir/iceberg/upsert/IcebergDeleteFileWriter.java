package dev.weir.iceberg.upsert;

import static org.apache.iceberg.MetadataColumns.DELETE_FILE_PATH;
import static org.apache.iceberg.MetadataColumns.DELETE_FILE_POS;

import dev.weir.iceberg.table.IcebergTableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.util.PropertyUtil;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * Writes a position delete file of format 2, for one data file.
 *
 * <p>Iceberg's own writer spends most of its time comparing the path with itself, to find the
 * column's bounds. So this one writes plain rows without those statistics, and states the bounds.
 */
final class IcebergDeleteFileWriter {
  private static final Schema ROWS = new Schema(DELETE_FILE_PATH, DELETE_FILE_POS);

  private static final String DICTIONARY_ENABLED_PREFIX =
      "write.parquet.dict-encoding-enabled.column.";

  private IcebergDeleteFileWriter() {}

  static DeleteFile write(
      IcebergTableFiles files, DataFile file, PartitionSpec spec, Roaring64NavigableMap positions)
      throws IOException {
    OutputFileFactory outputs = files.outputFiles(files.format());
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder()
            .dataSchema(ROWS)
            .dataFileFormat(files.format())
            .writerProperties(propertiesOf(files))
            .build()
            .newDataWriter(
                spec.isUnpartitioned()
                    ? outputs.newOutputFile()
                    : outputs.newOutputFile(spec, file.partition()),
                PartitionSpec.unpartitioned(),
                null);
    Record row = GenericRecord.create(ROWS);
    row.set(0, file.location());
    try (writer) {
      positions.forEach(
          position -> {
            row.set(1, position);
            writer.write(row);
          });
    }
    DataFile written = writer.toDataFile();
    return FileMetadata.deleteFileBuilder(spec)
        .ofPositionDeletes()
        .withFormat(written.format())
        .withPath(written.location())
        .withPartition(spec.fields().isEmpty() ? null : file.partition())
        .withEncryptionKeyMetadata(written.keyMetadata())
        .withSplitOffsets(written.splitOffsets())
        .withFileSizeInBytes(written.fileSizeInBytes())
        .withMetrics(
            new Metrics(
                written.recordCount(),
                written.columnSizes(),
                null,
                null,
                null,
                bounds(file, positions.first()),
                bounds(file, positions.last())))
        .build();
  }

  /**
   * Those for delete files replace those for data files. Those of the table's columns are left out.
   */
  private static Map<String, String> propertiesOf(IcebergTableFiles files) {
    Map<String, String> properties = files.properties();
    properties.keySet().removeIf(name -> name.contains(".column"));
    PropertyUtil.propertiesWithPrefix(properties, "write.delete.")
        .forEach((name, value) -> properties.put("write." + name, value));
    properties.put(
        TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX + DELETE_FILE_PATH.name(), "false");
    properties.put(DICTIONARY_ENABLED_PREFIX + DELETE_FILE_POS.name(), "false");
    // A dictionary hashes and compares the path for each row. Zstd removes the repeats faster.
    if ("zstd".equalsIgnoreCase(properties.get(TableProperties.PARQUET_COMPRESSION))) {
      properties.put(DICTIONARY_ENABLED_PREFIX + DELETE_FILE_PATH.name(), "false");
    }
    return properties;
  }

  /** Readers find a data file's deletes by these. */
  private static Map<Integer, ByteBuffer> bounds(DataFile file, long position) {
    return Map.of(
        DELETE_FILE_PATH.fieldId(),
            Conversions.toByteBuffer(DELETE_FILE_PATH.type(), file.location()),
        DELETE_FILE_POS.fieldId(), Conversions.toByteBuffer(DELETE_FILE_POS.type(), position));
  }
}
