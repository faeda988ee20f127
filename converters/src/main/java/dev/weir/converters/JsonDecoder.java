package dev.weir.converters;

import dev.weir.rows.Json;
import dev.weir.rows.connect.Row;
import dev.weir.rows.read.MessageReaders;
import java.util.List;

/** The {@code json} format: an object is a row, whether alone, in an array or one of several. */
final class JsonDecoder implements Decoder {
  private final RowPlan plan;

  JsonDecoder(FormatConfig config) {
    this(RowPlan.of(config.schema(), new MessageReaders(config.rules()), config.keyFields()));
  }

  JsonDecoder(RowPlan plan) {
    this.plan = plan;
  }

  @Override
  public List<Row> decode(byte[] message) {
    return Json.rows(message, plan::read);
  }
}
