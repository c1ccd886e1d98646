package dev.warren.queues.request;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.record.Tag;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.state.Erasure;
import dev.warren.queues.state.FeedCursor;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.trail.TrailQuery;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a session or another shard asks of a shard. A request with a ticket gets one {@link
 * Event.Answer} with that ticket.
 *
 * <p>Nodes exchange these under their Java names, so one that is renamed keeps its old name as a
 * {@link Tag}.
 */
public sealed interface Request {
  /** Releases its buffers, when it will never be served. */
  default void release() {}

  /** A request about one queue, which is refused if the queue is gone. */
  sealed interface ToQueue extends Request {
    long ticket();

    long queueId();
  }

  /** A request about a queue that is a stream. */
  sealed interface ToStream extends ToQueue {}

  /** A request that is not idempotent: a repeat would do more, or get another answer. */
  sealed interface Edit extends ToQueue {
    /** The queues that it sends messages to. */
    default List<Long> targetIds() {
      return List.of();
    }
  }

  /** A request that keeps a standby site's queues like the primary's. */
  sealed interface ForStandby extends ToQueue {
    @Override
    default long queueId() {
      return 0;
    }
  }

  /**
   * A place in a feed's requests to one shard. One that is not the next is refused, and the standby
   * then begins the feed again. That covers repeats, restarts and changes of leader alike.
   *
   * @param feed the same whenever the feed begins, so that it replaces its earlier run
   * @param run differs each time that it begins
   * @param number counts from zero
   */
  record FeedStep(String feed, long run, long number) {}

  /**
   * Adds queues to a feed at the standby. Answered by {@link Event.Cursors}.
   *
   * @param step null to ask a promoted site what it had when it stopped following
   */
  record FindCursors(long ticket, @Nullable FeedStep step, List<Long> queueIds)
      implements ForStandby {}

  /**
   * Asks the primary for a feed's next batch. Answered by {@link Event.Exported}.
   *
   * @param added the queues that join the feed
   * @param salt that of the primary's site
   * @param watch a new number asks when the letters now on their way have arrived; zero for none
   */
  record Export(
      long ticket, FeedStep step, List<FeedCursor> added, long salt, int maxBytes, long watch)
      implements ForStandby {}

  /** Applies a batch at the standby. Answered by {@link Event.Imported}, once it is committed. */
  record Import(long ticket, FeedStep step, Octets batch) implements ForStandby {}

  /**
   * Has the standby carry out what the imports up to this number have put off. Answered as they
   * are.
   */
  record Release(long ticket, FeedStep step, long number) implements ForStandby {}

  /**
   * Moves some of the messages that a promoted site never had out of a former primary's queue. The
   * answer's {@code ready} is 1 if any is left.
   *
   * @param salt that which this site had as the primary
   * @param keptId the queue of this shard that takes them, or zero to move nothing
   */
  record SetAside(long ticket, FeedCursor promoted, long salt, long keptId) implements ForStandby {}

  /** Makes an edit safe to repeat. It uses up one number. */
  record Once(Numbering numbering, Edit edit) implements ToQueue {
    @Override
    public long ticket() {
      return edit.ticket();
    }

    @Override
    public long queueId() {
      return edit.queueId();
    }
  }

  /** Answered by {@link Event.Stream}. */
  record InspectStream(long ticket, long queueId, List<Long> timesMs) implements ToStream {}

  /** Answered by {@link Event.Browsed}, with the key's current record or none. */
  record LookUp(long ticket, long queueId, KeyHash key) implements ToStream {}

  /**
   * Sets the offset of a named consumer that is not attached. The answer's {@code ready} is 1 if it
   * was known.
   *
   * @param offset null to forget it
   * @param user who must own the name, and owns it if it is new; null for an administrator
   */
  record Reposition(
      long ticket, long queueId, String name, @Nullable Long offset, @Nullable String user)
      implements ToStream, Edit {}

  /** Gives a name to a user, and cancels others that use it. Answered as {@link Reposition} is. */
  record Reassign(long ticket, long queueId, String name, String user) implements ToStream, Edit {}

  /** Copies the next part of a range into a queue. Answered by {@link Event.Replayed}. */
  record Replay(
      long ticket,
      long queueId,
      long from,
      long until,
      @Tag("selection") ReplayFilter filter,
      long targetId,
      @Tag("room") Capacity capacity)
      implements ToStream, Edit {
    public static final int MAX_RECORDS = 4_096;

    @Override
    public List<Long> targetIds() {
      return List.of(targetId);
    }
  }

  /**
   * Removes a key's records, if this shard has the stream, and has every replica rid its files of
   * them. Answered by {@link Event.Erased}.
   */
  record Erase(long ticket, long queueId, KeyHash key) implements ToQueue {}

  /**
   * Removes these erasures' messages from all queues of the shard, unless that has been done, and
   * has every replica rid its files of them. Answered by {@link Event.Swept}.
   *
   * @param exceptQueues on a standby, those that follow the primary and must not be changed
   */
  record Sweep(long ticket, List<Erasure> erasures, List<Long> exceptQueues) implements ToQueue {
    public Sweep(long ticket, List<Erasure> erasures) {
      this(ticket, erasures, List.of());
    }

    @Override
    public long queueId() {
      return 0;
    }
  }

  /**
   * Enqueues and settles, atomically. Answered by a {@link Event.Receipt}.
   *
   * @param confirmed whether the receipt must wait until what outlives a restart is committed
   * @param transaction set if it concerns other shards too
   */
  record Publish(
      long ticket,
      PublishBatch batch,
      List<Settle> settles,
      boolean confirmed,
      @Nullable Numbering numbering,
      @Nullable Transaction transaction)
      implements Request {
    public Publish(
        long ticket,
        PublishBatch batch,
        List<Settle> settles,
        boolean confirmed,
        @Nullable Numbering numbering) {
      this(ticket, batch, settles, confirmed, numbering, null);
    }

    /** How many numbers it uses up. A transaction is taken or repeated as a whole. */
    public int numbers() {
      return transaction == null ? batch.count() : 1;
    }

    @Override
    public void release() {
      batch.release();
    }
  }

  /**
   * Makes a publish the commit of a transaction that spans shards. Its messages may be for queues
   * of any shard, and its receipt lists the constants below in place of refused messages.
   *
   * @param prepared the queues of other shards that hold settlements of it
   */
  record Transaction(long id, List<Prepared> prepared) {
    /** A queue refused one of its messages. All the rest took effect. */
    public static final int PARTLY_REFUSED = 0;

    /** A shard had given up waiting for it, so none of it took effect. */
    public static final int ABORTED = 1;

    /** Returns an id above one, which tells a transaction's claims from those of links. */
    public static long newId() {
      return Math.max(2, QueueDefinition.newId());
    }
  }

  record Prepared(String shard, long queueId) {}

  /**
   * Keeps delivered messages from all other consumers until a transaction is decided, across a
   * crash too.
   *
   * @param coordinator the shard that will commit it
   */
  record Prepare(
      long ticket, long queueId, long transaction, String coordinator, List<Settle> settles)
      implements ToQueue {}

  /**
   * Asks a coordinator never to commit a transaction that it has not committed yet. If it has, the
   * asking shard hears of that before the answer.
   */
  record Abort(long ticket, long queueId, long transaction, String askingShard)
      implements ToQueue {}

  /**
   * Reserves capacity for messages that are about to be sent, replacing the holder's earlier
   * reservation. Answered by {@link Event.Reserved}.
   *
   * @param mayDropHead whether they may push older messages out, as a publisher's do
   */
  record Reserve(long ticket, long queueId, long holder, Capacity wanted, boolean mayDropHead)
      implements ToQueue {
    public static Reserve release(long ticket, long queueId, long holder) {
      return new Reserve(ticket, queueId, holder, Capacity.NONE, true);
    }
  }

  /**
   * Makes a publish or an edit safe to repeat.
   *
   * @param first the number of the batch's first message; the others count up from it
   * @param seenBelow the sender has its receipts for all numbers below this
   * @param link whether its messages may be for queues of other shards, and a refused one must be
   *     sent again before any later one is taken
   */
  record Numbering(long sender, long first, long seenBelow, boolean link) {
    public Numbering(long sender, long first, long seenBelow) {
      this(sender, first, seenBelow, false);
    }
  }

  /**
   * Acknowledges, rejects or requeues deliveries.
   *
   * @param consumerId {@link Delivery#NO_CONSUMER} for messages that were fetched
   */
  @SuppressWarnings("ArrayRecordComponent") // Handed over, never shared or compared.
  record Settle(long queueId, int consumerId, Outcome outcome, long[] messageIds)
      implements Request {
    /** Returns the settlement that requeues these messages, for a transaction that was aborted. */
    public Settle returned() {
      return new Settle(queueId, consumerId, Outcome.RETURNED, messageIds);
    }
  }

  /**
   * Counts a failure of a message that its consumer keeps, to try it again. The answer's {@code
   * ready} is 1; or it is 0, and nothing was counted, if this failure is one too many or the
   * message is gone.
   */
  record Retry(long ticket, long queueId, long messageId) implements Edit {}

  /** Stores further headers with a held message. It is answered by {@link Event.Annotated}. */
  record Annotate(long ticket, long queueId, long messageId, FieldTable headers)
      implements ToQueue {}

  record Subscribe(long ticket, long queueId, ConsumerSpec consumer) implements ToQueue {}

  /** Answered after the consumer's last delivery. */
  record Unsubscribe(long ticket, long queueId, int consumerId, UnsubscribeReason why)
      implements ToQueue {}

  enum UnsubscribeReason {
    /** The client cancelled it. It may still settle what it holds. */
    CANCELLED,
    /** Its channel is closing, so what it holds is about to be requeued. */
    CLOSED,
    /** As closed, but it did not choose to leave, so an auto-delete queue stays. */
    SHUTDOWN,
    /** As cancelled, but it only stood in for a get, so an auto-delete queue stays. */
    WITHDRAWN
  }

  record Get(long ticket, long queueId, boolean noAck) implements ToQueue {}

  record Purge(long ticket, long queueId) implements Edit {}

  /** Makes the messages ready that are kept for links which are not subscribed. */
  record ReleaseReserved(long ticket, long queueId) implements ToQueue {}

  record Delete(long ticket, long queueId, boolean ifUnused, boolean ifEmpty, String user)
      implements ToQueue {}

  /**
   * Asks for a queue's counts.
   *
   * @param isUse whether this puts off the queue's expiry, as declaring it does
   */
  record Inspect(long ticket, long queueId, boolean isUse) implements ToQueue {}

  /**
   * Looks at messages in order of delivery, and changes nothing. Answered by {@link Event.Browsed}.
   *
   * @param afterId {@link #FROM_THE_START}, or the last id of an earlier answer
   * @param ends those of an earlier answer, to leave out what has come since; or none
   */
  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Browse(long ticket, long queueId, long afterId, int limit, long[] ends)
      implements ToQueue {
    public static final long FROM_THE_START = -1;
  }

  /**
   * Moves, copies or deletes those of these messages that no consumer holds, within the reserved
   * capacity. Answered by {@link Event.Transferred}, once they have arrived.
   *
   * @param targetIds the queues that each goes to, unless they are deleted
   * @param notes to be stored with messages that are rerouted
   * @param capacity what has been reserved in each target
   */
  @SuppressWarnings("ArrayRecordComponent") // Handed over, never shared or compared.
  record Transfer(
      long ticket,
      long queueId,
      TransferMode how,
      List<Long> targetIds,
      FieldTable notes,
      @Tag("room") Capacity capacity,
      long[] messageIds)
      implements Edit {}

  enum TransferMode {
    /** Moves each, with the address that it had before it was dead-lettered. */
    REDRIVE,
    /** Moves each, without its parking headers. */
    REROUTE,
    MOVE,
    COPY,
    DELETE
  }

  /**
   * Asks what the queues hold, and is answered by {@link Event.Surveyed}.
   *
   * @param queueId zero for all
   * @param vhosts null for all
   * @param eachQueue whether to give more than the sum of each virtual host
   * @param routine asks for all sums, which need not be added up again if nothing has changed
   */
  record Survey(
      long ticket, long queueId, @Nullable List<String> vhosts, boolean eachQueue, boolean routine)
      implements ToQueue {}

  /** A request about the shard's trail, which concerns no one queue. */
  sealed interface ToTrail extends ToQueue {
    @Override
    default long queueId() {
      return 0;
    }
  }

  /** Answered by {@link Event.TrailFound}. */
  record FindTrail(long ticket, TrailQuery query) implements ToTrail {}

  /** Answered by {@link Event.TrailMeasured}. */
  record MeasureTrail(long ticket) implements ToTrail {}

  /** Asks whether a consumer is waiting for messages. Answered by {@link Event.IdleConsumer}. */
  @Tag("IsAnyoneIdle")
  record FindIdleConsumer(long ticket, long queueId) implements ToQueue {}

  /** Answered by {@link Event.ActiveConsumer}. */
  @Tag("WhoIsActive")
  record FindActiveConsumer(long ticket, long queueId) implements ToQueue {}

  /** Answered once all that a moving queue had here has reached its new shard. */
  record Barrier(long ticket, long queueId) implements ToQueue {}

  /**
   * Tells a new leader, after a failover, which messages a consumer still holds.
   *
   * @param consumer who is still subscribed, if anyone
   * @param sinceMs when it subscribed, which decides who is the single active consumer
   */
  @SuppressWarnings("ArrayRecordComponent") // Handed over, never shared or compared.
  record Restore(
      long queueId, int consumerId, @Nullable ConsumerSpec consumer, long sinceMs, long[] held)
      implements Request {}

  /** Changes the prefetch that all consumers of a channel share. */
  record Limit(int channelId, int prefetch) implements Request {}

  /** Sets the limit of a consumer's {@link ConsumerSpec.Quota}. */
  record Grant(int consumerId, long limit) implements Request {}

  /**
   * Gives a consumer what is ready within its quota, and then takes the rest of that away. Answered
   * by {@link Event.Drained}, after those deliveries.
   */
  record Drain(long ticket, long queueId, int consumerId) implements ToQueue {}

  /** Says that this many bytes of deliveries have left the broker, so more may follow. */
  record Credit(long bytes) implements Request {}

  /** A client's last request. It has already unsubscribed and returned what it held. */
  record Detach() implements Request {}
}
