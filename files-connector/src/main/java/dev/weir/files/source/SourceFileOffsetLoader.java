package dev.weir.files.source;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/**
 * Loads the stored offsets of files. A file with no offset gets that of the same file under an
 * earlier {@code path}. The offset's checksums later show whether the content is the same.
 *
 * @param base the folder or file where the source's path starts
 * @param previousBases the bases of its earlier paths, latest first
 */
public record SourceFileOffsetLoader(
    OffsetStorageReader reader, String base, List<String> previousBases) {
  /** Returns an offset for each path. {@code onMoved} receives those that must be stored again. */
  Map<String, FileOffset> load(Collection<String> paths, BiConsumer<String, FileOffset> onMoved) {
    Map<String, FileOffset> offsets = readOffsets(paths);
    Map<String, List<String>> previousPaths = new HashMap<>();
    paths.stream()
        .filter(path -> !offsets.containsKey(path))
        .forEach(path -> previousPaths.put(path, previousPathsOf(path)));
    Map<String, FileOffset> oldOffsets =
        readOffsets(previousPaths.values().stream().flatMap(List::stream).distinct().toList());
    for (Map.Entry<String, List<String>> file : previousPaths.entrySet()) {
      FileOffset offset = FileOffset.START;
      Optional<String> oldPath =
          file.getValue().stream().filter(oldOffsets::containsKey).findFirst();
      if (oldPath.isPresent()) {
        offset = requireNonNull(oldOffsets.get(oldPath.get())).movedFrom(oldPath.get(), offset);
        onMoved.accept(file.getKey(), offset);
      }
      offsets.put(file.getKey(), offset);
    }
    return offsets;
  }

  /** The old folder may have become a subfolder, or an earlier path may have named this file. */
  private List<String> previousPathsOf(String path) {
    String relative = path.startsWith(base) ? path.substring(base.length()) : "";
    String name =
        path.substring(Math.max(path.lastIndexOf('/'), path.lastIndexOf(File.separatorChar)));
    List<String> candidates = new ArrayList<>();
    for (String oldBase : previousBases.stream().filter(other -> !other.equals(base)).toList()) {
      for (int from = 0; from >= 0; from = relative.indexOf('/', from + 1)) {
        candidates.add(oldBase + relative.substring(from));
      }
      candidates.add(oldBase.endsWith(name) ? oldBase : oldBase + name);
    }
    return candidates;
  }

  Map<String, FileOffset> readOffsets(Collection<String> paths) {
    Map<String, FileOffset> offsets = new HashMap<>();
    if (!paths.isEmpty()) {
      Map<Map<String, String>, Map<String, Object>> stored =
          reader.offsets(paths.stream().map(FileOffset::partitionOf).toList());
      for (String path : paths) {
        Optional.ofNullable(stored.get(FileOffset.partitionOf(path)))
            .ifPresent(fields -> offsets.put(path, FileOffset.fromMap(fields)));
      }
    }
    return offsets;
  }
}
