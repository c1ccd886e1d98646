package dev.warren.broker.consuming;

import dev.warren.broker.access.Action;
import dev.warren.broker.declaring.DirectReplies;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.policy.QueueArguments;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.DeliverySource;
import dev.warren.broker.session.Names;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.ShardLink;
import dev.warren.broker.topology.Feature;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.Request.UnsubscribeReason;
import dev.warren.queues.request.StreamReadSpec;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The consuming side of a channel: its subscriptions and gets. */
public final class Consuming {
  /**
   * The link id for a mesh peer's queue. It is fixed, whichever site connects and as whichever
   * user.
   */
  private static final long MESH_LINK = 1;

  private static final String TIMEOUT = "x-consumer-timeout";
  private static final int MAX_CONSUMERS = 100_000;

  public final DirectReplies replies;
  public final DeliveryTags deliveryTags;

  private final SessionContext session;
  private final ChannelListener listener;
  public final int channelId;
  public final Map<String, Subscription> byTag = new LinkedHashMap<>();
  private @Nullable DeliverySource lastFetched;
  public int consumerPrefetch;

  /** Whether its consumers get only as many deliveries as they have been granted. */
  public boolean usesQuotas;

  /**
   * Whether a link consumes here. It only passes messages on, so what it gives back has not failed.
   */
  private boolean servesLink;

  public Consuming(SessionContext session, int number, ChannelListener listener) {
    this.session = session;
    this.listener = listener;
    this.channelId = session.nextId();
    this.replies = new DirectReplies(session);
    this.deliveryTags = new DeliveryTags(session, number, channelId, listener);
  }

  /** As in RabbitMQ, a prefetch for later consumers also lifts the channel's own. */
  public void qos(int prefetch, boolean global) {
    boolean wholeChannel = global && session.services.rules().permits(Feature.GLOBAL_QOS);
    if (!wholeChannel) {
      consumerPrefetch = prefetch;
    }
    int limit = wholeChannel ? prefetch : 0;
    if (limit != deliveryTags.limit()) {
      deliveryTags.limit(limit);
      byTag.values().stream()
          .map(subscription -> subscription.source.link)
          .distinct()
          .forEach(link -> link.request(new Request.Limit(channelId, limit)));
    }
  }

  public String checkTag(String requested) {
    int limit = session.services.rules().counts().consumersPerChannel();
    if (byTag.containsKey(requested)) {
      throw Refusals.notAllowed("attempt to reuse consumer tag '" + requested + "'");
    } else if (byTag.size() >= limit) {
      throw Refusals.notAllowed("reached maximum (" + limit + ") of consumers per channel");
    } else if (session.consumers.size() >= MAX_CONSUMERS) {
      throw Refusals.notAllowed("a connection can have at most " + MAX_CONSUMERS + " consumers");
    }
    return requested.isEmpty() ? Names.random("amq.ctag-") : requested;
  }

  public CompletableFuture<String> subscribe(
      Queue queue, String tag, boolean noAck, boolean exclusive, FieldTable arguments) {
    StreamReadSpec readSpec =
        new StreamArguments(session, queue.definition(), arguments, deliveryTags.retriesItself)
            .read(noAck, consumerPrefetch > 0 || usesQuotas, session.services.clock().millis());
    if (deliveryTags.isClosed()) {
      return CompletableFuture.completedFuture(tag);
    }
    long priority = Objects.requireNonNullElse(integer("x-priority", arguments, queue), 0L);
    Long timeoutMs = integer(TIMEOUT, arguments, queue);
    if (timeoutMs != null && timeoutMs < 0) {
      throw QueueArguments.invalid(
          TIMEOUT, queue.definition().describe(), "{value_negative," + timeoutMs + "}");
    }
    long link = queue.isForMesh() && !noAck ? MESH_LINK : link(arguments, noAck);
    Subscription subscription =
        register(
            queue,
            link == ConsumerSpec.NO_LINK || readSpec != null
                ? session.shards.link(queue)
                : firstShardOfLink(queue),
            tag,
            new ConsumerSpec(
                0,
                channelId,
                noAck,
                exclusive,
                consumerPrefetch,
                0,
                priority,
                link,
                readSpec,
                usesQuotas || arguments.get(LinkMethod.NOTHING_NEW_ARGUMENT) != null
                    ? new ConsumerSpec.Quota(0, 0)
                    : null));
    subscription.arguments = arguments;
    subscription.source.timeoutMs = timeoutMs;
    servesLink |= subscription.spec.isLink();
    return subscribe(subscription)
        .thenApply(
            answer -> {
              if (answer instanceof Event.Refused) {
                forget(subscription);
              }
              Queues.status(answer, queue.definition());
              announce(subscription);
              return tag;
            });
  }

  private void announce(Subscription subscription) {
    subscription.announced =
        byTag.get(subscription.tag) == subscription && !isForReplies(subscription);
    if (subscription.announced) {
      session.events.consumerCreated(
          subscription.source.queue.name(),
          subscription.tag,
          channelId,
          subscription.spec,
          subscription.arguments);
    }
  }

  private void announceEnd(Subscription subscription) {
    if (subscription.announced) {
      session.events.consumerDeleted(subscription.source.queue.name(), subscription.tag, channelId);
    }
  }

  /**
   * A link goes to the shard that its queue is leaving, since what it had under way is kept there.
   * That shard sends it on once nothing is left.
   */
  private ShardLink firstShardOfLink(Queue queue) {
    QueueDefinition.Move move = queue.definition().move();
    return move == null ? session.shards.link(queue) : session.shards.link(move.from());
  }

  private Subscription register(Queue queue, ShardLink shard, String tag, ConsumerSpec wanted) {
    int id = session.nextId();
    ConsumerSpec spec = wanted.as(id).withChannelPrefetch(deliveryTags.limit());
    Subscription subscription =
        new Subscription(this, new DeliverySource(shard, queue, id), tag, spec);
    byTag.put(tag, subscription);
    session.consumers.put(id, subscription);
    session.consumersByQueue.merge(queue.id(), 1, Integer::sum);
    return subscription;
  }

  private static CompletableFuture<Event.Answer> subscribe(Subscription subscription) {
    DeliverySource source = subscription.source;
    return source.link.ask(
        ticket -> new Request.Subscribe(ticket, source.queue.id(), subscription.spec));
  }

  /** Follows a queue to its new shard. The client notices nothing. */
  void moved(Subscription old) {
    boolean wanted = byTag.get(old.tag) == old;
    forget(old);
    if (wanted) {
      Subscription next =
          register(old.source.queue, session.shards.link(old.source.queue), old.tag, old.resumed());
      next.arguments = old.arguments;
      next.announced = old.announced;
      next.source.timeoutMs = old.source.timeoutMs;
      Futures.logFailure(
          subscribe(next)
              .thenAccept(
                  answer -> {
                    if (answer instanceof Event.Refused) {
                      cancelledByQueue(next);
                    } else if (usesQuotas) {
                      // A failover would have lost a grant that came before this answer.
                      next.grant(next.quotaLimit);
                    }
                  }),
          "follow a queue that has moved");
    }
  }

  private static @Nullable Long integer(String key, FieldTable arguments, Queue queue) {
    FieldValue value = arguments.get(key);
    if (value != null && value.asLong() == null) {
      throw QueueArguments.invalid(
          key, queue.definition().describe(), QueueArguments.notAnInteger(value));
    }
    return arguments.number(key);
  }

  /**
   * Hashes a link's name together with its user's, so that nobody can take over another user's
   * link.
   */
  private long link(FieldTable arguments, boolean noAck) {
    String name = arguments.text(LinkMethod.CONSUMER_ARGUMENT);
    if (name == null || noAck) {
      return ConsumerSpec.NO_LINK;
    }
    byte[] owned = (session.principal().id() + "\0" + name).getBytes(StandardCharsets.UTF_8);
    return UUID.nameUUIDFromBytes(owned).getLeastSignificantBits();
  }

  void numbered(Event.Numbered event) {
    if (!deliveryTags.isClosed()) {
      listener.numbered(event.sender(), event.first());
    }
  }

  public CompletableFuture<Void> cancel(String tag, UnsubscribeReason why) {
    Subscription subscription = byTag.get(tag);
    return subscription == null
        ? CompletableFuture.completedFuture(null)
        : unsubscribe(subscription, why);
  }

  private CompletableFuture<Void> unsubscribe(Subscription subscription, UnsubscribeReason why) {
    DeliverySource source = subscription.source;
    byTag.remove(subscription.tag);
    announceEnd(subscription);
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

  public static boolean isForReplies(Subscription subscription) {
    return subscription.source.queue.definition().role() == QueueDefinition.Role.REPLY;
  }

  private void forget(Subscription subscription) {
    byTag.remove(subscription.tag, subscription);
    if (session.consumers.remove(subscription.source.consumerId) != null) {
      session.consumersByQueue.computeIfPresent(
          subscription.source.queue.id(), (same, count) -> count == 1 ? null : count - 1);
    }
    deliveryTags.returnHeldBack(subscription);
  }

  void cancelledByQueue(Subscription subscription) {
    boolean unexpected = byTag.get(subscription.tag) == subscription;
    forget(subscription);
    if (unexpected) {
      announceEnd(subscription);
    }
    if (unexpected && !deliveryTags.isClosed()) {
      listener.cancelled(subscription.tag);
    }
  }

  public CompletableFuture<Boolean> get(Queue queue, boolean noAck) {
    Queues.notAStream(queue, "basic.get");
    ShardLink link = session.shards.link(queue);
    if (lastFetched == null || lastFetched.queue != queue || lastFetched.link != link) {
      lastFetched = new DeliverySource(link, queue, Delivery.NO_CONSUMER);
    }
    DeliverySource source = lastFetched;
    return link.ask(ticket -> new Request.Get(ticket, queue.id(), noAck))
        .thenApply(
            answer -> {
              if (!(answer instanceof Event.Got got)) {
                throw Refusals.noQueue(session.vhost.name(), queue.name());
              }
              List<Delivery> found = got.deliveries().list();
              found.forEach(delivery -> deliveryTags.fetched(source, delivery, noAck, got.ready()));
              deliveryTags.tally.add(Count.GET_EMPTY, found.isEmpty() ? 1 : 0);
              return !found.isEmpty();
            });
  }

  public void recheckAccess() {
    for (Subscription subscription : byTag.values()) {
      if (subscription.source.queue.isForMesh()) {
        Queues.checkMeshConsumer(session, subscription.source.queue.name());
      } else if (!isForReplies(subscription)) {
        session.access.checkQueue(Action.READ, subscription.source.queue.name());
      }
    }
  }

  /**
   * Cancels the consumers before it requeues what they held, so that all of it goes to someone
   * else.
   */
  public CompletableFuture<Void> close(boolean shutdown) {
    deliveryTags.close();
    UnsubscribeReason why = shutdown ? UnsubscribeReason.SHUTDOWN : UnsubscribeReason.CLOSED;
    return Futures.all(List.copyOf(byTag.values()).stream().map(s -> unsubscribe(s, why)).toList())
        .whenComplete((done, failure) -> deliveryTags.giveBackAll(shutdown || servesLink));
  }
}
