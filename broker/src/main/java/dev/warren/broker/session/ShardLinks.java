package dev.warren.broker.session;

import dev.warren.broker.topology.Queue;
import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;

/**
 * Holds one session's {@link ShardLink}s, and keeps its requests in order while a queue moves
 * between shards.
 */
public final class ShardLinks {
  private final SessionContext session;
  private final List<ShardLink> links = new ArrayList<>(1);
  private final Map<Long, QueueDefinition> caughtUpWith = new HashMap<>(0);

  ShardLinks(SessionContext session) {
    this.session = session;
  }

  public CompletableFuture<Event.Answer> ask(Queue queue, LongFunction<Request.ToQueue> request) {
    return link(queue).ask(request);
  }

  /** Asks a moving queue's old shard first, and adds up the ready messages of both answers. */
  public CompletableFuture<Event.Answer> askWhole(
      Queue queue, LongFunction<Request.ToQueue> request) {
    QueueDefinition.Move move = queue.definition().move();
    if (move == null || !move.draining()) {
      return ask(queue, request);
    }
    return link(move.from())
        .ask(request)
        .thenCompose(old -> ask(queue, request).thenApply(answer -> sum(old, answer)));
  }

  private static Event.Answer sum(Event.Answer old, Event.Answer answer) {
    return old instanceof Event.Status a && answer instanceof Event.Status b
        ? new Event.Status(
            b.ticket(), a.ready() + b.ready(), a.unacked() + b.unacked(), b.consumers())
        : answer;
  }

  /**
   * Returns the link to a queue's shard. It waits for what this session sent to the queue's former
   * shards.
   */
  public ShardLink link(Queue queue) {
    QueueDefinition now = queue.definition();
    ShardLink link = link(now.shard());
    if (!now.isDraining()) {
      catchUp(queue, now, link);
    }
    return link;
  }

  /**
   * Returns the link for publishing to a queue. That is a moving queue's old shard while it has a
   * backlog.
   */
  public ShardLink publishLink(Queue queue) {
    QueueDefinition now = queue.definition();
    ShardLink link = link(now.intakeShard());
    catchUp(queue, now, link);
    return link;
  }

  /**
   * Holds a link back until earlier publishes have arrived, once for each step of a move. A node
   * that was cut off may have missed whole moves, so they can be on their way to any shard that the
   * queue has had.
   */
  @SuppressWarnings("ReferenceEquality") // A queue that has moved back has an equal definition.
  private void catchUp(Queue queue, QueueDefinition now, ShardLink link) {
    QueueDefinition.Move move = now.move();
    if ((move == null && queue.formerShards().isEmpty()) || caughtUpWith.get(now.id()) == now) {
      return;
    } else if (Integer.bitCount(caughtUpWith.size()) == 1) {
      caughtUpWith.keySet().removeIf(id -> session.services.topology().queue(id) == null);
    }
    caughtUpWith.put(now.id(), now);
    List<CompletableFuture<?>> gates = new ArrayList<>();
    if (move != null && !move.draining()) {
      gates.add(link(move.from()).ask(ticket -> new Request.Barrier(ticket, now.id())));
    }
    for (ShardLink former : links) {
      if (former != link && queue.formerShards().contains(former.shard)) {
        gates.add(former.receipted());
      }
    }
    CompletableFuture<Void> gate = Futures.all(gates);
    if (!gate.isDone()) {
      link.holdUntil(gate);
    }
  }

  public ShardLink link(String shard) {
    for (ShardLink link : links) {
      if (link.shard.equals(shard)) {
        return link;
      }
    }
    ShardLink link = new ShardLink(session, shard, session.services.shards().port(shard));
    links.add(link);
    return link;
  }

  void flush() {
    for (int i = 0; i < links.size(); i++) {
      links.get(i).flush();
    }
  }

  public void returnCredit() {
    for (int i = 0; i < links.size(); i++) {
      links.get(i).returnCredit();
    }
  }

  /**
   * Sends a message that the broker has made, and that nobody awaits a confirm for. A copy keeps
   * the time of its original, so that an erasure covers both.
   */
  public void publish(List<Queue> queues, Address address, Content content, long publishedMs) {
    for (Queue queue : queues) {
      publishLink(queue)
          .batch()
          .add(
              session.blocks,
              address,
              content,
              publishedMs,
              FieldTable.EMPTY,
              new long[] {queue.id()});
    }
  }

  /** Completes once all publishes so far have their receipts. */
  public CompletableFuture<Void> receipted() {
    return Futures.all(links.stream().map(ShardLink::receipted).toList());
  }

  /** Completes once every request so far has its answer. */
  public CompletableFuture<Void> answered() {
    return Futures.all(links.stream().map(ShardLink::answered).toList());
  }

  public void detach() {
    links.forEach(ShardLink::detach);
  }

  /** Returns the time to store a new message with, which no earlier erasure covers. */
  public long publishMs() {
    return session.services.topology().erasures().keys().publishTime(session.nowMs());
  }
}
