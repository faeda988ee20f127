package dev.weir.converters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.rows.UnreadableException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Splits a stream into messages, one a line, and knows how many bytes each took. */
public final class LineReader {
  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private int start;
  private int end;

  /**
   * One line.
   *
   * @param bytes its content without the line feed; only its start, if it is too long
   * @param length all that it took in the stream
   * @param terminated whether a line feed ended it, and not the stream
   */
  public record Line(byte[] bytes, long length, boolean terminated) {
    /** The line as a message, unless it is too long for one or plainly only the start of one. */
    public byte[] message() {
      if (length - (terminated ? 1 : 0) > Decoder.MAX_MESSAGE_BYTES) {
        throw new UnreadableException(
            "the line is longer than the "
                + (Decoder.MAX_MESSAGE_BYTES >> 20)
                + "MB that a message may have");
      } else if (length < 5 && new String(bytes, UTF_8).matches("[\\[{]\\s*")) {
        throw new UnreadableException(
            "this JSON goes on over several lines, but a message must be on one; jq -c writes it"
                + " so");
      }
      return bytes;
    }
  }

  public LineReader(InputStream in) {
    this.in = in;
  }

  /** The next line, or null at the end. */
  public @Nullable Line next() throws IOException {
    ByteArrayOutputStream earlier = new ByteArrayOutputStream(0);
    long length = 0;
    while (start < end || fill()) {
      int stop = start;
      while (stop < end && buffer[stop] != '\n') {
        stop++;
      }
      earlier.write(
          buffer, start, Math.min(stop - start, Decoder.MAX_MESSAGE_BYTES - earlier.size()));
      length += stop - start;
      start = stop + 1;
      if (stop < end) {
        return new Line(earlier.toByteArray(), length + 1, true);
      }
    }
    return length == 0 ? null : new Line(earlier.toByteArray(), length, false);
  }

  /** Whether more has been read ahead. If not, the next line may be a long time coming. */
  public boolean hasBuffered() {
    return start < end;
  }

  private boolean fill() throws IOException {
    start = 0;
    end = Math.max(0, in.read(buffer));
    return end > 0;
  }
}
