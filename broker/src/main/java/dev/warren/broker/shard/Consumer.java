package dev.warren.broker.shard;

import dev.warren.broker.port.ConsumerSpec;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Reading;
import dev.warren.broker.queue.Entry;
import org.jspecify.annotations.Nullable;

/** One subscription, and how much more it may be given. */
final class Consumer {
  /** What "no limit" allows, since its channel has to remember each of them. */
  private static final int MOST_UNACKED = 1_000_000;

  /** The prefetch that the consumers of one channel share. */
  static final class Window {
    int limit;
    int held;
    int consumers;

    boolean isFull() {
      return limit > 0 && held >= limit;
    }
  }

  final Peer peer;
  final LiveQueue queue;
  final ConsumerSpec spec;
  final Window window;

  int held;
  boolean cancelled;

  /** Set if its deliveries are numbered. */
  LinkConsumers.@Nullable Cursor cursor;

  // For a stream: what it asks for and, once that is known, where it stands.
  @Nullable Reading reading;
  @Nullable Reader reader;

  /**
   * Set for one that outlived the last leader. The others are younger, in the order that they came.
   */
  long sinceMs = Long.MAX_VALUE;

  /** Its link has subscribed again, and is given what this one held. */
  boolean superseded;

  /** Whether it is among its queue's available consumers, and its place in their round. */
  boolean available;

  long turn;

  /** Whether it is listed with its peer as waiting for credit or for its channel's window. */
  boolean blocked;

  /** It holds a message that must be delivered alone. */
  boolean isolated;

  /** Until when {@link Suspects} waits for it to settle all that it holds. */
  long awaitedUntilMs = Entry.NEVER;

  Consumer(Peer peer, LiveQueue queue, ConsumerSpec spec, Window window) {
    this.peer = peer;
    this.queue = queue;
    this.spec = spec;
    this.window = window;
    this.reading = spec.reading();
  }

  /** Ends its deliveries. It may still settle what it holds. */
  void cancel() {
    cancelled = true;
    queue.consumers.remove(this);
    queue.links.remove(this);
    if (reading != null) {
      Readers.detach(this);
    }
    peer.forgetIfDone(this);
  }

  /** Cancels it though it did not ask for that, and tells it so. */
  void dismiss() {
    cancel();
    peer.tell(new Event.Cancelled(spec.id()));
  }

  boolean hasRoom() {
    return !isFull() && !isHeldBackByPeer();
  }

  /** As {@link #hasRoom}, but if only its peer holds it back, its queue hears when that ends. */
  boolean hasRoomOrWaits() {
    if (!cancelled && isHeldBackByPeer()) {
      peer.block(this);
    }
    return !cancelled && hasRoom();
  }

  boolean isFull() {
    long prefetch = spec.prefetch() == 0 ? MOST_UNACKED : spec.prefetch();
    return isolated
        || (cursor != null && !cursor.takesNew())
        || held >= Math.min(prefetch, queue.settings.maxPrefetch());
  }

  boolean isHeldBackByPeer() {
    return !peer.hasCredit() || (!spec.noAck() && window.isFull());
  }
}
