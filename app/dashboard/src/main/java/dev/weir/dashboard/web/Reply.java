package dev.weir.dashboard.web;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.IOException;
import java.io.UncheckedIOException;

/** An answer. */
public record Reply(int status, String type, byte[] body) {
  static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING);

  public static Reply json(Object value) {
    return json(200, value);
  }

  static Reply json(int status, Object value) {
    try {
      return new Reply(status, "application/json", JSON.writeValueAsBytes(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
