package dev.weir.converters;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.weir.rows.Json;
import dev.weir.rows.UnreadableException;
import dev.weir.rows.read.ValueReaders;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The {@code json} format: an object is a row, whether alone, in an array or one of several. */
final class JsonDecoder implements Decoder {
  private final RowPlan plan;

  JsonDecoder(FormatConfig config) {
    this(RowPlan.of(config.schema(), new ValueReaders(config.rules()), config.keyFields()));
  }

  JsonDecoder(RowPlan plan) {
    this.plan = plan;
  }

  @Override
  public List<Row> decode(byte[] message) {
    return Json.read(
        message,
        parser -> {
          List<Row> rows = new ArrayList<>(1);
          while (parser.nextToken() != null) {
            if (parser.currentToken() == JsonToken.START_ARRAY) {
              while (parser.nextToken() != JsonToken.END_ARRAY) {
                rows.add(row(parser));
              }
            } else {
              rows.add(row(parser));
            }
          }
          return rows;
        });
  }

  private Row row(JsonParser parser) throws IOException {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw new UnreadableException(
          "a row must be a JSON object, not " + UnreadableException.quote(Json.textAt(parser)));
    }
    return plan.read(parser);
  }
}
