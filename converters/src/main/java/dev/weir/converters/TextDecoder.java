package dev.weir.converters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.rows.RowLimit;
import dev.weir.rows.RowType;
import dev.weir.rows.UnreadableException;
import dev.weir.rows.connect.Row;
import dev.weir.rows.read.MessageReaders;
import dev.weir.rows.read.ValueReaders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The {@code text} format: delimited fields in the order of the schema, one row a line. */
final class TextDecoder implements Decoder {
  private static final List<String> USUAL_DELIMITERS = List.of(",", ";", "\t", "|");

  private final List<String> names;
  private final CSVFormat format;
  private final TypedPlan plan;

  TextDecoder(FormatConfig config) {
    RowType type = config.schema().orElseThrow();
    ValueReaders readers = new MessageReaders(config.rules());
    names = type.names();
    format = config.text();
    plan = new TypedPlan(type, column -> readers.of(column.type()), config.keyFields(), false);
  }

  @Override
  public List<Row> decode(byte[] message) {
    List<Row> rows = new ArrayList<>(1);
    String text = text(message);
    try (CSVParser lines = CSVParser.parse(text, format)) {
      for (CSVRecord line : lines) {
        List<String> fields = Arrays.asList(line.values());
        if (!fields.stream().allMatch(String::isBlank) && !(rows.isEmpty() && isHeader(fields))) {
          refuseAnotherDelimiter(fields.get(0), fields.size());
          refuseSpacedDelimiter(fields);
          rows.add(plan.parse(fields));
          RowLimit.check(rows);
        }
      }
    } catch (IOException | UncheckedIOException e) {
      refuseAnotherDelimiter(text.lines().findFirst().orElse(""), 1);
      throw new UnreadableException(
          "a quoted field is not closed, or text follows its closing quote; if quotes are data, set"
              + " "
              + TextLayout.TEXT_QUOTE
              + "=none");
    }
    return rows;
  }

  static String text(byte[] message) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(message)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new UnreadableException("it is not UTF-8 text");
    }
  }

  /** A line that only names the columns is no row. In another order it would mislead. */
  private boolean isHeader(List<String> fields) {
    if (names.size() < 2
        || fields.size() < names.size()
        || !names.stream()
            .allMatch(
                name -> fields.stream().anyMatch(field -> field.strip().equalsIgnoreCase(name)))) {
      return false;
    } else if (!IntStream.range(0, names.size())
        .allMatch(i -> fields.get(i).strip().equalsIgnoreCase(names.get(i)))) {
      throw new UnreadableException(
          "this header has the columns in another order than the schema, and text is read by"
              + " position");
    }
    return true;
  }

  /** Missing fields are null, so a line with another delimiter would pass as its first field. */
  private void refuseAnotherDelimiter(String first, int fields) {
    if (fields >= names.size()) {
      return;
    }
    for (String other : USUAL_DELIMITERS) {
      if (!other.equals(format.getDelimiterString())
          && first.chars().filter(c -> c == other.charAt(0)).count() >= names.size() - fields) {
        throw new UnreadableException(
            "the fields seem to be separated by %s; set %s"
                .formatted(UnreadableException.quote(other), TextLayout.FIELD_DELIMITER));
      }
    }
  }

  /** A space after every delimiter is most likely part of it, and would end up in the strings. */
  private void refuseSpacedDelimiter(List<String> fields) {
    if (fields.size() > 2 && fields.stream().skip(1).allMatch(field -> field.startsWith(" "))) {
      throw new UnreadableException(
          "a space follows every delimiter; set %s to %s"
              .formatted(
                  TextLayout.FIELD_DELIMITER,
                  UnreadableException.quote(format.getDelimiterString() + " ")));
    }
  }
}
