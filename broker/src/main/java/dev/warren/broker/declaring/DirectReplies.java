package dev.warren.broker.declaring;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.session.Names;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Implements RabbitMQ's direct reply-to for one channel. The pseudo-queue stands for a hidden queue
 * of the channel's own, so replies travel like any message, from any node.
 */
public final class DirectReplies {
  public static final String PSEUDO_QUEUE = "amq.rabbitmq.reply-to";

  private final SessionContext session;
  private @Nullable QueueDefinition queue;

  public DirectReplies(SessionContext session) {
    this.session = session;
  }

  static boolean isReplyName(String name) {
    return name.startsWith(PSEUDO_QUEUE + ".");
  }

  public CompletableFuture<Queue> open(boolean noAck) {
    if (!noAck) {
      throw precondition("reply consumer cannot acknowledge");
    } else if (queue != null) {
      throw precondition("reply consumer already set");
    }
    String name = PSEUDO_QUEUE + "." + Names.replyAddress();
    QueueDefinition made =
        session
            .services
            .shards()
            .place(
                QueueDefinition.builtIn(
                    session.vhost.name(), name, QueueDefinition.Role.REPLY, false, session.id));
    queue = made;
    session.own(made.id());
    return session
        .commit(List.of(new Change.AddQueue(made)))
        .thenApply(
            done -> {
              Queue found = session.vhost.queue(name);
              if (found == null) {
                throw Refusals.noQueue(session.vhost.name(), PSEUDO_QUEUE);
              }
              return found;
            });
  }

  /** Returns the name that replaces the pseudo-queue in a request's {@code reply_to}. */
  public String address() {
    if (queue == null) {
      throw precondition("fast reply consumer does not exist");
    }
    return queue.name();
  }

  public CompletableFuture<Void> close() {
    QueueDefinition closing = queue;
    queue = null;
    return closing == null
        ? CompletableFuture.completedFuture(null)
        : session.commit(List.of(new Change.RemoveQueue(closing.id())));
  }
}
