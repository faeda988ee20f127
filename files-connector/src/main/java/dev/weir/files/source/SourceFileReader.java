package dev.weir.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.converters.DetectedInputLayout;
import dev.weir.converters.MultilineFileSplitter;
import dev.weir.converters.MultilineFileSplitter.EndReason;
import dev.weir.converters.MultilineFileSplitter.SplitMessage;
import dev.weir.files.source.FileOffset.FileFingerprint;
import dev.weir.kafka.RecordIds;
import dev.weir.objectstore.GzipContentStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads the messages of one file, up to the size that it had when it was opened. */
final class SourceFileReader implements AutoCloseable {
  private final SourceFileNames names;
  private final Map<String, String> partition;
  private final String identity;
  private final boolean drain;
  private final DecompressedFile content;
  private final DetectedInputLayout layout;
  private final MultilineFileSplitter splitter;
  private final CRC32C headCrc;
  private FileOffset offset;
  private boolean insideLine;

  /** Whether the next message follows one that an earlier reader took for complete. */
  private boolean resumes;

  /** The offset of a file, and the source partition that it is stored under. */
  record Checkpoint(Map<String, String> partition, FileOffset offset) {}

  /**
   * Identifies the file to read.
   *
   * @param offsetPath the path whose offset is used
   * @param writerDone whether nothing more will be written to it
   */
  record SourceFileNames(String file, String offsetPath, boolean writerDone) {}

  private SourceFileReader(
      SourceFileNames names,
      FileOffset offset,
      FileReadOptions options,
      DecompressedFile content,
      CRC32C headCrc,
      DetectedInputLayout layout) {
    this.names = names;
    this.offset = offset;
    this.content = content;
    this.headCrc = headCrc;
    this.layout = layout;
    drain = options.drain();
    insideLine = content.isInsideLine();
    resumes = offset.position() > 0;
    partition = FileOffset.partitionOf(names.offsetPath());
    identity = offset.identity(names.offsetPath());
    splitter = new MultilineFileSplitter(content, layout, options.entryStart());
  }

  /** Takes ownership of {@code content}. Returns null if it does not match the offset. */
  static @Nullable SourceFileReader open(
      SourceFileNames names, DecompressedFile content, FileOffset offset, FileReadOptions options)
      throws IOException {
    CRC32C headCrc = new CRC32C();
    SourceFileReader reader = null;
    try {
      byte[] prefix = content.peek(DetectedInputLayout.PREFIX_BYTES);
      if (content.seekAndVerify(offset, headCrc)) {
        reader =
            new SourceFileReader(
                names, offset, options, content, headCrc, options.decoder().detectLayout(prefix));
      }
      return reader;
    } finally {
      if (reader == null) {
        content.close();
      }
    }
  }

  /** Returns the next message, or null at the end. Only {@link #consume} advances the offset. */
  @Nullable SplitMessage next() throws IOException {
    SplitMessage message = content.hasBytesAt(offset.position()) ? splitter.next() : null;
    if (content.isTruncated() && (message == null || message.end() != EndReason.COMPLETE)) {
      if (drain) {
        throw new GzipContentStream.TruncatedGzipException();
      }
      return null;
    }
    return message;
  }

  /** Whether a message can be consumed, because it is no longer being written. */
  boolean isComplete(SplitMessage message) throws IOException, InterruptedException {
    if ((message.end() == EndReason.COMPLETE && !layout.awaitsHeader())
        || names.writerDone()
        || content.isCompleteGzip()
        || UnterminatedLineTimeout.isIdle(
            Path.of(names.file()), content.size(), message.end() == EndReason.UNFINISHED, drain)) {
      return true;
    }
    if (offset.position() == 0) {
      // Without a head fingerprint, the file could not be found after a rotation.
      byte[] prefix =
          Arrays.copyOf(
              message.bytes(), Math.min(message.bytes().length, FileOffset.FINGERPRINT_BYTES));
      offset = offset.advance(0, 0, FileFingerprint.of(prefix), FileFingerprint.EMPTY);
    }
    return false;
  }

  /** Whether the file's first message continues one from the previous file. */
  boolean startsMidEntry(SplitMessage first) {
    return !splitter.startsEntry(first.bytes());
  }

  /** Moves the offset past the message. */
  RawTextFileEntry consume(SplitMessage message) {
    byte[] bytes = message.bytes();
    FileOffset before = offset;
    boolean isRestOfLine = insideLine && bytes.length > 0 && bytes[0] != '\r' && bytes[0] != '\n';
    boolean isRestOfEntry =
        resumes && startsMidEntry(message) && !new String(bytes, UTF_8).isBlank();
    insideLine = false;
    resumes = false;
    int newlineBytes = message.terminated() ? 1 : 0;
    // For a line that was too long to keep, the fingerprint covers only its line feed.
    boolean intact = bytes.length + newlineBytes == message.length();
    int tailLength = intact ? Math.min(bytes.length, FileOffset.FINGERPRINT_BYTES) : 0;
    FileFingerprint tail =
        new FileFingerprint(
            tailLength + newlineBytes, updateCrc(new CRC32C(), message, bytes.length - tailLength));
    boolean inHead =
        intact
            && (before.position() == 0 || before.head().length() == before.position())
            && before.position() < FileOffset.FINGERPRINT_BYTES;
    long position = before.position() + message.length();
    FileFingerprint head =
        inHead
            ? new FileFingerprint((int) position, updateCrc(headCrc, message, 0))
            : before.head();
    offset = before.advance(position, message.lines(), head, tail);
    // The checksum keeps this id distinct from that of a different line at the same position in a
    // later file, even after the offsets have been reset.
    String id =
        RecordIds.FILE_PREFIX + identity + ":" + offset.line() + ":" + Long.toHexString(tail.crc());
    return new RawTextFileEntry(
        id,
        names.file(),
        before.line() + 1,
        before.position(),
        isRestOfLine || isRestOfEntry,
        message,
        layout);
  }

  SourceFileNames names() {
    return names;
  }

  FileOffset offset() {
    return offset;
  }

  Checkpoint checkpoint() {
    return new Checkpoint(partition, offset);
  }

  @Override
  public void close() throws IOException {
    content.close();
  }

  private static long updateCrc(CRC32C crc, SplitMessage message, int from) {
    crc.update(message.bytes(), from, message.bytes().length - from);
    if (message.terminated()) {
      crc.update('\n');
    }
    return crc.getValue();
  }
}
