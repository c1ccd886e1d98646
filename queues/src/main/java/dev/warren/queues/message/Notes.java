package dev.warren.queues.message;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a message's notes: fields that the broker stores with it and consumers never see. The
 * keys are stored, so never change one.
 */
public final class Notes {
  /** The routing keys of the BCC header, which consumers must not see. */
  public static final String BCC = "bcc";

  /**
   * For each mesh peer, the exchanges at which the message enters that site, unless its address
   * names them.
   */
  public static final String MESH = "mesh";

  /** Set once a dead-letter routing key has replaced its keys: its CC header no longer routes. */
  public static final String REKEYED = "rekeyed";

  /** The queues that it was dead-lettered from since a client last published or rejected it. */
  public static final String TRAIL = "trail";

  /** In an outbox: the ids of the queues that it is bound for. */
  public static final String QUEUES = "queues";

  /** In an outbox: the name of the shard that holds those queues. */
  public static final String SHARD = "shard";

  /** In an outbox: the id of a moving queue whose backlog it must not overtake. */
  public static final String MOVING_QUEUE = "moving-queue";

  /** In an outbox: set if it must be parked when a queue refuses it. */
  public static final String PARK_IF_REFUSED = "park";

  /** In an outbox: set if capacity was reserved for it, so that no queue may refuse it. */
  public static final String ADMITTED = "admitted";

  /** In an outbox: the transaction that must hear of it if a queue refuses it. */
  public static final String TRANSACTION = "transaction";

  /** On a letter without content: the transaction whose prepared settlements take effect. */
  public static final String COMMITTED = "committed";

  /** On the way to being parked, or on an event that no queue wants: its virtual host. */
  public static final String VHOST = "vhost";

  /** With {@link #VHOST}: the id that tells it from a later one of the same name. */
  public static final String VHOST_ID = "vhost-id";

  /** On the way to a queue's new shard: its deadline and failed deliveries. */
  public static final String MOVED = "moved";

  /** Set when an operator has sent it again, so that its id does not make it a duplicate. */
  public static final String RESENT = "resent";

  /**
   * Set if a mesh peer took it while this site delayed it, so it is not parked for lack of a route.
   */
  public static final String CROSSED = "crossed";

  /** On a parked message: the delayed exchange that it had already reached. */
  public static final String RELEASED_FROM = "released-from";

  /** On a parked message: the mesh peer that it came from, or "" if it was published here. */
  public static final String PEER = "peer";

  /** Identifies the event for the trail of its key. The name is short, since every event has it. */
  public static final String STAMP = "t";

  /** On a message that has been sent on: when it was first published. */
  public static final String PUBLISHED = "published";

  /** On a dead letter, and on a delivery: its failures so far, as AMQP 1.0 counts them. */
  public static final String FAILURES = "failures";

  /** On a dead letter: the {@link DeathTimes}. */
  public static final String DEATHS = "deaths";

  private Notes() {}

  public static FieldTable withVhost(FieldTable notes, String name, long id) {
    return notes.with(VHOST, FieldValue.of(name)).with(VHOST_ID, FieldValue.of(id));
  }

  /** Format version 1 has no such note, and its virtual hosts have the id 0. */
  public static long vhostId(FieldTable notes) {
    return Objects.requireNonNullElse(notes.number(VHOST_ID), 0L);
  }

  public static long failures(FieldTable notes) {
    return Objects.requireNonNullElse(notes.number(FAILURES), 0L);
  }

  public static FieldTable withMoreFailures(FieldTable notes, int more) {
    return more == 0 ? notes : notes.with(FAILURES, FieldValue.of(failures(notes) + more));
  }

  /** A stored message's routing key, then its CC and BCC keys. */
  public static List<String> routingKeys(
      Address address, PropertiesView properties, FieldTable notes) {
    List<String> keys = new ArrayList<>(List.of(address.routingKey().text()));
    keys.addAll(copyKeys(properties, notes));
    keys.addAll(texts(notes.get(BCC)));
    return keys;
  }

  /** Returns the keys in a stored message's CC header, unless dead-lettering has replaced them. */
  public static List<String> copyKeys(PropertiesView properties, FieldTable notes) {
    return notes.get(REKEYED) == null ? texts(properties.header("CC")) : List.of();
  }

  /** The strings in an array; none if the value is anything else. */
  public static List<String> texts(@Nullable FieldValue value) {
    return value instanceof FieldValue.Array array
        ? array.values().stream().map(FieldValue::asText).filter(Objects::nonNull).toList()
        : List.of();
  }

  public static FieldValue array(List<String> texts) {
    return new FieldValue.Array(texts.stream().map(FieldValue::of).toList());
  }
}
