package dev.weir.it.support;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Input for the example's job, in no order, with repeated keys, null keys and filtered rows. */
public record PlantExample(List<String> readings, List<String> checks) {
  private static final LocalDateTime START = LocalDateTime.parse("2024-05-20T23:00:00");
  private static final String JOIN =
      """
      with r as (select *, date_trunc('minute', event_time::timestamp) as w from readings where type = 'machine1'),
           c as (select *, date_trunc('minute', event_time::timestamp) as w from checks where type = 'machine12')
      select strftime(coalesce(r.w, c.w), '%Y-%m-%dT%H:%M:%S'), coalesce(r.id, c.id), r.x::double, r.y::double, c.z, c.z1
      from r full outer join c on r.id = c.id and r.w = c.w
      """;

  /** Events over two hours that span a midnight. */
  public static PlantExample of(int rowsEachSide) {
    Random random = new Random(rowsEachSide);
    Supplier<String> ids =
        () ->
            random.nextInt(20) == 0
                ? "null"
                : "\"k" + random.nextInt(Math.max(2, rowsEachSide / 150)) + "\"";
    Supplier<String> times =
        () ->
            DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                START.plusNanos(500_000_000L * random.nextInt(2 * 7200)));
    return new PlantExample(
        IntStream.range(0, rowsEachSide)
            .mapToObj(
                i ->
                    "{\"id\":%s,\"x\":%d.5,\"y\":%d,\"type\":%s,\"event_time\":\"%s\"}"
                        .formatted(
                            ids.get(),
                            i,
                            random.nextInt(9),
                            i % 7 == 0 ? "null" : "\"machine1\"",
                            times.get()))
            .toList(),
        IntStream.range(0, rowsEachSide)
            .mapToObj(
                i ->
                    "{\"id\":%s,\"z\":\"z%d\",\"z1\":\"é%d\",\"type\":\"machine1%d\",\"event_time\":\"%s\"}"
                        .formatted(ids.get(), i % 3, i, i % 5 == 0 ? 3 : 2, times.get()))
            .toList());
  }

  /** The documents that the example should write, by DuckDB's FULL OUTER JOIN. */
  public List<String> expected() {
    try (DuckDBConnection duck = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute("set autoinstall_known_extensions = false");
      load(duck, "readings", readings, List.of("id", "x", "y", "type", "event_time"));
      load(duck, "checks", checks, List.of("id", "z", "z1", "type", "event_time"));
      List<String> names = List.of("window_start", "id", "x", "y", "z", "detail");
      List<String> documents = new ArrayList<>();
      for (ResultSet rows = sql.executeQuery(JOIN); rows.next(); ) {
        Map<String, Object> document = new LinkedHashMap<>();
        for (String name : names) {
          document.put(name, rows.getObject(names.indexOf(name) + 1));
        }
        documents.add(Http.JSON.valueToTree(document).toString());
      }
      return documents.stream().sorted().toList();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** What the example's indexes hold, in the order of {@link #expected}. */
  public static List<String> indexedDocuments(String name) {
    return TestIndex.documents(name + "-*").stream().sorted().toList();
  }

  /** Uses an appender, since DuckDB needs minutes and gigabytes to parse a long VALUES list. */
  private static void load(
      DuckDBConnection duck, String table, List<String> messages, List<String> columns)
      throws SQLException {
    try (Statement sql = duck.createStatement()) {
      sql.execute("create table %s (%s text)".formatted(table, String.join(" text, ", columns)));
    }
    try (DuckDBAppender rows = duck.createAppender(table)) {
      for (String message : messages) {
        JsonNode row = Http.parse(message);
        rows.beginRow();
        for (String column : columns) {
          rows.append(row.get(column).asText(null));
        }
        rows.endRow();
      }
    }
  }
}
