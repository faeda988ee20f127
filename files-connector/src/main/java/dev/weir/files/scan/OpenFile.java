package dev.weir.files.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.converters.LineReader;
import dev.weir.files.scan.FileOffset.Sample;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** A file that is being read, up to the size that it had when it was opened. */
final class OpenFile implements AutoCloseable {
  private static final int SAMPLE_BYTES = 64 << 10;

  private final Path path;
  private final Map<String, String> partition;
  private final String name;
  private final FileChannel channel;
  private final LineReader lines;
  private final long size;
  private final CRC32C head = new CRC32C();
  private FileOffset offset;

  OpenFile(Path path, FileOffset stored) throws IOException {
    this.path = path;
    partition = partitionOf(path);
    name =
        UUID.nameUUIDFromBytes(path.toString().getBytes(UTF_8))
            .toString()
            .replace("-", "")
            .substring(0, 16);
    channel = FileChannel.open(path);
    size = channel.size();
    boolean same =
        holds(0, stored.head(), head)
            && holds(stored.position() - stored.tail().length(), stored.tail(), new CRC32C());
    offset = same ? stored : stored.replaced();
    if (!same) {
      head.reset();
    }
    lines = new LineReader(Channels.newInputStream(channel.position(offset.position())));
  }

  static Map<String, String> partitionOf(Path path) {
    return Map.of("path", path.toString());
  }

  /** The next line. One with no line feed may still be being written, so it needs {@code whole}. */
  LineReader.@Nullable Line next(boolean whole) throws IOException {
    LineReader.Line line = offset.position() < size ? lines.next() : null;
    if (line == null || !(line.terminated() || whole)) {
      return null;
    }
    int ending = line.terminated() ? 1 : 0;
    // A line that was too long to keep has only its line feed to show.
    boolean kept = line.bytes().length + ending == line.length();
    int tailLength = kept ? Math.min(line.bytes().length, SAMPLE_BYTES) : 0;
    Sample tail =
        new Sample(tailLength + ending, add(new CRC32C(), line, line.bytes().length - tailLength));
    boolean inHead =
        kept && offset.head().length() == offset.position() && offset.position() < SAMPLE_BYTES;
    long position = offset.position() + line.length();
    offset =
        new FileOffset(
            offset.generation(),
            position,
            offset.line() + 1,
            inHead ? new Sample((int) position, add(head, line, 0)) : offset.head(),
            tail);
    return line;
  }

  Path path() {
    return path;
  }

  Map<String, String> partition() {
    return partition;
  }

  FileOffset offset() {
    return offset;
  }

  /**
   * The {@code weir.id} of the last line, to which a row adds its number. The line's checksum keeps
   * it apart from another day's line in the same place, even when the offsets have been reset.
   */
  String lineId() {
    return "file:"
        + name
        + ":"
        + offset.generation()
        + ":"
        + offset.line()
        + ":"
        + Long.toHexString(offset.tail().crc());
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private boolean holds(long position, Sample sample, CRC32C crc) throws IOException {
    byte[] bytes = Channels.newInputStream(channel.position(position)).readNBytes(sample.length());
    crc.update(bytes);
    return sample.equals(new Sample(bytes.length, crc.getValue()));
  }

  private static long add(CRC32C crc, LineReader.Line line, int from) {
    crc.update(line.bytes(), from, line.bytes().length - from);
    if (line.terminated()) {
      crc.update('\n');
    }
    return crc.getValue();
  }
}
