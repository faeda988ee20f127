package dev.weir.dashboard;

import dev.weir.cluster.Wanted;
import dev.weir.cluster.connect.Deployed;
import dev.weir.dashboard.site.Group;
import dev.weir.pipeline.Pipeline;
import dev.weir.pipeline.PipelineFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Pipelines for the tests. */
public final class Pipelines {
  /** Two sources, a join and a sink. */
  public static final String SHOP =
      """
      name: shop
      streams:
        orders:
          source:
            type: files
            path: /in/orders
            schema: id int, card string, t timestamp
            transforms:
              - select: id, t
        payments:
          source: {type: kafka, topic: payments, schema: "id int, sum double, t timestamp"}
        paid:
          join:
            type: inner
            left: {stream: orders, key: [id], time: t}
            right: {stream: payments, key: [id], time: t}
            window: 1m
            select: [id, right.sum]
          sinks:
            search:
              type: elasticsearch
              connection_url: https://search.invalid
              connection_username: elastic
              connection_password: hunter2-hunter2
              index: paid
      """;

  private Pipelines() {}

  public static Pipeline read(String text) {
    return PipelineFile.submitted(Path.of("p.yaml"), text, Optional.of("broker.invalid:9092"));
  }

  /** With every connector running, but for the one that has failed. */
  public static Group deployed(Pipeline pipeline, String failed, String cause) {
    Map<String, Deployed> all = new HashMap<>();
    Wanted.connectors(pipeline)
        .forEach(
            (name, config) ->
                all.put(
                    name,
                    name.equals(failed)
                        ? new Deployed(name, config, Deployed.State.FAILED, Optional.of(cause))
                        : new Deployed(name, config, Deployed.State.RUNNING, Optional.empty())));
    return new Group(pipeline, all);
  }
}
