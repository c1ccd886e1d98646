package dev.warren.broker.publishing;

import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.trail.TrailSource;
import dev.warren.queues.trail.TrailStamp;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Stamps the messages of one channel or mesh link that pass an exchange with a trail. */
public final class TrailStamps {
  // The fields in which a stamp crosses to a mesh peer.
  private static final String ID = "id";
  private static final String TIME = "time";
  private static final String USER = "user";
  private static final String HEADER = "header";

  private static final Address NOWHERE = new Address("", Octets.EMPTY);

  private final SessionContext session;
  private final TrailStamp.Writer writer = new TrailStamp.Writer();
  private @Nullable TrailSource source;
  private long nextId = QueueDefinition.newId() >>> 1;

  public TrailStamps(SessionContext session) {
    this.session = session;
  }

  /** Returns the notes of a client's message, with a stamp if it has a key. */
  FieldTable published(
      String header, Route route, Address address, Content content, FieldTable notes) {
    if (source == null
        || !source.exchange().equals(address.exchange())
        || !source.header().equals(header)) {
      source = new TrailSource(session.user(), "", address.exchange(), header);
    }
    return stamp(source, nextId++, session.shards.publishMs(), route, address, content, notes);
  }

  /** Returns what a mesh peer needs to go on with a message's trail, if it has one. */
  public static FieldTable forPeer(Message message) {
    TrailStamp stamp = TrailStamp.of(message);
    return stamp == null
        ? FieldTable.EMPTY
        : FieldTable.builder()
            .put(ID, stamp.id())
            .put(TIME, stamp.timeMs())
            .put(USER, stamp.source().user())
            .put(HEADER, stamp.source().header())
            .build();
  }

  /**
   * Returns the notes of a peer's message. Its trail goes on if it had one there, and otherwise
   * begins here if its route has one.
   *
   * @param told what {@link #forPeer} returned at that site
   */
  public FieldTable arrived(
      String site,
      FieldTable told,
      Route route,
      Address address,
      Content content,
      FieldTable notes) {
    String header = told.text(HEADER) == null ? route.trailHeader : told.text(HEADER);
    if (header == null) {
      return notes;
    }
    String user = Objects.requireNonNullElse(told.text(USER), "");
    return stamp(
        new TrailSource(user, site, address.exchange(), header),
        Objects.requireNonNullElse(told.number(ID), nextId++),
        Objects.requireNonNullElse(told.number(TIME), session.shards.publishMs()),
        route,
        address,
        content,
        notes);
  }

  private FieldTable stamp(
      TrailSource source,
      long id,
      long timeMs,
      Route route,
      Address address,
      Content content,
      FieldTable notes) {
    Octets key = Message.keyIn(content.properties(), source.header());
    if (key == null) {
      return notes;
    }
    long keyTag = KeyHash.unsalted(key).tag();
    FieldTable stamped =
        writer.stamp(notes, source, keyTag, id, timeMs, address, content.properties());
    // Without a queue, nothing else tells the shard whose trail this is.
    return route.targets.length > 0
        ? stamped
        : Notes.withVhost(stamped, session.vhost.name(), session.vhost.id());
  }

  /** Enters a message that no queue wants in the trail, at a shard of its virtual host. */
  void unrouted(FieldTable notes) {
    if (notes.get(Notes.STAMP) != null) {
      Collection<Queue> queues = session.vhost.queues();
      Content empty = new Content().properties(BasicProperties.EMPTY);
      queues.stream()
          .filter(queue -> queue.definition().outlivesRestart())
          .findAny()
          .or(() -> queues.stream().findAny())
          .map(queue -> session.shards.publishLink(queue).batch())
          .ifPresent(
              batch ->
                  batch.add(session.blocks, NOWHERE, empty, session.nowMs(), notes, new long[0]));
    }
  }
}
