package dev.weir.dashboard.site;

import dev.weir.cluster.connect.Deployed;
import dev.weir.pipeline.Pipeline;
import java.util.Map;

/**
 * A pipeline where it runs.
 *
 * @param deployed its connectors, by name
 */
public record Group(Pipeline pipeline, Map<String, Deployed> deployed) {
  public String name() {
    return pipeline.name();
  }
}
