package dev.warren.federation.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.codec.BasicMethod;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.QueueMethod;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.queues.message.Address;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A broker that a test plays by hand. It answers every call at once, and records the rest. */
public final class FakeEndpoint implements Endpoint {
  /**
   * The bodies that were published, with {@code #sender/first} for a numbering and {@code skip}.
   */
  public final List<String> sent = new ArrayList<>();

  public final List<Long> acks = new ArrayList<>();
  public int prefetch;

  private final boolean numbersLinks;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private FakeChannel consuming;
  private FakeChannel publishing;

  private FakeEndpoint(boolean numbersLinks) {
    this.numbersLinks = numbersLinks;
  }

  public static FakeEndpoint warren() {
    return new FakeEndpoint(true);
  }

  /** A broker that does not number messages, as RabbitMQ does not. */
  public static FakeEndpoint foreign() {
    return new FakeEndpoint(false);
  }

  /** A message as a broker would deliver it, so that it arrived with these properties. */
  public static LinkMessage message(
      String exchange, String key, BasicProperties properties, String body) {
    ByteBuf bytes = Unpooled.buffer();
    properties.write(bytes);
    int size = bytes.readableBytes();
    int bodySize = bytes.writeCharSequence(body, UTF_8);
    return new LinkMessage(
        new Address(exchange, Octets.of(key)), bytes, 0, size, bytes, size, bodySize);
  }

  public static LinkMessage message(long deliveryTag, BasicProperties properties, String body) {
    LinkMessage message = message("x", "k", properties, body);
    message.deliveryTag = deliveryTag;
    return message;
  }

  /** The reference count of the buffer that a message lies in. */
  public static int references(LinkMessage message) {
    return message.body.refCnt();
  }

  public void numberDeliveries(long sender, long first) {
    consuming.listener.numbered(sender, first);
  }

  public void deliver(String... bodies) {
    for (String body : bodies) {
      consuming.listener.delivered(message(++consuming.deliveries, BasicProperties.EMPTY, body));
    }
  }

  /** Tags count the publishes of the latest channel, from one. */
  public void confirm(long... tags) {
    Arrays.stream(tags).forEach(tag -> publishing.listener.answered(tag, false, true));
  }

  public void nack(long... tags) {
    Arrays.stream(tags).forEach(tag -> publishing.listener.answered(tag, false, false));
  }

  public void returnUnroutable(String body) {
    publishing.listener.returned(message(0, BasicProperties.EMPTY, body));
  }

  public void failPublishingChannel(Throwable reason) {
    publishing.closed.completeExceptionally(reason);
  }

  public void failConsumingChannel(Throwable reason) {
    consuming.closed.completeExceptionally(reason);
  }

  @Override
  public BrokerUri uri() {
    return BrokerUri.parse("amqp://localhost/v");
  }

  @Override
  public FieldTable serverProperties() {
    return FieldTable.builder().put("cluster_name", "there").build();
  }

  @Override
  public boolean numbersLinks() {
    return numbersLinks;
  }

  @Override
  public @Nullable String blockedReason() {
    return null;
  }

  @Override
  public CompletableFuture<LinkChannel> openChannel() {
    return completedFuture(new FakeChannel());
  }

  @Override
  public CompletableFuture<Void> closed() {
    return closed;
  }

  @Override
  public void close() {
    closed.complete(null);
  }

  /**
   * A channel whose retries have these results in turn, as a queue's delivery limit would decide.
   */
  public RetryingChannel retryingChannel(Boolean... kept) {
    FakeChannel channel = new FakeChannel();
    channel.retries.addAll(List.of(kept));
    return channel;
  }

  private final class FakeChannel implements RetryingChannel {
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final Deque<Boolean> retries = new ArrayDeque<>();
    private Listener listener = new Listener() {};
    private long deliveries;

    @Override
    public void listen(Listener next) {
      listener = next;
    }

    @Override
    public CompletableFuture<Method> call(Method request) {
      if (request instanceof BasicMethod.Qos qos) {
        prefetch = qos.prefetchCount();
        return completedFuture(new BasicMethod.QosOk());
      } else if (request instanceof BasicMethod.Consume consume) {
        consuming = this;
        return completedFuture(new BasicMethod.ConsumeOk(consume.consumerTag()));
      } else if (request instanceof BasicMethod.Cancel cancel) {
        return completedFuture(new BasicMethod.CancelOk(cancel.consumerTag()));
      } else if (request instanceof ConfirmMethod.Select) {
        publishing = this;
        return completedFuture(new ConfirmMethod.SelectOk());
      }
      return completedFuture(
          new QueueMethod.DeclareOk(((QueueMethod.Declare) request).queue(), 0, 0));
    }

    @Override
    public void ack(long deliveryTag, boolean multiple) {
      acks.add(deliveryTag);
    }

    @Override
    public CompletableFuture<Boolean> retry(long deliveryTag) {
      return completedFuture(retries.remove());
    }

    @Override
    public void publish(LinkMessage message, boolean mandatory) {
      sent.add(new String(message.copyBody(), UTF_8));
    }

    @Override
    public CompletableFuture<Void> number(LinkMethod.Numbering numbering) {
      sent.add("#" + numbering.sender() + "/" + numbering.first());
      return completedFuture(null);
    }

    @Override
    public void skipNumber() {
      sent.add("skip");
    }

    @Override
    public boolean isWritable() {
      return !closed.isDone();
    }

    @Override
    public CompletableFuture<Void> closed() {
      return closed;
    }

    @Override
    public void close() {
      closed.complete(null);
    }
  }
}
