package dev.warren.server;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.declaring.QueueCounts;
import dev.warren.codec.AccessMethod;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.codec.TxMethod;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a channel's methods into calls on the broker, and their results into replies. */
final class ChannelMethods {
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
  private static final long MAX_COUNT = 0xFFFF_FFFFL;

  private final ServedChannel served;
  private final Session session;
  private final Channel channel;

  /** The last queue declared on this channel, which an empty queue name refers to. */
  private @Nullable String lastDeclared;

  ChannelMethods(ServedChannel served, Session session, Channel channel) {
    this.served = served;
    this.session = session;
    this.channel = channel;
  }

  void serve(Method method) {
    if (method instanceof BasicMethod basic) {
      serveBasic(basic);
    } else if (method instanceof QueueMethod queue) {
      serveQueue(queue);
    } else if (method instanceof ExchangeMethod exchange) {
      serveExchange(exchange);
    } else if (method instanceof ChannelMethod.Close) {
      served.closeAsAsked();
    } else if (method instanceof ChannelMethod.Flow flow) {
      if (!flow.active()) {
        throw notImplemented("active=false");
      }
      served.reply(new ChannelMethod.FlowOk(true));
    } else if (method instanceof ChannelMethod.Open) {
      throw new AmqpException(ReplyCode.CHANNEL_ERROR, "second 'channel.open' seen");
    } else if (method instanceof ConfirmMethod.Select select) {
      channel.selectConfirms();
      answer(select, select.noWait(), DONE, done -> new ConfirmMethod.SelectOk());
    } else if (method instanceof TxMethod.Select) {
      channel.selectTransactions();
      served.reply(new TxMethod.SelectOk());
    } else if (method instanceof TxMethod.Commit) {
      answer(method, false, channel.commit(), done -> new TxMethod.CommitOk());
    } else if (method instanceof TxMethod.Rollback) {
      channel.rollback();
      served.reply(new TxMethod.RollbackOk());
    } else if (method instanceof LinkMethod.Numbering numbering) {
      served.replyWhen(method, channel.number(numbering), done -> null);
    } else if (method instanceof LinkMethod.Skip) {
      channel.skipNumber();
    } else if (method instanceof LinkMethod.Mesh mesh) {
      answer(mesh, false, session.answerMesh(mesh.payload()), LinkMethod.MeshOk::new);
    } else if (method instanceof AccessMethod.Request) {
      served.reply(new AccessMethod.RequestOk(1));
    } else if (!(method instanceof ChannelMethod.CloseOk)) {
      throw notForServers();
    }
  }

  private void serveBasic(BasicMethod method) {
    if (method instanceof BasicMethod.Nack nack) {
      channel.nack(nack.deliveryTag(), nack.multiple(), nack.requeue());
    } else if (method instanceof BasicMethod.Reject reject) {
      channel.reject(reject.deliveryTag(), reject.requeue());
    } else if (method instanceof BasicMethod.Get get) {
      served.replyWhen(
          get,
          channel.get(queue(get.queue()), get.noAck()),
          found -> found ? null : new BasicMethod.GetEmpty());
    } else if (method instanceof BasicMethod.Consume c) {
      CompletableFuture<String> tag =
          channel.consume(
              queue(c.queue()), c.consumerTag(), c.noAck(), c.exclusive(), c.arguments());
      answer(c, c.noWait(), tag, BasicMethod.ConsumeOk::new);
    } else if (method instanceof BasicMethod.Cancel cancel) {
      String tag = cancel.consumerTag();
      answer(cancel, cancel.noWait(), channel.cancel(tag), done -> new BasicMethod.CancelOk(tag));
    } else if (method instanceof BasicMethod.Qos qos) {
      if (qos.prefetchSize() != 0) {
        throw notImplemented("prefetch_size!=0 (" + qos.prefetchSize() + ")");
      }
      served.reply(new BasicMethod.QosOk());
      channel.qos(qos.prefetchCount(), qos.global());
    } else if (method instanceof BasicMethod.Recover recover) {
      checkRequeue(recover.requeue());
      served.reply(new BasicMethod.RecoverOk());
      channel.recover();
    } else if (method instanceof BasicMethod.RecoverAsync recover) {
      checkRequeue(recover.requeue());
      channel.recover();
    } else if (!(method instanceof BasicMethod.CancelOk)) {
      throw notForServers();
    }
  }

  private void serveQueue(QueueMethod method) {
    if (method instanceof QueueMethod.Declare d) {
      CompletableFuture<QueueCounts> counts =
          d.passive()
              ? session.queues().inspect(d.queue())
              : session
                  .queues()
                  .declare(d.queue(), d.durable(), d.exclusive(), d.autoDelete(), d.arguments());
      answer(d, d.noWait(), counts, this::declared);
    } else if (method instanceof QueueMethod.Bind b) {
      String key = key(b.queue(), b.routingKey());
      var bound =
          session.exchanges().bind(b.exchange(), queue(b.queue()), true, key, b.arguments());
      answer(b, b.noWait(), bound, done -> new QueueMethod.BindOk());
    } else if (method instanceof QueueMethod.Unbind u) {
      String key = key(u.queue(), u.routingKey());
      var gone =
          session.exchanges().unbind(u.exchange(), queue(u.queue()), true, key, u.arguments());
      answer(u, false, gone, done -> new QueueMethod.UnbindOk());
    } else if (method instanceof QueueMethod.Purge p) {
      var purged = session.queues().purge(queue(p.queue()));
      answer(p, p.noWait(), purged, count -> new QueueMethod.PurgeOk(clamp(count)));
    } else if (method instanceof QueueMethod.Delete d) {
      var deleted = session.queues().delete(queue(d.queue()), d.ifUnused(), d.ifEmpty());
      answer(d, d.noWait(), deleted, count -> new QueueMethod.DeleteOk(clamp(count)));
    } else {
      throw notForServers();
    }
  }

  private Method declared(QueueCounts queue) {
    lastDeclared = queue.name();
    return new QueueMethod.DeclareOk(queue.name(), clamp(queue.messages()), queue.consumers());
  }

  private void serveExchange(ExchangeMethod method) {
    var exchanges = session.exchanges();
    if (method instanceof ExchangeMethod.Declare d) {
      CompletableFuture<Void> declared = DONE;
      if (d.passive()) {
        exchanges.checkExists(d.exchange());
      } else {
        declared =
            exchanges.declare(
                d.exchange(),
                d.exchangeType(),
                d.durable(),
                d.autoDelete(),
                d.internal(),
                d.arguments());
      }
      answer(d, d.noWait(), declared, done -> new ExchangeMethod.DeclareOk());
    } else if (method instanceof ExchangeMethod.Delete d) {
      var deleted = exchanges.delete(d.exchange(), d.ifUnused());
      answer(d, d.noWait(), deleted, done -> new ExchangeMethod.DeleteOk());
    } else if (method instanceof ExchangeMethod.Bind b) {
      var bound = exchanges.bind(b.source(), b.destination(), false, b.routingKey(), b.arguments());
      answer(b, b.noWait(), bound, done -> new ExchangeMethod.BindOk());
    } else if (method instanceof ExchangeMethod.Unbind u) {
      var gone =
          exchanges.unbind(u.source(), u.destination(), false, u.routingKey(), u.arguments());
      answer(u, u.noWait(), gone, done -> new ExchangeMethod.UnbindOk());
    } else {
      throw notForServers();
    }
  }

  private <T> void answer(
      Method request, boolean noWait, CompletableFuture<T> result, Function<T, Method> reply) {
    served.replyWhen(
        request,
        result,
        value -> {
          Method method = reply.apply(value);
          return noWait ? null : method;
        });
  }

  private String queue(String name) {
    if (!name.isEmpty()) {
      return name;
    } else if (lastDeclared == null) {
      throw new AmqpException(ReplyCode.NOT_FOUND, "no previously declared queue");
    }
    return lastDeclared;
  }

  /**
   * Returns the routing key. If both it and the queue name are empty, it is the last declared
   * queue's name.
   */
  private String key(String queue, String key) {
    return queue.isEmpty() && key.isEmpty() ? queue(queue) : key;
  }

  static long clamp(long count) {
    return Math.min(count, MAX_COUNT);
  }

  private static void checkRequeue(boolean requeue) {
    if (!requeue) {
      throw notImplemented("requeue=false");
    }
  }

  static AmqpException notImplemented(String what) {
    return new AmqpException(ReplyCode.NOT_IMPLEMENTED, what);
  }

  private static AmqpException notForServers() {
    return new AmqpException(ReplyCode.COMMAND_INVALID, "unimplemented method");
  }
}
