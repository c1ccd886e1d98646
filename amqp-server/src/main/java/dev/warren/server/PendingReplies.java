package dev.warren.server;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the broker's answers that a connection is waiting for. It serves no further frame until
 * they have come.
 */
final class PendingReplies {
  private static final Logger LOG = LoggerFactory.getLogger(PendingReplies.class);

  private final SocketIo socket;
  private int count;

  PendingReplies(SocketIo socket) {
    this.socket = socket;
  }

  boolean any() {
    return count > 0;
  }

  /** The future must complete on the connection's thread. */
  <T> void add(CompletableFuture<T> future, Consumer<T> then, Consumer<AmqpException> failed) {
    count++;
    Futures.whenDone(
        future.thenAccept(then),
        (done, failure) -> {
          count--;
          if (failure != null) {
            failed.accept(asAmqp(failure));
          }
        });
  }

  /** Converts a failure for the client. Anything but an AMQP error is a bug, and is logged. */
  AmqpException asAmqp(Throwable failure) {
    Throwable cause = Futures.cause(failure);
    if (cause instanceof AmqpException refusal) {
      return refusal;
    }
    LOG.error("{}: internal error", socket, cause);
    return new AmqpException(ReplyCode.INTERNAL_ERROR, "see the broker's log");
  }
}
