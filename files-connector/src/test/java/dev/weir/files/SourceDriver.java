package dev.weir.files;

import static java.util.Objects.requireNonNullElse;

import dev.weir.objectstore.Glob;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.metrics.PluginMetrics;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTaskContext;
import org.apache.kafka.connect.storage.OffsetStorageReader;

/** Runs the files source in a folder, and stores its offsets as a worker does. */
final class SourceDriver implements SourceTaskContext, AutoCloseable {
  final Map<Map<String, ?>, Map<String, Object>> offsets = new HashMap<>();
  final List<SourceRecord> records = new ArrayList<>();

  private final Path folder;
  private FilesSourceTask task;

  SourceDriver(Path folder) {
    this.folder = folder;
  }

  /** Starts a new task, with more options as keys and values. */
  SourceDriver start(String path, String... more) {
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
                Glob.escape(folder) + "/" + path));
    for (int i = 0; i < more.length; i += 2) {
      options.put(more[i], more[i + 1]);
    }
    close();
    task = new FilesSourceTask();
    task.initialize(this);
    task.start(options);
    return this;
  }

  /** Scans the files once, and returns each row's {@code n}. */
  List<Object> scan() throws InterruptedException {
    return rows().stream().map(row -> row.get("n")).toList();
  }

  /** Scans the files once. */
  List<Struct> rows() throws InterruptedException {
    records.clear();
    do {
      for (SourceRecord record : requireNonNullElse(task.poll(), List.<SourceRecord>of())) {
        offsets.put(record.sourcePartition(), new HashMap<>(record.sourceOffset()));
        records.add(record);
      }
    } while (task.isScanning());
    return records.stream()
        .filter(record -> record.topic().equals("t"))
        .map(record -> (Struct) record.value())
        .toList();
  }

  void append(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(
        folder.resolve(name),
        text.replace('\'', '"'),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /** Makes a file look as if nothing had been written to it for some time. */
  void age(String name, int minutes) throws IOException {
    Files.setLastModifiedTime(
        folder.resolve(name), FileTime.from(Instant.now().minusSeconds(60L * minutes)));
  }

  @Override
  public void close() {
    if (task != null) {
      task.stop();
    }
  }

  @Override
  public Map<String, String> configs() {
    return Map.of();
  }

  @Override
  public OffsetStorageReader offsetStorageReader() {
    return new InMemoryOffsetReader(offsets);
  }

  @Override
  public PluginMetrics pluginMetrics() {
    return null;
  }
}
