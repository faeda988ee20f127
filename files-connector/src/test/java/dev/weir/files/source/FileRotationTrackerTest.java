package dev.weir.files.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weir.connector.ConnectorState;
import dev.weir.files.InMemoryOffsetReader;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are renamed between two runs of a source that has a progress topic. */
class FileRotationTrackerTest {
  private final Map<Map<String, ?>, Map<String, Object>> stored = new HashMap<>();
  private final ConnectorState state = new ConnectorState(Map.of());
  private final List<String> ids = new ArrayList<>();
  private int bookmarks;
  @TempDir private Path folder;

  @Test
  void aFileIsFoundUnderAnyNewName() throws IOException {
    append("a", "1");
    append("b", "1");
    assertThat(run()).containsExactly("a:1", "b:1");
    append("a", "2");
    move("a", "x");
    move("b", "a");
    assertThat(run()).containsExactly("x:2");
    move("x", "y");
    append("b", "1");
    assertThat(run()).containsExactly("b:1");
    bookmarks = 0;
    assertThat(run()).isEmpty();
    assertThat(bookmarks).isZero();
  }

  @Test
  void aNewFileThatGetsTheInodeAndContentOfADeletedOneIsRead() throws IOException {
    append("a", "1");
    run();
    move("a", "b");
    touch("b");
    assertThat(run()).containsExactly("b:1");
  }

  @Test
  void aFileThatWasTouchedInAnEarlierRunIsStillFound() throws IOException {
    append("a", "1");
    run();
    touch("a");
    assertThat(run()).isEmpty();
    move("a", "b");
    assertThat(run()).isEmpty();
  }

  @Test
  void aLongerFileThatGetsTheInodeOfADeletedOneIsRead() throws IOException {
    Instant longAgo = Instant.ofEpochSecond(1);
    append("a", "1");
    run();
    // The offset now describes an earlier file that had this inode.
    long inode = FileVersion.of(folder.resolve("a")).orElseThrow().inode();
    String earlier = new FileVersion(inode, 2, longAgo, longAgo).encode();
    Map<String, String> partition = FileOffset.partitionOf(folder.resolve("a").toString());
    stored.put(partition, new HashMap<>(stored.get(partition)));
    stored.get(partition).put("file", earlier);
    append("a", "2");
    move("a", "b");
    touch("b");
    FileVersion version = FileVersion.of(folder.resolve("b")).orElseThrow();
    assumeTrue(version.created().isAfter(version.modified()), "the JVM reads no creation times");
    assertThat(run()).containsExactly("b:1", "b:2");
  }

  @Test
  void aRestoredFileIsStillFoundAfterARename() throws IOException {
    append("a", "1");
    touch("a");
    run();
    restore("a");
    touch("a");
    assertThat(run()).isEmpty();
    append("a", "2");
    move("a", "b");
    assertThat(run()).containsExactly("b:2");
  }

  @Test
  void aRestoreThatGivesAFileTheInodeOfASimilarOneRepeatsNoLine() throws IOException {
    append("a", "1");
    append("b", "1\n2");
    run();
    move("a", "old");
    move("b", "a");
    move("old", "b");
    Files.writeString(folder.resolve("a"), "1\n");
    append("b", "2");
    assertThat(run()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"app.log.%d", "app.%d.log"})
  void rotatedLogsThatWereCopiedAndThenShiftedAreNotReadAgain(String name) throws IOException {
    append(name.formatted(1), "old");
    touch(name.formatted(1));
    run();
    Files.copy(folder.resolve(name.formatted(1)), folder.resolve(name.formatted(2)));
    restore(name.formatted(1));
    Files.writeString(folder.resolve(name.formatted(1)), "new\n");
    assertThat(run()).containsExactly(name.formatted(1) + ":1");
  }

  @Test
  void aFileWithHardLinksIsReadOnce() throws IOException {
    append("b", "1");
    Files.createLink(folder.resolve("c"), folder.resolve("b"));
    assertThat(run()).containsExactly("b:1");
    Files.createLink(folder.resolve("a"), folder.resolve("b"));
    append("b", "2");
    assertThat(run()).containsExactly("b:2");
    append("b", "3");
    Files.delete(folder.resolve("b"));
    assertThat(run()).containsExactly("a:3");
    assertThat(run()).isEmpty();
  }

  @Test
  void aDrainWaitsForTheTruncationThatFollowsACopy() throws IOException {
    append("app.log", "1");
    run();
    Path copy = Files.copy(folder.resolve("app.log"), folder.resolve("app.log.1"));
    Files.setLastModifiedTime(copy, FileTime.from(Instant.now().plusSeconds(9)));
    try (FileLister tracker = newTracker()) {
      tracker.planScan(stored::put);
      assertThat(tracker.needsAnotherPlan()).isTrue();
      Files.writeString(folder.resolve("app.log"), "2\n");
      tracker.planScan(stored::put);
      assertThat(tracker.needsAnotherPlan()).isFalse();
    }
    assertThat(run()).containsExactly("app.log:1");
  }

  @Test
  void aFileSystemWithoutInodesGivesVersions() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("a.zip"), Map.of("create", "true"))) {
      Path file = Files.writeString(zip.getPath("/a"), "1\n");
      FileVersion version = FileVersion.of(file).orElseThrow();
      assertThat(version.isStillAt(file)).isTrue();
      assertThat(HardLinkFilter.byInode(Map.of(file, version))).isEmpty();
    }
  }

  @Test
  void aFileThatIsRenamedAfterACrashKeepsItsIdsAndANewFileAtItsPathGetsOthers() throws IOException {
    append("a", "1");
    crash();
    append("a", "2");
    move("a", "b");
    crash();
    assertThat(ids).hasSize(3).startsWith(ids.get(0), ids.get(0));
    move("b", "c");
    append("a", "1");
    assertThat(run()).containsExactly("a:1", "c:1", "c:2");
    assertThat(ids.subList(4, 6)).isEqualTo(ids.subList(1, 3));
    assertThat(ids.get(3)).isNotEqualTo(ids.get(0));
  }

  @Test
  void aLogThatIsCopiedAndTruncatedAfterACrashKeepsItsIds() throws IOException {
    append("app.log", "1\nsame");
    crash();
    Files.copy(folder.resolve("app.log"), folder.resolve("app.log.1"));
    Files.writeString(folder.resolve("app.log"), "2\nsame\n");
    assertThat(run()).containsExactly("app.log:1", "app.log:2", "app.log.1:1", "app.log.1:2");
    assertThat(ids.subList(4, 6)).isEqualTo(ids.subList(0, 2));
    assertThat(ids.subList(0, 4)).doesNotHaveDuplicates();
  }

  @Test
  void afterACrashARestoredFileKeepsItsIdsAndACopyGetsItsOwn() throws IOException {
    append("a", "1");
    crash();
    restore("a");
    Files.copy(folder.resolve("a"), folder.resolve("b"));
    touch("b");
    assertThat(run()).containsExactly("a:1", "b:1");
    assertThat(ids.get(1)).isEqualTo(ids.get(0)).isNotEqualTo(ids.get(2));
  }

  @Test
  void aClaimIsRemovedOnceConnectHasItsFilesOffset() throws IOException {
    append("a", "1");
    run();
    append("b", "1");
    run();
    assertThat(state.read("", FileIdentityClaims.FileClaim.class).values())
        .map(FileIdentityClaims.FileClaim::path)
        .containsExactly(folder.resolve("b").toString());
  }

  /** Writes the rows, but stores no offset. */
  private void crash() throws IOException {
    run();
    stored.clear();
  }

  /** Replaces a file by a copy, which has another inode. */
  private void restore(String name) throws IOException {
    Path copy = Files.copy(folder.resolve(name), folder.resolve(".copy"));
    Files.move(copy, folder.resolve(name), StandardCopyOption.REPLACE_EXISTING);
  }

  private FileLister newTracker() {
    FileReadOptions options = new FileReadOptions(true, message -> List.of(), Optional.empty());
    SourceFileOffsetLoader loader =
        new SourceFileOffsetLoader(new InMemoryOffsetReader(stored), folder.toString(), List.of());
    return new FileRotationTracker(
        new LocalFileGlob(folder.toString()), options, loader, state, true);
  }

  /** Scans once with a new tracker, and returns each line that is read as its file and number. */
  private List<String> run() throws IOException {
    List<String> lines = new ArrayList<>();
    try (FileLister tracker = newTracker()) {
      FileLister.OffsetWriter writer =
          (partition, offset) -> {
            stored.put(partition, offset);
            bookmarks++;
          };
      for (FileLister.ScanEntry entry : tracker.planScan(writer)) {
        try (SourceFileReader reader = entry.open()) {
          for (var message = reader.next(); message != null; message = reader.next()) {
            RawTextFileEntry line = reader.consume(message);
            lines.add(Path.of(entry.name()).getFileName() + ":" + line.line());
            ids.add(line.id());
            stored.put(reader.checkpoint().partition(), reader.offset().toMap());
          }
        }
      }
    }
    return lines;
  }

  private void append(String name, String line) throws IOException {
    Files.writeString(
        folder.resolve(name), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private void move(String from, String to) throws IOException {
    Files.move(folder.resolve(from), folder.resolve(to));
  }

  private void touch(String name) throws IOException {
    Files.setLastModifiedTime(folder.resolve(name), FileTime.fromMillis(1000));
  }
}
