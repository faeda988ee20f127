package dev.weir.join.pack;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.weir.join.plan.InputPlan;
import dev.weir.rows.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;

/** Writes one row at a time in the layout of {@link PackedRow}, into a buffer that it reuses. */
final class RowPacker extends ByteArrayOutputStream {
  private final JsonGenerator json = Json.generator(this);
  private int keyHash;

  void pack(InputPlan plan, @Nullable Object[] row, long offset, byte[] id) {
    long[] idHash = MurmurHash3.hash128x64(id);
    boolean canMatch = plan.canMatch(row);
    try {
      reset();
      skip(PackedRow.KEY + Integer.BYTES);
      plan.writeKey(row, json);
      endPart(PackedRow.KEY);
      int keyStart = PackedRow.KEY + Integer.BYTES;
      // A key that matches nothing may go anywhere, as long as a redelivery goes there too.
      keyHash =
          canMatch ? MurmurHash3.hash32x86(buf, keyStart, count - keyStart, 0) : (int) idHash[0];
      for (int cell = 0; cell < plan.cells(); cell++) {
        int start = count;
        skip(Integer.BYTES);
        Json.write(plan.cell(row, cell), json);
        endPart(start);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ByteBuffer.wrap(buf)
        .putInt(count)
        .putLong(offset)
        .putLong(idHash[0])
        .putLong(idHash[1])
        .put((byte) (canMatch ? 1 : 0));
  }

  /** The partition of the shuffle that owns the last row. */
  int target(int partitions) {
    return Math.floorMod(keyHash, partitions);
  }

  void appendTo(ByteArrayOutputStream section) {
    section.write(buf, 0, count);
  }

  private void skip(int length) {
    if (count + length > buf.length) {
      buf = Arrays.copyOf(buf, 2 * (count + length));
    }
    count += length;
  }

  private void endPart(int start) throws IOException {
    json.flush();
    ByteBuffer.wrap(buf).putInt(start, count - start - Integer.BYTES);
  }
}
