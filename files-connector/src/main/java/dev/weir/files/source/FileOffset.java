package dev.weir.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.kafka.VersionedJsonCodec;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * How far a file has been read. It is stored as the Connect source offset.
 *
 * @param generation increases each time a different file appears under the same name
 * @param position the number of bytes read
 * @param line the number of lines read
 * @param head about the first 64 KB that were read. With {@code tail}, it identifies the file
 * @param tail the end of the last line that was read
 * @param originalIdentity a renamed file's earlier {@link #identity}, otherwise empty
 * @param lastSeen the encoded {@link FileVersion} of the file on disk that was read, otherwise
 *     empty
 */
record FileOffset(
    long generation,
    long position,
    long line,
    FileFingerprint head,
    FileFingerprint tail,
    String originalIdentity,
    String lastSeen) {
  static final int VERSION = 1;
  static final int FINGERPRINT_BYTES = 64 << 10;
  static final FileOffset START =
      new FileOffset(0, 0, 0, FileFingerprint.EMPTY, FileFingerprint.EMPTY, "", "");

  /** The checksum of some of the file's bytes. */
  record FileFingerprint(int length, long crc) {
    static final FileFingerprint EMPTY = new FileFingerprint(0, 0);

    static FileFingerprint of(byte[] bytes) {
      CRC32C crc = new CRC32C();
      crc.update(bytes);
      return new FileFingerprint(bytes.length, crc.getValue());
    }
  }

  static Map<String, String> partitionOf(String path) {
    return Map.of("path", path);
  }

  static FileOffset fromMap(@Nullable Map<String, Object> stored) {
    if (stored == null) {
      return START;
    }
    ToLongFunction<String> number =
        name -> stored.get(name) instanceof Number value ? value.longValue() : 0;
    Function<String, FileFingerprint> fingerprint =
        name ->
            new FileFingerprint(
                (int) number.applyAsLong(name + "_length"), number.applyAsLong(name + "_crc"));
    VersionedJsonCodec.requireVersion(stored.get("version"), VERSION, "a file's offset");
    return new FileOffset(
        number.applyAsLong("generation"),
        number.applyAsLong("position"),
        number.applyAsLong("line"),
        fingerprint.apply("head"),
        fingerprint.apply("tail"),
        String.valueOf(stored.getOrDefault("origin", "")),
        String.valueOf(stored.getOrDefault("file", "")));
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
        "head_length",
        head.length(),
        "head_crc",
        head.crc(),
        "tail_length",
        tail.length(),
        "tail_crc",
        tail.crc(),
        "origin",
        originalIdentity,
        "file",
        lastSeen);
  }

  /** The start of the file that has replaced this one. */
  FileOffset nextGeneration() {
    return new FileOffset(
        generation + 1, 0, 0, FileFingerprint.EMPTY, FileFingerprint.EMPTY, "", "");
  }

  /**
   * The start of a copy of the file, which may be too short for the head. Its lines keep their ids.
   */
  FileOffset rewound(boolean hasHead) {
    return new FileOffset(
        generation,
        0,
        0,
        hasHead ? head : FileFingerprint.EMPTY,
        FileFingerprint.EMPTY,
        originalIdentity,
        lastSeen);
  }

  FileOffset withFileVersion(FileVersion version) {
    return new FileOffset(
        generation, position, line, head, tail, originalIdentity, version.encode());
  }

  FileOffset withOriginalIdentity(String identity) {
    return new FileOffset(generation, position, line, head, tail, identity, lastSeen);
  }

  Optional<FileVersion> fileVersion() {
    return FileVersion.decode(lastSeen);
  }

  FileOffset advance(
      long newPosition, int lines, FileFingerprint newHead, FileFingerprint newTail) {
    return new FileOffset(
        generation, newPosition, line + lines, newHead, newTail, originalIdentity, lastSeen);
  }

  /**
   * Whether the offset identifies a file. It has a head at position 0 if the first message was
   * incomplete.
   */
  boolean isStarted() {
    return position > 0 || head.length() > 0;
  }

  /** Moves this offset from {@code path} to a new path, whose offset was {@code previous}. */
  FileOffset movedFrom(String path, FileOffset previous) {
    return new FileOffset(previous.generation + 1, position, line, head, tail, identity(path), "");
  }

  /** The prefix of the ids of the file's lines. Rotation does not change it. */
  String identity(String path) {
    if (!originalIdentity.isEmpty()) {
      return originalIdentity;
    }
    String hash = UUID.nameUUIDFromBytes(path.getBytes(UTF_8)).toString().replace("-", "");
    return hash.substring(0, 16) + ":" + generation;
  }
}
