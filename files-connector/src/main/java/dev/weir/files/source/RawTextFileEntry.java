package dev.weir.files.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.converters.DetectedInputLayout;
import dev.weir.converters.MessageDecoder;
import dev.weir.converters.MultilineFileSplitter;
import dev.weir.converters.MultilineFileSplitter.SplitMessage;
import dev.weir.kafka.DeadLetterMetadata;
import dev.weir.rows.DecodeException;
import dev.weir.rows.connect.Row;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * One message of a file, with everything needed to decode it, now or from its dead letter.
 *
 * @param id its {@code weir.id}, to which each row adds its number
 * @param line the line that it starts on
 * @param position the byte that it starts at
 * @param isRestOfMessage whether its start was already read as a complete message
 */
record RawTextFileEntry(
    String id,
    String file,
    long line,
    long position,
    boolean isRestOfMessage,
    SplitMessage text,
    DetectedInputLayout layout) {
  private static final String POSITION = "file.position";
  private static final String HEADING = "file.heading";
  private static final String REST_OF_LINE = "file.rest.of.line";

  static RawTextFileEntry fromDeadLetter(
      ConsumerRecord<byte[], byte[]> record, MessageDecoder decoder) {
    Map<String, String> headers = new HashMap<>();
    record
        .headers()
        .forEach(header -> headers.put(header.key(), new String(header.value(), UTF_8)));
    DeadLetterMetadata deadLetter = DeadLetterMetadata.fromHeaders(record.headers());
    byte[] bytes = record.value();
    // The dead letter of an overlong line has only its start, which must not be read as a row.
    long length = bytes.length + (bytes.length < MessageDecoder.MAX_MESSAGE_BYTES ? 0L : 1L);
    return new RawTextFileEntry(
        deadLetter.id(),
        deadLetter.origin().replaceFirst(":\\d+$", ""),
        0,
        Long.parseLong(headers.getOrDefault(POSITION, "0")),
        headers.containsKey(REST_OF_LINE),
        new SplitMessage(bytes, length, false, 1, MultilineFileSplitter.EndReason.COMPLETE),
        decoder.detectLayout(Base64.getDecoder().decode(headers.getOrDefault(HEADING, ""))));
  }

  List<Row> decode() {
    if (isRestOfMessage) {
      throw new DecodeException(
          "the file grew within this line or multiline message after its start had been read as"
              + " complete, so that earlier row is truncated. Correct that row, and set"
              + " ignore_parse_errors: true to go on");
    }
    return layout.decode(text.content(), position);
  }

  RawTextFileEntry followedBy(SplitMessage rest) {
    return new RawTextFileEntry(
        id, file, line, position, isRestOfMessage, text.concat(rest), layout);
  }

  /** The headers that {@link #fromDeadLetter} needs. */
  Map<String, String> deadLetterHeaders() {
    Map<String, String> headers = new LinkedHashMap<>();
    if (layout.heading().length > 0) {
      headers.put(HEADING, Base64.getEncoder().encodeToString(layout.heading()));
      headers.put(POSITION, Long.toString(position));
    }
    if (isRestOfMessage) {
      headers.put(REST_OF_LINE, "true");
    }
    return headers;
  }
}
