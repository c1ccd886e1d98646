package dev.warren.queues.lifecycle;

import dev.warren.queues.delivery.Dispatcher;
import dev.warren.queues.delivery.LinkConsumers;
import dev.warren.queues.delivery.PreparedSettlements;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.Entry;
import dev.warren.queues.stream.StreamDelivery;
import org.jspecify.annotations.Nullable;

/**
 * Adds and removes a shard's consumers, and restores those that were subscribed before a failover.
 */
public final class Subscriptions {
  private final Commits commits;
  private final LiveQueues liveQueues;
  private final StreamDelivery streamDelivery;
  private final Dispatcher dispatcher;
  private final LinkConsumers links;
  private final PreparedSettlements prepared;
  private final QueueLifecycle lifecycle;

  public Subscriptions(
      Commits commits,
      LiveQueues liveQueues,
      StreamDelivery streamDelivery,
      Dispatcher dispatcher,
      LinkConsumers links,
      PreparedSettlements prepared,
      QueueLifecycle lifecycle) {
    this.commits = commits;
    this.liveQueues = liveQueues;
    this.streamDelivery = streamDelivery;
    this.dispatcher = dispatcher;
    this.links = links;
    this.prepared = prepared;
    this.lifecycle = lifecycle;
  }

  public void restore(ShardClient client, Request.Restore request) {
    LiveQueue queue = lifecycle.find(request.queueId());
    ConsumerSpec spec = request.consumer();
    // A link is not restored. It subscribes again, and so learns its next number.
    Consumer consumer =
        queue != null && spec != null && !spec.isLink() && queue.consumers.admits(spec.exclusive())
            ? client.subscribe(queue, spec)
            : null;
    if (queue != null) {
      prepared.heldAgain(queue, request.held());
      if (!queue.isStream()) {
        holdAgain(queue, request.held(), consumer);
      }
    }
    if (consumer == null) {
      if (spec != null) {
        client.tell(new Event.Cancelled(spec.id()));
      } else if (queue != null && request.consumerId() != Delivery.NO_CONSUMER) {
        restoreDeparted(client, queue, request);
      }
      return;
    } else if (consumer.readSpec != null) {
      streamDelivery.restore(consumer, request.held());
      if (consumer.cancelled) {
        return;
      }
    }
    consumer.held = request.held().length;
    // One that holds messages was the active one, whatever the clocks of the nodes say.
    consumer.sinceMs = consumer.held > 0 ? 0 : request.sinceMs();
    consumer.window.held += consumer.held;
    admit(consumer);
  }

  /**
   * Restores a cancelled single active consumer that still holds messages, so that its successor
   * waits for it. Links are exempt.
   */
  private static void restoreDeparted(
      ShardClient client, LiveQueue queue, Request.Restore request) {
    if (queue.settings.singleActiveConsumer()
        && request.held().length > 0
        && !queue.state.isClaimed(request.held()[0])) {
      int id = request.consumerId();
      // Channels and consumers share one series of ids, so this names no real channel.
      Consumer departed =
          client.subscribe(
              queue, new ConsumerSpec(id, id, false, false, 0, 0, 0, ConsumerSpec.NO_LINK, null));
      departed.cancelled = true;
      departed.held = request.held().length;
      departed.window.held = departed.held;
      queue.consumers.awaitSettlement(departed);
    }
  }

  private static void holdAgain(LiveQueue queue, long[] ids, @Nullable Consumer holder) {
    for (long id : ids) {
      Entry entry = queue.state.find(id);
      if (entry != null && !entry.isHeld()) {
        entry.hold();
      }
      if (entry != null && queue.keyOrder != null) {
        queue.keyOrder.heldBy(entry, holder);
      }
    }
  }

  private void admit(Consumer consumer) {
    consumer.queue.consumers.add(consumer);
    lifecycle.used(consumer.queue);
    liveQueues.changed(consumer.queue);
    if (consumer.queue.leaving && consumer.linkCursor != null) {
      // What the link has under way stays in this shard, where its numbers are.
      dispatcher.repeat(consumer);
    }
    lifecycle.sendOnIfLeaving(consumer);
  }

  public void subscribe(ShardClient client, LiveQueue queue, Request.Subscribe request) {
    StreamReadSpec readSpec = request.consumer().readSpec();
    if (readSpec != null && !StreamDelivery.mayAttach(queue, readSpec)) {
      client.tell(new Event.Refused(request.ticket(), Event.Refusal.NAME_OF_ANOTHER));
      return;
    }
    Consumer former = LinkConsumers.consumerOf(queue, request.consumer().link());
    if (former != null) {
      // The link has abandoned its old connection, which this node may take much longer to notice.
      former.superseded = true;
      former.cancelAndNotify();
    }
    boolean exclusive = request.consumer().exclusive();
    if (!queue.consumers.admits(exclusive)
        || (exclusive && queue.settings.singleActiveConsumer())) {
      client.tell(new Event.Refused(request.ticket(), Event.Refusal.IN_EXCLUSIVE_USE));
      return;
    }

    if (readSpec != null && !StreamDelivery.hasRoomFor(queue, StreamCursor.nameOf(readSpec))) {
      client.tell(new Event.Refused(request.ticket(), Event.Refusal.TOO_MANY_NAMES));
      return;
    }
    Consumer consumer = client.subscribe(queue, request.consumer());
    if (readSpec == null) {
      client.tell(queue.status(request.ticket()));
    } else {
      streamDelivery.openCursor(consumer);
      streamDelivery.saveOffset(consumer);
      // Commit a named consumer's start before answering, so that no crash can lose it.
      client.tell(
          queue.status(request.ticket()), readSpec.name() == null ? 0 : commits.awaitCommit());
      streamDelivery.announcePosition(consumer, false);
    }
    if (consumer.spec.isLink()) {
      links.attach(consumer);
    }
    admit(consumer);
  }

  public void unsubscribe(ShardClient client, LiveQueue queue, Request.Unsubscribe request) {
    Consumer consumer = client.consumers.get(request.consumerId());
    if (consumer != null && !consumer.cancelled) {
      if (request.why() == Request.UnsubscribeReason.CANCELLED
          || request.why() == Request.UnsubscribeReason.WITHDRAWN) {
        links.giveUp(consumer);
      }
      consumer.cancel();
      lifecycle.used(queue);
      liveQueues.changed(queue);
      if (queue.definition.autoDelete()
          && queue.consumers.size() == 0
          && request.why() != Request.UnsubscribeReason.SHUTDOWN
          && request.why() != Request.UnsubscribeReason.WITHDRAWN) {
        lifecycle.deleteAndAnswer(client, queue, request.ticket(), null);
        return;
      }
    }
    client.tell(queue.status(request.ticket()));
  }
}
