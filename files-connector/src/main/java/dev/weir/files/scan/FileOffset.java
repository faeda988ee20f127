package dev.weir.files.scan;

import dev.weir.converters.LineReader;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.zip.CRC32C;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * How far a file has been read. It is stored as the source's offset.
 *
 * @param generation rises each time that another file turns up under the same name
 * @param position the bytes read
 * @param line the lines read
 * @param tailLength the length of the end of the last line, whose checksum is {@code tailCrc}
 */
record FileOffset(long generation, long position, long line, int tailLength, long tailCrc) {
  static final int VERSION = 1;
  static final FileOffset START = new FileOffset(0, 0, 0, 0, 0);

  private static final int MAX_TAIL = 1024;

  static FileOffset of(@Nullable Map<String, Object> stored) {
    if (stored == null) {
      return START;
    }
    ToLongFunction<String> number =
        name -> stored.get(name) instanceof Number value ? value.longValue() : 0;
    if (number.applyAsLong("version") != VERSION) {
      throw new ConnectException(
          "a file's offset has format "
              + stored.get("version")
              + ", which this Weir does not know");
    }
    return new FileOffset(
        number.applyAsLong("generation"),
        number.applyAsLong("position"),
        number.applyAsLong("line"),
        (int) number.applyAsLong("tail_length"),
        number.applyAsLong("tail_crc"));
  }

  Map<String, Object> toMap() {
    return Map.of(
        "version",
        VERSION,
        "generation",
        generation,
        "position",
        position,
        "line",
        line,
        "tail_length",
        tailLength,
        "tail_crc",
        tailCrc);
  }

  FileOffset after(LineReader.Line next) {
    int ending = next.terminated() ? 1 : 0;
    // A line that was too long to keep has only its line feed to show.
    int kept =
        next.bytes().length + ending == next.length() ? Math.min(next.bytes().length, MAX_TAIL) : 0;
    CRC32C crc = new CRC32C();
    crc.update(next.bytes(), next.bytes().length - kept, kept);
    crc.update(new byte[] {'\n'}, 0, ending);
    return new FileOffset(
        generation, position + next.length(), line + 1, kept + ending, crc.getValue());
  }

  /** This offset if the file is still the one that was read, and else the start of the new one. */
  FileOffset within(FileChannel file) throws IOException {
    byte[] tail =
        Channels.newInputStream(file.position(position - tailLength)).readNBytes(tailLength);
    CRC32C crc = new CRC32C();
    crc.update(tail);
    return tail.length == tailLength && crc.getValue() == tailCrc
        ? this
        : new FileOffset(generation + 1, 0, 0, 0, 0);
  }
}
