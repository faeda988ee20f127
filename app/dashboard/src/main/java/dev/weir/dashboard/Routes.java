package dev.weir.dashboard;

import com.fasterxml.jackson.databind.JsonNode;
import dev.weir.cluster.connect.ClusterException;
import dev.weir.dashboard.metrics.Metrics;
import dev.weir.dashboard.site.Site;
import dev.weir.dashboard.site.Submissions;
import dev.weir.dashboard.stream.StreamView;
import dev.weir.dashboard.view.GroupView;
import dev.weir.dashboard.view.Lineage;
import dev.weir.dashboard.view.Overview;
import dev.weir.dashboard.watch.Link;
import dev.weir.dashboard.watch.Monitor;
import dev.weir.dashboard.watch.Snapshot;
import dev.weir.dashboard.web.Call;
import dev.weir.dashboard.web.Refusal;
import dev.weir.dashboard.web.Reply;
import dev.weir.pipeline.Pipeline;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** What each path answers. Those under {@code /api} are the page's own, and change with it. */
final class Routes implements AutoCloseable {
  private static final Pattern GROUP =
      Pattern.compile("/api/groups/([\\w-]+)(?:/streams/([\\w-]+))?(?:/(pause|resume|restart))?");

  private final Site site;
  private final Monitor monitor;
  private final Lineage lineage = new Lineage();
  private final Link details = new Link();

  /** Two changes at once could each spoil the other's plan. */
  private final Object changing = new Object();

  Routes(Site site) {
    this.site = site;
    monitor = new Monitor(site);
  }

  Reply metrics(Call call) {
    if (!call.method().equals("GET") || !call.path().equals("/metrics")) {
      throw new Refusal(404, "there is nothing here; the figures are at GET /metrics");
    }
    return new Reply(200, Metrics.CONTENT_TYPE, Metrics.of(monitor.now(), site.isCluster()));
  }

  Reply page(Call call) {
    Matcher path = GROUP.matcher(call.path());
    if (path.matches() && call.method().equals(path.group(3) == null ? "GET" : "POST")) {
      return group(path.group(1), Optional.ofNullable(path.group(2)), path.group(3));
    }
    return switch (call.method() + " " + call.path()) {
      case "GET /api/overview" -> Reply.json(Overview.of(site, monitor.now()));
      case "POST /api/check" -> Reply.json(submissions().check(text(call.json(), "text")));
      case "POST /api/plan" -> {
        String text = text(call.json(), "text");
        requireAnswering(true);
        yield Reply.json(submissions().plan(text));
      }
      case "POST /api/apply" -> {
        JsonNode body = call.json();
        requireAnswering(true);
        yield change(() -> submissions().apply(text(body, "text"), text(body, "seal")));
      }
      default -> metrics(call);
    };
  }

  @Override
  public void close() {
    monitor.close();
    details.close();
  }

  private Reply group(String name, Optional<String> streamName, @Nullable String order) {
    Snapshot.Watched watched =
        monitor.now().group(name).orElseThrow(() -> new Refusal(404, "there is no group " + name));
    Pipeline pipeline = watched.group().pipeline();
    Optional<Pipeline.DataStream> stream = streamName.map(given -> streamOf(pipeline, given));
    try {
      if (order != null) {
        return order(pipeline, streamName, Site.Order.valueOf(order.toUpperCase(Locale.ROOT)));
      } else if (stream.isEmpty()) {
        return Reply.json(GroupView.of(watched, lineage));
      }
      return Reply.json(
          details.with(
              monitor.kafka().orElseThrow(() -> new Refusal(503, "Kafka has not answered")),
              (topics, reader) -> StreamView.read(pipeline, stream.get(), topics, reader)));
    } catch (ClusterException | KafkaException e) {
      throw new Refusal(502, pipeline.redactor().clean(String.valueOf(e.getMessage())));
    }
  }

  private Reply order(Pipeline pipeline, Optional<String> stream, Site.Order order) {
    if (!site.takesOrders()) {
      throw new Refusal(409, "a bounded run cannot be paused, resumed or restarted");
    }
    requireAnswering(false);
    return change(
        () -> {
          site.order(pipeline, stream, order);
          return Map.of();
        });
  }

  private Reply change(Supplier<Object> work) {
    synchronized (changing) {
      Reply reply = Reply.json(work.get());
      monitor.refresh();
      return reply;
    }
  }

  /** The clients would try for minutes. A file may name brokers where none are known yet. */
  private void requireAnswering(boolean kafkaToo) {
    Snapshot now = monitor.now();
    now.site()
        .fault()
        .or(() -> now.kafka().fault().filter(fault -> kafkaToo && fault.endsWith("not answer")))
        .ifPresent(
            fault -> {
              throw new Refusal(503, fault);
            });
  }

  private Submissions submissions() {
    return site.submissions()
        .orElseThrow(
            () -> new Refusal(409, "a run keeps its file; edit that, and start the run again"));
  }

  private static Pipeline.DataStream streamOf(Pipeline pipeline, String name) {
    return pipeline.streams().stream()
        .filter(stream -> stream.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new Refusal(404, pipeline.name() + " has no stream " + name));
  }

  private static String text(JsonNode body, String field) {
    if (!body.path(field).isTextual()) {
      throw new Refusal(400, "the request needs " + field + ", as a string");
    }
    return body.path(field).asText();
  }
}
