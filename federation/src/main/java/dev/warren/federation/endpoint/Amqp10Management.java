package dev.warren.federation.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.amqp10.codec.Performatives;
import dev.warren.amqp10.message.Sections;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/**
 * Asks RabbitMQ or Warren about queues, over a pair of links to its management node. That has a
 * session of its own, which is begun again after a refusal.
 */
final class Amqp10Management {
  private static final String NODE = "/management";

  /** The status is that of HTTP. */
  private record Answer(int status, @Nullable Object body) {}

  record QueueFacts(String type, long messages, long consumers) {}

  private final Amqp10Endpoint endpoint;
  private CompletableFuture<?> lastRequest = CompletableFuture.completedFuture(null);
  private CompletableFuture<Answer> awaited = new CompletableFuture<>();
  private @Nullable Amqp10Session session;
  private final Map<String, QueueFacts> lastKnown = new HashMap<>();
  private long requests;

  Amqp10Management(Amqp10Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  boolean isOffered() {
    String product = endpoint.serverProperties().text("product");
    return "RabbitMQ".equals(product) || "Warren".equals(product);
  }

  /**
   * Of a queue that it cannot ask about, it says that it is empty and of no known type. While an
   * alarm stops requests it repeats the last answer, so that a link goes on emptying the queue.
   */
  CompletableFuture<QueueFacts> inspect(String queue) {
    if (!isOffered() || queue.equals(endpoint.address())) {
      return CompletableFuture.completedFuture(new QueueFacts("unknown", 0, 0));
    }
    return request("GET", pathOf(queue), null)
        .thenApply(answer -> remember(queue, answer))
        .exceptionallyCompose(
            failure -> {
              QueueFacts last = lastKnown.get(queue);
              return last != null && session != null && !session.closing && !session.hasWindow()
                  ? CompletableFuture.completedFuture(last)
                  : CompletableFuture.failedFuture(failure);
            });
  }

  private QueueFacts remember(String queue, Answer answer) {
    QueueFacts facts = factsOf(answer);
    lastKnown.put(queue, facts);
    return facts;
  }

  CompletableFuture<QueueFacts> declare(String queue, Map<String, Object> arguments) {
    return request("PUT", pathOf(queue), Map.of("durable", true, "arguments", arguments))
        .thenApply(answer -> remember(queue, answer));
  }

  CompletableFuture<?> setToken(String token) {
    return request("PUT", "/auth/tokens", new Binary(token.getBytes(UTF_8)));
  }

  private static String pathOf(String queue) {
    return "/queues/" + PercentEncoding.encode(queue);
  }

  private static QueueFacts factsOf(Answer answer) {
    Map<?, ?> queue = answer.body() instanceof Map<?, ?> map ? map : Map.of();
    return new QueueFacts(
        String.valueOf(queue.get("type")),
        queue.get("message_count") instanceof Number count ? count.longValue() : 0,
        queue.get("consumer_count") instanceof Number count ? count.longValue() : 0);
  }

  /** Sends one request at a time, so an answer needs no matching. */
  private CompletableFuture<Answer> request(String verb, String path, @Nullable Object body) {
    CompletableFuture<Answer> answer =
        lastRequest
            .handle((earlier, failure) -> verb)
            .thenCompose(free -> attached())
            .thenCompose(open -> send(open, verb, path, body))
            .thenApply(got -> check(got, path));
    lastRequest = answer;
    return answer;
  }

  private static Answer check(Answer answer, String path) {
    if (answer.status() < 300) {
      return answer;
    }
    throw new AmqpException(
        answer.status() == 404 ? ReplyCode.NOT_FOUND : ReplyCode.PRECONDITION_FAILED,
        Objects.toString(answer.body(), path));
  }

  private CompletableFuture<Answer> send(
      Amqp10Session open, String verb, String path, @Nullable Object body) {
    if (open.closing) {
      return open.unlessEnded(new CompletableFuture<>());
    } else if (!open.hasWindow()) {
      return CompletableFuture.failedFuture(
          new IOException("the broker takes no requests over AMQP 1.0 for now, as under an alarm"));
    }
    ByteBuf request = Unpooled.buffer();
    request.writeBytes(
        Performatives.encode(
            new Properties()
                .setMessageId(UnsignedLong.valueOf(++requests))
                .setTo(path)
                .setSubject(verb)
                .setReplyTo("$me")));
    request.writeBytes(Performatives.encode(new AmqpValue<>(body)));
    awaited = new CompletableFuture<>();
    Objects.requireNonNull(open.sender).send(request);
    return awaited;
  }

  private CompletableFuture<Amqp10Session> attached() {
    Amqp10Session open = session;
    return open != null && !open.closing
        ? CompletableFuture.completedFuture(open)
        : endpoint.begin().thenCompose(this::attach);
  }

  private CompletableFuture<Amqp10Session> attach(Amqp10Session begun) {
    session = begun;
    Futures.whenDone(
        begun.closed,
        (done, failure) ->
            awaited.completeExceptionally(
                failure == null ? new IOException("the session is closed") : failure));
    begun.sender =
        new Amqp10Sender(begun, paired(begun, Role.SENDER), new Amqp10Sender.Listener() {});
    Amqp10Receiver receiver =
        new Amqp10Receiver(begun, paired(begun, Role.RECEIVER), 2, this::answered);
    begun.receiver = receiver;
    return begun.unlessEnded(receiver.attached).thenApply(done -> begun);
  }

  private static Attach paired(Amqp10Session session, Role role) {
    return session
        .attach(role, NODE)
        .setName("management")
        .setSource(new Source().setAddress(NODE))
        .setTarget(new Target().setAddress(NODE))
        .setSenderSettleMode(SenderSettleMode.SETTLED)
        .setReceiverSettleMode(ReceiverSettleMode.FIRST)
        .setProperties(Map.of(Symbol.valueOf("paired"), true));
  }

  private void answered(long unusedTag, ByteBuf message) {
    Sections sections = Sections.of(message);
    byte[] rest =
        ByteBufUtil.getBytes(
            message, sections.bodyStart(), message.writerIndex() - sections.bodyStart());
    Object body =
        rest.length > 0 && Performatives.decode(rest, false) instanceof AmqpValue<?> value
            ? value.getValue()
            : null;
    awaited.complete(
        new Answer(Integer.parseInt(sections.property(Sections.Field.SUBJECT).text()), body));
  }
}
