package dev.weir.files.scan;

import static java.util.Objects.requireNonNull;

import dev.weir.converters.LineReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** Reads the files one after another, a batch of lines at a time. It runs on the task's thread. */
public final class Scanner implements AutoCloseable {
  private static final int BATCH_LINES = 2000;
  private static final int BATCH_BYTES = 4 << 20;
  private static final long REST_MILLIS = 250;

  private final FileGlob glob;
  private final boolean drains;
  private final OffsetStorageReader stored;
  private final LineRecords lines;
  private final Passes passes;
  private final Map<Path, FileOffset> offsets = new HashMap<>();
  private final Deque<Path> remaining = new ArrayDeque<>();
  private Passes.@Nullable Pass pass;
  private @Nullable OpenFile file;
  private @Nullable ConnectException fault;
  private boolean begun;
  private boolean unmarked;

  public Scanner(
      FileGlob glob, boolean drains, OffsetStorageReader stored, LineRecords lines, Passes passes) {
    this.glob = glob;
    this.drains = drains;
    this.stored = stored;
    this.lines = lines;
    this.passes = passes;
  }

  /** The next records, which may be none. A fault is thrown after the rows that came before it. */
  public List<SourceRecord> next() throws InterruptedException {
    if (fault != null) {
      throw fault;
    }
    List<SourceRecord> records = new ArrayList<>();
    try {
      if (pass == null) {
        begin();
      } else if (file != null) {
        read(file, pass, records);
      } else if (!remaining.isEmpty()) {
        open(remaining.remove());
      } else {
        pass.done();
        pass = null;
      }
    } catch (ConnectException e) {
      fault = e;
    } catch (IOException e) {
      fault = new ConnectException("a file cannot be read: " + e, e);
    }
    return records;
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
        file = null;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void begin() throws InterruptedException {
    if (begun) {
      Thread.sleep(REST_MILLIS);
      if (drains) {
        return;
      }
    }
    begun = true;
    pass = passes.begin(System.currentTimeMillis(), drains);
    remaining.addAll(glob.list());
    List<Path> unknown = remaining.stream().filter(path -> !offsets.containsKey(path)).toList();
    if (!unknown.isEmpty()) {
      Map<Map<String, String>, Map<String, Object>> found =
          stored.offsets(unknown.stream().map(OpenFile::partitionOf).toList());
      unknown.forEach(
          path -> offsets.put(path, FileOffset.of(found.get(OpenFile.partitionOf(path)))));
    }
  }

  private void open(Path path) throws IOException {
    try {
      file = new OpenFile(path, requireNonNull(offsets.get(path)));
    } catch (NoSuchFileException gone) {
      file = null;
    }
  }

  private void read(OpenFile open, Passes.Pass current, List<SourceRecord> records)
      throws IOException {
    long start = open.offset().position();
    for (int count = 0;
        count < BATCH_LINES && open.offset().position() - start < BATCH_BYTES;
        count++) {
      FileOffset before = open.offset();
      LineReader.Line line = open.next(drains);
      if (line == null) {
        if (unmarked && lines.setsAside()) {
          records.add(lines.bookmark(open, current));
        }
        unmarked = false;
        offsets.put(open.path(), open.offset());
        close();
        return;
      }
      unmarked = !records.addAll(lines.of(open, before, line, current));
    }
  }
}
