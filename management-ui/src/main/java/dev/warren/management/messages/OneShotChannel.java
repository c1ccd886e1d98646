package dev.warren.management.messages;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.ChannelListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.Octets;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A channel that publishes one message, or fetches a few, for an HTTP request. It lives on its
 * session's thread.
 */
public final class OneShotChannel implements ChannelListener {
  /** Sees a fetched message, during the call only. */
  interface FetchListener {
    void fetched(long deliveryTag, boolean redelivered, Message message, long ready);
  }

  public enum Published {
    ROUTED,
    UNROUTABLE,
    REFUSED
  }

  private final Session session;
  private final Channel channel;
  private final CompletableFuture<Published> published = new CompletableFuture<>();
  private FetchListener fetchListener = (tag, redelivered, message, ready) -> {};
  private boolean returned;
  private @Nullable String violation;

  public OneShotChannel(Session session) {
    this.session = session;
    this.channel = session.openChannel(1, this);
  }

  public Channel channel() {
    return channel;
  }

  /** Completes with the confirm. */
  public CompletableFuture<Published> publish(
      Address address, BasicProperties properties, byte[] body) {
    return publish(address, properties, Unpooled.wrappedBuffer(body));
  }

  /** Completes with the confirm. The caller keeps its reference to the body. */
  public CompletableFuture<Published> publish(
      Address address, BasicProperties properties, ByteBuf body) {
    refuseDuringAlarm();
    channel.selectConfirms();
    Content content = new Content().properties(properties).body(body, 0, body.readableBytes());
    try {
      channel.publish(address, true, content);
    } catch (Undecided undecided) {
      // The request cannot be run again, since its body has been read.
      Content kept = content.copy();
      Runnable unlessClosed =
          () -> {
            if (session.context().isClosed()) {
              throw HttpError.unavailable("the session was closed");
            }
            channel.publish(address, true, kept);
          };
      Futures.onFailure(
          undecided.thenRetry(session.context().executor, unlessClosed),
          published::completeExceptionally);
    }
    return published;
  }

  public void refuseDuringAlarm() {
    String alarm = session.alarm();
    if (alarm != null) {
      throw HttpError.unavailable("publishers are blocked: " + alarm);
    }
  }

  /** Completes with whether there was a message. */
  CompletableFuture<Boolean> get(String queue, FetchListener next) {
    fetchListener = next;
    return channel.get(queue, false);
  }

  @Override
  public void fetched(long deliveryTag, boolean redelivered, Message message, long ready) {
    fetchListener.fetched(deliveryTag, redelivered, message, ready);
  }

  @Override
  public void confirmed(long first, long last) {
    published.complete(returned ? Published.UNROUTABLE : Published.ROUTED);
  }

  @Override
  public void violated(long publish, String reason) {
    violation = reason;
  }

  @Override
  public void refused(long publish) {
    if (violation == null) {
      published.complete(Published.REFUSED);
    } else {
      published.completeExceptionally(new HttpError(422, "contract_violation", violation));
    }
  }

  @Override
  public void returned(Address address, Content content) {
    returned = true;
  }

  @Override
  public void failed(AmqpException reason) {
    published.completeExceptionally(reason);
  }

  // It has no consumer.

  @Override
  public void deliver(Octets consumerTag, long deliveryTag, boolean redelivered, Message message) {}

  @Override
  public void cancelled(String consumerTag) {}
}
