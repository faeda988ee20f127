package dev.weir.it.support;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.local.Server;
import java.util.ArrayList;
import java.util.List;

/** Reads the shared Elasticsearch. */
public final class Search {
  private Search() {}

  /** The hits of the indexes that match, with their {@code _index}, {@code _id} and source. */
  public static List<JsonNode> hits(String indexes) {
    String url = Servers.address(Server.ELASTICSEARCH) + "/" + indexes;
    Http.get(url + "/_refresh");
    List<JsonNode> hits = new ArrayList<>();
    Http.get(url + "/_search?size=10000").body().at("/hits/hits").forEach(hits::add);
    return hits;
  }

  /** The documents, as compact JSON. */
  public static List<String> documents(String indexes) {
    return hits(indexes).stream().map(hit -> hit.get("_source").toString()).toList();
  }
}
