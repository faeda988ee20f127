package dev.weir.connector.dedup;

import static java.nio.ByteOrder.nativeOrder;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * An array of longs, at first zeros, in a memory-mapped temporary file.
 *
 * <p>Linux writes a changed page of a shared mapping to disk every 30 seconds, and the page's next
 * change causes a page fault. A hash table changes pages at random, so all of it would be written
 * again and again. A private mapping is never written, but cannot be paged out either. So a mapping
 * is private while the budget allows.
 */
final class MappedIndexFile implements AutoCloseable {
  private static final int MAX_BYTES_ON_HEAP = 32 << 10;
  private static final int PAGE_LONGS = 4096 / Long.BYTES;

  /** Linux caches a larger write in larger units, which makes each page fault slower. */
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(32 << 10).asReadOnlyBuffer();

  private final IndexMemoryBudget budget;
  private final LongBuffer longs;
  private @Nullable FileChannel file;
  private long privateBytes;

  MappedIndexFile(Path directory, int size, IndexMemoryBudget budget) {
    this.budget = budget;
    long bytes = (long) size * Long.BYTES;
    try {
      longs = bytes <= MAX_BYTES_ON_HEAP ? LongBuffer.allocate(size) : map(directory, bytes);
    } catch (IOException e) {
      close();
      String problem = "cannot write the index of recent rows in " + directory + ": " + e;
      throw new ConnectException(problem + "; free some disk space there", e);
    }
  }

  /** Must not be used after {@link #close}. */
  LongBuffer longs() {
    return longs;
  }

  /** Truncates the file, which frees disk and memory before the mapping is garbage-collected. */
  @Override
  public void close() {
    budget.release(privateBytes);
    privateBytes = 0;
    try (FileChannel closing = file) {
      if (closing != null && closing.isOpen() && !Thread.currentThread().isInterrupted()) {
        closing.truncate(0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private LongBuffer map(Path directory, long bytes) throws IOException {
    Path path = Files.createTempFile(Files.createDirectories(directory), "weir-", ".index");
    FileChannel channel = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    file = channel;
    // On a full disk this write throws. An access to a sparse mapping would crash instead.
    while (channel.position() < bytes) {
      channel.write(ZEROS.duplicate());
    }
    privateBytes = budget.tryAcquire(bytes) ? bytes : 0;
    MapMode mode = privateBytes > 0 ? MapMode.PRIVATE : MapMode.READ_WRITE;
    LongBuffer mapped = channel.map(mode, 0, bytes).order(nativeOrder()).asLongBuffer();
    // A page that is read before it is written faults twice, and the second fault costs more.
    for (int at = 0; at < mapped.capacity(); at += PAGE_LONGS) {
      mapped.put(at, 0);
    }
    return mapped;
  }
}
