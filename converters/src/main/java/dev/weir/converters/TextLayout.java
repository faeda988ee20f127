package dev.weir.converters;

import dev.weir.options.OptionException;
import dev.weir.options.Settings;
import dev.weir.options.Validators;
import java.util.Optional;
import org.apache.commons.csv.CSVFormat;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Type;

/** How the fields of the {@code text} format are separated and quoted. */
final class TextLayout {
  static final String FIELD_DELIMITER = "field.delimiter";
  static final String TEXT_QUOTE = "text.quote";

  private TextLayout() {}

  static ConfigDef define(ConfigDef definition) {
    return definition
        .define(
            FIELD_DELIMITER,
            Type.STRING,
            ",",
            Importance.MEDIUM,
            "What separates the fields of `text`: one or more literal characters. `\\t` is a tab.")
        .define(
            TEXT_QUOTE,
            Type.STRING,
            "\"",
            Validators.parsedBy(TextLayout::quote),
            Importance.LOW,
            "The character that quotes a field of `text`, or `none`.");
  }

  static CSVFormat of(Settings settings) {
    String delimiter = settings.untrimmed(FIELD_DELIMITER).replace("\\t", "\t");
    Optional<Character> quote = quote(settings.getString(TEXT_QUOTE));
    if (delimiter.isEmpty() || delimiter.contains("\n") || delimiter.contains("\r")) {
      throw new OptionException(
          FIELD_DELIMITER, "must be one or more characters, and no line break");
    } else if (quote.filter(mark -> delimiter.indexOf(mark) >= 0).isPresent()) {
      throw new OptionException(
          FIELD_DELIMITER, "holds the quote character; set " + TEXT_QUOTE + "=none");
    }
    return CSVFormat.DEFAULT.builder().setQuote(quote.orElse(null)).setDelimiter(delimiter).get();
  }

  private static Optional<Character> quote(String text) {
    if (text.equalsIgnoreCase("none")) {
      return Optional.empty();
    } else if (text.length() != 1) {
      throw new IllegalArgumentException("must be one character, or none");
    }
    return Optional.of(text.charAt(0));
  }
}
