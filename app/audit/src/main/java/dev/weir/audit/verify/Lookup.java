package dev.weir.audit.verify;

import dev.weir.elasticsearch.bulk.Operation;
import java.io.IOException;
import java.util.List;

/** Asks for documents as they are now, whether or not a search shows them yet. */
interface Lookup {
  /** What is at each operation's target, in their order. */
  List<Found> find(List<Operation> operations) throws IOException;
}
