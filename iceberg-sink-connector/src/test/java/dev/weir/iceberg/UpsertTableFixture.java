package dev.weir.iceberg;

import dev.weir.rows.RowHeaders;
import java.nio.file.Path;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A table in upsert mode, and changes to its rows {@code (id int, n int)}. */
abstract class UpsertTableFixture {
  static final String OP = RowHeaders.OP;

  TestTable table;

  @BeforeEach
  void chooseAFolder(@TempDir Path folder) {
    table = new TestTable(folder).with("write.mode", "upsert");
  }

  SinkRecord put(int id, int n, String... headers) {
    SinkRecord record =
        table.record("{'id':" + id + "}", "{'id':%d,'n':%d}".formatted(id, n), headers);
    record.headers().addString(RowHeaders.SCHEMA, "id int, n int");
    return record;
  }

  SinkRecord delete(int id, String... headers) {
    return table.record("{'id':" + id + "}", null, headers);
  }
}
