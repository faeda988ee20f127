package dev.weir.join.window;

import static java.util.Objects.requireNonNull;

import dev.weir.join.pack.PackedRow;
import dev.weir.join.pack.Section;
import dev.weir.join.plan.JoinType;
import dev.weir.join.plan.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The results of one window, one at a time, so that a hot key's pairs are never all in memory.
 *
 * <p>The same sections always give the same results in the same order. A task that resumes a window
 * relies on that to pass over what it has already written. Rows that share a {@code weir.id} count
 * once.
 */
final class WindowMatch {
  private final JoinType type;
  private final Iterator<PackedRow> lefts;
  private final Map<Bytes, Partners> byKey = new HashMap<>();
  private final List<PackedRow> rights;
  private final List<@Nullable Partners> partnersOfRights = new ArrayList<>();
  private long duplicates;
  private @Nullable PackedRow left;
  private Iterator<PackedRow> partners = Collections.emptyIterator();
  private int nextRight;

  /** A result. One side may be missing. */
  record Result(@Nullable PackedRow left, @Nullable PackedRow right, boolean matched) {
    PackedRow present() {
      return left != null ? left : requireNonNull(right);
    }
  }

  /** The right rows of one key. */
  private static final class Partners {
    private final List<PackedRow> rows = new ArrayList<>(1);
    private boolean matched;
  }

  WindowMatch(JoinType type, List<Section> sections) {
    this.type = type;
    lefts = distinct(sections, Side.LEFT).iterator();
    rights = distinct(sections, Side.RIGHT);
    for (PackedRow right : rights) {
      Partners same =
          right.canMatch()
              ? byKey.computeIfAbsent(Bytes.wrap(right.key()), key -> new Partners())
              : null;
      if (same != null) {
        same.rows.add(right);
      }
      partnersOfRights.add(same);
    }
  }

  long duplicates() {
    return duplicates;
  }

  /** The next result, or null after the last. */
  @Nullable Result next() {
    while (!partners.hasNext() && lefts.hasNext()) {
      left = lefts.next();
      Partners same = left.canMatch() ? byKey.get(Bytes.wrap(left.key())) : null;
      if (same == null ? type.keepsUnmatched(Side.LEFT) : type == JoinType.SEMI) {
        return new Result(left, null, same != null);
      } else if (same != null && type.pairs()) {
        same.matched = true;
        partners = same.rows.iterator();
      }
    }
    if (partners.hasNext()) {
      return new Result(left, partners.next(), true);
    }
    while (type.keepsUnmatched(Side.RIGHT) && nextRight < rights.size()) {
      Partners same = partnersOfRights.get(nextRight++);
      if (same == null || !same.matched) {
        return new Result(null, rights.get(nextRight - 1), false);
      }
    }
    return null;
  }

  private List<PackedRow> distinct(List<Section> sections, Side side) {
    Set<UUID> seen = new HashSet<>();
    List<PackedRow> rows = new ArrayList<>();
    for (Section section : sections) {
      for (PackedRow row : section.side() == side ? section.rows() : List.<PackedRow>of()) {
        if (seen.add(row.id())) {
          rows.add(row);
        } else {
          duplicates++;
        }
      }
    }
    return rows;
  }
}
