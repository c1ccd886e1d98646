package dev.warren.broker.client;

import dev.warren.broker.access.Action;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Request.Handling;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.FieldValue;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** One queue's messages, for a user who looks at them or moves them without consuming. */
public final class Backlog {
  private final Session session;
  private final Queue queue;
  private final String shard;

  Backlog(Session session, Queue queue) {
    this.session = session;
    this.queue = queue;
    this.shard = queue.definition().shard();
  }

  /**
   * Completes with what {@code reader} makes of the next messages, which are valid during its call.
   *
   * @see Request.Browse
   */
  public <T> CompletableFuture<T> browse(
      long afterId, int limit, long[] ends, Function<Event.Seen, T> reader) {
    return ask(ticket -> new Request.Browse(ticket, queue.id(), afterId, limit, ends))
        .thenApply(
            answer -> {
              if (answer instanceof Event.Seen seen) {
                return reader.apply(seen);
              }
              throw Refusals.noQueue(session.vhost.name(), queue.name());
            });
  }

  /**
   * A message's place, and after a dash a stamp. Places count anew once a queue has moved or has
   * been declared again, so a place alone could come to mean another message.
   */
  public String idOf(Delivery delivery) {
    int stamp = Objects.hash(queue.id(), shard, delivery.message().timeMs());
    return delivery.messageId() + "-" + Integer.toHexString(stamp);
  }

  /** In another shard the same places would be those of other messages. */
  private CompletableFuture<Event.Answer> ask(LongFunction<Request.ToQueue> request) {
    ShardLink link = session.link(queue);
    return link.shard.equals(shard)
        ? link.ask(request)
        : CompletableFuture.failedFuture(
            Refusals.precondition(queue.definition().describe() + " has moved; start again"));
  }

  /** The queue that a dead letter last died in. */
  public static @Nullable String originOf(Message message) {
    FieldValue origin = message.properties().header("x-last-death-queue");
    return origin == null ? null : origin.asText();
  }

  /** Whether there is such a queue, and no other session has it to itself. */
  public boolean canReach(String name) {
    Queue target = session.vhost.queue(name);
    return target != null
        && target.definition().role() == QueueDefinition.Role.ORDINARY
        && target.definition().owner() == null
        && !target.isForMesh();
  }

  static Queue target(Session session, String name) {
    session.access.checkExchange(Action.WRITE, "");
    return Queues.notForMesh(session.queues().find(name));
  }

  /**
   * Completes with how many were dealt with. The others are gone, held by a consumer, or refused.
   *
   * @param to null to delete them
   */
  public CompletableFuture<Long> transfer(Handling how, @Nullable String to, long[] messageIds) {
    session.access.checkQueue(Action.READ, queue.name());
    if (how != Handling.COPY) {
      Queues.notAStream(queue, "taking messages out");
    }
    long targetId = to == null ? 0 : target(session, to).id();
    return ask(ticket -> new Request.Transfer(ticket, queue.id(), how, targetId, messageIds))
        .thenApply(answer -> Queues.status(answer, queue.definition()).ready());
  }
}
