package dev.weir.elasticsearch.bulk;

/** What operations must keep their order on. */
public record Document(String index, String id) {
  public static Document of(Operation operation) {
    return new Document(operation.target().index(), operation.target().id());
  }
}
