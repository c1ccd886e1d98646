package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Failures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps RabbitMQ from expiring a quorum queue while a link does not read it. A passive declare
 * renews a classic queue, but a quorum queue needs a consumer. This one has no credit, so it takes
 * nothing and a lost connection raises no message's delivery count.
 */
final class ExpiryKeepalive {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiryKeepalive.class);
  private static final String TAG = "standby";
  private static final int TICKS_BETWEEN_RETRIES = 5;

  private final Endpoint source;
  private final String queue;
  private @Nullable CompletableFuture<Void> current;
  private int ticksSinceFailure;
  private boolean warned;

  ExpiryKeepalive(Endpoint source, String queue) {
    this.source = source;
    this.queue = queue;
  }

  /** Call this each second in which the pump does not read the queue. */
  void tick() {
    if (current == null
        ? "RabbitMQ".equals(source.serverProperties().text("product"))
        : current.isCompletedExceptionally() && ++ticksSinceFailure >= TICKS_BETWEEN_RETRIES) {
      begin();
    }
  }

  private void begin() {
    CompletableFuture<Void> ended = new CompletableFuture<>();
    current = ended;
    ticksSinceFailure = 0;
    Futures.onFailure(ended, this::warn);
    Futures.onFailure(
        isQuorum()
            .thenAccept(
                quorum -> {
                  if (quorum && !ended.isDone()) {
                    source.consumeNothing(queue, ended);
                  }
                }),
        ended::completeExceptionally);
  }

  /**
   * Reads the queue's type from the refusal of a stream offset. A classic queue must get no
   * consumer, since it might delete itself when that goes.
   */
  private CompletableFuture<Boolean> isQuorum() {
    FieldTable ofStream = FieldTable.builder().put(SourceStream.OFFSET, "next").build();
    return source
        .onOwnChannel(channel -> channel.consume(queue, TAG, 1, ofStream))
        .thenApply(isStream -> false)
        .exceptionallyCompose(
            failure ->
                SourceStream.refusesOffset(failure)
                    ? completedFuture(Failures.describe(failure).endsWith("rabbit_quorum_queue"))
                    : CompletableFuture.failedFuture(failure));
  }

  private void warn(Throwable failure) {
    if (!warned && !source.closed().isDone()) {
      warned = true;
      LOG.warn(
          "Queue '{}' at {} has lost the consumer that keeps it from expiring: {}",
          queue,
          source.uri(),
          Failures.describe(failure));
    }
  }

  void stop() {
    if (current != null) {
      current.complete(null);
      current = null;
    }
  }
}
