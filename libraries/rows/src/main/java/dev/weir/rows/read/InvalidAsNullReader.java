package dev.weir.rows.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import dev.weir.rows.DecodeException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives null for a value that is not of its type. Invalid JSON is still an error. */
record InvalidAsNullReader(ValueReader reader) implements ValueReader {
  @Override
  public @Nullable Object parse(String text) {
    try {
      return reader.parse(text);
    } catch (DecodeException e) {
      return null;
    }
  }

  @Override
  public @Nullable Object read(JsonParser parser) throws IOException {
    JsonStreamContext context = parser.getParsingContext();
    int depth = context.getNestingDepth() - (parser.currentToken().isStructStart() ? 1 : 0);
    try {
      return reader.read(parser);
    } catch (DecodeException e) {
      // The reader may have stopped inside the value.
      while (parser.getParsingContext().getNestingDepth() > depth) {
        parser.nextToken();
      }
      return null;
    }
  }
}
