package dev.weir.connector.dedup;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Limits the memory of indexes that the operating system cannot page out to their files. */
final class IndexMemoryBudget {
  /** For the JVM's own use, and for the page cache. */
  private static final long RESERVED_BYTES = 1L << 30;

  /** Each plugin gets an eighth of what the heap leaves of the machine's or container's memory. */
  static final IndexMemoryBudget SHARED =
      new IndexMemoryBudget(
          (ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize()
                  - Runtime.getRuntime().maxMemory()
                  - RESERVED_BYTES)
              / 8);

  private long availableBytes;

  IndexMemoryBudget(long bytes) {
    availableBytes = bytes;
  }

  synchronized boolean tryAcquire(long bytes) {
    boolean fits = bytes <= availableBytes;
    availableBytes -= fits ? bytes : 0;
    return fits;
  }

  synchronized void release(long bytes) {
    availableBytes += bytes;
  }
}
