package dev.weir.reshape;

import dev.weir.rows.UnreadableException;
import dev.weir.rows.connect.IdentifiedRow;
import dev.weir.rows.connect.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The last stretch from a source's message to its records.
 *
 * @param writesCounterparts whether the other row of an update goes to the topic, or serves only
 *     the source's own filter
 */
public record SourceRows(RowTransforms transforms, boolean writesCounterparts) {
  /**
   * What a message gives.
   *
   * @param filtered how many more rows it had, which a transform has dropped
   */
  public record Rows(List<IdentifiedRow> kept, int filtered) {
    public static final Rows NONE = new Rows(List.of(), 0);
  }

  public boolean needsCounterparts() {
    return writesCounterparts || transforms.filters();
  }

  /**
   * Transforms a message's rows. A row's id is {@code id} and its place, whatever is filtered.
   *
   * @throws UnreadableException also from {@code decoding}, with no value in it that is to be
   *     masked
   */
  public Rows of(String id, Supplier<List<Row>> decoding) {
    return of(id, 0, decoding);
  }

  /** The same for a part of a message, whose rows' places start at {@code first}. */
  public Rows of(String id, int first, Supplier<List<Row>> decoding) {
    try {
      List<Row> read = decoding.get();
      List<IdentifiedRow> rows = new ArrayList<>(read.size());
      for (int i = 0; i < read.size(); i++) {
        Row row = transforms.apply(read.get(i));
        if (row != null) {
          row = writesCounterparts || row.counterpart() == null ? row : row.withCounterpart(null);
          rows.add(new IdentifiedRow(row, row.headers(id + ":" + (first + i))));
        }
      }
      return new Rows(rows, read.size() - rows.size());
    } catch (UnreadableException e) {
      throw transforms.fitToTell(e);
    }
  }
}
