package dev.weir.elasticsearch;

import dev.weir.backpressure.PendingWrites;
import dev.weir.backpressure.PendingWritesTask;
import dev.weir.elasticsearch.bulk.BulkWriter;
import dev.weir.elasticsearch.document.Operations;
import dev.weir.options.WeirVersion;
import java.util.Map;

/** Turns records into operations for the bulk writer. */
public final class ElasticsearchSinkTask extends PendingWritesTask {
  @Override
  public String version() {
    return WeirVersion.CURRENT;
  }

  @Override
  protected PendingWrites connect(Map<String, String> options) {
    ElasticsearchSinkConfig config = new ElasticsearchSinkConfig(options);
    return new BulkWriter(
        config.connection(), config.limits(), new Operations(config.documents())::of);
  }
}
