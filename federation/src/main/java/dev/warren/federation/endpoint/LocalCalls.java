package dev.warren.federation.endpoint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.client.Channel;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.ExchangeMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.server.DeclarationMethods;
import java.util.concurrent.CompletableFuture;

/** Runs a link's AMQP methods against a session of this broker, and answers as a socket would. */
final class LocalCalls {
  private LocalCalls() {}

  static CompletableFuture<Method> answer(
      DeclarationMethods declarations, Channel channel, Method method) {
    if (method instanceof QueueMethod queue) {
      return declarations.answer(queue);
    } else if (method instanceof ExchangeMethod exchange) {
      return declarations.answer(exchange);
    } else if (method instanceof BasicMethod.Consume c) {
      return channel
          .consume(c.queue(), c.consumerTag(), c.noAck(), c.exclusive(), c.arguments())
          .thenApply(BasicMethod.ConsumeOk::new);
    } else if (method instanceof BasicMethod.Cancel cancel) {
      return channel
          .cancel(cancel.consumerTag())
          .thenApply(done -> new BasicMethod.CancelOk(cancel.consumerTag()));
    } else if (method instanceof BasicMethod.Qos qos) {
      channel.qos(qos.prefetchCount(), qos.global());
      return completedFuture(new BasicMethod.QosOk());
    } else if (method instanceof ConfirmMethod.Select) {
      channel.selectConfirms();
      return completedFuture(new ConfirmMethod.SelectOk());
    }
    throw new AmqpException(ReplyCode.NOT_IMPLEMENTED, "a link cannot send " + method.type());
  }
}
