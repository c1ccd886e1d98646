package dev.warren.queues.live;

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

/** A session, or another shard, as one shard sees it: its consumers and its unsent events. */
public final class ShardClient {
  /** Covers a delivery's frames and bookkeeping, so that tiny messages are not free. */
  private static final int DELIVERY_OVERHEAD_BYTES = 64;

  /**
   * A long run of deliveries leaves in parts, so that its event loop works while the shard does.
   */
  private static final int POSTED_AT_ONCE = 256;

  /** An event that may leave once this ticket is committed. */
  private record Gated(Event event, long ticket) {}

  public final Mailbox mailbox;
  public final Map<Integer, Consumer> consumers = new HashMap<>();
  public final Map<Integer, Consumer.Window> windows = new HashMap<>();

  /** Delivered and not yet credited. */
  long unsentBytes;

  boolean listedAsPending;

  /** Far in the future while it is attached. */
  public long detachedAtMs = Long.MAX_VALUE;

  private final ShardClients clients;
  private final Deque<Gated> events = new ArrayDeque<>(2);

  /** Apart from the other events, so that deliveries do not wait behind a sync. */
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

  /** A cancelled consumer is remembered for as long as its messages count against its channel. */
  public void forgetIfDone(Consumer consumer) {
    if (consumer.cancelled && consumer.held == 0 && consumers.remove(consumer.spec.id()) != null) {
      if (--consumer.window.consumers == 0) {
        windows.remove(consumer.spec.channelId());
      }
    }
  }

  public boolean hasCredit() {
    return unsentBytes < clients.creditBytes();
  }

  public void block(Consumer consumer) {
    if (!consumer.blocked) {
      consumer.blocked = true;
      blocked.add(consumer);
    }
  }

  /** Gives the consumers that waited on this peer another try. */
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
    deliveryTicket = Math.max(deliveryTicket, ticket);
    clients.charge(this, bytes);
    if (deliveries.size() >= POSTED_AT_ONCE && delivery.consumerId() != Delivery.NO_CONSUMER) {
      endDeliveries();
      clients.post(this);
    }
  }

  /** Answers a get with whatever {@link #deliver} was given since {@link #endDeliveries}. */
  public void got(long requestTicket, long ready) {
    long ticket = deliveryTicket;
    tell(new Event.Got(requestTicket, takeDeliveries(), ready), ticket);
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
   * Posts what is committed, and returns whether anything is left.
   *
   * @param leads false if another leader may have delivered or changed anything since. A receipt is
   *     true all the same.
   */
  boolean post(long committed, boolean leads) {
    List<Event> ready = new ArrayList<>(2);
    while (!receipts.isEmpty() && receipts.getFirst().ticket <= committed) {
      ready.add(receipts.removeFirst().event);
    }
    while (leads && !events.isEmpty() && events.getFirst().ticket <= committed) {
      ready.add(events.removeFirst().event);
    }
    if (!ready.isEmpty()) {
      mailbox.post(ready);
    }
    return !receipts.isEmpty() || !events.isEmpty();
  }
}
