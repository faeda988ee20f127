package dev.weir.join.match;

import static java.util.Objects.requireNonNull;

import dev.weir.join.pack.PackedRow;
import dev.weir.join.plan.Side;
import org.jspecify.annotations.Nullable;

/**
 * A result. One side may be missing.
 *
 * @param firstOfLeft whether no earlier result of the window has its left row
 */
public record Result(
    @Nullable PackedRow left,
    @Nullable PackedRow right,
    boolean matched,
    boolean firstOfLeft,
    boolean firstOfRight) {
  public PackedRow present() {
    return left != null ? left : requireNonNull(right);
  }

  public @Nullable PackedRow row(Side side) {
    return side == Side.LEFT ? left : right;
  }

  public boolean isFirstOf(Side side) {
    return side == Side.LEFT ? firstOfLeft : firstOfRight;
  }
}
