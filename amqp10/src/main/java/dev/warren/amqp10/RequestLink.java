package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.management.ManagementNode;
import dev.warren.amqp10.management.ManagementRequest;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.concurrent.Futures;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/**
 * The half of a management link pair on which the client sends. Its requests are served one by one.
 */
final class RequestLink extends IncomingLink {
  private static final int CREDIT = 8;
  private static final int MAX_REQUEST_BYTES = 128 << 10;

  RequestLink(ServedSession session, Attach asked) {
    super(session, asked, CREDIT, MAX_REQUEST_BYTES);
  }

  /** Returns the answer to either half's attach, with the property that makes it one of a pair. */
  static Attach paired(Attach asked, Attach answer) {
    Symbol paired = Symbol.valueOf("paired");
    if (asked.getProperties() == null || !Objects.equals(true, asked.getProperties().get(paired))) {
      throw Amqp10Exception.invalid("Link property 'paired' is not set to boolean value 'true'");
    }
    return answer.setProperties(Map.of(paired, true));
  }

  @Override
  CompletableFuture<Attach> open() {
    Target target = asked.getTarget();
    return CompletableFuture.completedFuture(
        paired(asked, new Attach().setTarget(target).setMaxMessageSize(maxMessageBytes)));
  }

  @Override
  void receive(int id, boolean presettled, ByteBuf message) {
    ReplyLink replies = session.replyLink(name());
    if (replies == null) {
      throw Refusals.precondition("received transfer on half open management link pair");
    } else if (replies.credit == 0) {
      throw Refusals.precondition("insufficient credit (0) for the management link to the client");
    }
    ManagementRequest request = ManagementRequest.of(Unpooled.copiedBuffer(message));
    if (!presettled) {
      session.connection.frames.settle(
          session.channel, Role.RECEIVER, id, id, Descriptors.ACCEPTED);
    }
    await(
        () ->
            new ManagementNode(
                    session.broker, token -> renew(token).thenRun(session.connection::checkRights))
                .answer(request),
        replies::send);
  }

  private CompletableFuture<?> renew(String token) {
    ClientSocket socket = session.connection.socket;
    return socket
        .renew(token)
        .whenComplete(
            (done, failure) -> {
              if (failure != null && Futures.cause(failure) instanceof AmqpException refusal) {
                socket.close(refusal);
              }
            });
  }

  @Override
  boolean mayTake(int bytes) {
    return true;
  }

  @Override
  long unanswered() {
    return 0;
  }

  @Override
  @Nullable String address() {
    Target target = asked.getTarget();
    return target.getAddress();
  }
}
