package dev.weir.files;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.files.scan.FileGlob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilesSourceTaskTest {
  @TempDir private Path folder;
  private final Map<Map<String, ?>, Map<String, Object>> offsets = new HashMap<>();
  private final List<SourceRecord> records = new ArrayList<>();

  /** Runs a new task for a pass over the files, storing offsets as a worker does. */
  private List<Object> run(String path, String... more) throws InterruptedException {
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "topic",
                "t",
                "schema",
                "n int",
                "mode",
                "drain",
                "path",
                FileGlob.literal(folder) + "/" + path));
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    FilesSourceTask task = new FilesSourceTask();
    task.initialize(new Context());
    task.start(options);
    records.clear();
    try {
      for (int poll = 0; poll < 2 + 2 * new FileGlob(options.get("path")).list().size(); poll++) {
        for (SourceRecord record : requireNonNullElse(task.poll(), List.<SourceRecord>of())) {
          offsets.put(record.sourcePartition(), new HashMap<>(record.sourceOffset()));
          records.add(record);
        }
      }
    } finally {
      task.stop();
    }
    return records.stream()
        .filter(record -> record.topic().equals("t"))
        .map(record -> ((Struct) record.value()).get("n"))
        .toList();
  }

  private void append(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(
        folder.resolve(name),
        text.replace('\'', '"'),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  @Test
  void readsMatchingFilesInOrderAndThenOnlyWhatIsNew() throws Exception {
    folder = folder.resolve("odd [1]");
    append("b/x.jsonl", "{'n':3}");
    append("a.jsonl", "\uFEFF{'n':1}\r\n\r\n{'n':2}\r\n");
    append("_partial.jsonl", "{'n':9}\n");
    append("a.txt", "{'n':9}\n");
    assertThat(run("**/*.jsonl")).containsExactly(1, 2, 3);
    append("a.jsonl", "{'n':4}\n");
    assertThat(run("**/*.jsonl")).containsExactly(4);
  }

  @Test
  void aFileThatWasReplacedIsReadFromItsStartUnderNewIds() throws Exception {
    append("a", "{'n':1}\n");
    run("a");
    Object firstId = records.get(0).headers().lastWithName("weir.id").value();
    Files.writeString(folder.resolve("a"), "{\"n\":2}\n{\"n\":3}\n");
    assertThat(run("a")).containsExactly(2, 3);
    assertThat(records.get(0).headers().lastWithName("weir.id").value()).isNotEqualTo(firstId);
  }

  @Test
  void anotherDaysFileWithTheSameLastLineIsNewAndSoAreItsIdsAfterAReset() throws Exception {
    append("a", "{'n':0}\n{'n':1}\n{'n':9}\n");
    run("a");
    Object firstId = records.get(1).headers().lastWithName("weir.id").value();
    Files.delete(folder.resolve("a"));
    append("a", "{'n':0}\n{'n':2}\n{'n':9}\n");
    assertThat(run("a")).containsExactly(0, 2, 9);
    offsets.clear();
    run("a");
    assertThat(records.get(1).headers().lastWithName("weir.id").value()).isNotEqualTo(firstId);
  }

  @Test
  void aStreamWaitsForTheEndOfALine() throws Exception {
    append("a", "{'n':1}\n{'n':2");
    assertThat(run("a", "mode", "stream")).containsExactly(1);
    append("a", "2}\n");
    assertThat(run("a", "mode", "stream")).containsExactly(22);
  }

  @Test
  void onlyTheLastRowOfALinePassesIt() throws Exception {
    append("a", "[{'n':1},{'n':2}]\n");
    run("a");
    assertThat(records)
        .extracting(record -> (Object) record.sourceOffset().get("line"))
        .containsExactly(0L, 1L);
  }

  @Test
  void aBadLineIsNamedAfterTheRowsBeforeItAndStaysUnread() throws Exception {
    append("a", "{'n':1}\n{'n':'x'}\n");
    assertThatThrownBy(() -> run("a"))
        .hasMessageContaining("line 2 of")
        .hasMessageContaining("field \"n\": \"x\" is not an int");
    assertThat(records).hasSize(1);
    assertThat(run("a", "ignore.parse.errors", "true", "dead.letters", "discard")).isEmpty();
    assertThat(run("a")).isEmpty();
  }

  private final class Context implements SourceTaskContext, OffsetStorageReader {
    @Override
    public Map<String, String> configs() {
      return Map.of();
    }

    @Override
    public OffsetStorageReader offsetStorageReader() {
      return this;
    }

    @Override
    public PluginMetrics pluginMetrics() {
      return null;
    }

    @Override
    public <T> Map<String, Object> offset(Map<String, T> partition) {
      return offsets.get(partition);
    }

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(
        Collection<Map<String, T>> partitions) {
      Map<Map<String, T>, Map<String, Object>> found = new HashMap<>();
      partitions.forEach(partition -> found.put(partition, offset(partition)));
      return found;
    }
  }
}
