package dev.weir.dashboard.site;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.weir.cluster.connect.ClusterException;
import dev.weir.cluster.connect.Deployed;
import dev.weir.pipeline.Pipeline;
import dev.weir.pipeline.StepName;
import dev.weir.pipeline.StepType;
import dev.weir.reports.KafkaAccess;
import dev.weir.runner.Controls;
import dev.weir.runner.RunException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.errors.InterruptException;

/** The one pipeline that this process runs. */
public record RunSite(Controls run) implements Site {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  public String name() {
    return "This run";
  }

  @Override
  public boolean isCluster() {
    return false;
  }

  /** A bounded run stops its sources itself, and a resumed one would read past its end. */
  @Override
  public boolean takesOrders() {
    return !run.isBounded();
  }

  @Override
  public List<Group> groups() {
    Map<String, Deployed> deployed = new HashMap<>();
    for (Pipeline.Step step : run.pipeline().steps()) {
      if (step.type() != StepType.KAFKA_SOURCE) {
        deployed.put(
            step.name(),
            Deployed.of(
                step.name(),
                JSON.valueToTree(
                    Map.of("info", Map.of("config", step.options()), "status", run.status(step)))));
      }
    }
    return List.of(new Group(run.pipeline(), deployed));
  }

  @Override
  public Optional<KafkaAccess> kafka(List<Group> groups) {
    return Optional.of(run.kafka());
  }

  @Override
  public void order(Pipeline pipeline, Optional<String> stream, Order order) {
    for (Pipeline.Step step : pipeline.steps()) {
      if (step.type() == StepType.KAFKA_SOURCE
          || !stream.map(StepName.of(step.name()).stream()::equals).orElse(true)) {
        continue;
      }
      try {
        if (order == Order.RESTART) {
          run.restart(step);
        } else {
          run.setPaused(step, order == Order.PAUSE);
        }
      } catch (RunException e) {
        throw new ClusterException(String.valueOf(e.getMessage()), e);
      } catch (InterruptedException e) {
        throw new InterruptException(e);
      }
    }
  }

  @Override
  public Optional<Submissions> submissions() {
    return Optional.empty();
  }
}
