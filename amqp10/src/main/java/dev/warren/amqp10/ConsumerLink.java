package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.filter.SourceFilters;
import dev.warren.amqp10.message.MessageEncoder;
import dev.warren.broker.declaring.DirectReplies;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a queue's messages to the client, whose credit becomes its consumer's quota at the
 * queue.
 */
final class ConsumerLink extends OutgoingLink {
  private static final Symbol DIRECT_REPLY_TO = Symbol.valueOf("rabbitmq:volatile-queue");
  private static final Symbol PRIORITY = Symbol.valueOf("rabbitmq:priority");

  /** A larger body is not copied until the socket takes it. */
  private static final int MAX_COPIED_BYTES = 32 << 10;

  private static final int SOURCE_FIELD = 5;
  private static final int FILTER_FIELD = 7;

  private final Value encodedAttach;
  private SourceFilters filters = SourceFilters.NONE;
  private @Nullable String address;
  private String queue = "";
  private String tag = "";
  private boolean forReplies;

  /** How many deliveries the queue has made, which includes those that a filter has dropped. */
  private long received;

  private long granted;
  private boolean draining;
  private boolean flowWhileDraining;

  private final ByteBuf lastEncodedAddress = Unpooled.buffer(0);
  private @Nullable Address lastAddress;

  ConsumerLink(ServedSession session, Attach asked, Value encodedAttach) {
    super(session, asked, asked.getSenderSettleMode() == SenderSettleMode.SETTLED);
    this.encodedAttach = encodedAttach;
  }

  @Override
  CompletableFuture<Attach> open() {
    Source wanted = asked.getSource();
    if (wanted == null) {
      throw Amqp10Exception.invalid("Attach refused: a receiver needs a source");
    }
    filters =
        SourceFilters.of(
            encodedAttach
                .fields(SOURCE_FIELD + 1)[SOURCE_FIELD]
                .fields(FILTER_FIELD + 1)[FILTER_FIELD]);
    channel().selectQuotas();
    if (!wanted.isDynamic()) {
      return queueOf(wanted).thenCompose(name -> consume(name, wanted.copy()));
    }
    Source made =
        new Source()
            .setDynamic(true)
            .setExpiryPolicy(TerminusExpiryPolicy.LINK_DETACH)
            .setDynamicNodeProperties(dynamicNodeProperties());
    if (wanted.getCapabilities() == null
        || !Arrays.asList(wanted.getCapabilities()).contains(DIRECT_REPLY_TO)) {
      return ownQueue()
          .thenCompose(
              name ->
                  consume(
                      name,
                      made.setAddress(NodeAddress.ofQueue(name)).setCapabilities(TEMPORARY_QUEUE)));
    } else if (!sendsSettled) {
      throw notImplemented("direct reply-to needs snd-settle-mode settled");
    }
    forReplies = true;
    return channel()
        .consume(DirectReplies.PSEUDO_QUEUE, "", true, false, FieldTable.EMPTY)
        .thenApply(
            given -> {
              String name = channel().replyQueue();
              return subscribed(
                  name,
                  given,
                  made.setAddress(NodeAddress.ofQueue(name)).setCapabilities(DIRECT_REPLY_TO));
            });
  }

  /** An older address may name an exchange, to which the link then binds a queue of its own. */
  private CompletableFuture<String> queueOf(Source wanted) {
    NodeAddress node = NodeAddress.parse(wanted.getAddress());
    String name = node.queue();
    if (name != null) {
      return node.declares()
          ? ensureQueue(name, wanted.getDurable()).thenApply(done -> name)
          : CompletableFuture.completedFuture(name);
    } else if (node.exchange().isEmpty() || NodeAddress.current(wanted.getAddress()) != null) {
      throw NodeAddress.refusal(wanted.getAddress());
    }
    session.broker.exchanges().checkExists(node.exchange());
    String key = Objects.requireNonNullElse(node.key(), "");
    return ownQueue()
        .thenCompose(
            own ->
                session
                    .broker
                    .exchanges()
                    .bind(node.exchange(), own, true, key, FieldTable.EMPTY)
                    .thenApply(done -> own));
  }

  /**
   * Even a link that sends settled acknowledges, so that a message is kept until it has been
   * written.
   */
  private CompletableFuture<Attach> consume(String name, Source source) {
    boolean isStream =
        session.broker.queues().consumable(name).definition().type() == QueueType.STREAM;
    if (filters.selects() && !isStream) {
      throw notImplemented("only a stream can be filtered, and queue '" + name + "' is none");
    }
    FieldTable arguments = filters.arguments();
    if (asked.getProperties() != null
        && asked.getProperties().get(PRIORITY) instanceof Number priority) {
      arguments = arguments.with("x-priority", FieldValue.of(priority.longValue()));
    }
    return channel()
        .consume(name, "", false, false, arguments)
        .thenApply(
            given -> {
              Attach answer = subscribed(name, given, source);
              return isStream
                  ? answer.setOfferedCapabilities(SourceFilters.capabilities())
                  : answer;
            });
  }

  private Attach subscribed(String name, String consumerTag, Source source) {
    queue = name;
    tag = consumerTag;
    address = source.getAddress();
    return answerWith(
        source
            .setFilter(filters.inEffect(asked.getSource().getFilter()))
            .setDefaultOutcome(Released.getInstance())
            .setOutcomes(
                Accepted.DESCRIPTOR_SYMBOL,
                Rejected.DESCRIPTOR_SYMBOL,
                Released.DESCRIPTOR_SYMBOL,
                Modified.DESCRIPTOR_SYMBOL));
  }

  @Override
  void creditChanged() {
    flowWhileDraining = draining;
    session.connection.unreported.add(this);
  }

  /**
   * Tells the queue of the link's credit, and returns whether nothing is left to tell.
   *
   * @param keepsUp whether the client takes what it has been sent. If not, a drain would be in vain
   */
  boolean reportCredit(boolean keepsUp) {
    if (isStopped() || draining) {
      return true;
    } else if (granted != received + credit) {
      granted = received + credit;
      channel().grant(tag, granted);
    }
    if (!drain && !echo) {
      return true;
    } else if (!keepsUp || !session.connection.socket.flush()) {
      return false;
    }
    draining = true;
    Futures.logFailure(
        channel().drain(tag).thenAcceptAsync(this::drained, session.broker.context().executor),
        "drain a link");
    return true;
  }

  private void drained(Event.Drained answer) {
    if (isStopped()) {
      return;
    } else if ((drain || echo)
        && !flowWhileDraining
        && (!drain || credit == 0 || answer.exhausted())) {
      answerFlow(answer.available());
    }
    draining = false;
    // The queue has taken the quota away, and the next grant must be sent whatever it is.
    granted = -1;
    creditChanged();
  }

  @Override
  public void deliver(Octets consumerTag, long deliveryTag, boolean redelivered, Message message) {
    received++;
    if (isStopped()) {
      settle(deliveryTag, Outcome.RETURNED);
      return;
    }
    ByteBuf scratch = session.connection.scratch.clear();
    ByteBuf encoded = encode(scratch, message, redelivered);
    boolean copied = message.bodySize() <= MAX_COPIED_BYTES;
    int size = encoded.readableBytes();
    if (!filters.matches(encoded)) {
      settle(deliveryTag, Outcome.ACKED);
      session.connection.unreported.add(this);
    } else if (maxMessageBytes > 0 && size > maxMessageBytes) {
      settle(deliveryTag, Outcome.RETURNED);
      failed(
          new Amqp10Exception(
              LinkError.MESSAGE_SIZE_EXCEEDED,
              "message size (%d bytes) > maximum message size (%d bytes)"
                  .formatted(size, maxMessageBytes)));
    } else {
      countDelivery();
      if (copied) {
        session.outgoing.sendCopy(this, deliveryTag, encoded);
      } else {
        session.outgoing.send(this, deliveryTag, encoded.retain());
      }
    }
    if (!copied) {
      encoded.release();
    }
  }

  /**
   * Returns the scratch buffer, or for a large body a new one that refers to the body where it
   * lies.
   */
  private ByteBuf encode(ByteBuf scratch, Message message, boolean redelivered) {
    MessageEncoder encoder = session.connection.encoder;
    FieldTable notes = message.hasOtherNotesThanAStamp() ? message.notes() : FieldTable.EMPTY;
    if (message.bodySize() <= MAX_COPIED_BYTES) {
      encoder.write(
          scratch, addressOf(message), message.content(), notes, redelivered, MessageEncoder.COPY);
      return scratch;
    }
    CompositeByteBuf whole = Unpooled.compositeBuffer(Integer.MAX_VALUE);
    encoder.write(
        scratch,
        addressOf(message),
        message.content(),
        notes,
        redelivered,
        (out, body, offset, length) -> {
          whole
              .addComponent(true, Unpooled.copiedBuffer(out))
              .addComponent(true, body.retainedSlice(offset, length));
          out.clear();
        });
    return whole;
  }

  private Address addressOf(Message message) {
    int size = message.addressSize();
    if (lastAddress == null
        || size != lastEncodedAddress.writerIndex()
        || !ByteBufUtil.equals(
            message.bytes(), message.addressOffset(), lastEncodedAddress, 0, size)) {
      lastEncodedAddress.clear().writeBytes(message.bytes(), message.addressOffset(), size);
      lastAddress = message.address();
    }
    return lastAddress;
  }

  @Override
  void settle(long deliveryTag, Outcome outcome) {
    if (!forReplies) {
      channel().settle(deliveryTag, outcome);
    }
  }

  @Override
  CompletableFuture<?> annotate(long deliveryTag, FieldTable headers) {
    return channel()
        .annotate(deliveryTag, headers)
        .thenAcceptAsync(
            refusal -> refusal.ifPresent(this::notAnnotated), session.broker.context().executor);
  }

  private void notAnnotated(String reason) {
    failed(
        new Amqp10Exception(
            AmqpError.RESOURCE_LIMIT_EXCEEDED,
            "a message was settled without the annotations of its outcome: " + reason));
  }

  @Override
  public void cancelled(String consumerTag) {
    failed(
        new Amqp10Exception(
            AmqpError.RESOURCE_DELETED,
            "queue '" + queue + "' has been deleted, or has cancelled this consumer"));
  }

  @Override
  SessionInfo.Outgoing describe() {
    return describe(address, queue, filters.describe());
  }
}
