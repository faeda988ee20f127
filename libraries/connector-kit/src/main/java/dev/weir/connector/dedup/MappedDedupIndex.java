package dev.weir.connector.dedup;

import java.nio.LongBuffer;
import java.nio.file.Path;

/**
 * A hash table of the keys of a partition's latest records, in a memory-mapped temporary file.
 *
 * <p>A key is stored as 95 bits of its hash, and is kept for at least {@code horizon} offsets after
 * its last use. A slot holds these longs: the first half of the hash; 32 more bits of the hash with
 * the low 32 bits of the offset; and then the value.
 */
public final class MappedDedupIndex implements AutoCloseable {
  private static final int KEY_LONGS = 2;
  private static final long HASH_BITS = 0xffffffff00000000L;
  private static final int MIN_SLOTS = 64;

  /** Enough after a key's first slot for the next slot's key, or for two small slots. */
  private static final int PREFETCHED_EXTRA_LONGS = 4;

  private static final int CACHE_LINE_LONGS = 8;

  private final Path directory;
  private final int slotLongs;
  private final long horizon;
  private LongBuffer table;
  private MappedIndexFile file;
  private int slots = MIN_SLOTS;
  private int used;
  private int currentSlot;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from removing the reads.
  private long prefetched;

  /** Each key's value consists of {@code valueLongs} longs. */
  public MappedDedupIndex(Path directory, int valueLongs, long horizon) {
    this.directory = directory;
    this.horizon = horizon;
    slotLongs = KEY_LONGS + valueLongs;
    file = newFile(slots);
    table = file.longs();
  }

  /** Adds or finds a key, and returns whether it is new. Offsets must not decrease. */
  public boolean add(byte[] key, long offset) {
    return add(DedupKeyHash.of(key), offset);
  }

  public boolean add(DedupKeyHash key, long offset) {
    if (used >= slots / 5 * 4) {
      resize((int) offset);
    }
    long first = key.first() | 1;
    long second = key.second() & HASH_BITS;
    currentSlot = findSlot(first, second);
    boolean isNew = table.get(currentSlot) == 0;
    used += isNew ? 1 : 0;
    table.put(currentSlot, first).put(currentSlot + 1, second | (offset & ~HASH_BITS));
    return isNew;
  }

  /**
   * Loads a key's slot into the processor's cache. In a short loop over many keys, the waits for
   * memory overlap, which those of {@link #add} cannot.
   */
  public void prefetch(DedupKeyHash key) {
    int slot = homeSlot(key.first());
    int end = Math.min(slot + slotLongs + PREFETCHED_EXTRA_LONGS, table.limit() - 1);
    for (int at = slot; at < end; at += CACHE_LINE_LONGS) {
      prefetched += table.get(at);
    }
    prefetched += table.get(end);
  }

  public boolean contains(byte[] key) {
    DedupKeyHash hash = DedupKeyHash.of(key);
    return table.get(findSlot(hash.first() | 1, hash.second() & HASH_BITS)) != 0;
  }

  /** The value of the key that was last added. */
  public long[] value() {
    long[] value = new long[slotLongs - KEY_LONGS];
    table.get(currentSlot + KEY_LONGS, value);
    return value;
  }

  public void setValue(long[] value) {
    table.put(currentSlot + KEY_LONGS, value);
  }

  @Override
  public void close() {
    table = LongBuffer.allocate(0);
    file.close();
  }

  int slots() {
    return slots;
  }

  /** Slots are ordered by hash, so a resize reads and writes sequentially. */
  private int homeSlot(long first) {
    return (int) (((first >>> 32) * slots) >>> 32) * slotLongs;
  }

  private int findSlot(long first, long second) {
    int slot = homeSlot(first);
    while (table.get(slot) != 0
        && (table.get(slot) != first || (table.get(slot + 1) & HASH_BITS) != second)) {
      slot = slot + slotLongs == slots * slotLongs ? 0 : slot + slotLongs;
    }
    return slot;
  }

  /** Copies the keys within the horizon to a new table, which is then at most half full. */
  private void resize(int offset) {
    LongBuffer oldTable = table;
    MappedIndexFile oldFile = file;
    int live = 0;
    for (int slot = 0; slot < oldTable.capacity(); slot += slotLongs) {
      live += isLive(oldTable, slot, offset) ? 1 : 0;
    }
    int slotCount = (int) Math.max(MIN_SLOTS, Math.min(4L * live, 2 * (horizon + 1)));
    file = newFile(slotCount);
    table = file.longs();
    slots = slotCount;
    used = live;
    for (int slot = 0; slot < oldTable.capacity(); slot += slotLongs) {
      if (isLive(oldTable, slot, offset)) {
        int target = findSlot(oldTable.get(slot), oldTable.get(slot + 1) & HASH_BITS);
        for (int i = 0; i < slotLongs; i++) {
          table.put(target + i, oldTable.get(slot + i));
        }
      }
    }
    oldFile.close();
  }

  private boolean isLive(LongBuffer buffer, int slot, int offset) {
    return buffer.get(slot) != 0
        && Integer.toUnsignedLong(offset - (int) buffer.get(slot + 1)) <= horizon;
  }

  private MappedIndexFile newFile(int slotCount) {
    return new MappedIndexFile(directory, slotCount * slotLongs, IndexMemoryBudget.SHARED);
  }
}
