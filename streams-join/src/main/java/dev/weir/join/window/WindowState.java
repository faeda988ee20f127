package dev.weir.join.window;

import dev.weir.join.io.StoredJson;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.Mark;
import dev.weir.join.watermark.SideWatermark;
import dev.weir.reports.audit.IdSum;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a task of the second stage remembers beside its rows.
 *
 * @param closedThrough every window that ends by this time takes no more rows
 * @param sequence numbers the stored sections, which fixes the order of a window's results
 * @param passed how many results of the earliest window have been dealt with
 * @param written how many of those became rows, and not dead letters
 * @param limit the bytes of rows that were joined at once, on which their order depends too; 0 if
 *     the window was joined whole
 * @param books format 1 has none
 */
record WindowState(
    int version,
    Map<String, String> definition,
    Map<Side, SideWatermark.State> sides,
    long closedThrough,
    long sequence,
    long passed,
    long written,
    long limit,
    WindowBooks.@Nullable State books) {
  static final WindowState START =
      new WindowState(
          StoredJson.VERSION,
          Map.of(),
          Map.of(),
          Mark.NONE,
          0,
          0,
          0,
          0,
          WindowBooks.State.start(0, IdSum.NONE, 0));

  /** Books that were not kept begin with the rows that are open, as if one report had told them. */
  WindowBooks.State booksOr(IdSum open) {
    return books != null ? books : WindowBooks.State.start(1, open, passed);
  }
}
