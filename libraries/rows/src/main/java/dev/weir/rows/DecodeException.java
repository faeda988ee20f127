package dev.weir.rows;

import java.util.regex.Pattern;

/**
 * A message or value cannot be read exactly. The input is to blame, so this is the only error that
 * {@code ignore.parse.errors} may send to the dead-letter topic.
 */
public final class DecodeException extends RuntimeException {
  private static final int MAX_QUOTED_LENGTH = 60;
  private static final Pattern VALUE =
      Pattern.compile("\"(?:[^\"\\\\]|\\\\.)*+\"|(?<=\\s|^)'[^']*'|(?<=\\s|^)-?\\d[^\\s,;)]*");

  private final String path;
  private final String reason;

  public DecodeException(String reason) {
    this("", reason);
  }

  private DecodeException(String path, String reason) {
    super(path.isEmpty() ? reason : "field " + quote(path) + ": " + reason, null, false, false);
    this.path = path;
    this.reason = reason;
  }

  /** Says that {@code text} is not of {@code type}. The advice starts with its own separator. */
  public static DecodeException invalidValue(ColumnType type, String text, String advice) {
    String article = "aeiou".indexOf(type.toString().charAt(0)) >= 0 ? "an " : "a ";
    return new DecodeException(quote(text) + " is not " + article + type + advice);
  }

  /** Quotes a user's text for an error message: truncated, with control characters escaped. */
  public static String quote(String text) {
    String truncated =
        text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text;
    return Json.text(truncated);
  }

  /** Prefixes the error's path with the enclosing field, or with the element {@code [i]}. */
  public DecodeException atField(String name) {
    return new DecodeException(
        name + (path.isEmpty() || path.startsWith("[") ? "" : ".") + path, reason);
  }

  /** A copy that shows no value: no quoted text, no number, and no key of a map. */
  public DecodeException redacted() {
    return new DecodeException(path.replaceFirst("[.\\[].*", ""), redact(reason));
  }

  /**
   * Removes all values. The detail from the JSON parser or a failed function is dropped, since it
   * may quote anything.
   */
  public static String redact(String reason) {
    return reason.startsWith("invalid JSON")
        ? "invalid JSON"
        : VALUE
            .matcher(reason)
            .replaceAll("***")
            .replaceFirst("(?s)(?<=[A-Z0-9]) failed: .*", " failed");
  }
}
