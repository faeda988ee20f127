package dev.weir.elasticsearch.bulk;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.weir.elasticsearch.connection.ElasticsearchError;
import dev.weir.elasticsearch.connection.ElasticsearchHttpClient;
import dev.weir.kafka.MonotonicClock;
import dev.weir.rows.DecodeException;
import dev.weir.rows.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Finds writes to an alias that can roll over. Such a write goes only to the newest index, so it
 * neither replaces nor deletes a document that an older index has.
 */
final class RolloverAliasDetector {
  private static final long CACHE_TTL_MS = Duration.ofMinutes(1).toMillis();

  /** Rollover needs such a name, unless its request names the new index. */
  private static final Pattern NUMBERED_INDEX = Pattern.compile(".*-\\d+");

  /** The name that rollover gives an index that is not a data stream's. */
  private static final Pattern ROLLED_INDEX = Pattern.compile("[^.].*-0\\d{5}");

  private static final String ADVICE =
      " is an alias that can roll over, after which a write or a delete would miss the document in"
          + " an older index. Set index to one index, or to a name with a time field such as"
          + " {created|yyyy.MM}. If rows never change, you can set write.method=create";

  private final ElasticsearchHttpClient client;
  private final Set<String> otherNames = new HashSet<>();

  /** Each is no alias, or one that the user may not see. A bulk response tells which. */
  private final Set<String> unconfirmedNames = ConcurrentHashMap.newKeySet();

  /** A request that names the new index can roll these over, so each bulk request checks them. */
  private final Set<String> markedAliases = new HashSet<>();

  private long cacheExpiry;

  RolloverAliasDetector(ElasticsearchHttpClient client) {
    this.client = client;
  }

  /** Returns why the operations must not be sent. A create is not meant to replace a document. */
  synchronized Optional<String> findError(List<BulkOperation> operations) throws IOException {
    if (otherNames.isEmpty() || MonotonicClock.nowMs() > cacheExpiry) {
      otherNames.clear();
      cacheExpiry = MonotonicClock.nowMs() + CACHE_TTL_MS;
    }
    otherNames.removeAll(markedAliases);
    markedAliases.clear();
    for (BulkOperation operation : operations) {
      String name = operation.target().index();
      if (operation.action() != BulkOperation.Action.CREATE && !otherNames.contains(name)) {
        if (canRollOver(name)) {
          return Optional.of(name + ADVICE);
        }
        otherNames.add(name);
      }
    }
    return Optional.empty();
  }

  /** Whether the response must name each item's index, and be passed to {@link #findErrorIn}. */
  boolean needsIndexNames(List<BulkOperation> operations) {
    return !unconfirmedNames.isEmpty()
        && operations.stream().anyMatch(sent -> unconfirmedNames.contains(sent.target().index()));
  }

  /** Returns why the sink must stop, if the response shows an alias that the user may not see. */
  Optional<String> findErrorIn(byte[] response, List<BulkOperation> operations) {
    List<String> indexes = Json.read(response, RolloverAliasDetector::readIndexNames);
    for (int i = 0; i < Math.min(indexes.size(), operations.size()); i++) {
      String name = operations.get(i).target().index();
      if (operations.get(i).action() != BulkOperation.Action.CREATE
          && !indexes.get(i).equals(name)
          && ROLLED_INDEX.matcher(indexes.get(i)).matches()
          && unconfirmedNames.contains(name)) {
        return Optional.of(name + ", whose documents go to " + indexes.get(i) + "," + ADVICE);
      }
    }
    operations.forEach(sent -> unconfirmedNames.remove(sent.target().index()));
    return Optional.empty();
  }

  private static List<String> readIndexNames(JsonParser parser) throws IOException {
    List<String> names = new ArrayList<>();
    for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
      if (token == JsonToken.VALUE_STRING && "_index".equals(parser.currentName())) {
        names.add(parser.getText());
      }
    }
    return names;
  }

  /**
   * A rollover keeps an alias on its old indexes if it has a marked write index, or else moves it.
   */
  private boolean canRollOver(String name) throws IOException {
    try {
      return Json.read(
          client.get("/_alias/" + ElasticsearchHttpClient.encodeSegment(name)),
          parser -> {
            boolean found = false;
            List<String> indexes = new ArrayList<>();
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
              found |=
                  token == JsonToken.VALUE_TRUE && "is_write_index".equals(parser.currentName());
              if (token == JsonToken.FIELD_NAME
                  && parser.getParsingContext().getNestingDepth() == 1) {
                indexes.add(parser.currentName());
              }
            }
            if (!found) {
              return indexes.stream().anyMatch(ROLLED_INDEX.asMatchPredicate());
            }
            markedAliases.add(name);
            return indexes.size() > 1
                || indexes.stream().anyMatch(NUMBERED_INDEX.asMatchPredicate());
          });
    } catch (ElasticsearchError e) {
      if (BulkErrorAction.forRequest(e) == BulkErrorAction.RETRY) {
        throw e;
      }
      unconfirmedNames.add(name);
      return false;
    } catch (DecodeException notElasticsearch) {
      // The response to the bulk request gives the clearer error.
      return false;
    }
  }
}
