package dev.warren.broker.client;

import dev.warren.broker.access.Action;
import dev.warren.broker.counting.Count;
import dev.warren.broker.policy.QueueArguments;
import dev.warren.broker.port.ConsumerSpec;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Reading;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Request.Departure;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The consuming side of a channel: its subscriptions and gets. */
final class Inbound {
  /** A peer's queue has one link, whichever site dials and as whichever user. */
  private static final long MESH_LINK = 1;

  private static final int MOST_CONSUMERS = 100_000;

  final DirectReplies replies;
  final Handout handout;

  private final Session session;
  private final ChannelListener listener;
  private final int channelId;
  final Map<String, Subscription> byTag = new LinkedHashMap<>();
  private @Nullable Source lastFetched;
  int consumerPrefetch;

  /** A link only passes messages on, so what it gives back has not failed. */
  private boolean servesLink;

  Inbound(Session session, int number, ChannelListener listener) {
    this.session = session;
    this.listener = listener;
    this.channelId = session.nextId();
    this.replies = new DirectReplies(session);
    this.handout = new Handout(session, number, listener);
  }

  /** As in RabbitMQ, a prefetch for later consumers also lifts the channel's own. */
  void qos(int prefetch, boolean wholeChannel) {
    if (!wholeChannel) {
      consumerPrefetch = prefetch;
    }
    int limit = wholeChannel ? prefetch : 0;
    if (limit != handout.limit()) {
      handout.limit(limit);
      byTag.values().stream()
          .map(subscription -> subscription.source.link)
          .distinct()
          .forEach(link -> link.request(new Request.Limit(channelId, limit)));
    }
  }

  String checkTag(String requested) {
    if (byTag.containsKey(requested)) {
      throw Refusals.notAllowed("attempt to reuse consumer tag '" + requested + "'");
    } else if (session.subscriptions.size() >= MOST_CONSUMERS) {
      throw Refusals.notAllowed("a connection can have at most " + MOST_CONSUMERS + " consumers");
    }
    return requested.isEmpty() ? Names.random("amq.ctag-") : requested;
  }

  CompletableFuture<String> subscribe(
      Queue queue, String tag, boolean noAck, boolean exclusive, FieldTable arguments) {
    Reading reading =
        new ReadingArguments(session, queue.definition(), arguments, handout.retriesItself)
            .read(noAck, consumerPrefetch, session.services.clock().millis());
    if (handout.isClosed()) {
      return CompletableFuture.completedFuture(tag);
    }
    long priority = priority(arguments, queue.definition());
    long link = queue.isForMesh() && !noAck ? MESH_LINK : link(arguments, noAck);
    Subscription subscription =
        register(
            queue,
            tag,
            new ConsumerSpec(
                0, channelId, noAck, exclusive, consumerPrefetch, 0, priority, link, reading));
    subscription.arguments = arguments;
    servesLink |= subscription.spec.isLink();
    return subscribe(subscription)
        .thenApply(
            answer -> {
              if (answer instanceof Event.Refused) {
                forget(subscription);
              }
              Queues.status(answer, queue.definition());
              return tag;
            });
  }

  private Subscription register(Queue queue, String tag, ConsumerSpec wanted) {
    int id = session.nextId();
    ConsumerSpec spec = wanted.as(id).withChannelPrefetch(handout.limit());
    Subscription subscription =
        new Subscription(this, new Source(session.link(queue), queue, id), tag, spec);
    byTag.put(tag, subscription);
    session.subscriptions.put(id, subscription);
    return subscription;
  }

  private static CompletableFuture<Event.Answer> subscribe(Subscription subscription) {
    Source source = subscription.source;
    return source.link.ask(
        ticket -> new Request.Subscribe(ticket, source.queue.id(), subscription.spec));
  }

  /** Follows a queue to its new shard. The client notices nothing. */
  void moved(Subscription old) {
    boolean wanted = byTag.get(old.tag) == old;
    forget(old);
    if (wanted) {
      Subscription next = register(old.source.queue, old.tag, old.spec.withReading(old.reading));
      next.arguments = old.arguments;
      var unused =
          subscribe(next)
              .thenAccept(
                  answer -> {
                    if (answer instanceof Event.Refused) {
                      cancelledByQueue(next);
                    }
                  });
    }
  }

  private static long priority(FieldTable arguments, QueueDefinition queue) {
    FieldValue value = arguments.get("x-priority");
    if (value == null) {
      return 0;
    }
    Long priority = value.asLong();
    if (priority == null) {
      throw QueueArguments.invalid(
          "x-priority", queue.describe(), QueueArguments.notAnInteger(value));
    }
    return priority;
  }

  /** A link's name is its user's own, so nobody can take over another's. */
  private long link(FieldTable arguments, boolean noAck) {
    String name = arguments.text(LinkMethod.CONSUMER_ARGUMENT);
    if (name == null || noAck) {
      return ConsumerSpec.NO_LINK;
    }
    byte[] owned = (session.user() + "\0" + name).getBytes(StandardCharsets.UTF_8);
    return UUID.nameUUIDFromBytes(owned).getLeastSignificantBits();
  }

  void numbered(Event.Numbered event) {
    if (!handout.isClosed()) {
      listener.numbered(event.sender(), event.first());
    }
  }

  CompletableFuture<Void> cancel(String tag, Departure why) {
    Subscription subscription = byTag.get(tag);
    return subscription == null
        ? CompletableFuture.completedFuture(null)
        : unsubscribe(subscription, why);
  }

  private CompletableFuture<Void> unsubscribe(Subscription subscription, Departure why) {
    Source source = subscription.source;
    byTag.remove(subscription.tag);
    return source
        .link
        .ask(ticket -> new Request.Unsubscribe(ticket, source.queue.id(), source.consumerId, why))
        .thenCompose(
            answer -> {
              forget(subscription);
              return isForReplies(subscription)
                  ? replies.close()
                  : CompletableFuture.completedFuture(null);
            });
  }

  static boolean isForReplies(Subscription subscription) {
    return subscription.source.queue.definition().role() == QueueDefinition.Role.REPLY;
  }

  private void forget(Subscription subscription) {
    byTag.remove(subscription.tag, subscription);
    session.subscriptions.remove(subscription.source.consumerId);
    handout.returnHeldBack(subscription);
  }

  void cancelledByQueue(Subscription subscription) {
    boolean unexpected = byTag.get(subscription.tag) == subscription;
    forget(subscription);
    if (unexpected && !handout.isClosed()) {
      listener.cancelled(subscription.tag);
    }
  }

  void deliver(Subscription subscription, Delivery delivery) {
    handout.deliver(subscription, delivery);
  }

  CompletableFuture<Boolean> get(Queue queue, boolean noAck) {
    Queues.notAStream(queue, "basic.get");
    ShardLink link = session.link(queue);
    if (lastFetched == null || lastFetched.queue != queue || lastFetched.link != link) {
      lastFetched = new Source(link, queue, Delivery.NO_CONSUMER);
    }
    Source source = lastFetched;
    return link.ask(ticket -> new Request.Get(ticket, queue.id(), noAck))
        .thenApply(
            answer -> {
              if (!(answer instanceof Event.Got got)) {
                throw Refusals.noQueue(session.vhost.name(), queue.name());
              }
              List<Delivery> found = got.deliveries().list();
              found.forEach(delivery -> handout.fetched(source, delivery, noAck, got.ready()));
              handout.tally.add(Count.GET_EMPTY, found.isEmpty() ? 1 : 0);
              return !found.isEmpty();
            });
  }

  void recheckAccess() {
    for (Subscription subscription : byTag.values()) {
      if (subscription.source.queue.isForMesh()) {
        session.mesh().checkMayConsume(subscription.source.queue.name());
      } else if (!isForReplies(subscription)) {
        session.access.checkQueue(Action.READ, subscription.source.queue.name());
      }
    }
  }

  /** Consumers leave first, so that what they held comes back together and to someone else. */
  CompletableFuture<Void> close(boolean shutdown) {
    handout.close();
    Departure why = shutdown ? Departure.SHUTDOWN : Departure.CLOSED;
    return Session.all(List.copyOf(byTag.values()).stream().map(s -> unsubscribe(s, why)).toList())
        .whenComplete((done, failure) -> handout.giveBackAll(shutdown || servesLink));
  }
}
