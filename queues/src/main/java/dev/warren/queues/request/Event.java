package dev.warren.queues.request;

import dev.warren.codec.Octets;
import dev.warren.codec.record.Tag;
import dev.warren.queues.report.QueueReport;
import dev.warren.queues.report.VhostReport;
import dev.warren.queues.state.FeedCursor;
import dev.warren.queues.state.Sweeps;
import dev.warren.queues.state.Transit;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailUsage;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a shard sends to a session or to another shard: answers, deliveries and notices. Apart from
 * receipts, events arrive in the order that they arose.
 *
 * <p>Nodes exchange these under their Java names, so one that is renamed keeps its old name as a
 * {@link Tag}.
 */
public sealed interface Event {
  /** Releases its buffers. */
  default void release() {}

  /**
   * The reply to a request, with that request's ticket. An answer to a {@link Request.Once} is
   * stored, so it needs tags.
   */
  sealed interface Answer extends Event {
    long ticket();
  }

  /**
   * The answer to a publish.
   *
   * @param refused the messages, by index in the batch, that some queue did not take
   */
  record Receipt(long ticket, List<Integer> refused) implements Answer {}

  /**
   * A queue's counts.
   *
   * @param ready for a purge or delete, how many were ready before it
   */
  @Tag("Status")
  record Status(
      @Tag("ticket") long ticket,
      @Tag("ready") long ready,
      @Tag("unacked") long unacked,
      @Tag("consumers") int consumers)
      implements Answer {}

  /**
   * The answer to a get: one delivery or none.
   *
   * @param ready how many messages are left
   */
  record Got(long ticket, Deliveries deliveries, long ready) implements Answer {
    @Override
    public void release() {
      deliveries.release();
    }
  }

  /**
   * The answer to a browse or a look-up. It uses no credit.
   *
   * @param states one for each delivery
   * @param ends for each priority, the id that the next message will get
   * @param total how many messages the queue has
   */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  @Tag("Seen")
  record Browsed(
      long ticket,
      Deliveries deliveries,
      List<MessageState> states,
      long[] ends,
      long total,
      long ready,
      boolean more)
      implements Answer {
    public Browsed showing(Deliveries others) {
      return new Browsed(ticket, others, states, ends, total, ready, more);
    }

    @Override
    public void release() {
      deliveries.release();
    }
  }

  enum MessageState {
    READY,
    UNACKED,
    /** It is not delivered until its backoff ends. */
    WAITING
  }

  /**
   * The answer to a drain.
   *
   * @param available how many messages are still ready
   * @param exhausted whether the consumer would have got no more with a larger quota, or with more
   *     time
   */
  record Drained(long ticket, long available, boolean exhausted) implements Answer {}

  /** Answers a {@link Request.Annotate}, with why the headers were not stored if they were not. */
  record Annotated(long ticket, @Nullable String refusal) implements Answer {}

  record Surveyed(long ticket, String shard, List<VhostReport> vhosts, List<QueueReport> queues)
      implements Answer {}

  record TrailFound(long ticket, String shard, Trail trail) implements Answer {}

  record TrailMeasured(long ticket, TrailUsage usage) implements Answer {}

  /** A queue's single active consumer, or {@link Delivery#NO_CONSUMER} if it is not the asker's. */
  @Tag("Active")
  record ActiveConsumer(long ticket, int consumerId) implements Answer {}

  /** Whether a consumer of ordinary priority has room for a message, and the queue has none. */
  @Tag("Idle")
  record IdleConsumer(long ticket, boolean anyone) implements Answer {}

  /**
   * A stream's offsets, size and named consumers.
   *
   * @param first the offset of its oldest record, or {@code next} if it has none
   * @param retainedFrom below this offset it has only the newest record of each key
   * @param sought for each time that was asked about, the first offset at or after it
   */
  record Stream(
      long ticket,
      long first,
      long next,
      long retainedFrom,
      long records,
      long keys,
      long firstTimeMs,
      long lastTimeMs,
      List<NamedConsumer> consumers,
      List<Long> sought)
      implements Answer {}

  /**
   * A named consumer of a stream, and the offset at which it resumes.
   *
   * @param owner null until a user has attached under the name
   * @param missed how many records retention has removed before it read them
   */
  @Tag("Place")
  record NamedConsumer(
      String name, long next, boolean attached, @Nullable String owner, long missed) {}

  /**
   * How far a replay has come.
   *
   * @param obstacle why it stopped short, if it did
   */
  @Tag("Replayed")
  record Replayed(
      @Tag("ticket") long ticket,
      @Tag("next") long next,
      @Tag("copied") long copied,
      @Tag("obstacle") @Nullable Obstacle obstacle)
      implements Answer {}

  /**
   * What a transfer has done with the first {@link #tried} of its messages.
   *
   * @param obstacle why it could do nothing with the next, if that is so
   */
  @Tag("Transferred")
  record Transferred(
      @Tag("ticket") long ticket,
      @Tag("done") int done,
      @Tag("held") int held,
      @Tag("gone") int gone,
      @Tag("tooLarge") int tooLarge,
      @Tag("obstacle") @Nullable Obstacle obstacle)
      implements Answer {
    public int tried() {
      return done + held + gone + tooLarge;
    }
  }

  /** The capacity that was reserved. It is unlimited if the queue currently takes anything. */
  record Reserved(long ticket, @Tag("room") Capacity capacity) implements Answer {}

  enum Obstacle {
    /** The disk or the outbox to the target is full for now. */
    @Tag("BUSY")
    BUSY,
    @Tag("FULL")
    FULL,
    @Tag("TOO_LARGE")
    TOO_LARGE,
    @Tag("TARGET_GONE")
    TARGET_GONE
  }

  /**
   * The answer to an erasure: the key's records can no longer be read.
   *
   * @param number of this erasure among the shard's
   */
  record Erased(long ticket, long records, long number) implements Answer {}

  record Cursors(long ticket, List<FeedCursor> cursors) implements Answer {}

  /**
   * A feed's batch.
   *
   * @param whole whether it brings the standby up to {@code atMs}
   * @param settled whether the shard has stopped serving, and has no letter under way
   * @param atMs when it was read. No other leader had gone further by then, since an answer leaves
   *     only under a lease
   * @param absent the queues that were to be added and are not, or no longer, in this shard
   */
  record Exported(
      long ticket,
      Octets batch,
      boolean whole,
      boolean settled,
      long atMs,
      Transit transit,
      List<Long> absent)
      implements Answer {}

  /**
   * The answer to an import.
   *
   * @param taken false if the disk has no room for the batch
   * @param held whether it has put something off until a release
   * @param erasures how many the standby's shard has had
   */
  record Imported(long ticket, boolean taken, boolean held, long erasures) implements Answer {}

  /** The answer to a sweep, with the outcome for each of its erasures. */
  record Swept(long ticket, List<Sweeps.Sweep> sweeps) implements Answer {}

  @Tag("Refused")
  record Refused(@Tag("ticket") long ticket, @Tag("why") Refusal why) implements Answer {}

  enum Refusal {
    @Tag("GONE")
    GONE,
    @Tag("IN_USE")
    IN_USE,
    @Tag("NOT_EMPTY")
    NOT_EMPTY,
    @Tag("IN_EXCLUSIVE_USE")
    IN_EXCLUSIVE_USE,
    @Tag("TOO_MANY_NAMES")
    TOO_MANY_NAMES,
    /** The consumer's name belongs to another user. */
    @Tag("NAME_OF_ANOTHER")
    NAME_OF_ANOTHER,
    /** Its stream has begun to move to another shard. */
    @Tag("MOVED")
    MOVED
  }

  /**
   * Messages, read straight from the buffers that hold them.
   *
   * @param pins those buffers, each retained once
   * @param bytes the credit to give back once they are sent on
   */
  record Deliveries(List<Delivery> list, List<ByteBuf> pins, long bytes) implements Event {
    @Override
    public void release() {
      pins.forEach(ByteBuf::release);
    }
  }

  /** The link's next delivery has this number, and later ones count up. */
  record Numbered(int consumerId, long sender, long first) implements Event {}

  /** The position of a stream's consumer, so that it can resume after a failover or a move. */
  @Tag("Placed")
  record Positioned(int consumerId, @Tag("reading") StreamReadSpec readSpec) implements Event {}

  /** The consumer's queue was deleted, or it is a link that must subscribe again. */
  record Cancelled(int consumerId) implements Event {}

  /** The consumer must subscribe again at its queue's new shard. What it holds is settled here. */
  record Moved(int consumerId) implements Event {}
}
