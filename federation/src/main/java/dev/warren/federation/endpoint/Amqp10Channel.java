package dev.warren.federation.endpoint;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.ConfirmMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.QueueMethod;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.io.IOException;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/**
 * A link's channel over AMQP 1.0, which answers as a channel of RabbitMQ's would. Whatever queue or
 * exchange it is given, it consumes from its endpoint's address and publishes to that.
 */
final class Amqp10Channel implements LinkChannel, Amqp10Sender.Listener {
  private static final String OFFSET = "x-stream-offset";
  private static final String PRIORITY = "x-priority";
  private static final Map<String, String> FILTERS =
      Map.of(
          OFFSET,
          "rabbitmq:stream-offset-spec",
          "x-stream-filter",
          "rabbitmq:stream-filter",
          "x-stream-match-unfiltered",
          "rabbitmq:stream-match-unfiltered");
  private static final Symbol FULL = Symbol.valueOf("amqp:resource-limit-exceeded");
  private static final int MAX_PREFETCH = 0xFFFF;

  private final Amqp10Endpoint endpoint;
  private final Amqp10Session session;
  private final LongObjectMap<LinkMessage> unsettled = new LongObjectHashMap<>();
  private LinkChannel.Listener listener = new LinkChannel.Listener() {};
  private boolean confirms;
  private int prefetch = MAX_PREFETCH;
  private @Nullable IOException unreadable;
  private long unreadableTag;
  private long published;
  private long oldestUnsettled = 1;

  Amqp10Channel(Amqp10Endpoint endpoint, Amqp10Session session) {
    this.endpoint = endpoint;
    this.session = session;
  }

  @Override
  public void listen(LinkChannel.Listener listener) {
    this.listener = listener;
  }

  @Override
  public CompletableFuture<Method> call(Method request) {
    if (session.closing) {
      return CompletableFuture.failedFuture(new IOException("the channel is closed"));
    } else if (request instanceof ConfirmMethod.Select) {
      confirms = true;
      return completedFuture(new ConfirmMethod.SelectOk());
    } else if (request instanceof BasicMethod.Qos qos) {
      prefetch = qos.prefetchCount() == 0 ? MAX_PREFETCH : qos.prefetchCount();
      return completedFuture(new BasicMethod.QosOk());
    } else if (request instanceof BasicMethod.Consume consume) {
      return checkOffset(consume).thenCompose(checked -> subscribe(consume));
    } else if (request instanceof BasicMethod.Cancel cancel && session.receiver != null) {
      return session
          .receiver
          .stop()
          .thenApply(stopped -> new BasicMethod.CancelOk(cancel.consumerTag()));
    } else if (request instanceof QueueMethod.Declare declare && !declare.queue().isEmpty()) {
      String queue = declare.queue();
      return (declare.passive()
              ? endpoint.management.inspect(queue)
              : endpoint.management.declare(queue, valuesOf(declare.arguments())))
          .thenApply(
              found -> new QueueMethod.DeclareOk(queue, found.messages(), found.consumers()));
    }
    return CompletableFuture.failedFuture(
        new AmqpException(ReplyCode.NOT_IMPLEMENTED, "AMQP 1.0 has no " + request.type()));
  }

  /** Refuses an offset in RabbitMQ's words, from which a pump learns the queue's type. */
  private CompletableFuture<?> checkOffset(BasicMethod.Consume consume) {
    if (consume.arguments().get(OFFSET) == null) {
      return completedFuture(null);
    }
    return endpoint
        .management
        .inspect(consume.queue())
        .thenAccept(
            queue -> {
              if (!queue.type().equals("stream")) {
                throw new AmqpException(
                    ReplyCode.PRECONDITION_FAILED,
                    "invalid arg '%s' for queue type rabbit_%s_queue"
                        .formatted(OFFSET, queue.type()));
              }
            });
  }

  private CompletableFuture<Method> subscribe(BasicMethod.Consume consume) {
    Attach attach = session.attach(Role.RECEIVER, endpoint.address());
    Map<Symbol, Object> filters = new LinkedHashMap<>();
    valuesOf(consume.arguments())
        .forEach(
            (name, value) -> {
              Symbol filter = Symbol.valueOf(FILTERS.getOrDefault(name, name));
              if (name.equals(PRIORITY) && value instanceof Long priority) {
                attach.setProperties(
                    Map.of(Symbol.valueOf("rabbitmq:priority"), priority.intValue()));
              } else {
                boolean isOffset = name.equals(OFFSET) && value instanceof Long;
                filters.put(
                    filter,
                    new UnknownDescribedType(
                        filter, isOffset ? UnsignedLong.valueOf((Long) value) : value));
              }
            });
    if (!filters.isEmpty()) {
      attach.getSource().setFilter(filters);
    }
    if (consume.noAck()) {
      attach.setSenderSettleMode(SenderSettleMode.SETTLED);
    }
    Amqp10Receiver receiver =
        new Amqp10Receiver(
            session, attach, prefetch, (tag, bytes) -> deliver(consume.queue(), tag, bytes));
    session.receiver = receiver;
    return session
        .unlessEnded(receiver.attached)
        .thenApply(attached -> new BasicMethod.ConsumeOk(consume.consumerTag()));
  }

  private static Map<String, Object> valuesOf(FieldTable arguments) {
    Map<String, Object> values = new LinkedHashMap<>();
    arguments.entries().forEach((name, value) -> values.put(name, valueOf(value)));
    return values;
  }

  @SuppressWarnings("JavaUtilDate") // The codec writes a timestamp only for a Date.
  private static Object valueOf(FieldValue value) {
    if (value instanceof FieldValue.Timestamp time) {
      return new Date(TimeUnit.SECONDS.toMillis(time.epochSeconds()));
    } else if (value instanceof FieldValue.Array array) {
      return array.values().stream().map(Amqp10Channel::valueOf).toList();
    } else if (value instanceof FieldValue.Table table) {
      return valuesOf(table.value());
    } else if (value instanceof FieldValue.Bool flag) {
      return flag.value();
    } else if (value instanceof FieldValue.Float64 real) {
      return real.value();
    }
    Long number = value.asLong();
    return number != null ? number : String.valueOf(value.asText());
  }

  private void deliver(String queue, long tag, ByteBuf bytes) {
    if (unreadable != null) {
      return;
    }
    LinkMessage message;
    try {
      message = endpoint.dialer.format.read(bytes, queue);
    } catch (AmqpException e) {
      unreadable = Failures.at("a message cannot be read", e);
      unreadableTag = tag;
      failAtUnreadable();
      return;
    }
    message.deliveryTag = tag;
    listener.delivered(message);
  }

  /** It waits until those before that message have crossed, or they would cross again. */
  private void failAtUnreadable() {
    if (unreadable != null
        && session.receiver != null
        && session.receiver.hasSettledAllBefore(unreadableTag)) {
      session.fail(unreadable);
    }
  }

  @Override
  public void ack(long deliveryTag, boolean multiple) {
    if (session.receiver != null) {
      session.receiver.accept(deliveryTag);
      failAtUnreadable();
    }
  }

  @Override
  public void publish(LinkMessage message, boolean mandatory) {
    if (session.closing) {
      return;
    }
    Amqp10Sender sender = session.sender;
    if (sender == null) {
      Attach attach = session.attach(Role.SENDER, endpoint.address());
      sender =
          new Amqp10Sender(
              session,
              confirms ? attach : attach.setSenderSettleMode(SenderSettleMode.SETTLED),
              this);
      session.sender = sender;
    }
    if (confirms) {
      unsettled.put(++published, message);
    }
    sender.send(endpoint.dialer.format.write(message, endpoint.socket.alloc()));
  }

  /** RabbitMQ releases what it cannot route, and rejects what a full queue does not take. */
  @Override
  public void settled(long first, long last, @Nullable DeliveryState outcome) {
    ErrorCondition error = outcome instanceof Rejected rejected ? rejected.getError() : null;
    if (error != null && !FULL.equals(error.getCondition())) {
      session.fail(
          new AmqpException(
              ReplyCode.PRECONDITION_FAILED,
              Failures.describe(Amqp10Session.refusal(error, "it was rejected"))));
    }
    for (long tag = Math.max(first, oldestUnsettled); tag <= last && !session.closing; tag++) {
      LinkMessage message = unsettled.remove(tag);
      if (message != null) {
        if (outcome instanceof Released) {
          listener.returned(message);
        }
        listener.answered(tag, false, outcome instanceof Accepted || outcome instanceof Released);
      }
    }
    while (oldestUnsettled <= published && !unsettled.containsKey(oldestUnsettled)) {
      oldestUnsettled++;
    }
  }

  @Override
  public void writable() {
    listener.writable();
  }

  @Override
  public CompletableFuture<Void> number(LinkMethod.Numbering numbering) {
    throw new UnsupportedOperationException("AMQP 1.0 has no numbering");
  }

  @Override
  public void skipNumber() {
    throw new UnsupportedOperationException("AMQP 1.0 has no numbering");
  }

  @Override
  public boolean isWritable() {
    return !session.closing && (session.sender == null || session.sender.isWritable());
  }

  @Override
  public CompletableFuture<Void> closed() {
    return session.closed;
  }

  @Override
  public void close() {
    session.close();
  }
}
