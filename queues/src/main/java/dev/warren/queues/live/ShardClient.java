package dev.warren.queues.live;

import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session or another shard, as one shard sees it: its consumers, its credit, and the events that
 * wait to be sent to it.
 */
public final class ShardClient {
  /** Charged for each delivery's frames and bookkeeping, so that tiny messages also use credit. */
  private static final int DELIVERY_OVERHEAD_BYTES = 64;

  /**
   * Deliveries are posted in parts of this size, so that the client's event loop works in parallel.
   */
  private static final int POSTED_AT_ONCE = 256;

  /** An event that may leave once this ticket is committed. */
  private record Gated(Event event, long ticket) {}

  public final Mailbox mailbox;
  public final Map<Integer, Consumer> consumers = new HashMap<>();
  public final Map<Integer, Consumer.Window> windows = new HashMap<>();

  /** Bytes of deliveries for which the client has not yet returned credit. */
  long unsentBytes;

  private int lastDeliveryBytes;

  boolean listedAsPending;

  /** This lies far in the future while the client is attached. */
  public long detachedAtMs = Long.MAX_VALUE;

  private final ShardClients clients;
  private final Deque<Gated> events = new ArrayDeque<>(2);

  /** Receipts queue apart from the other events, so that deliveries do not wait behind a sync. */
  private final Deque<Gated> receipts = new ArrayDeque<>(2);

  private List<Consumer> blocked = new ArrayList<>(0);
  private List<Delivery> deliveries = new ArrayList<>(0);
  private List<ByteBuf> pins = new ArrayList<>(0);
  private @Nullable ByteBuf lastPinned;
  private long deliveryBytes;
  private long deliveryTicket;

  ShardClient(Mailbox mailbox, ShardClients clients) {
    this.mailbox = mailbox;
    this.clients = clients;
  }

  public Consumer subscribe(LiveQueue queue, ConsumerSpec spec) {
    Consumer.Window window = windows.computeIfAbsent(spec.channelId(), id -> new Consumer.Window());
    window.limit = spec.channelPrefetch();
    window.consumers++;
    Consumer consumer = new Consumer(this, queue, spec, window);
    consumers.put(spec.id(), consumer);
    return consumer;
  }

  /**
   * Forgets a cancelled consumer once its messages no longer count against its channel's prefetch.
   */
  public void forgetIfDone(Consumer consumer) {
    if (consumer.cancelled && consumer.held == 0 && consumers.remove(consumer.spec.id()) != null) {
      if (--consumer.window.consumers == 0) {
        windows.remove(consumer.spec.channelId());
      }
    }
  }

  public boolean hasCredit() {
    return unsentBytes < clients.creditBytes(lastDeliveryBytes);
  }

  public void block(Consumer consumer) {
    if (!consumer.blocked) {
      consumer.blocked = true;
      blocked.add(consumer);
    }
  }

  /** Retries the consumers that waited for this client's credit or for a channel's prefetch. */
  public void unblock(LiveQueues liveQueues) {
    if (blocked.isEmpty()) {
      return;
    }
    List<Consumer> woken = blocked;
    blocked = new ArrayList<>();
    // Whoever used up the credit was blocked first, and goes last.
    Collections.rotate(woken, -1);
    for (Consumer consumer : woken) {
      consumer.queue.consumers.offer(consumer);
      consumer.blocked = false;
      liveQueues.changed(consumer.queue);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Equal buffers would be those with equal content.
  public void deliver(Delivery delivery, long ticket) {
    Message message = delivery.message();
    if (message.bytes() != lastPinned) {
      lastPinned = message.bytes().retain();
      pins.add(lastPinned);
    }
    if (message.largeBody() != null) {
      pins.add(message.largeBody());
    }
    deliveries.add(delivery);
    int bytes = message.storedSize() + DELIVERY_OVERHEAD_BYTES;
    deliveryBytes += bytes;
    lastDeliveryBytes = bytes;
    deliveryTicket = Math.max(deliveryTicket, ticket);
    clients.charge(this, bytes);
    if (deliveries.size() >= POSTED_AT_ONCE && delivery.consumerId() != Delivery.NO_CONSUMER) {
      endDeliveries();
      clients.post(this);
    }
  }

  /**
   * Answers a get with whatever {@link #deliver} was given since {@link #endDeliveries}. A message
   * waits for no more than any delivery does, so not for the commit of the previous one's ack.
   */
  public void answerGet(long requestTicket, long ready) {
    long ticket = deliveries.isEmpty() ? clients.answerTicket(0) : deliveryTicket;
    events.add(new Gated(new Event.Got(requestTicket, takeDeliveries(), ready), ticket));
    clients.pending(this);
  }

  public void endDeliveries() {
    if (!deliveries.isEmpty()) {
      long ticket = deliveryTicket;
      events.add(new Gated(takeDeliveries(), ticket));
    }
  }

  private Event.Deliveries takeDeliveries() {
    Event.Deliveries taken = new Event.Deliveries(deliveries, pins, deliveryBytes);
    deliveries = new ArrayList<>();
    pins = new ArrayList<>(2);
    lastPinned = null;
    deliveryBytes = 0;
    deliveryTicket = 0;
    return taken;
  }

  public void tell(Event event) {
    tell(event, 0);
  }

  public void tell(Event event, long ticket) {
    if (event instanceof Event.Receipt) {
      receipts.add(new Gated(event, clients.receiptTicket(ticket)));
    } else {
      endDeliveries();
      events.add(new Gated(event, clients.answerTicket(ticket)));
    }
    clients.pending(this);
  }

  void abandon() {
    endDeliveries();
    events.forEach(gated -> gated.event.release());
    events.clear();
  }

  /**
   * Posts the events that are committed, and returns whether any are left. If another leader may
   * have taken over, only receipts are posted, since they stay true.
   */
  boolean post(CommitLog log) {
    long committed = log.committed();
    List<Event> ready = new ArrayList<>(2);
    while (!receipts.isEmpty() && receipts.getFirst().ticket <= committed) {
      ready.add(receipts.removeFirst().event);
    }
    while (!events.isEmpty() && events.getFirst().ticket <= committed && log.holdsLease()) {
      ready.add(events.removeFirst().event);
    }
    if (!ready.isEmpty()) {
      mailbox.post(ready);
    }
    return !receipts.isEmpty() || !events.isEmpty();
  }
}
