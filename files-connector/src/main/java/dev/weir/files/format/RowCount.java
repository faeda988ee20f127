package dev.weir.files.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.files.store.Store;
import dev.weir.files.store.StoredObject;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalLong;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** Counts the rows of a file that the sink has written. Its name tells its format. */
public final class RowCount {
  private static final int BUFFER_BYTES = 1 << 16;

  /** The length of a Parquet file's footer, and the format's mark. */
  private static final int TRAILER_BYTES = 8;

  private static final int MAX_FOOTER_BYTES = 32 << 20;

  private RowCount() {}

  /**
   * Gives none for a file that is no whole one of its format.
   *
   * @param content the file from its start. It is read as far as is needed, and left open
   */
  public static OptionalLong of(Store store, StoredObject file, InputStream content)
      throws IOException {
    if (file.key().endsWith(".parquet")) {
      return inParquet(store, file);
    }
    InputStream kept = CloseShieldInputStream.wrap(content);
    try (InputStream text =
        file.key().endsWith(".gz") ? new GZIPInputStream(kept, BUFFER_BYTES) : kept) {
      return inLines(text, file.key().endsWith(".csv") || file.key().endsWith(".csv.gz"));
    } catch (ZipException | EOFException notWhole) {
      return OptionalLong.empty();
    }
  }

  /** In CSV a line feed within quotes ends no row, and the first line is the header. */
  private static OptionalLong inLines(InputStream text, boolean csv) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long lines = 0;
    boolean quoted = false;
    boolean ended = false;
    for (int length = text.read(buffer); length >= 0; length = text.read(buffer)) {
      for (int i = 0; i < length; i++) {
        quoted ^= csv && buffer[i] == '"';
        ended = buffer[i] == '\n' && !quoted;
        lines += ended ? 1 : 0;
      }
    }
    return ended ? OptionalLong.of(csv ? lines - 1 : lines) : OptionalLong.empty();
  }

  private static OptionalLong inParquet(Store store, StoredObject file) throws IOException {
    long end = file.size() - TRAILER_BYTES;
    if (end < 0) {
      return OptionalLong.empty();
    }
    byte[] trailer = bytes(store, file, end, file.size());
    int length = ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (!new String(trailer, Integer.BYTES, Integer.BYTES, US_ASCII).equals("PAR1")
        || length <= 0
        || length > Math.min(end, MAX_FOOTER_BYTES)) {
      return OptionalLong.empty();
    }
    InputStream footer = new ByteArrayInputStream(bytes(store, file, end - length, end));
    try {
      return OptionalLong.of(
          Util.readFileMetaData(footer).getRow_groups().stream()
              .mapToLong(RowGroup::getNum_rows)
              .sum());
    } catch (IOException notAFooter) {
      return OptionalLong.empty();
    }
  }

  private static byte[] bytes(Store store, StoredObject file, long from, long to)
      throws IOException {
    try (InputStream in = store.read(file, from, to)) {
      return in.readAllBytes();
    }
  }
}
