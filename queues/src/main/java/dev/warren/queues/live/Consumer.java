package dev.warren.queues.live;

import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.Entry;
import org.jspecify.annotations.Nullable;

/** A consumer as its queue's shard sees it: what it holds, and whether it may be given more. */
public final class Consumer {
  /**
   * The cap for a prefetch of zero, since the channel has to remember every unacknowledged
   * delivery.
   */
  private static final int MAX_UNACKED = 1_000_000;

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

  // How many deliveries it has had, and may have.
  public long quotaUsed;
  public long quotaLimit = Long.MAX_VALUE;

  /** Set only for a link, whose deliveries are numbered. */
  public @Nullable LinkCursor linkCursor;

  // For a stream: what it asked to read and, once that is known, its position.
  public @Nullable StreamReadSpec readSpec;
  public @Nullable StreamCursor streamCursor;

  /**
   * When it subscribed, if that was before a failover. All others count as younger, in order of
   * arrival.
   */
  public long sinceMs = Long.MAX_VALUE;

  /** Whether its link has subscribed again. The new consumer gets what this one held. */
  public boolean superseded;

  /** Whether it is among its queue's available consumers, and its place in their round robin. */
  boolean available;

  long turn;

  /**
   * Whether its {@link ShardClient} lists it as waiting for credit or for its channel's prefetch.
   */
  boolean blocked;

  /** Whether it holds a suspected poison message, and must get nothing else. */
  public boolean isolated;

  /** Until when a suspected poison message waits for it to settle all that it holds. */
  public long awaitedUntilMs = Entry.NEVER;

  Consumer(ShardClient client, LiveQueue queue, ConsumerSpec spec, Window window) {
    this.client = client;
    this.queue = queue;
    this.spec = spec;
    this.window = window;
    this.readSpec = spec.readSpec();
    ConsumerSpec.Quota quota = spec.quota();
    if (quota != null) {
      quotaUsed = quota.used();
      quotaLimit = quota.limit();
    }
  }

  /** Ends its deliveries. It may still settle what it holds. */
  public void cancel() {
    cancelled = true;
    queue.consumers.remove(this);
    queue.links.remove(this);
    if (readSpec != null) {
      queue.stream().detach(this);
    }
    client.forgetIfDone(this);
  }

  /** Cancels it from the broker's side, and tells its client. */
  public void cancelAndNotify() {
    cancel();
    client.tell(new Event.Cancelled(spec.id()));
  }

  public boolean hasRoom() {
    return !isFull() && !isHeldBackByClient();
  }

  /**
   * As {@link #hasRoom}, but if only its client holds it back, its queue is woken when that ends.
   */
  public boolean hasRoomOrWaits() {
    if (!cancelled && isHeldBackByClient()) {
      client.block(this);
    }
    return !cancelled && hasRoom();
  }

  public boolean isFull() {
    long prefetch = spec.prefetch() == 0 ? MAX_UNACKED : spec.prefetch();
    return isolated
        || quotaUsed >= quotaLimit
        || (linkCursor != null && !linkCursor.takesNew())
        || held >= Math.min(prefetch, queue.settings.maxPrefetch());
  }

  boolean isHeldBackByClient() {
    return !client.hasCredit() || (!spec.noAck() && window.isFull());
  }
}
