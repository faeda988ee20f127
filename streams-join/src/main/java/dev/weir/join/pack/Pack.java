package dev.weir.join.pack;

import dev.weir.join.io.StoredJson;
import dev.weir.join.plan.Side;
import dev.weir.join.watermark.Mark;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One record of the shuffle: rows from one input partition, and how far that has been read.
 *
 * <p>Its bytes are the format version (1), the partition (4), the number of marks (1), the marks,
 * and then the sections, each with its side (1), its window's start (8) and its length (4).
 */
public record Pack(int partition, List<Progress> progress, List<Section> sections) {
  private static final int PROGRESS_BYTES = 2 + 6 * Long.BYTES;
  private static final int SECTION_BYTES = 1 + Long.BYTES + Integer.BYTES;

  /** One side's mark, and what the task that sends it has counted since it started. */
  public record Progress(Side side, Mark mark, long read, long filtered, long setAside) {}

  public static Pack decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    StoredJson.requireKnown(in.get());
    Pack pack = new Pack(in.getInt(), new ArrayList<>(), new ArrayList<>());
    for (int remaining = in.get(); remaining > 0; remaining--) {
      pack.progress.add(
          new Progress(
              Side.BOTH.get(in.get()),
              new Mark(in.getLong(), in.getLong(), in.getLong(), in.get() != 0),
              in.getLong(),
              in.getLong(),
              in.getLong()));
    }
    while (in.hasRemaining()) {
      Section section =
          new Section(Side.BOTH.get(in.get()), in.getLong(), pack.partition, new byte[in.getInt()]);
      in.get(section.bytes());
      pack.sections.add(section);
    }
    return pack;
  }

  byte[] encode() {
    int length =
        2
            + Integer.BYTES
            + progress.size() * PROGRESS_BYTES
            + sections.stream().mapToInt(section -> SECTION_BYTES + section.bytes().length).sum();
    ByteBuffer out =
        ByteBuffer.allocate(length)
            .put((byte) StoredJson.VERSION)
            .putInt(partition)
            .put((byte) progress.size());
    for (Progress each : progress) {
      Mark mark = each.mark();
      out.put((byte) each.side().index())
          .putLong(mark.position())
          .putLong(mark.latest())
          .putLong(mark.lastEnd())
          .put((byte) (mark.idle() ? 1 : 0));
      out.putLong(each.read()).putLong(each.filtered()).putLong(each.setAside());
    }
    for (Section section : sections) {
      out.put((byte) section.side().index())
          .putLong(section.windowStart())
          .putInt(section.bytes().length)
          .put(section.bytes());
    }
    return out.array();
  }
}
