package dev.warren.server;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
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

/** Turns a channel's methods into calls on the broker, and their results into replies. */
final class ChannelMethods {
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
  private static final long MAX_COUNT = 0xFFFF_FFFFL;

  private final ServedChannel served;
  private final Session session;
  private final Channel channel;

  private final DeclarationMethods declarations;

  ChannelMethods(ServedChannel served, Session session, Channel channel) {
    this.served = served;
    this.session = session;
    this.channel = channel;
    this.declarations = new DeclarationMethods(session);
  }

  void serve(Method method) {
    if (method instanceof BasicMethod basic) {
      serveBasic(basic);
    } else if (method instanceof QueueMethod queue) {
      answer(queue, queue.noWait(), declarations.answer(queue), reply -> reply);
    } else if (method instanceof ExchangeMethod exchange) {
      answer(exchange, exchange.noWait(), declarations.answer(exchange), reply -> reply);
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
          channel.get(declarations.queue(get.queue()), get.noAck()),
          found -> found ? null : new BasicMethod.GetEmpty());
    } else if (method instanceof BasicMethod.Consume c) {
      CompletableFuture<String> tag =
          channel.consume(
              declarations.queue(c.queue()),
              c.consumerTag(),
              c.noAck(),
              c.exclusive(),
              c.arguments());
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

  static AmqpException notForServers() {
    return new AmqpException(ReplyCode.COMMAND_INVALID, "unimplemented method");
  }
}
