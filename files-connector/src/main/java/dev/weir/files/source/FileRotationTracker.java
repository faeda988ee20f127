package dev.weir.files.source;

import static java.util.Objects.requireNonNull;

import dev.weir.connector.ConnectorState;
import dev.weir.files.source.DirectoryScanPlan.FinishedFile;
import dev.weir.files.source.DirectoryScanPlan.PlannedRead;
import dev.weir.files.source.SourceFileReader.SourceFileNames;
import dev.weir.kafka.MonotonicClock;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lists files on disk, and tracks their offsets as rotation renames, copies and gzips them. */
public final class FileRotationTracker implements FileLister {
  private static final int MAX_VACATED = 10_000;

  private final LocalFileGlob glob;
  private final FileReadOptions options;
  private final SourceFileOffsetLoader offsetStore;
  private final Map<Path, FileOffset> offsets = new HashMap<>();
  private final Map<Path, FinishedFile> finished = new HashMap<>();
  private final Optional<FileInodeIndex> inodes;
  private final FileIdentityClaims claims;

  /** The latest offsets of paths whose files were renamed. Connect may not have stored them yet. */
  private final Map<Path, FileOffset> vacated = new LinkedHashMap<>();

  private final long startedAt = MonotonicClock.nowMs();
  private Set<Path> extraPaths = Set.of();
  private Map<PlannedRead, FileOffset> starts = Map.of();
  private boolean loaded;
  private boolean needsAnotherPlan;

  private final class LocalScanEntry implements ScanEntry {
    private final PlannedRead read;

    LocalScanEntry(PlannedRead read) {
      this.read = read;
    }

    @Override
    public String name() {
      return read.file().toString();
    }

    @Override
    public @Nullable SourceFileReader open() throws IOException {
      FileOffset offset = requireNonNull(offsets.get(read.offsetPath()));
      offset = starts.getOrDefault(read, read.replaced() ? offset.nextGeneration() : offset);
      DecompressedFile content;
      try {
        content = DecompressedFile.of(read.file());
      } catch (NoSuchFileException missing) {
        return null;
      }
      if (!read.version().isStillAt(read.file())) {
        content.close();
        return null;
      }
      return SourceFileReader.open(
          new SourceFileNames(name(), read.offsetPath().toString(), read.writerDone()),
          content,
          offset.withFileVersion(read.version()),
          options);
    }

    @Override
    public boolean isSuccessorOf(ScanEntry earlier) {
      PlannedRead other = ((LocalScanEntry) earlier).read;
      return other.offsetPath().equals(read.offsetPath())
          || RotatedFileFinder.isRotationOf(other.file(), read.file());
    }

    @Override
    public void recordProgress(FileOffset offset, boolean complete) {
      offsets.put(read.offsetPath(), offset);
      if (complete) {
        finished.put(read.offsetPath(), new FinishedFile(read.file(), read.version()));
      }
    }
  }

  /** {@code hasProgressTopic} tells that offsets can be stored without rows, for every file. */
  public FileRotationTracker(
      LocalFileGlob glob,
      FileReadOptions options,
      SourceFileOffsetLoader offsetStore,
      ConnectorState state,
      boolean hasProgressTopic) {
    claims = new FileIdentityClaims(state, offsetStore);
    inodes =
        hasProgressTopic ? Optional.of(new FileInodeIndex(offsetStore.reader())) : Optional.empty();
    this.glob = glob;
    this.options = options;
    this.offsetStore = offsetStore;
  }

  @Override
  public List<ScanEntry> planScan(OffsetWriter writer) throws IOException {
    Map<Path, FileVersion> listed = new LinkedHashMap<>();
    DirectoryScanPlan plan;
    do {
      listed.clear();
      for (Path path : glob.list()) {
        FileVersion.of(path).ifPresent(version -> listed.put(path, version));
      }
      loadOffsets(listed, writer);
      plan = new DirectoryScanPlan(listed, offsets, finished, glob);
    } while (!plan.isCurrent());
    // A drain has no later scan, so it waits here to see whether a copy's log is truncated.
    boolean waitsForCopies =
        !options.drain()
            || MonotonicClock.nowMs() - startedAt < DirectoryScanPlan.COPY_GRACE.toMillis();
    List<PlannedRead> reads = plan.reads(waitsForCopies, options.entryStart().isPresent());
    needsAnotherPlan = options.drain() && plan.skippedCopy();
    extraPaths = plan.extraPaths();
    // A path gives up its offset only after the file's new path has it.
    Map<Path, FileOffset> changed = new LinkedHashMap<>(plan.movedOffsets());
    changed.putAll(plan.vacatedOffsets());
    if (inodes.isPresent()) {
      changed.putAll(plan.refreshedOffsets());
    }
    changed.forEach((path, offset) -> writer.write(path.toString(), offset));
    inodes.ifPresent(index -> index.update(withoutExtraPaths(listed), writer));
    offsets.putAll(changed);
    offsets.keySet().removeIf(Predicate.not(plan::usesOffset));
    finished.keySet().retainAll(offsets.keySet());
    vacated.putAll(plan.vacatedOffsets());
    vacated.keySet().removeIf(offsets::containsKey);
    while (vacated.size() > MAX_VACATED) {
      vacated.remove(vacated.keySet().iterator().next());
    }
    starts = needsAnotherPlan ? Map.of() : claims.claim(reads, offsets, listed);
    return reads.stream().<ScanEntry>map(LocalScanEntry::new).toList();
  }

  @Override
  public boolean needsAnotherPlan() {
    return needsAnotherPlan;
  }

  @Override
  public boolean isRetriable(IOException error) {
    return false;
  }

  @Override
  public void close() {}

  private Map<Path, FileVersion> withoutExtraPaths(Map<Path, FileVersion> listed) {
    Map<Path, FileVersion> files = new LinkedHashMap<>(listed);
    extraPaths.forEach(files::remove);
    return files;
  }

  /** Connect cannot list offsets, so this also requests each file's possible earlier names. */
  private void loadOffsets(Map<Path, FileVersion> listed, OffsetWriter writer) {
    List<Path> newPaths = new ArrayList<>();
    glob.singleFile().filter(path -> !loaded).ifPresent(newPaths::add);
    listed.keySet().stream().filter(path -> !offsets.containsKey(path)).forEach(newPaths::add);
    Set<Path> unknown = new LinkedHashSet<>();
    for (Path path : newPaths) {
      unknown.add(path);
      RotatedFileFinder.previousNames(path).stream().filter(glob::matches).forEach(unknown::add);
    }
    inodes.ifPresent(
        index ->
            index.findEarlierPaths(withoutExtraPaths(listed)).stream()
                .filter(glob::matches)
                .forEach(unknown::add));
    unknown.forEach(
        path ->
            Optional.ofNullable(vacated.get(path))
                .ifPresent(next -> offsets.putIfAbsent(path, next)));
    unknown.removeIf(offsets::containsKey);
    loaded = true;
    offsetStore
        .load(unknown.stream().map(Path::toString).toList(), writer::write)
        .forEach((path, offset) -> offsets.put(Path.of(path), offset));
  }
}
