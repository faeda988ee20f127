package dev.weir.connector.dedup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weir.connector.ConnectorState;
import dev.weir.connector.sink.SinkDeadLetterOptions;
import dev.weir.options.TypedConfig;
import dev.weir.rows.DecodeException;
import dev.weir.rows.RowHeaders;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StaleChangeFilterTest {
  private final ConnectorState state = new ConnectorState(Map.of());
  @TempDir private Path folder;

  /** A change is its operation, table, key and time. */
  @ParameterizedTest
  @CsvSource({
    "false, +I:a:1:1 +I:b:2:2 +U:a:1:3, written written written",
    "false, +I:a:1:1 +I:b:1:2 +U:a:1:3, written rejected written",
    "false, +I:a:1:1 -D:b:1:2,          written rejected",
    "false, +I:a:1:2 +I:b:1:1,          written rejected",
    "false, +I:a:1:1 -D:a:1:2 +I:b:1:3, written written written",
    "false, +I:a:1:1 -D:a:1:3 +I:b:1:2, written written rejected",
    "true,  +I:a:1:2 +I:b:1:3 +U:a:1:1, written written stale"
  })
  void aChangeNeverReplacesTheRowOfAnotherTable(String merges, String changes, String expected) {
    List<String> outcomes = new ArrayList<>();
    try (var filter = newFilter(merges)) {
      for (String change : changes.split(" ")) {
        String[] parts = change.split(":");
        SinkRecord record = new SinkRecord("t", 0, null, null, null, "{}", outcomes.size());
        record.headers().addString(RowHeaders.OP, parts[0]);
        record.headers().addString(RowHeaders.TABLE, parts[1]);
        record.headers().addString(RowHeaders.ORDER, parts[3] + ":0:0:0:0:0:0:0");
        filter.prepare(List.of(record));
        try {
          outcomes.add(
              filter.add(record, new ChangedRowKey("rows", parts[2])).isPresent()
                  ? "written"
                  : "stale");
        } catch (DecodeException e) {
          assertThat(e).hasMessageContaining("merge_tables");
          outcomes.add("rejected");
        }
      }
    }
    assertThat(String.join(" ", outcomes)).isEqualTo(expected);
  }

  /** A change is its table, destination and offset. Each has its own key. */
  @ParameterizedTest
  @CsvSource({
    "false, a:x:0 b:x:4000000,           false",
    "false, a:x:0 b:x:4000001,           true",
    "false, a:x:0 b:x:1 a:x:4000001,     true",
    "false, a:x:1 b:x:2,                 true",
    "false, a:x:0 a:x:4000001,           false",
    "false, a:x:0 b:y:4000001,           false",
    "false, a:x:0 b:x:1 a:y:4000001,     false",
    "true,  a:x:0 b:x:4000001,           false"
  })
  void tablesThatShareADestinationStopTheSinkOnceItMayHaveForgottenAKey(
      String merges, String changes, boolean stops) {
    try (var filter = newFilter(merges)) {
      Throwable error = null;
      for (String change : changes.split(" ")) {
        assertThat(error).isNull();
        String[] parts = change.split(":");
        error = catchThrowable(() -> insert(filter, parts[0], parts[1], Long.parseLong(parts[2])));
      }
      if (stops) {
        assertThat(error)
            .isExactlyInstanceOf(ConnectException.class)
            .hasMessageContainingAll("share a destination", "merge_tables");
      } else {
        assertThat(error).isNull();
      }
    }
  }

  /** A task starts at offset 9, and cannot read the earlier task's records again. */
  @ParameterizedTest
  @CsvSource({"a, x, false", "b, y, false", "b, x, true"})
  void aTaskKnowsTheTablesOfRecordsThatItCannotReadAgain(
      String table, String destination, boolean stops) {
    try (var earlier = newFilter("false");
        var later = newFilter("false")) {
      insert(earlier, "a", "x", 0);
      assertThat(catchThrowable(() -> insert(later, table, destination, 9)))
          .matches(error -> stops ? error.getMessage().contains("a and b share") : error == null);
    }
  }

  private static void insert(
      StaleChangeFilter filter, String table, String destination, long offset) {
    var record = new SinkRecord("t", 0, null, null, null, "{}", offset);
    record.headers().addString(RowHeaders.OP, "+I").addString(RowHeaders.TABLE, table);
    filter.prepare(List.of(record));
    filter.add(record, new ChangedRowKey(destination, "key" + offset));
  }

  private StaleChangeFilter newFilter(String merges) {
    ConfigDef options = SinkDeadLetterOptions.define(StaleChangeFilter.define(new ConfigDef()), "");
    var config = new TypedConfig(options, Map.of("merge.tables", merges));
    return new StaleChangeFilter(config, folder, record -> Optional.empty(), state);
  }

  /** The rows are all of one key, and have the same order. */
  @ParameterizedTest
  @CsvSource({
    "-U@m:0 +U@m:1 -U@m:0, +U@m:1",
    "-U@m:0 -U@m:0 +U@m:1, +U@m:1",
    "-U@m:8 +U@m:9 -U@m:10 +U@m:11 +U@m:9, +U@m:11",
    "-U@m:0 +U@m:1 -U@n:0, -U@n:0"
  })
  void aPartlyRepeatedMessageDoesNotUndoItsOwnLaterRows(String rows, String expected) {
    String latest = "";
    try (MappedDedupIndex index = StaleChangeFilter.newIndex(folder)) {
      for (String row : rows.split(" ")) {
        SinkRecord record = new SinkRecord("t", 0, null, null, null, "{}", 0);
        record.headers().addString(RowHeaders.OP, row.substring(0, 2));
        record.headers().addString(RowHeaders.ID, "sqs:" + row.substring(3));
        record.headers().addString(RowHeaders.ORDER, "5:6:7:0:0:0:0:0");
        latest = StaleChangeFilter.add(index, record, "key").isPresent() ? row : latest;
      }
    }
    assertThat(latest).isEqualTo(expected);
  }
}
