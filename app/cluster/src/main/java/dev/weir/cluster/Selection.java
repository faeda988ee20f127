package dev.weir.cluster;

import dev.weir.cluster.connect.ClusterException;
import dev.weir.cluster.connect.Connect;
import dev.weir.cluster.connect.Deployed;
import dev.weir.pipeline.Nearest;
import dev.weir.pipeline.Pipeline;
import dev.weir.rows.UnreadableException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;

/**
 * Some streams of a pipeline, and the connectors that it has made for them.
 *
 * @param streams their names, whether they are in the file or have left it
 * @param readers those that they share. They are among the connectors only if no stream is named
 * @param taken the names of the pipeline's steps that connectors of others have
 */
public record Selection(
    Set<String> streams, List<Deployed> connectors, List<Deployed> readers, Set<String> taken) {
  /** With no names, all streams. {@code hasTopics} tells of a stream that has only those left. */
  public static Selection of(
      Pipeline pipeline, Connect connect, List<String> names, Predicate<String> hasTopics) {
    Map<String, Deployed> deployed = connect.connectors();
    List<Deployed> own =
        deployed.values().stream().filter(each -> each.belongsTo(pipeline.name())).toList();
    Set<String> known = new TreeSet<>();
    pipeline.streams().forEach(stream -> known.add(stream.name()));
    own.forEach(connector -> known.addAll(connector.streams()));
    names.stream().filter(hasTopics.negate()).forEach(name -> requireAmong(name, known));
    Set<String> chosen = names.isEmpty() ? known : new TreeSet<>(names);
    Set<String> taken = new TreeSet<>(deployed.keySet());
    own.forEach(connector -> taken.remove(connector.name()));
    List<Deployed> theirs =
        own.stream().filter(each -> !Collections.disjoint(chosen, each.streams())).toList();
    return new Selection(
        chosen,
        theirs.stream().filter(each -> names.isEmpty() || !each.isShared()).toList(),
        theirs.stream().filter(Deployed::isShared).toList(),
        taken);
  }

  public static void requireAmong(String stream, Collection<String> known) {
    if (!known.contains(stream)) {
      throw new ConfigException(
          "--stream: there is no stream "
              + UnreadableException.quote(stream)
              + Nearest.suggest(stream, known));
    }
  }

  public List<String> names() {
    return connectors.stream().map(Deployed::name).toList();
  }

  /** With the readers for which {@code also} holds. */
  Selection withReaders(Predicate<Deployed> also) {
    return new Selection(
        streams,
        Stream.concat(connectors.stream(), readers.stream().filter(also)).distinct().toList(),
        readers,
        taken);
  }

  /** With the readers that no other stream needs. */
  Selection withOwnReaders() {
    return withReaders(reader -> streams.containsAll(reader.streams()));
  }

  public void pause(Connect connect) {
    order(connect, Connect.Order.PAUSE);
    // One that has failed takes nothing either.
    ClusterException.requireNone(
        connect.await(names(), Set.of(Deployed.State.PAUSED, Deployed.State.FAILED)));
  }

  /** Also restarts what has failed, and the readers that the streams wait for. */
  public void resume(Connect connect) {
    withReaders(reader -> true).resumeAll(connect);
  }

  /** Starts each connector and its tasks anew. One that is paused stays so. */
  public void restart(Connect connect) {
    Selection all = withReaders(reader -> reader.state() == Deployed.State.FAILED);
    Connect.forAll(all.names(), connect::restart);
    ClusterException.requireNone(
        connect.await(
            all.names(),
            Set.of(Deployed.State.RUNNING, Deployed.State.PAUSED, Deployed.State.STOPPED)));
  }

  private void resumeAll(Connect connect) {
    order(connect, Connect.Order.RESUME);
    Connect.forAll(
        connectors.stream().filter(each -> each.state() == Deployed.State.FAILED).toList(),
        failed -> connect.restartFailed(failed.name()));
    ClusterException.requireNone(connect.await(names(), Set.of(Deployed.State.RUNNING)));
  }

  private void order(Connect connect, Connect.Order order) {
    if (connectors.isEmpty()) {
      throw new ClusterException(
          readers.isEmpty()
              ? "no connector of "
                  + String.join(", ", streams)
                  + " is on the cluster; run weir apply"
              : "there is no sink of "
                  + String.join(", ", streams)
                  + " to pause, and a MySQL reader is paused only with the whole pipeline");
    }
    Connect.forAll(names(), name -> connect.order(name, order));
  }
}
