package dev.weir.http.spool;

import static java.util.Objects.requireNonNull;

import dev.weir.connector.TaskId;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A queue of entries on disk. A position is a byte count, which starts at 0 when the spool is
 * opened.
 *
 * <p>A synced entry survives any crash, in order, until it is released. The spool never appends to
 * an earlier task's file, so nothing is ever written after a torn entry.
 */
public final class HttpDiskSpool implements Closeable {
  private static final int SEGMENT_BYTES = 4 << 20;

  private final HttpSpoolFolder folder;
  private final long capacity;

  /** Keyed by the position of the segment's first unsent entry when it was opened. */
  private final NavigableMap<Long, HttpSpoolSegment> segments = new TreeMap<>();

  private final long recoveredEnd;
  private long start;
  private long syncedEnd;
  private long end;

  /** An entry, and the position of the next. */
  public record SpoolEntry(byte[] bytes, long end) {}

  /**
   * Opens a task's spool under {@code root}, and recovers the entries that earlier tasks left.
   *
   * @param lockTimeout how long to wait for another task to unlock it
   */
  public HttpDiskSpool(Path root, TaskId task, long capacity, Duration lockTimeout)
      throws IOException {
    this.capacity = capacity;
    folder = HttpSpoolFolder.open(root, task, lockTimeout);
    try {
      for (Path file : folder.files()) {
        HttpSpoolSegment segment = HttpSpoolRecovery.recover(file, end);
        if (segment.end() == end) {
          segment.delete();
        } else {
          segment.sync();
          segment.closeChannel();
          segments.put(end, segment);
          end = segment.end();
        }
      }
      folder.sync();
      folder.requireUndamaged();
    } catch (IOException e) {
      folder.close();
      throw e;
    }
    recoveredEnd = end;
    syncedEnd = end;
  }

  /** Finds a folder under {@code root} in which a task of the connector has unsent rows. */
  public static Optional<Path> findUnsent(Path root, String connector) {
    return HttpSpoolFolder.findWithFiles(root, connector);
  }

  public synchronized long end() {
    return end;
  }

  /** Appends all of the entries or none. Returns false if they exceed the capacity. */
  public synchronized boolean append(Iterator<byte[]> entries) throws IOException {
    long previousEnd = end;
    boolean complete = false;
    try {
      while (entries.hasNext()) {
        byte[] entry = entries.next();
        if (end - start + HttpSpoolFileFormat.FRAME_HEADER_BYTES + entry.length > capacity) {
          return false;
        }
        HttpSpoolSegment segment = writableSegment();
        segment.append(entry);
        end = segment.end();
      }
      complete = true;
      return true;
    } finally {
      if (!complete) {
        truncateTo(previousEnd);
      }
    }
  }

  /** Makes all appended entries durable. If that fails, it removes the unsynced ones. */
  public synchronized void sync() throws IOException {
    if (syncedEnd == end) {
      return;
    }
    try {
      for (Map.Entry<Long, HttpSpoolSegment> entry :
          segments.tailMap(segmentKey(syncedEnd)).entrySet()) {
        entry.getValue().sync();
        if (entry.getValue().end() < end) {
          entry.getValue().closeChannel();
        }
      }
      if (segments.lastKey() >= syncedEnd) {
        folder.sync();
      }
      syncedEnd = end;
    } catch (IOException e) {
      truncateTo(syncedEnd);
      throw e;
    }
  }

  public synchronized SpoolEntry read(long position) throws IOException {
    return segmentAt(position).read(position);
  }

  /** Discards the entries before a position. */
  public synchronized void release(long position) throws IOException {
    if (position == start) {
      return;
    }
    while (!segments.isEmpty() && segments.firstEntry().getValue().end() <= position) {
      segments.pollFirstEntry().getValue().delete();
      // Otherwise a crash could restore this file alone, and resend its rows after later ones.
      folder.sync();
    }
    if (!segments.isEmpty()) {
      segmentAt(position).checkpoint(position);
    }
    start = position;
  }

  @Override
  public synchronized void close() throws IOException {
    try (folder) {
      for (HttpSpoolSegment segment : segments.values()) {
        segment.closeChannel();
      }
    }
  }

  private HttpSpoolSegment writableSegment() {
    if (segments.isEmpty() || end == recoveredEnd || segmentAt(end).size() >= SEGMENT_BYTES) {
      segments.put(end, new HttpSpoolSegment(folder.nextFile(), end, end, end));
    }
    return segmentAt(end);
  }

  /** A failure here is unchecked and fatal, since the state of the files is then unknown. */
  private void truncateTo(long position) {
    try {
      while (!segments.isEmpty() && segments.lastKey() >= position) {
        segments.pollLastEntry().getValue().delete();
      }
      if (!segments.isEmpty() && position > recoveredEnd) {
        segmentAt(position).truncate(position);
      }
      end = position;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private long segmentKey(long position) {
    return requireNonNull(segments.floorKey(position));
  }

  private HttpSpoolSegment segmentAt(long position) {
    return requireNonNull(segments.get(segmentKey(position)));
  }
}
