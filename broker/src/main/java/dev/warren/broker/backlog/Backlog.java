package dev.warren.broker.backlog;

import dev.warren.broker.access.Action;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.ShardLink;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Routing;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.Request.TransferMode;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Lets a user browse, move, copy or delete one queue's messages without consuming them. */
public final class Backlog {
  private final SessionContext session;
  private final Queues queues;
  private final Queue queue;
  private final String shard;

  public Backlog(SessionContext session, Queue queue) {
    this.session = session;
    this.queues = new Queues(session);
    this.queue = queue;
    this.shard = queue.definition().shard();
  }

  /** The messages that wait in a delayed exchange. */
  public static Backlog ofDelayed(SessionContext session, String name) {
    session.access.checkExchange(Action.READ, name);
    Exchange exchange = session.vhost.exchange(name);
    Queue waiting = exchange == null ? null : exchange.delayQueue();
    if (exchange == null || waiting == null) {
      throw Refusals.precondition(
          Refusals.exchange(session.vhost.name(), name) + " delays no messages");
    }
    session.access.checkAllTopics(exchange);
    return new Backlog(session, waiting);
  }

  /**
   * Completes with what {@code reader} makes of the next messages, which are valid during its call.
   *
   * @see Request.Browse
   */
  public <T> CompletableFuture<T> browse(
      long afterId, int limit, long[] ends, Function<Event.Browsed, T> reader) {
    return ask(ticket -> new Request.Browse(ticket, queue.id(), afterId, limit, ends))
        .thenApply(
            answer -> {
              if (answer instanceof Event.Browsed browsed) {
                return reader.apply(browsed);
              }
              throw Refusals.noQueue(session.vhost.name(), queue.name());
            });
  }

  /**
   * Returns a message's id in the queue, a dash and a stamp. Ids restart once a queue has moved or
   * been declared again, so an id alone could come to mean another message.
   */
  public String idOf(Delivery delivery) {
    int stamp = Objects.hash(queue.id(), shard, delivery.message().timeMs());
    return delivery.messageId() + "-" + Integer.toHexString(stamp);
  }

  /** Fails if the queue has moved, since the same ids would be other messages in its new shard. */
  private CompletableFuture<Event.Answer> ask(LongFunction<Request.ToQueue> request) {
    ShardLink link = session.shards.link(queue);
    return link.shard.equals(shard)
        ? link.ask(request)
        : CompletableFuture.failedFuture(
            Refusals.precondition(queue.definition().describe() + " has moved; start again"));
  }

  /**
   * Returns an executor that runs a task on the session's thread, and then flushes its requests.
   */
  public Executor executor() {
    return session.executor;
  }

  /** Returns the queue that a message was last dead-lettered from. */
  public static @Nullable String originOf(Message message) {
    FieldValue origin = message.properties().header("x-last-death-queue");
    return origin == null ? null : origin.asText();
  }

  /** The exchange that routes a message again if it was parked before it reached any queue. */
  static @Nullable String exchangeToRedriveThrough(Message message) {
    FieldTable notes = message.notes();
    String delayed = notes.text(Notes.RELEASED_FROM);
    boolean brokeContract =
        "contract".equals(message.properties().headers().text("x-parked-reason"))
            && notes.get(Notes.TRAIL) == null;
    return delayed == null && brokeContract ? message.address().exchange() : delayed;
  }

  /** Where a redrive sends a message. */
  public Destination redrive(Message message) {
    String exchange = exchangeToRedriveThrough(message);
    if (exchange != null) {
      return reroute(message, exchange);
    }
    String name = originOf(message);
    Queue origin = name == null ? null : session.vhost.queue(name);
    return origin != null
            && origin.definition().role() == QueueDefinition.Role.ORDINARY
            && origin.definition().owner() == null
            && !origin.isForMesh()
        ? to(TransferMode.REDRIVE, origin.name())
        : Destination.Nowhere.NO_ORIGIN;
  }

  /**
   * Checks and routes a message as if the user published it. One that came from a mesh peer stays
   * at this site.
   */
  private Destination reroute(Message message, String name) {
    Exchange exchange = session.vhost.exchange(name);
    if (exchange == null) {
      return Destination.Nowhere.NO_ROUTE;
    }
    PropertiesView properties = message.properties();
    List<String> keys = Notes.routingKeys(message.address(), properties, message.notes());
    if (!session.access.mayPublish(exchange, keys)) {
      return Destination.Nowhere.FORBIDDEN;
    }
    Routing routing =
        "".equals(message.notes().text(Notes.PEER))
            ? Routing.from(exchange, session.vhost, keys, properties)
            : Routing.local(List.of(exchange), session.vhost, keys, properties);
    if (Contract.inspect(routing.contracts(), message.address(), message.content(), session.nowMs())
        != null) {
      return Destination.Nowhere.BREAKS_CONTRACT;
    }
    return routing.destinations().isEmpty()
        ? Destination.Nowhere.NO_ROUTE
        : new Destination.Queues(TransferMode.REROUTE, routing.queues(), routing.notes());
  }

  /** Returns the queue of this name as a destination. The name is null for a deletion. */
  public Destination to(TransferMode how, @Nullable String name) {
    return new Destination.Queues(
        how, name == null ? List.of() : List.of(queues.writable(name)), FieldTable.EMPTY);
  }

  /** Sends as many of these messages as all their queues have room for, in order. */
  public CompletableFuture<Event.Transferred> transfer(Destination.Queues to, long[] messageIds) {
    if (queue.definition().role() == QueueDefinition.Role.DELAY) {
      session.access.checkExchange(Action.CONFIGURE, queue.name());
    } else {
      session.access.checkQueue(Action.READ, queue.name());
    }
    if (to.how() != TransferMode.COPY) {
      Queues.notAStream(queue, "taking messages out");
    }
    List<Long> targetIds = to.queues().stream().map(Queue::id).toList();
    return CapacityReservation.around(
            session,
            to.queues(),
            messageIds.length,
            capacity ->
                ask(
                    ticket ->
                        new Request.Transfer(
                            ticket,
                            queue.id(),
                            to.how(),
                            targetIds,
                            to.notes(),
                            capacity,
                            messageIds)))
        .thenApply(answer -> (Event.Transferred) Queues.accepted(answer, queue.definition()));
  }
}
