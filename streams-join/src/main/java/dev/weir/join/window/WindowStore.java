package dev.weir.join.window;

import static java.util.Objects.requireNonNull;

import dev.weir.join.io.StoredJson;
import dev.weir.join.pack.Section;
import dev.weir.join.plan.Side;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * The sections of the open windows, and the task's state.
 *
 * <p>A section's key is a 1, its window's start with the sign flipped so that bytes sort as times
 * do (8), its sequence number (8), its side (1) and its input partition (4). The state's key is a
 * 0.
 */
final class WindowStore {
  private static final Bytes STATE = Bytes.wrap(new byte[] {0});
  private static final int PREFIX_LENGTH = 1 + Long.BYTES;
  private static final int KEY_LENGTH = PREFIX_LENGTH + Long.BYTES + 1 + Integer.BYTES;

  private final KeyValueStore<Bytes, byte[]> store;
  private final NavigableMap<Long, List<Bytes>> keysByWindow = new TreeMap<>();

  WindowStore(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
    try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
      while (all.hasNext()) {
        KeyValue<Bytes, byte[]> entry = all.next();
        if (!entry.key.equals(STATE)) {
          remember(ByteBuffer.wrap(entry.key.get()).getLong(1) ^ Long.MIN_VALUE, entry.key);
        }
      }
    }
  }

  WindowState state() {
    byte[] json = store.get(STATE);
    return json == null ? WindowState.START : StoredJson.read(json, WindowState.class);
  }

  void save(WindowState state) {
    store.put(STATE, StoredJson.write(state));
  }

  void add(Section section, long sequence) {
    ByteBuffer key =
        ByteBuffer.allocate(KEY_LENGTH)
            .put((byte) 1)
            .putLong(section.windowStart() ^ Long.MIN_VALUE)
            .putLong(sequence)
            .put((byte) section.side().index())
            .putInt(section.partition());
    store.put(Bytes.wrap(key.array()), section.bytes());
    remember(section.windowStart(), Bytes.wrap(key.array()));
  }

  /** The start of the earliest window that has rows. */
  OptionalLong earliest() {
    return keysByWindow.isEmpty() ? OptionalLong.empty() : OptionalLong.of(keysByWindow.firstKey());
  }

  /** A window's sections, in the order in which they came. */
  List<Section> sections(long windowStart) {
    List<Section> sections = new ArrayList<>();
    for (Bytes key : keysByWindow.getOrDefault(windowStart, List.of())) {
      ByteBuffer parts = ByteBuffer.wrap(key.get()).position(PREFIX_LENGTH + Long.BYTES);
      sections.add(
          new Section(Side.BOTH.get(parts.get()), windowStart, parts.getInt(), store.get(key)));
    }
    return sections;
  }

  void delete(long windowStart) {
    // A put of null deletes without reading the old value first.
    requireNonNull(keysByWindow.remove(windowStart)).forEach(key -> store.put(key, null));
  }

  private void remember(long windowStart, Bytes key) {
    keysByWindow.computeIfAbsent(windowStart, start -> new ArrayList<>()).add(key);
  }
}
