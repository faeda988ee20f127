package dev.weir.files.source;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.connector.ConnectorState;
import dev.weir.files.source.DirectoryScanPlan.PlannedRead;
import dev.weir.files.source.FileOffset.FileFingerprint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stores which file has which identity, before the file's first row is written. Connect stores the
 * file's offset only later. If the task crashes in between and the file is renamed, its lines keep
 * their ids, and a new file at its old path does not get them.
 */
final class FileIdentityClaims {
  private static final String KEY_PREFIX = "file/";

  private final ConnectorState state;
  private final SourceFileOffsetLoader offsetStore;

  /** The claims that Connect's offsets may lack, once they are loaded. */
  private @Nullable Map<String, FileClaim> claims;

  /** The components after the path are those of the {@link FileOffset} at the file's start. */
  record FileClaim(
      @JsonProperty("path") String path,
      @JsonProperty("generation") long generation,
      @JsonProperty("head_length") int headLength,
      @JsonProperty("head_crc") long headCrc,
      @JsonProperty("origin") String originalIdentity,
      @JsonProperty("file") String lastSeen) {
    FileOffset offset() {
      FileFingerprint head = new FileFingerprint(headLength, headCrc);
      return new FileOffset(
          generation, 0, 0, head, FileFingerprint.EMPTY, originalIdentity, lastSeen);
    }

    FileVersion version() {
      return FileVersion.decode(lastSeen).orElseThrow();
    }
  }

  FileIdentityClaims(ConnectorState state, SourceFileOffsetLoader offsetStore) {
    this.state = state;
    this.offsetStore = offsetStore;
  }

  /** Returns the offset of each read that starts a file, once the file's claim is stored. */
  Map<PlannedRead, FileOffset> claim(
      List<PlannedRead> reads, Map<Path, FileOffset> offsets, Map<Path, FileVersion> listed)
      throws IOException {
    Map<PlannedRead, FileOffset> starts = new HashMap<>();
    Map<Path, FileOffset> started = new HashMap<>();
    ScanClaims scan = null;
    for (PlannedRead read : reads) {
      FileOffset offset =
          started.getOrDefault(
              read.offsetPath(), offsets.getOrDefault(read.offsetPath(), FileOffset.START));
      offset = read.replaced() ? offset.nextGeneration() : offset;
      if (offset.position() == 0 && offset.originalIdentity().isEmpty()) {
        scan = scan == null ? new ScanClaims(listed) : scan;
        offset = scan.start(read, offset);
        starts.put(read, offset);
        started.put(read.offsetPath(), offset);
      }
    }
    if (scan != null) {
      scan.store();
    }
    return starts;
  }

  /** The claims as one scan finds them, and those that it adds. */
  private final class ScanClaims {
    private final Map<String, FileClaim> known;
    private final Map<String, FileClaim> added = new HashMap<>();
    private final Map<Long, List<FileClaim>> byInode;
    private final Map<String, List<FileClaim>> byPath;
    private final Map<Long, List<Path>> listedByInode;

    ScanClaims(Map<Path, FileVersion> listed) {
      if (claims == null) {
        claims = state.read(KEY_PREFIX, FileClaim.class);
      }
      known = claims;
      byInode =
          known.values().stream().collect(Collectors.groupingBy(claim -> claim.version().inode()));
      byPath = known.values().stream().collect(Collectors.groupingBy(FileClaim::path));
      listedByInode = HardLinkFilter.byInode(listed);
    }

    FileOffset start(PlannedRead read, FileOffset offset) throws IOException {
      String path = read.offsetPath().toString();
      for (FileOffset start = offset; ; start = start.nextGeneration()) {
        String key = KEY_PREFIX + start.generation() + "/" + path;
        FileClaim claim = known.get(key);
        if (claim == null) {
          String origin = findEarlierIdentity(read).orElse("");
          FileFingerprint head = headOf(read.file());
          if (head.length() > 0) {
            added.put(
                key,
                new FileClaim(
                    path,
                    start.generation(),
                    head.length(),
                    head.crc(),
                    origin,
                    read.version().encode()));
          }
          return start.withOriginalIdentity(origin);
        } else if (isClaimOf(read, claim)) {
          return start.withOriginalIdentity(claim.originalIdentity());
        }
      }
    }

    /** Also removes the claims that Connect's offsets have made needless. */
    void store() {
      if (added.isEmpty()) {
        return;
      }
      Map<String, FileOffset> stored = offsetStore.readOffsets(byPath.keySet());
      List<String> needless = new ArrayList<>();
      known.forEach(
          (key, claim) -> {
            FileOffset offset = stored.getOrDefault(claim.path(), FileOffset.START);
            if (offset.generation() > claim.generation()
                || (offset.generation() == claim.generation() && offset.position() > 0)) {
              needless.add(key);
            }
          });
      state.update(added, needless);
      known.putAll(added);
      needless.forEach(known::remove);
    }

    /** A file keeps its path's claim if its inode changes, unless the claim's file was renamed. */
    private boolean isClaimOf(PlannedRead read, FileClaim claim) throws IOException {
      FileVersion claimed = claim.version();
      if (claimed.equals(read.version())) {
        return true;
      } else if (claimed.inode() != read.version().inode()) {
        for (Path other : listedByInode.getOrDefault(claimed.inode(), List.of())) {
          Optional<FileVersion> version = FileVersion.of(other);
          if (version.isPresent() && claimed.isContinuedBy(other, version.get())) {
            return false;
          }
        }
      }
      return DecompressedFile.matchesOffset(read.file(), claim.offset());
    }

    /** Finds the claim that the file had before it was renamed, or rotated by copying or gzip. */
    private Optional<String> findEarlierIdentity(PlannedRead read) throws IOException {
      Path file = read.file();
      List<FileClaim> candidates = new ArrayList<>();
      for (FileClaim claim : byInode.getOrDefault(read.version().inode(), List.of())) {
        if (read.version().hasInode() && claim.version().isContinuedBy(file, read.version())) {
          candidates.add(claim);
        }
      }
      for (Path log : RotatedFileFinder.previousNames(file)) {
        for (FileClaim claim : byPath.getOrDefault(log.toString(), List.of())) {
          if (RotatedFileFinder.isRotationOf(file, log)
              && (Files.exists(log) || file.toString().endsWith(".gz"))
              && !DecompressedFile.matchesOffset(log, claim.offset())) {
            candidates.add(claim);
          }
        }
      }
      for (FileClaim claim : candidates) {
        if (!claim.path().equals(read.offsetPath().toString())
            && DecompressedFile.matchesOffset(file, claim.offset())) {
          return Optional.of(claim.offset().identity(claim.path()));
        }
      }
      return Optional.empty();
    }
  }

  private static FileFingerprint headOf(Path file) {
    try (DecompressedFile content = DecompressedFile.of(file)) {
      return FileFingerprint.of(content.peek(FileOffset.FINGERPRINT_BYTES));
    } catch (IOException reportedWhenTheFileIsRead) {
      return FileFingerprint.EMPTY;
    }
  }
}
