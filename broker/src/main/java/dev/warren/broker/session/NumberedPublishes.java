package dev.warren.broker.session;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.request.PublishBatch;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Sends the numbered publishes of a link (a shovel, federation or the mesh) on one channel. They
 * all go to one shard, which records the link's progress and skips repeats. That is the shard of
 * the anchor: the link's only queue, or else a hidden queue of the virtual host.
 */
public final class NumberedPublishes {

  private static final String ANCHOR = Names.RESERVED_PREFIX + "links";
  private static final Address NOWHERE = new Address("", Octets.EMPTY);

  /** A shard tracks only so many senders, and one connection must not evict those of the others. */
  private static final int MAX_SENDERS = 1_000;

  private final SessionContext session;
  private final Confirms confirms;
  private final Queue anchor;
  private final long sender;
  private final long seenBelow;
  private final boolean passesReturns;
  private long next;
  private long publishedMs;
  private boolean stopped;

  public NumberedPublishes(
      SessionContext session, Confirms confirms, Queue anchor, LinkMethod.Numbering numbering) {
    this.session = session;
    this.confirms = confirms;
    this.anchor = anchor;
    this.sender = numbering.sender();
    this.seenBelow = numbering.first();
    this.next = numbering.first();
    this.passesReturns = numbering.passesReturns();
  }

  public static void admit(SessionContext session, long sender) {
    if (session.linkSenders.size() >= MAX_SENDERS && !session.linkSenders.contains(sender)) {
      throw Refusals.precondition(
          "a connection can number messages for at most " + MAX_SENDERS + " senders");
    }
    session.linkSenders.add(sender);
  }

  public static CompletableFuture<Queue> anchorOf(SessionContext session, String queue) {
    if (!queue.isEmpty() || session.vhost.queue(ANCHOR) != null) {
      return CompletableFuture.completedFuture(find(session, queue.isEmpty() ? ANCHOR : queue));
    }
    QueueDefinition hidden =
        QueueDefinition.builtIn(
            session.vhost.name(), ANCHOR, QueueDefinition.Role.ANCHOR, true, null);
    return session
        .commit(List.of(new Change.AddQueue(session.services.shards().place(hidden))))
        .thenApply(done -> find(session, ANCHOR));
  }

  private static Queue find(SessionContext session, String name) {
    Queue queue = session.vhost.queue(name);
    if (queue == null) {
      throw Refusals.noQueue(session.vhost.name(), name);
    }
    return queue;
  }

  /** Whether publishes are refused until the link sets its next number again. */
  public boolean isStopped() {
    return stopped;
  }

  public long next() {
    return next;
  }

  /**
   * Has the next messages stored with this time, which is that of their publish at another site.
   */
  public void setPublished(long timeMs) {
    publishedMs = timeMs;
  }

  public void returned() {
    stopped = !passesReturns;
  }

  public void send(long[] queueIds, Address address, Content content, FieldTable notes) {
    confirms.nextPublish();
    if (stopped) {
      confirms.refuseLatest();
      return;
    }
    ShardLink link = session.shards.publishLink(anchor);
    PublishBatch batch = link.linkBatch(sender, next++, seenBelow);
    link.runs().add(confirms, batch.count());
    batch.add(
        session.blocks,
        address,
        content,
        publishedMs == 0 ? session.shards.publishMs() : publishedMs,
        notes,
        queueIds);
  }

  /** Sends a message to the link's only queue, whatever its address. */
  public void sendToAnchor(Address address, Content content) {
    if (find(session, anchor.name()).id() != anchor.id()) {
      throw Refusals.noQueue(session.vhost.name(), anchor.name());
    }
    send(new long[] {anchor.id()}, address, content, FieldTable.EMPTY);
  }

  /** Parks a message under its own number, so it is parked once however often it is sent. */
  public void park(Address address, Content content, FieldTable notes) {
    send(PublishBatch.toPark(), address, content, notes);
  }

  public void skip() {
    send(new long[0], NOWHERE, new Content().properties(BasicProperties.EMPTY), FieldTable.EMPTY);
  }
}
