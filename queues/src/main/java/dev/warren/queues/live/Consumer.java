package dev.warren.queues.live;

import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.Entry;
import org.jspecify.annotations.Nullable;

/** One subscription, and how much more it may be given. */
public final class Consumer {
  /** What "no limit" allows, since its channel has to remember each of them. */
  private static final int MOST_UNACKED = 1_000_000;

  /** The prefetch that the consumers of one channel share. */
  public static final class Window {
    public int limit;
    public int held;
    int consumers;

    public boolean isFull() {
      return limit > 0 && held >= limit;
    }
  }

  public final ShardClient client;
  public final LiveQueue queue;
  public final ConsumerSpec spec;
  public final Window window;

  public int held;
  public boolean cancelled;

  /** Set if its deliveries are numbered. */
  public @Nullable LinkCursor cursor;

  // For a stream: what it asks for and, once that is known, where it stands.
  public @Nullable StreamReadSpec reading;
  public @Nullable StreamCursor position;

  /**
   * Set for one that outlived the last leader. The others are younger, in the order that they came.
   */
  public long sinceMs = Long.MAX_VALUE;

  /** Its link has subscribed again, and is given what this one held. */
  public boolean superseded;

  /** Whether it is among its queue's available consumers, and its place in their round. */
  boolean available;

  long turn;

  /** Whether it is listed with its peer as waiting for credit or for its channel's window. */
  boolean blocked;

  /** It holds a message that must be delivered alone. */
  public boolean isolated;

  /** Until when the queue waits, with a suspect message, for it to settle all that it holds. */
  public long awaitedUntilMs = Entry.NEVER;

  Consumer(ShardClient client, LiveQueue queue, ConsumerSpec spec, Window window) {
    this.client = client;
    this.queue = queue;
    this.spec = spec;
    this.window = window;
    this.reading = spec.reading();
  }

  /** Ends its deliveries. It may still settle what it holds. */
  public void cancel() {
    cancelled = true;
    queue.consumers.remove(this);
    queue.links.remove(this);
    if (reading != null) {
      queue.stream().detach(this);
    }
    client.forgetIfDone(this);
  }

  /** Cancels it though it did not ask for that, and tells it so. */
  public void dismiss() {
    cancel();
    client.tell(new Event.Cancelled(spec.id()));
  }

  public boolean hasRoom() {
    return !isFull() && !isHeldBackByPeer();
  }

  /** As {@link #hasRoom}, but if only its peer holds it back, its queue hears when that ends. */
  public boolean hasRoomOrWaits() {
    if (!cancelled && isHeldBackByPeer()) {
      client.block(this);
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
    return !client.hasCredit() || (!spec.noAck() && window.isFull());
  }
}
