package dev.weir.dashboard.site;

import dev.weir.pipeline.Pipeline;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Takes a pipeline's secrets out of texts that servers have written, such as a failure's cause. */
public final class Redactor {
  private static final String HIDDEN = "[hidden]";

  private static final Pattern SECRET_OPTION =
      Pattern.compile(
          "(?i)pass(word|wd|phrase)|pwd|secret|token|credentials?$|jaas|user.info|authorization"
              + "|(api|hash|access|private|account).?key|\\.auth$");

  /** A user and a password in an address, or a secret as a parameter. A folder's key is none. */
  private static final Pattern IN_TEXT =
      Pattern.compile(
          "(?i)(?<=://)[^/\\s]+(?=@)"
              + "|(?<=(?:password|pwd|secret|token|key|sig|signature)=)"
              + "(?:(?<!/\\w{0,64}key=)|(?<=(?:api|access|secret|private).?key=))"
              + "(?:\"[^\"]*\"|[^&;\\s\"]+)");

  /** Replacing anything shorter would garble every text, and so give it away. */
  private static final int SHORTEST = 4;

  private final Set<String> secrets =
      new TreeSet<>(
          Comparator.comparingInt(String::length).reversed().thenComparing(String::compareTo));

  public Redactor(Pipeline pipeline) {
    pipeline.secrets().forEach(this::add);
    pipeline.kafka().forEach(this::note);
    pipeline.steps().forEach(step -> step.options().forEach(this::note));
  }

  public String clean(String text) {
    String clean = text;
    for (String secret : secrets) {
      clean = clean.replace(secret, HIDDEN);
    }
    return IN_TEXT.matcher(clean).replaceAll(HIDDEN);
  }

  private void note(String option, String value) {
    if (SECRET_OPTION.matcher(option).find()) {
      add(value.strip());
    }
    if (value.indexOf('=') >= 0 || value.indexOf('@') >= 0) {
      IN_TEXT
          .matcher(value)
          .results()
          .forEach(found -> add(found.group().replace("\"", "").replaceFirst("^[^:$]*:", "")));
    }
  }

  private void add(String secret) {
    if (secret.length() >= SHORTEST && !secret.matches("true|false|\\$\\{[^}]*}")) {
      secrets.add(secret);
    }
  }
}
