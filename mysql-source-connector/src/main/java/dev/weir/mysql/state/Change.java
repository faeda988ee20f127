package dev.weir.mysql.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A change of a table that stops its stream's sinks, as its rows' header tells it.
 *
 * @param version the stream's schema version that it begins
 * @param ofKey whether the key has other columns
 */
public record Change(int version, @JsonProperty("of_key") boolean ofKey, String what) {
  public static Change parse(String header) {
    return StoredJson.read(header.getBytes(UTF_8), Change.class);
  }

  public String header() {
    return new String(StoredJson.write(this), UTF_8);
  }
}
