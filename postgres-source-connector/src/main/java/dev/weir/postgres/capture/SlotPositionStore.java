package dev.weir.postgres.capture;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.weir.capture.route.CapturedStreams;
import dev.weir.capture.route.TableRouter;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.server.PostgresClient;
import dev.weir.postgres.server.PostgresErrors;
import dev.weir.postgres.server.PostgresServer;
import dev.weir.postgres.server.Publication;
import dev.weir.postgres.server.ReplicationSlot;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Keeps the reader's position on its state topic, and owns the slot.
 *
 * <p>A position is stored only once Kafka has every row before it, and the slot is told only of
 * stored positions. So a slot that is ahead of the stored position has been read by someone else.
 */
public final class SlotPositionStore {
  private static final String KEY = "slot";

  private final CompactedStateTopic topic;
  private final PostgresServer server;

  /**
   * The entry on the state topic.
   *
   * @param capture random, and new with each slot, since another server's log has the same
   *     positions
   * @param publication the publication's id. A slot cannot be read with one that is younger than
   *     its position
   * @param lsn 0 while the slot is being created
   */
  record StoredSlot(
      @JsonProperty("name") String name,
      @JsonProperty("capture") int capture,
      @JsonProperty("publication") long publication,
      @JsonProperty("created_publication") boolean createdPublication,
      @JsonProperty("lsn") long lsn) {
    boolean owns(ReplicationSlot slot) {
      return slot.ours() && (lsn == 0 || slot.confirmed() <= lsn);
    }
  }

  public SlotPositionStore(CompactedStateTopic topic, PostgresServer server) {
    this.topic = topic;
    this.server = server;
  }

  StoredSlot stored() {
    return find().orElseThrow();
  }

  void advanceTo(long lsn) {
    StoredSlot old = stored();
    topic.put(
        KEY,
        new StoredSlot(
            old.name(),
            old.capture(),
            old.publication(),
            old.createdPublication(),
            Math.max(lsn, old.lsn())));
  }

  /**
   * Makes sure that the slot has every change after the stored position, and starts the streams.
   */
  TableRouter open(PostgresClient client, CapturedStreams streams) throws SQLException {
    Optional<ReplicationSlot> slot = ReplicationSlot.find(client, server.slot());
    // An earlier task may have stored more until it let go of the slot.
    topic.reload();
    Optional<StoredSlot> stored = find();
    if (slot.isPresent() && slot.get().active() && stored.isPresent()) {
      throw new SQLException(
          "another connection is reading the slot " + server.slot(), PostgresErrors.IN_USE);
    } else if (slot.isPresent()
        && stored
            .filter(own -> own.name().equals(server.slot()) && own.owns(slot.get()))
            .isEmpty()) {
      throw new ConnectException(
          "the slot %s was created or read by something else, such as this pipeline on another Kafka; set another slot_name, or if nothing needs that slot, run %s"
              .formatted(server.slot(), ReplicationSlot.dropSql(server.slot())));
    }
    Publication publication = Publication.read(client, server.publication());
    streams.findGenerations();
    if (stored.isPresent() && stored.get().lsn() != 0) {
      Optional<String> gap = gapAfter(stored.get(), slot, publication);
      if (gap.isEmpty()) {
        return streams.start(false);
      }
      streams.requireNoneStarted(gap.get());
    }
    dropOwnSlot(client);
    return create(client, streams, publication);
  }

  /** Drops the slot, and a publication that the reader created, so that the reader starts over. */
  public void dropSlot(PostgresClient client) throws SQLException {
    dropOwnSlot(client);
    Optional<StoredSlot> stored = find();
    if (stored.isPresent() && stored.get().createdPublication()) {
      String sql = "SELECT quote_ident(pubname) FROM pg_publication WHERE oid = ?::oid";
      for (String name :
          client.query(sql, row -> row.getString(1), Long.toString(stored.get().publication()))) {
        client.execute("DROP PUBLICATION " + name);
      }
    }
    topic.removeIf(KEY::equals);
  }

  private void dropOwnSlot(PostgresClient client) throws SQLException {
    Optional<StoredSlot> stored = find();
    if (stored.isPresent()
        && ReplicationSlot.find(client, stored.get().name())
            .filter(stored.get()::owns)
            .isPresent()) {
      ReplicationSlot.drop(client, stored.get().name());
    }
  }

  /** The position is stored last, so that a crash before that repeats all of this. */
  private TableRouter create(
      PostgresClient client, CapturedStreams streams, Publication publication) throws SQLException {
    if (!publication.exists()) {
      client.execute(publication.createSql());
    }
    long oid = Publication.read(client, publication.name()).oid();
    // A publication with a name of the user's may be shared, so only the default one is dropped.
    boolean created =
        server.slot().equals(publication.name())
            && (!publication.exists()
                || find()
                    .filter(old -> old.createdPublication() && old.publication() == oid)
                    .isPresent());
    topic.put(
        KEY,
        new StoredSlot(
            server.slot(),
            ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE),
            oid,
            created,
            0));
    topic.removeIf(key -> key.startsWith(TrackedTable.KEY_PREFIX));
    TableRouter router = streams.start(true);
    advanceTo(ReplicationSlot.create(client, server.slot()));
    return router;
  }

  private Optional<String> gapAfter(
      StoredSlot stored, Optional<ReplicationSlot> slot, Publication publication) {
    if (!stored.name().equals(server.slot())) {
      return Optional.of(
          "the reader's position is in the slot " + stored.name() + "; set slot_name to that");
    } else if (slot.isEmpty()) {
      return Optional.of(
          "the slot "
              + stored.name()
              + " is gone, as after a failover or an upgrade, so changes may have been missed");
    } else if (slot.get().lost()) {
      return Optional.of(
          "the server removed log that the slot "
              + stored.name()
              + " needed. Raise max_slot_wal_keep_size to keep more");
    } else if (slot.get().flushed() < stored.lsn()) {
      return Optional.of("the server lacks changes that were read already, as after a restore");
    }
    return publication.oid() == stored.publication()
        ? Optional.empty()
        : Optional.of(
            "the publication "
                + publication.name()
                + " is not the one that the slot was read with");
  }

  private Optional<StoredSlot> find() {
    return topic.get(KEY, StoredSlot.class);
  }
}
