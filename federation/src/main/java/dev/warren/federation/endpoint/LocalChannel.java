package dev.warren.federation.endpoint;

import dev.warren.broker.client.Channel;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.ChannelListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.concurrent.Futures;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.server.DeclarationMethods;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A link's channel to this broker. Deliveries are passed on from the journal without a copy. */
final class LocalChannel implements RetryingChannel, ChannelListener {
  Listener listener = new Listener() {};

  private final LocalEndpoint endpoint;
  private final Channel channel;
  private final DeclarationMethods declarations;
  private final LastAddress addresses = new LastAddress();
  private final Content content = new Content();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private CompletableFuture<?> lastCall = CompletableFuture.completedFuture(null);
  private boolean ended;

  /** How many publishes wait for a permission, or behind one that does. */
  private int waiting;

  LocalChannel(LocalEndpoint endpoint, int number) {
    this.endpoint = endpoint;
    this.declarations = new DeclarationMethods(endpoint.session);
    this.channel = endpoint.session.openChannel(number, this);
    if (endpoint.takesAnySize) {
      channel.liftSizeLimit();
    }
    if (endpoint.bypassesRouting) {
      channel.bypassRouting();
    }
  }

  @Override
  public void listen(Listener listener) {
    this.listener = listener;
  }

  @Override
  public CompletableFuture<Method> call(Method request) {
    return inOrder(() -> LocalCalls.answer(declarations, channel, request));
  }

  @Override
  public CompletableFuture<Void> number(LinkMethod.Numbering numbering) {
    return inOrder(() -> channel.number(numbering));
  }

  private <T> CompletableFuture<T> inOrder(Supplier<CompletableFuture<T>> call) {
    CompletableFuture<T> answer =
        lastCall
            .<T>thenCompose(
                before ->
                    Undecided.retry(
                        endpoint.session.context().executor,
                        () -> {
                          endpoint.flushSoon();
                          return ended
                              ? CompletableFuture.<T>failedFuture(
                                  new IOException("the channel is closed"))
                              : call.get();
                        }))
            .whenComplete(
                (result, failure) -> {
                  if (failure != null) {
                    failed(Futures.cause(failure));
                  }
                });
    lastCall = answer;
    return answer;
  }

  @Override
  public void ack(long deliveryTag, boolean multiple) {
    unlessEnded(() -> channel.ack(deliveryTag, multiple), 0);
  }

  void selectRetries() {
    channel.selectRetries();
  }

  @Override
  public CompletableFuture<Boolean> retry(long deliveryTag) {
    return inOrder(() -> channel.retry(deliveryTag))
        .whenComplete((kept, failure) -> endpoint.flushSoon());
  }

  @Override
  public void publish(LinkMessage message, boolean mandatory) {
    if (waiting > 0 || !tryPublish(message, mandatory)) {
      Address address = message.address();
      Content kept = message.fill(content).copy();
      later(() -> channel.publish(address, mandatory, kept), message.bytes());
    }
  }

  /** Returns false if a permission is not yet known. */
  private boolean tryPublish(LinkMessage message, boolean mandatory) {
    try {
      unlessEnded(
          () -> channel.publish(message.address(), mandatory, message.fill(content)),
          message.bytes());
      return true;
    } catch (Undecided undecided) {
      return false;
    }
  }

  private void later(Runnable publish, long bytes) {
    waiting++;
    lastCall =
        lastCall
            .thenCompose(
                before ->
                    Undecided.retryAction(
                        endpoint.session.context().executor, () -> unlessEnded(publish, bytes)))
            .whenComplete(
                (done, failure) -> {
                  waiting--;
                  if (failure != null) {
                    failed(Futures.cause(failure));
                  }
                });
  }

  @Override
  public void skipNumber() {
    if (waiting > 0) {
      later(channel::skipNumber, 0);
    } else {
      unlessEnded(channel::skipNumber, 0);
    }
  }

  private void unlessEnded(Runnable action, long bytes) {
    if (!ended) {
      try {
        action.run();
        endpoint.published(bytes);
      } catch (AmqpException refusal) {
        ended = true;
        endpoint.flushSoon();
        Futures.logFailure(
            channel.readyToRefuse().whenComplete((ready, failure) -> failed(refusal)),
            "refuse a publish");
      }
    }
  }

  @Override
  public boolean isWritable() {
    return !ended && waiting == 0 && endpoint.session.mayPublish();
  }

  @Override
  public CompletableFuture<Void> closed() {
    return closed;
  }

  @Override
  public void close() {
    Futures.logFailure(
        end().whenComplete((done, failure) -> closed.complete(null)), "close a channel");
  }

  @Override
  public void failed(AmqpException reason) {
    failed((Throwable) reason);
  }

  void failed(Throwable reason) {
    Futures.logFailure(end(), "close a channel");
    closed.completeExceptionally(reason);
  }

  private CompletableFuture<Void> end() {
    ended = true;
    listener = new Listener() {};
    endpoint.channels.remove(this);
    endpoint.flushSoon();
    return channel.close();
  }

  @Override
  public void deliver(Octets consumerTag, long deliveryTag, boolean redelivered, Message message) {
    LinkMessage taken =
        new LinkMessage(
            addresses.read(message.bytes(), message.addressOffset(), message.addressSize()),
            message.bytes(),
            message.propertiesOffset(),
            message.propertiesSize(),
            message.body(),
            message.bodyOffset(),
            message.bodySize());
    taken.stored = message;
    taken.arrivedWith(message.sections());
    taken.deliveryTag = deliveryTag;
    taken.redelivered = redelivered;
    listener.delivered(taken);
  }

  @Override
  public void fetched(long deliveryTag, boolean redelivered, Message message, long ready) {
    deliver(Octets.EMPTY, deliveryTag, redelivered, message);
  }

  @Override
  public void confirmed(long first, long last) {
    listener.answered(last, true, true);
  }

  @Override
  public void refused(long publish) {
    listener.answered(publish, false, false);
  }

  @Override
  public void returned(Address address, Content back) {
    ByteBuf properties = back.encodedProperties();
    int size = properties.readableBytes();
    listener.returned(
        new LinkMessage(
            address, properties, 0, size, back.body(), back.bodyOffset(), back.bodySize()));
  }

  @Override
  public void numbered(long sender, long first) {
    listener.numbered(sender, first);
  }

  @Override
  public void cancelled(String consumerTag) {
    listener.cancelled();
  }
}
