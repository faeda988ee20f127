package dev.weir.http.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.connector.TaskId;
import dev.weir.kafka.PeriodicThread;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folder of one task's spool, locked against other tasks. Its files are numbered in order. */
final class HttpSpoolFolder implements Closeable {
  static final String DAMAGED_SUFFIX = ".damaged";
  private static final Pattern FILE_NAME = Pattern.compile("(\\d{18})\\.spool");
  private static final Duration LOCK_RETRY_INTERVAL = Duration.ofMillis(100);

  private final Path path;
  private final FileChannel lock;
  private long lastNumber;

  /** Waits for the lock, which a task that is being stopped may still hold. */
  private HttpSpoolFolder(Path path, Duration lockTimeout) throws IOException {
    this.path = Files.createDirectories(path);
    lock =
        FileChannel.open(path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    for (long tries = lockTimeout.dividedBy(LOCK_RETRY_INTERVAL); !tryLock(); tries--) {
      if (tries == 0) {
        lock.close();
        throw new IOException(path + " is in use by another task");
      }
      PeriodicThread.sleep(LOCK_RETRY_INTERVAL);
    }
  }

  /**
   * Opens a task's folder. If the connector now has fewer tasks, it also moves in this task's share
   * of the removed tasks' files.
   */
  static HttpSpoolFolder open(Path root, TaskId task, Duration lockTimeout) throws IOException {
    String prefix = URLEncoder.encode(task.connector(), UTF_8) + ".";
    HttpSpoolFolder folder = new HttpSpoolFolder(root.resolve(prefix + task.number()), lockTimeout);
    try {
      sync(root);
      folder.lastNumber =
          listByNumber(folder.path, FILE_NAME).keySet().stream().reduce(0L, Math::max);
      for (Map.Entry<Long, Path> other :
          listByNumber(root, Pattern.compile(Pattern.quote(prefix) + "(\\d{1,9})")).entrySet()) {
        if (other.getKey() >= task.taskCount()
            && other.getKey() % task.taskCount() == task.number()) {
          folder.adopt(other.getValue(), lockTimeout);
        }
      }
      return folder;
    } catch (IOException e) {
      folder.close();
      throw e;
    }
  }

  /** A file is deleted once Kafka has its rows. A folder that cannot be listed counts as empty. */
  static Optional<Path> findWithFiles(Path root, String connector) {
    Pattern name = Pattern.compile(Pattern.quote(URLEncoder.encode(connector, UTF_8)) + "\\.\\d+");
    return childrenOrEmpty(root, name)
        .filter(folder -> childrenOrEmpty(folder, FILE_NAME).findAny().isPresent())
        .findFirst();
  }

  private static Stream<Path> childrenOrEmpty(Path folder, Pattern name) {
    return Stream.ofNullable(folder.toFile().list())
        .flatMap(Stream::of)
        .filter(name.asMatchPredicate())
        .map(folder::resolve);
  }

  /** The oldest first. */
  Collection<Path> files() throws IOException {
    return listByNumber(path, FILE_NAME).values();
  }

  /** Rows that got a 200 may be lost, so the task does not go on until someone has seen that. */
  void requireUndamaged() throws IOException {
    try (DirectoryStream<Path> found = Files.newDirectoryStream(path, "*" + DAMAGED_SUFFIX)) {
      Iterator<Path> copies = found.iterator();
      if (copies.hasNext()) {
        throw new IOException(
            ("the spool has damaged entries, whose rows cannot be sent. %s is a copy of their file;"
                    + " move it out of that folder and restart the task to send the intact entries")
                .formatted(copies.next()));
      }
    }
  }

  Path nextFile() {
    return path.resolve(String.format(Locale.ROOT, "%018d.spool", ++lastNumber));
  }

  /** Makes the creation and deletion of files durable. */
  void sync() throws IOException {
    sync(path);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private void adopt(Path orphan, Duration lockTimeout) throws IOException {
    try (HttpSpoolFolder other = new HttpSpoolFolder(orphan, lockTimeout)) {
      for (Path file : other.files()) {
        Files.move(file, nextFile(), StandardCopyOption.ATOMIC_MOVE);
      }
      sync();
      other.sync();
    }
  }

  private boolean tryLock() throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      return false;
    }
  }

  private static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder)) {
      channel.force(true);
    }
  }

  private static SortedMap<Long, Path> listByNumber(Path folder, Pattern pattern)
      throws IOException {
    SortedMap<Long, Path> byNumber = new TreeMap<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        Matcher matcher = pattern.matcher(child.getFileName().toString());
        if (matcher.matches()) {
          byNumber.put(Long.valueOf(matcher.group(1)), child);
        }
      }
    }
    return byNumber;
  }
}
