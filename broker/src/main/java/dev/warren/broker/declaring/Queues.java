package dev.warren.broker.declaring;

import static dev.warren.broker.topology.Refusals.accessRefused;
import static dev.warren.broker.topology.Refusals.precondition;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.Names;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Declares, finds, purges and deletes queues for one session's user. */
public final class Queues {
  private final SessionContext session;
  private final String vhost;

  public Queues(SessionContext session) {
    this.session = session;
    this.vhost = session.vhost.name();
  }

  /** Creates the queue, or checks that it is equivalent. An empty name asks for a generated one. */
  public CompletableFuture<QueueCounts> declare(
      String given, boolean durable, boolean exclusive, boolean autoDelete, FieldTable arguments) {
    return declare(given, "amq.gen-", durable, exclusive, autoDelete, arguments);
  }

  /** Creates an exclusive queue with a generated name, for a link of AMQP 1.0. */
  public CompletableFuture<QueueCounts> declareDynamic() {
    return declare("", "amq.dyn-", false, true, false, FieldTable.EMPTY);
  }

  private CompletableFuture<QueueCounts> declare(
      String given,
      String generatedPrefix,
      boolean durable,
      boolean exclusive,
      boolean autoDelete,
      FieldTable arguments) {
    if (isForReplies(given)) {
      return inspect(given);
    }
    boolean named = !given.isEmpty();
    String name = named ? Names.clean(given) : Names.random(generatedPrefix);
    if (named && name.startsWith(Names.RESERVED_PREFIX)) {
      throw accessRefused("queue name '" + name + "' contains reserved prefix 'amq.*'");
    }
    session.access.checkQueue(Action.CONFIGURE, name);
    session.tally.add(Count.QUEUE_DECLARED, 1);
    QueueType fallback =
        Objects.requireNonNullElse(
            session.vhost.definition().defaultQueueType(),
            session.services.limits().defaultQueueType());
    boolean plain = named && durable && !exclusive && !autoDelete;
    QueueType type = Declarations.typeOf(arguments, plain, fallback);
    if (!named && type != QueueType.CLASSIC) {
      throw precondition(
          "Cannot declare a server-named queue for type rabbit_" + type.wireName() + "_queue");
    }
    return ensure(
        new QueueDefinition(
            QueueDefinition.newId(),
            vhost,
            name,
            QueueDefinition.Role.ORDINARY,
            type,
            durable,
            autoDelete,
            exclusive ? session.id : null,
            arguments,
            ""));
  }

  /** Retries when another client creates or deletes the queue at the same moment. */
  private CompletableFuture<QueueCounts> ensure(QueueDefinition wanted) {
    Queue current = session.vhost.queue(wanted.name());
    if (current == null) {
      return create(wanted)
          .thenCompose(
              done -> {
                Queue made = session.vhost.queue(wanted.name());
                return made == null || made.id() == wanted.id()
                    ? completedFuture(new QueueCounts(wanted.name(), 0, 0))
                    : ensureAgain(wanted);
              });
    }
    session.services.rules().checkRedeclare(wanted, current.definition());
    return session
        .shards
        .askWhole(current, ticket -> new Request.Inspect(ticket, current.id(), true))
        .thenCompose(
            answer ->
                answer instanceof Event.Status status
                    ? session.seenEverywhere().thenApply(seen -> counts(current, status))
                    : session
                        .commit(List.of(new Change.RemoveQueue(current.id())))
                        .thenCompose(done -> ensureAgain(wanted)));
  }

  private CompletableFuture<QueueCounts> ensureAgain(QueueDefinition wanted) {
    return Undecided.retry(session.executor, () -> ensure(wanted));
  }

  private CompletableFuture<Void> create(QueueDefinition queue) {
    Declarations.checkNew(queue);
    session.services.rules().checkPermitted(queue);
    checkDeadLetterAccess(queue);
    Long limit = session.vhost.definition().limits().number("max-queues");
    if (limit != null && limit >= 0 && session.vhost.queues().size() >= limit) {
      throw precondition(
          "cannot declare queue '%s': queue limit in vhost '%s' (%d) is reached"
              .formatted(queue.name(), vhost, limit));
    }
    session.services.rules().counts().checkQueue(session.services.topology(), 0, queue.name());
    if (queue.owner() != null) {
      if (session.isClosed()) {
        return completedFuture(null);
      }
      session.own(queue.id());
    }
    QueueDefinition declared = session.services.rules().asDeclared(queue, session.user());
    return session.commit(List.of(new Change.AddQueue(session.services.shards().place(declared))));
  }

  private void checkDeadLetterAccess(QueueDefinition queue) {
    String deadLetterExchange = queue.arguments().text("x-dead-letter-exchange");
    if (deadLetterExchange != null) {
      session.access.checkQueue(Action.READ, queue.name());
      session.access.checkExchange(Action.WRITE, deadLetterExchange);
    }
  }

  /** Sets and removes some of a queue's arguments. The queue keeps its messages and consumers. */
  public CompletableFuture<Void> changeArguments(
      String given, FieldTable set, Set<String> removed) {
    String name = Names.clean(given);
    session.access.checkQueue(Action.CONFIGURE, name);
    QueueDefinition current = find(name).definition();
    QueueDefinition wanted = ArgumentChange.apply(current, set, removed);
    checkDeadLetterAccess(wanted);
    if (wanted.equals(current)) {
      return session.seenEverywhere();
    }
    // Another change may come first, so the outcome is checked by trying again.
    return session
        .commit(
            List.of(
                new Change.SetQueueArguments(
                    current.id(), wanted.arguments(), current.arguments())))
        .thenCompose(done -> changeArguments(name, set, removed));
  }

  /** Makes the virtual host's parked queue, if that is missing. */
  public CompletableFuture<Void> declareParked() {
    session.access.checkQueue(Action.CONFIGURE, QueueDefinition.PARKED_QUEUE);
    return ensureParked();
  }

  /** As {@link #declareParked}, on the broker's own behalf and whatever the user's permissions. */
  public CompletableFuture<Void> ensureParked() {
    if (session.vhost.queue(QueueDefinition.PARKED_QUEUE) != null) {
      return completedFuture(null);
    }
    QueueDefinition parked = QueueDefinition.parked(vhost);
    return session.commit(List.of(new Change.AddQueue(session.services.shards().place(parked))));
  }

  /** Does a passive declare. */
  public CompletableFuture<QueueCounts> inspect(String given) {
    if (isForReplies(given)) {
      if (DirectReplies.isReplyName(given) && session.vhost.queue(given) == null) {
        throw Refusals.noQueue(vhost, given);
      }
      return completedFuture(new QueueCounts(given, 0, 1));
    }
    Queue queue = find(Names.clean(given));
    return session
        .shards
        .askWhole(queue, ticket -> new Request.Inspect(ticket, queue.id(), true))
        .thenApply(answer -> counts(queue, status(answer, queue.definition())));
  }

  /**
   * Completes with whether a consumer is waiting on the empty queue. This does not postpone its
   * expiry.
   */
  public CompletableFuture<Boolean> hasIdleConsumer(String name) {
    Queue queue = find(name);
    return session
        .shards
        .ask(queue, ticket -> new Request.FindIdleConsumer(ticket, queue.id()))
        .thenApply(answer -> answer instanceof Event.IdleConsumer idle && idle.anyone());
  }

  /** Completes with whether the queue answers in time. This does not postpone its expiry. */
  public CompletableFuture<Boolean> isUp(Queue queue, Duration timeout) {
    return session
        .shards
        .ask(queue, ticket -> new Request.Inspect(ticket, queue.id(), false))
        .thenApply(answer -> true)
        .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
        .thenApplyAsync(Function.identity(), session.executor);
  }

  /** Stops or resumes deliveries. Publishes go on. */
  public CompletableFuture<Void> setPaused(String given, boolean paused) {
    String name = Names.clean(given);
    session.access.checkQueue(Action.CONFIGURE, name);
    return session.commit(List.of(new Change.PauseQueue(find(name).id(), paused)));
  }

  /** Completes with the number of messages removed. */
  public CompletableFuture<Long> purge(String name) {
    Queue queue = notAStream(readable(name), "queue.purge");
    return arrived(queue)
        .thenCompose(
            done -> session.shards.ask(queue, ticket -> new Request.Purge(ticket, queue.id())))
        .thenApply(answer -> status(answer, queue.definition()).ready());
  }

  /** Makes the messages ready that a queue keeps for links which are away. */
  public CompletableFuture<Void> releaseReserved(String name) {
    session.access.checkQueue(Action.CONFIGURE, name);
    Queue queue = notAStream(find(name), "releasing messages");
    return Futures.all(
        queue.definition().shards().stream()
            .map(
                shard ->
                    session
                        .shards
                        .link(shard)
                        .ask(ticket -> new Request.ReleaseReserved(ticket, queue.id())))
            .toList());
  }

  /** Completes with the number of ready messages that went with it. A missing queue had none. */
  public CompletableFuture<Long> delete(String given, boolean ifUnused, boolean ifEmpty) {
    String name = Names.clean(given);
    session.access.checkQueue(Action.CONFIGURE, name);
    if (session.vhost.queue(name) == null || isForReplies(name)) {
      return completedFuture(0L);
    }
    Queue queue = find(name);
    return (ifEmpty ? arrived(queue) : completedFuture(null))
        .thenCompose(
            done ->
                session.shards.ask(
                    queue,
                    ticket ->
                        new Request.Delete(ticket, queue.id(), ifUnused, ifEmpty, session.user())))
        .thenCompose(
            answer ->
                answer instanceof Event.Refused refused && refused.why() == Event.Refusal.GONE
                    ? session.commit(List.of(new Change.RemoveQueue(queue.id()))).thenApply(d -> 0L)
                    : completedFuture(status(answer, queue.definition()).ready()));
  }

  /** Completes once a moving queue's messages so far are all in its new shard. */
  public CompletableFuture<?> arrived(Queue queue) {
    QueueDefinition.Move move = queue.definition().move();
    return move == null
        ? completedFuture(null)
        : session.shards.link(move.from()).ask(ticket -> new Request.Barrier(ticket, queue.id()));
  }

  public Queue readable(String given) {
    String name = Names.clean(given);
    session.access.checkQueue(Action.READ, name);
    return find(name);
  }

  /** Finds a queue that the user may send messages to directly, as through the default exchange. */
  public Queue writable(String name) {
    session.access.checkExchange(Action.WRITE, "");
    return notForMesh(find(name));
  }

  public Queue consumable(String given) {
    String name = Names.clean(given);
    if (!name.startsWith(QueueDefinition.MESH_PREFIX)) {
      return readable(name);
    }
    checkMeshConsumer(session, name);
    return find(name);
  }

  public static Queue notAStream(Queue queue, String operation) {
    if (queue.definition().type() == QueueType.STREAM) {
      throw new AmqpException(
          ReplyCode.NOT_IMPLEMENTED,
          operation + " not supported by stream queues " + queue.definition().describe());
    }
    return queue;
  }

  public static Queue notForMesh(Queue queue) {
    if (queue.isForMesh()) {
      throw reservedForMesh(queue.definition().vhost(), queue.name());
    }
    return queue;
  }

  /** Throws unless this is the queue of the site at the far end of the session. */
  public static void checkMeshConsumer(SessionContext session, String queue) {
    if (session.mesh == null || !session.mesh.mayConsume(queue)) {
      throw reservedForMesh(session.vhost.name(), queue);
    }
  }

  private static AmqpException reservedForMesh(String vhost, String queue) {
    return accessRefused(QueueDefinition.describe(vhost, queue) + " is for the event mesh alone");
  }

  /** The queue of this name, if this session may use it. */
  public Queue find(String name) {
    Queue queue = session.vhost.queue(name);
    if (queue == null || queue.definition().role() != QueueDefinition.Role.ORDINARY) {
      throw Refusals.noQueue(vhost, name);
    }
    String owner = queue.definition().owner();
    if (owner != null && !owner.equals(session.id)) {
      throw Declarations.locked(queue.definition());
    }
    return queue;
  }

  private static boolean isForReplies(String name) {
    return name.equals(DirectReplies.PSEUDO_QUEUE) || DirectReplies.isReplyName(name);
  }

  private static QueueCounts counts(Queue queue, Event.Status status) {
    return new QueueCounts(queue.name(), status.ready(), status.consumers());
  }

  /** The status in an answer, or its refusal as an error. */
  public static Event.Status status(Event.Answer answer, QueueDefinition queue) {
    return (Event.Status) accepted(answer, queue);
  }

  public static Event.Answer accepted(Event.Answer answer, QueueDefinition queue) {
    if (answer instanceof Event.Refused refused) {
      throw switch (refused.why()) {
        case GONE -> Refusals.noQueue(queue.vhost(), queue.name());
        case IN_USE -> precondition(queue.describe() + " in use");
        case NOT_EMPTY -> precondition(queue.describe() + " not empty");
        case IN_EXCLUSIVE_USE -> accessRefused(queue.describe() + " in exclusive use");
        case TOO_MANY_NAMES -> precondition(queue.describe() + " has too many named consumers");
        case NAME_OF_ANOTHER ->
            accessRefused(
                "this consumer name belongs to another user of "
                    + queue.describe()
                    + "; choose another, or have an administrator reassign it");
        case MOVED -> precondition(queue.describe() + " has begun to move; try again");
      };
    }
    return answer;
  }
}
