package dev.weir.files.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.converters.LineReader;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file that is being read, up to the size that it had when it was opened. */
final class OpenFile implements AutoCloseable {
  private final Path path;
  private final Map<String, String> partition;
  private final String name;
  private final FileChannel channel;
  private final LineReader lines;
  private final long size;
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
    offset = stored.within(channel);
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
    offset = offset.after(line);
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

  /** The {@code weir.id} of the last line, to which a row adds its number. */
  String lineId() {
    return "file:" + name + ":" + offset.generation() + ":" + offset.line();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
