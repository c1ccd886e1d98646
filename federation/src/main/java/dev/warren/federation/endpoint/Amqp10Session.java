package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * A session with at most one link each way. So the delivery ids of a link have no gaps, and a link
 * that the broker detaches ends its session.
 */
final class Amqp10Session {
  private static final long WINDOW = Integer.MAX_VALUE;
  private static final Map<String, ReplyCode> CODES =
      Map.of(
          "amqp:not-found", ReplyCode.NOT_FOUND,
          "amqp:resource-deleted", ReplyCode.NOT_FOUND,
          "amqp:unauthorized-access", ReplyCode.ACCESS_REFUSED,
          "amqp:not-allowed", ReplyCode.NOT_ALLOWED,
          "amqp:resource-locked", ReplyCode.RESOURCE_LOCKED,
          "amqp:precondition-failed", ReplyCode.PRECONDITION_FAILED,
          "amqp:decode-error", ReplyCode.PRECONDITION_FAILED,
          "amqp:link:message-size-exceeded", ReplyCode.PRECONDITION_FAILED);

  final CompletableFuture<Amqp10Session> begun = new CompletableFuture<>();

  /** Completes after {@link #close}, and fails with the reason if anything else ends it. */
  final CompletableFuture<Void> closed = new CompletableFuture<>();

  final Amqp10Endpoint endpoint;
  final int channel;
  @Nullable Amqp10Sender sender;
  @Nullable Amqp10Receiver receiver;
  boolean closing;

  private int nextIncomingId;
  private int nextOutgoingId;
  private long remoteWindow;

  Amqp10Session(Amqp10Endpoint endpoint, int channel) {
    this.endpoint = endpoint;
    this.channel = channel;
    send(
        new Begin()
            .setNextOutgoingId(0)
            .setIncomingWindow(WINDOW)
            .setOutgoingWindow(WINDOW)
            .setHandleMax(1));
  }

  /** Turns a broker's error into the refusal that AMQP 0-9-1 would have given. */
  static Exception refusal(@Nullable ErrorCondition error, String otherwise) {
    if (error == null) {
      return new IOException(otherwise);
    }
    String condition = String.valueOf(error.getCondition());
    String text = Objects.requireNonNullElse(error.getDescription(), otherwise);
    ReplyCode code =
        text.startsWith("user_id property") ? ReplyCode.PRECONDITION_FAILED : CODES.get(condition);
    return code == null ? new IOException(condition + " - " + text) : new AmqpException(code, text);
  }

  /** Describes a link to an address. A queue that a broker makes for it is to be durable. */
  Attach attach(Role role, String address) {
    Attach attach =
        new Attach()
            .setName(UUID.randomUUID().toString())
            .setRole(role)
            .setSenderSettleMode(SenderSettleMode.UNSETTLED);
    TerminusDurability durable = TerminusDurability.UNSETTLED_STATE;
    return role == Role.SENDER
        ? attach
            .setHandle(0)
            .setInitialDeliveryCount(0)
            .setSource(new Source())
            .setTarget(new Target().setAddress(address).setDurable(durable))
        : attach
            .setHandle(1)
            .setSource(new Source().setAddress(address).setDurable(durable))
            .setTarget(new Target());
  }

  void send(Object performative) {
    if (!closing) {
      endpoint.writer.frame(channel, performative);
    }
  }

  Flow flow() {
    return new Flow()
        .setNextIncomingId(Integer.toUnsignedLong(nextIncomingId))
        .setIncomingWindow(WINDOW)
        .setNextOutgoingId(Integer.toUnsignedLong(nextOutgoingId))
        .setOutgoingWindow(WINDOW);
  }

  boolean mayTransfer() {
    return !closing && remoteWindow > 0 && endpoint.out.isWritable();
  }

  boolean hasWindow() {
    return remoteWindow > 0;
  }

  void transfer(int deliveryId, boolean settled, ByteBuf message) {
    remoteWindow--;
    nextOutgoingId++;
    endpoint.writer.transfer(channel, deliveryId, settled, message);
  }

  void resume() {
    if (sender != null && !closing) {
      sender.resume();
    }
  }

  void receive(Object frame, ByteBuf payload) throws IOException {
    if (frame instanceof End end) {
      send(new End());
      if (closing) {
        closed.complete(null);
      }
      ended(refusal(end.getError(), "the broker ended the session"));
    } else if (closing) {
      return;
    } else if (frame instanceof Transfer transfer && receiver != null) {
      nextIncomingId++;
      receiver.receive(transfer, payload);
    } else if (frame instanceof Disposition disposition) {
      if (sender != null && disposition.getRole() == Role.RECEIVER) {
        sender.receive(disposition);
      }
    } else if (frame instanceof Flow flow) {
      receive(flow);
    } else if (frame instanceof Begin begin) {
      nextIncomingId = (int) begin.getNextOutgoingId();
      remoteWindow = begin.getIncomingWindow();
      begun.complete(this);
    } else if (frame instanceof Attach attach
        && attach.getRole() == Role.RECEIVER
        && sender != null) {
      sender.attached(attach);
    } else if (frame instanceof Attach attach && receiver != null) {
      receiver.attached(attach);
    } else if (frame instanceof Detach detach) {
      fail(refusal(detach.getError(), "the broker detached the link"));
    } else {
      throw new IOException("the broker sent a frame that the session did not expect");
    }
  }

  private void receive(Flow flow) {
    remoteWindow = flow.getIncomingWindow() - (nextOutgoingId - (int) flow.getNextIncomingId());
    if (flow.hasHandle() && sender != null && flow.getHandle() == sender.remoteHandle) {
      sender.receive(flow);
    } else if (flow.hasHandle() && receiver != null) {
      receiver.echoed.complete(null);
    } else if (flow.getEcho()) {
      send(flow());
    }
    resume();
  }

  /** Releases what is unsettled, which does not call it a failure. */
  void close() {
    if (closing) {
      return;
    }
    if (receiver != null) {
      receiver.releaseUnsettled();
      send(new Detach().setHandle(1).setClosed(true));
    }
    if (sender != null) {
      send(new Detach().setHandle(0).setClosed(true));
    }
    send(new End());
    discard();
  }

  void fail(Throwable reason) {
    close();
    closed.completeExceptionally(reason);
  }

  /** The broker has ended it too, or the connection is gone. */
  void ended(Throwable reason) {
    endpoint.sessions.remove(channel);
    endpoint.sessionsByRemoteChannel.values().remove(this);
    discard();
    begun.completeExceptionally(reason);
    closed.completeExceptionally(reason);
  }

  private void discard() {
    closing = true;
    if (sender != null) {
      sender.discard();
    }
    if (receiver != null) {
      receiver.discard();
    }
  }

  /** Fails, in place of waiting for ever, if the session ends first. */
  <T> CompletableFuture<T> unlessEnded(CompletableFuture<T> answer) {
    Futures.whenDone(
        closed,
        (done, failure) ->
            answer.completeExceptionally(
                failure == null ? new IOException("the session is closed") : failure));
    return answer;
  }
}
