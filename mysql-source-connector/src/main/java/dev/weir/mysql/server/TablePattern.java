package dev.weir.mysql.server;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** The tables of a stream: a name or a regular expression, with or without its database. */
public final class TablePattern {
  private final String text;
  private final Pattern pattern;

  /** Throws an {@link IllegalArgumentException} if {@code table} is no regular expression. */
  public TablePattern(Optional<String> database, String table) {
    text = table;
    String own = table.strip().replaceAll("^\\^|(?<!\\\\)\\$$", "");
    try {
      Pattern.compile(own);
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("it is no regular expression: " + e.getDescription());
    }
    // A name may hold $, which a regular expression would take for its end.
    String either = "(?:" + Pattern.quote(table.strip().replace("`", "")) + "|" + own + ")";
    pattern =
        Pattern.compile(
            database
                    .map(
                        name ->
                            "(?=" + Pattern.quote(name) + "\\.)(?:" + Pattern.quote(name) + "\\.)?")
                    .orElse("")
                + either);
  }

  /** Whether all of {@code database.table} matches. */
  public boolean matches(String table) {
    return pattern.matcher(table).matches();
  }

  public String regex() {
    return pattern.pattern();
  }

  @Override
  public String toString() {
    return text;
  }
}
