package dev.weir.join.match;

import dev.weir.join.pack.PackedRow;
import dev.weir.join.pack.Section;
import dev.weir.join.pack.Tally;
import dev.weir.join.plan.JoinType;
import dev.weir.join.plan.Side;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The results of rows that are in memory, one at a time, so that a hot key's pairs are never all
 * there at once. Rows that share a {@code weir.id} count once.
 *
 * <p>The order is fixed, since a task that resumes a window passes over what it has written by
 * count: each left row with its partners, and then the unmatched right rows, all as they came.
 */
final class WindowMatch {
  /** The shuffle and the splits have used the seeds from 0 up. */
  private static final int SEED = -1;

  private final JoinType type;
  private final boolean countsLeft;
  private final boolean countsRight;
  private final Tally matchedRows = new Tally();
  private final Tally unmatchedRows = new Tally();
  private final Tally twice = new Tally();
  private final Iterator<PackedRow> lefts;
  private final List<PackedRow> rights;
  private final RowTable firstByKey;

  /** For each right row, the next with its key. */
  private final int[] nextPartners;

  private final BitSet matched = new BitSet();
  private @Nullable PackedRow left;
  private int partner = RowTable.NONE;
  private int nextRight;

  /** Only the rows of the sides {@code firstSeen} get their fates here. The others have theirs. */
  WindowMatch(JoinType type, List<Section> sections, List<Side> firstSeen) {
    this.type = type;
    countsLeft = firstSeen.contains(Side.LEFT);
    countsRight = firstSeen.contains(Side.RIGHT);
    lefts = distinct(sections, Side.LEFT, countsLeft).iterator();
    rights = distinct(sections, Side.RIGHT, countsRight);
    firstByKey = new RowTable(rights, rights.size(), PackedRow::hasKeyOf);
    nextPartners = new int[rights.size()];
    for (int number = rights.size() - 1; number >= 0; number--) {
      index(number);
    }
  }

  /** Says that every right row has a partner, though it is not among these rows. */
  void matchRights() {
    matched.set(0, rights.size());
  }

  /** What became of the rows. Call it once, after the last result. */
  Fates fates() {
    for (int number = 0; countsRight && number < rights.size(); number++) {
      (matched.get(number) ? matchedRows : unmatchedRows).add(rights.get(number).auditHash());
    }
    return new Fates(matchedRows.sum(), unmatchedRows.sum(), twice.sum());
  }

  /** The next result, or null after the last. */
  @Nullable Result next() {
    boolean firstOfLeft = countsLeft && partner == RowTable.NONE;
    while (partner == RowTable.NONE && lefts.hasNext()) {
      left = lefts.next();
      int first =
          left.canMatch()
              ? firstByKey.numberAt(firstByKey.placeOf(left, left.keyHash(SEED)))
              : RowTable.NONE;
      if (countsLeft) {
        (first == RowTable.NONE ? unmatchedRows : matchedRows).add(left.auditHash());
      }
      if (!type.pairs()) {
        markPartners(first);
      }
      if (first == RowTable.NONE ? type.keepsUnmatched(Side.LEFT) : type == JoinType.SEMI) {
        return new Result(left, null, first != RowTable.NONE, firstOfLeft, false);
      } else if (type.pairs()) {
        partner = first;
      }
    }
    if (partner != RowTable.NONE) {
      Result pair =
          new Result(
              left, rights.get(partner), true, firstOfLeft, countsRight && !matched.get(partner));
      matched.set(partner);
      partner = nextPartners[partner];
      return pair;
    }
    nextRight = matched.nextClearBit(nextRight);
    return type.keepsUnmatched(Side.RIGHT) && nextRight < rights.size()
        ? new Result(null, rights.get(nextRight++), false, false, countsRight)
        : null;
  }

  /** A key's right rows are marked all at once, so only its first left row walks them. */
  private void markPartners(int first) {
    for (int each = first; each != RowTable.NONE && !matched.get(each); each = nextPartners[each]) {
      matched.set(each);
    }
  }

  private void index(int number) {
    PackedRow right = rights.get(number);
    if (right.canMatch()) {
      int hash = right.keyHash(SEED);
      int place = firstByKey.placeOf(right, hash);
      nextPartners[number] = firstByKey.numberAt(place);
      firstByKey.put(place, number, hash);
    }
  }

  private List<PackedRow> distinct(List<Section> sections, Side side, boolean counts) {
    List<PackedRow> all = new ArrayList<>();
    sections.stream()
        .filter(section -> section.side() == side)
        .forEach(section -> all.addAll(section.rows()));
    List<PackedRow> rows = new ArrayList<>(all.size());
    RowTable byId = new RowTable(rows, all.size(), PackedRow::hasIdOf);
    all.forEach(
        row -> {
          int place = byId.placeOf(row, row.idBits());
          if (byId.numberAt(place) == RowTable.NONE) {
            byId.put(place, rows.size(), row.idBits());
            rows.add(row);
          } else if (counts) {
            twice.add(row.auditHash());
          }
        });

    return rows;
  }
}
