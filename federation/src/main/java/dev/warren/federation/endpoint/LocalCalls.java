package dev.warren.federation.endpoint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.declaring.Exchanges;
import dev.warren.broker.declaring.Queues;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import java.util.concurrent.CompletableFuture;

/** Runs a link's AMQP methods against a session of this broker, and answers as a socket would. */
final class LocalCalls {
  private LocalCalls() {}

  static CompletableFuture<Method> answer(Session session, Channel channel, Method method) {
    if (method instanceof QueueMethod queue) {
      return onQueue(session.queues(), session.exchanges(), queue);
    } else if (method instanceof ExchangeMethod exchange) {
      return onExchange(session.exchanges(), exchange);
    } else if (method instanceof BasicMethod.Consume c) {
      return channel
          .consume(c.queue(), c.consumerTag(), c.noAck(), c.exclusive(), c.arguments())
          .thenApply(BasicMethod.ConsumeOk::new);
    } else if (method instanceof BasicMethod.Cancel cancel) {
      return then(
          channel.cancel(cancel.consumerTag()), new BasicMethod.CancelOk(cancel.consumerTag()));
    } else if (method instanceof BasicMethod.Qos qos) {
      channel.qos(qos.prefetchCount(), qos.global());
      return completedFuture(new BasicMethod.QosOk());
    } else if (method instanceof ConfirmMethod.Select) {
      channel.selectConfirms();
      return completedFuture(new ConfirmMethod.SelectOk());
    }
    throw notForLinks(method);
  }

  private static CompletableFuture<Method> onQueue(
      Queues queues, Exchanges exchanges, QueueMethod method) {
    if (method instanceof QueueMethod.Declare d) {
      return (d.passive()
              ? queues.inspect(d.queue())
              : queues.declare(
                  d.queue(), d.durable(), d.exclusive(), d.autoDelete(), d.arguments()))
          .thenApply(q -> new QueueMethod.DeclareOk(q.name(), q.messages(), q.consumers()));
    } else if (method instanceof QueueMethod.Bind b) {
      return then(
          exchanges.bind(b.exchange(), b.queue(), true, b.routingKey(), b.arguments()),
          new QueueMethod.BindOk());
    } else if (method instanceof QueueMethod.Unbind u) {
      return then(
          exchanges.unbind(u.exchange(), u.queue(), true, u.routingKey(), u.arguments()),
          new QueueMethod.UnbindOk());
    } else if (method instanceof QueueMethod.Purge purge) {
      return queues.purge(purge.queue()).thenApply(QueueMethod.PurgeOk::new);
    } else if (method instanceof QueueMethod.Delete d) {
      return queues
          .delete(d.queue(), d.ifUnused(), d.ifEmpty())
          .thenApply(QueueMethod.DeleteOk::new);
    }
    throw notForLinks(method);
  }

  private static CompletableFuture<Method> onExchange(Exchanges exchanges, ExchangeMethod method) {
    if (method instanceof ExchangeMethod.Declare d && d.passive()) {
      exchanges.checkExists(d.exchange());
      return completedFuture(new ExchangeMethod.DeclareOk());
    } else if (method instanceof ExchangeMethod.Declare d) {
      return then(
          exchanges.declare(
              d.exchange(),
              d.exchangeType(),
              d.durable(),
              d.autoDelete(),
              d.internal(),
              d.arguments()),
          new ExchangeMethod.DeclareOk());
    } else if (method instanceof ExchangeMethod.Delete d) {
      return then(exchanges.delete(d.exchange(), d.ifUnused()), new ExchangeMethod.DeleteOk());
    } else if (method instanceof ExchangeMethod.Bind b) {
      return then(
          exchanges.bind(b.source(), b.destination(), false, b.routingKey(), b.arguments()),
          new ExchangeMethod.BindOk());
    } else if (method instanceof ExchangeMethod.Unbind u) {
      return then(
          exchanges.unbind(u.source(), u.destination(), false, u.routingKey(), u.arguments()),
          new ExchangeMethod.UnbindOk());
    }
    throw notForLinks(method);
  }

  private static CompletableFuture<Method> then(CompletableFuture<?> done, Method answer) {
    return done.thenApply(result -> answer);
  }

  private static AmqpException notForLinks(Method method) {
    return new AmqpException(ReplyCode.NOT_IMPLEMENTED, "a link cannot send " + method.type());
  }
}
