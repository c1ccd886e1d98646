package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.broker.client.Channel;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.session.ChannelListener;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.server.ClientSocket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.DeleteOnClose;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/**
 * What all links share: attaching, detaching and failing. A link that reaches a queue has a channel
 * of the broker's to itself, so closing that gives back whatever the link holds.
 */
abstract class Link implements ChannelListener {
  static final Symbol TEMPORARY_QUEUE = Symbol.valueOf("temporary-queue");

  final ServedSession session;
  final int handle;

  /** The client's attach. */
  final Attach asked;

  /** How large that was when encoded. */
  int attachBytes;

  private @Nullable Channel channel;
  private @Nullable String ownQueue;
  private @Nullable CompletableFuture<Void> closed;
  private boolean answered;
  private boolean stopped;

  Link(ServedSession session, Attach asked) {
    this.session = session;
    this.asked = asked;
    this.handle = (int) asked.getHandle();
  }

  /**
   * Finds or makes the link's node, and completes with the attach that answers. It is run again if
   * a permission is not yet known.
   */
  abstract CompletableFuture<Attach> open();

  /** Runs once the client has been told that the link is attached. */
  void attached() {}

  abstract void flow(Flow flow);

  /** Throws if the user may no longer do what it was attached for. The broker checks consumers. */
  void checkRights() {}

  /** Releases its buffers and deliveries, once. */
  abstract void release();

  String name() {
    return String.valueOf(asked.getName());
  }

  final void attach() {
    await(
        () -> {
          checkSupported();
          return open();
        },
        answer -> {
          answer(answer);
          attached();
        });
  }

  /** Holds the connection's frames back while some work runs. Its failure ends the link. */
  final <T> void await(Supplier<CompletableFuture<T>> work, Consumer<T> then) {
    Supplier<CompletableFuture<T>> unlessStopped =
        () -> {
          checkNotStopped();
          return work.get();
        };
    session.connection.socket.await(
        Undecided.retry(session.broker.context().executor, unlessStopped),
        result -> {
          if (!stopped) {
            then.accept(result);
          }
        },
        this::failed);
  }

  private void checkNotStopped() {
    if (stopped) {
      throw new Amqp10Exception(LinkError.DETACH_FORCED, "the link has ended");
    }
  }

  private void checkSupported() {
    if (asked.hasCoordinator()) {
      throw notImplemented("Transactions not supported");
    } else if (asked.getIncompleteUnsettled()
        || (asked.getUnsettled() != null && !asked.getUnsettled().isEmpty())) {
      throw notImplemented("Link recovery not supported");
    } else if (asked.getReceiverSettleMode() == ReceiverSettleMode.SECOND
        && asked.getSenderSettleMode() != SenderSettleMode.SETTLED) {
      throw notImplemented("rcv-settle-mode second not supported");
    }
  }

  static AmqpException notImplemented(String detail) {
    return new AmqpException(ReplyCode.NOT_IMPLEMENTED, detail);
  }

  /** Completes an attach with what the client has chosen, and sends it. */
  private void answer(Attach answer) {
    answered = true;
    answer.setName(name()).setHandle(asked.getHandle());
    if (!answer.hasSenderSettleMode()) {
      answer.setSenderSettleMode(asked.getSenderSettleMode());
    }
    if (asked.getRole() == Role.SENDER) {
      answer.setRole(Role.RECEIVER).setSource(asked.getSource());
    } else {
      Terminus target = asked.getTarget();
      answer.setRole(Role.SENDER).setTarget(target).setInitialDeliveryCount(0);
    }
    session.send(answer);
  }

  final Flow flowOf(int deliveryCount, long credit) {
    return new Flow()
        .setHandle(asked.getHandle())
        .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
        .setLinkCredit(credit);
  }

  /** Returns its channel, which it opens at first use. */
  final Channel channel() {
    if (channel == null) {
      checkNotStopped();
      channel = session.broker.openChannel(session.connection.nextLinkNumber(), this);
    }
    return channel;
  }

  /** Completes with an exclusive queue that ends with the link. */
  final CompletableFuture<String> ownQueue() {
    return ownQueue != null
        ? CompletableFuture.completedFuture(ownQueue)
        : session
            .broker
            .queues()
            .declareDynamic()
            .thenApply(
                made -> {
                  ownQueue = made.name();
                  return made.name();
                });
  }

  /** Makes the queue of an older address, unless it exists. */
  final CompletableFuture<?> ensureQueue(String name, TerminusDurability durability) {
    return session.broker.context().vhost.queue(name) != null
        ? CompletableFuture.completedFuture(null)
        : session
            .broker
            .queues()
            .declare(name, durability != TerminusDurability.NONE, false, false, FieldTable.EMPTY);
  }

  static Map<Symbol, Object> dynamicNodeProperties() {
    return Map.of(Symbol.valueOf("lifetime-policy"), DeleteOnClose.getInstance());
  }

  @Override
  public final void failed(AmqpException reason) {
    if (stopped) {
      return;
    } else if (Amqp10Exception.isMissingPermission(reason)) {
      session.fail(reason);
      return;
    }
    session.connection.socket.report("link " + handle + " on channel " + session.channel, reason);
    if (!answered) {
      // An attach without a terminus tells the client that a detach follows.
      answer(new Attach());
    }
    Futures.logExpectedFailure(close(), "close a link");
    session.send(
        new Detach()
            .setHandle(asked.getHandle())
            .setClosed(true)
            .setError(Amqp10Exception.describe(reason)));
  }

  final void detachAsAsked(boolean closing) {
    if (!stopped) {
      ClientSocket socket = session.connection.socket;
      socket.await(
          close(),
          done -> session.send(new Detach().setHandle(asked.getHandle()).setClosed(closing)),
          socket::close);
    }
  }

  /** Completes once its consumer is gone, and any queue that it has made. */
  final CompletableFuture<Void> close() {
    if (closed == null) {
      stop();
      closed =
          (channel == null ? CompletableFuture.<Void>completedFuture(null) : channel.close())
              .thenCompose(done -> deleteOwnQueue());
    }
    return closed;
  }

  /** If the user may no longer delete it, it goes with the connection. */
  private CompletableFuture<Void> deleteOwnQueue() {
    String queue = ownQueue;
    return queue == null
        ? CompletableFuture.completedFuture(null)
        : Undecided.retry(
                session.broker.context().executor,
                () -> session.broker.queues().delete(queue, false, false))
            .exceptionally(refused -> 0L)
            .thenAccept(messages -> {});
  }

  final void stop() {
    if (!stopped) {
      stopped = true;
      release();
    }
  }

  final boolean isStopped() {
    return stopped;
  }

  // Each kind of link hears of only some of a channel's events.

  @Override
  public void deliver(Octets consumerTag, long deliveryTag, boolean redelivered, Message message) {}

  @Override
  public void fetched(long deliveryTag, boolean redelivered, Message message, long ready) {}

  @Override
  public void confirmed(long first, long last) {}

  @Override
  public void refused(long publish) {}

  @Override
  public void returned(Address address, Content content) {}

  @Override
  public void cancelled(String consumerTag) {}
}
