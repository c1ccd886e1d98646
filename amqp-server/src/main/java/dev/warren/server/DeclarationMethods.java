package dev.warren.server;

import dev.warren.broker.client.Session;
import dev.warren.broker.declaring.QueueCounts;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs one channel's queue and exchange methods, for a client or a link, and gives their answers.
 */
public final class DeclarationMethods {
  private final Session session;

  /** The last queue declared on the channel, which an empty queue name refers to. */
  private volatile @Nullable String lastDeclared;

  public DeclarationMethods(Session session) {
    this.session = session;
  }

  public CompletableFuture<Method> answer(QueueMethod method) {
    if (method instanceof QueueMethod.Declare d) {
      CompletableFuture<QueueCounts> counts =
          d.passive()
              ? session.queues().inspect(d.queue())
              : session
                  .queues()
                  .declare(d.queue(), d.durable(), d.exclusive(), d.autoDelete(), d.arguments());
      return counts.thenApply(this::declared);
    } else if (method instanceof QueueMethod.Bind b) {
      String key = key(b.queue(), b.routingKey());
      return session
          .exchanges()
          .bind(b.exchange(), queue(b.queue()), true, key, b.arguments())
          .thenApply(done -> new QueueMethod.BindOk());
    } else if (method instanceof QueueMethod.Unbind u) {
      String key = key(u.queue(), u.routingKey());
      return session
          .exchanges()
          .unbind(u.exchange(), queue(u.queue()), true, key, u.arguments())
          .thenApply(done -> new QueueMethod.UnbindOk());
    } else if (method instanceof QueueMethod.Purge p) {
      return session
          .queues()
          .purge(queue(p.queue()))
          .thenApply(count -> new QueueMethod.PurgeOk(ChannelMethods.clamp(count)));
    } else if (method instanceof QueueMethod.Delete d) {
      return session
          .queues()
          .delete(queue(d.queue()), d.ifUnused(), d.ifEmpty())
          .thenApply(count -> new QueueMethod.DeleteOk(ChannelMethods.clamp(count)));
    }
    throw ChannelMethods.notForServers();
  }

  public CompletableFuture<Method> answer(ExchangeMethod method) {
    var exchanges = session.exchanges();
    if (method instanceof ExchangeMethod.Declare d && d.passive()) {
      exchanges.checkExists(d.exchange());
      return CompletableFuture.completedFuture(new ExchangeMethod.DeclareOk());
    } else if (method instanceof ExchangeMethod.Declare d) {
      return exchanges
          .declare(
              d.exchange(),
              d.exchangeType(),
              d.durable(),
              d.autoDelete(),
              d.internal(),
              d.arguments())
          .thenApply(done -> new ExchangeMethod.DeclareOk());
    } else if (method instanceof ExchangeMethod.Delete d) {
      return exchanges
          .delete(d.exchange(), d.ifUnused())
          .thenApply(done -> new ExchangeMethod.DeleteOk());
    } else if (method instanceof ExchangeMethod.Bind b) {
      return exchanges
          .bind(b.source(), b.destination(), false, b.routingKey(), b.arguments())
          .thenApply(done -> new ExchangeMethod.BindOk());
    } else if (method instanceof ExchangeMethod.Unbind u) {
      return exchanges
          .unbind(u.source(), u.destination(), false, u.routingKey(), u.arguments())
          .thenApply(done -> new ExchangeMethod.UnbindOk());
    }
    throw ChannelMethods.notForServers();
  }

  private Method declared(QueueCounts queue) {
    lastDeclared = queue.name();
    return new QueueMethod.DeclareOk(
        queue.name(), ChannelMethods.clamp(queue.messages()), queue.consumers());
  }

  /** Returns the queue that a method means by this name. */
  String queue(String name) {
    String meant = name.isEmpty() ? lastDeclared : name;
    if (meant == null) {
      throw new AmqpException(ReplyCode.NOT_FOUND, "no previously declared queue");
    }
    return meant;
  }

  /**
   * Returns the routing key. If both it and the queue name are empty, it is the last declared
   * queue's name.
   */
  private String key(String queue, String key) {
    return queue.isEmpty() && key.isEmpty() ? queue(queue) : key;
  }
}
