package dev.weir.converters;

import dev.weir.rows.ColumnType;
import dev.weir.rows.read.ReadRules;
import dev.weir.rows.read.ValueReader;
import dev.weir.rows.read.ValueReaders;

/** For senders' own JSON and text, where a blank stands for null in a column of bytes too. */
final class MessageReaders extends ValueReaders {
  MessageReaders(ReadRules rules) {
    super(rules);
  }

  @Override
  protected ValueReader scalar(ColumnType type) {
    ValueReader plain = super.scalar(type);
    return type == ColumnType.Plain.BYTES
        ? text -> text.isBlank() ? null : plain.parse(text)
        : plain;
  }
}
