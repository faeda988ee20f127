package dev.weir.elasticsearch.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins values into an id, such that different values never share one.
 *
 * <p>A backslash goes before each backslash and each character of the delimiter, so a backslash
 * before anything else is free to mark a null, an empty id or a hash. A lone part needs no
 * delimiter, so there only backslashes are escaped.
 */
final class DocumentIds {
  private static final int MAX_BYTES = 512;

  private final String delimiter;

  DocumentIds(String delimiter) {
    if (delimiter.isEmpty()
        || delimiter.chars().anyMatch(c -> c == '\\' || Character.isLetterOrDigit(c) || c > 127)) {
      throw new IllegalArgumentException(
          "must be one or more ASCII signs, with no letter, digit or backslash");
    }
    this.delimiter = delimiter;
  }

  String of(List<@Nullable String> parts) {
    StringBuilder id = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      String part = parts.get(i);
      id.append(i == 0 ? "" : delimiter).append(part == null ? "\\N" : "");
      for (int at = 0; part != null && at < part.length(); at++) {
        char c = part.charAt(at);
        id.append(c == '\\' || (parts.size() > 1 && delimiter.indexOf(c) >= 0) ? "\\" : "")
            .append(c);
      }
    }
    return fitted(id.toString());
  }

  /** Elasticsearch takes ids of 1 to 512 bytes. */
  private static String fitted(String id) {
    if (id.isEmpty()) {
      return "\\E";
    } else if (id.length() <= MAX_BYTES / 3 || id.getBytes(UTF_8).length <= MAX_BYTES) {
      return id;
    }
    try {
      return "\\H"
          + HexFormat.of()
              .formatHex(MessageDigest.getInstance("SHA-256").digest(id.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
