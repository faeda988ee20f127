package dev.weir.elasticsearch.bulk;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.weir.rows.Json;
import dev.weir.rows.connect.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.elasticsearch.client.Response;
import org.elasticsearch.client.ResponseException;
import org.jspecify.annotations.Nullable;

/** What came of a bulk request. */
sealed interface BulkOutcome {
  /** Elasticsearch has judged each operation. */
  record Items(List<Item> items) implements BulkOutcome {}

  /** The request may succeed later. */
  record Unavailable(String reason) implements BulkOutcome {}

  /** The request is too large. */
  record TooLarge() implements BulkOutcome {}

  /** The request will never succeed. */
  record Refused(String reason) implements BulkOutcome {}

  /** The verdict on one operation. Deleting what is not there is a 404 with no error. */
  record Item(int status, @Nullable String error) {}

  static boolean mayPass(int status) {
    return status == 408 || status == 429 || status >= 500;
  }

  static BulkOutcome of(Response response, int operations) {
    try (InputStream body = response.getEntity().getContent()) {
      List<Item> items = Json.read(body.readAllBytes(), BulkOutcome::items);
      return items.size() == operations
          ? new Items(items)
          : new Refused("its answer is not that of a bulk request");
    } catch (IOException e) {
      return of(e);
    } catch (RuntimeException e) {
      return new Refused("its answer is not that of a bulk request");
    }
  }

  static BulkOutcome of(Exception fault) {
    if (!(fault instanceof ResponseException answer)) {
      return new Unavailable(
          "does not answer: " + requireNonNullElse(fault.getMessage(), fault.toString()));
    }
    int status = answer.getResponse().getStatusLine().getStatusCode();
    if (status == 413) {
      return new TooLarge();
    }
    String reason =
        String.valueOf(answer.getMessage())
            .replaceFirst("(?s).*?status line ", "")
            .replaceAll("\\s+", " ");
    return mayPass(status)
        ? new Unavailable("answers " + answer.getResponse().getStatusLine())
        : new Refused(reason.substring(0, Math.min(reason.length(), 500)));
  }

  /** The answer is filtered down to each item's status and error, which come in that order. */
  private static List<Item> items(JsonParser parser) throws IOException {
    List<Item> items = new ArrayList<>();
    while (parser.nextToken() != null) {
      if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT
          && "status".equals(parser.currentName())) {
        items.add(new Item(parser.getIntValue(), null));
      } else if (parser.currentToken() == JsonToken.START_OBJECT
          && "error".equals(parser.currentName())) {
        Map<String, @Nullable Object> error = new JsonObject(Json.compact(parser));
        items.set(
            items.size() - 1,
            new Item(
                items.get(items.size() - 1).status(),
                error.get("type") + ": " + error.get("reason")));
      }
    }
    return items;
  }
}
