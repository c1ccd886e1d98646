package dev.warren.federation.pump;

import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LinkMessage;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Publishes a fixed list of messages, and retries until all are confirmed. */
final class ConfirmedBatch {
  private final Endpoint destination;
  private final PumpPublisher publisher;
  private final HeldMessages held = new HeldMessages();
  private final Consumer<@Nullable String> onBlocked;
  private final CompletableFuture<Void> confirmed = new CompletableFuture<>();
  private final CoalescedTask wakeup;

  ConfirmedBatch(
      Endpoint destination,
      PumpPlan plan,
      ScheduledExecutorService loop,
      List<LinkMessage> messages,
      Consumer<@Nullable String> onBlocked) {
    this.destination = destination;
    this.onBlocked = onBlocked;
    this.wakeup = new CoalescedTask(loop, this::advance, confirmed::completeExceptionally);
    this.publisher = new PumpPublisher(destination, plan, false, new AcceptedKinds(), loop, wakeup);
    for (LinkMessage message : messages) {
      HeldMessage added =
          new HeldMessage(
              message,
              HeldMessage.NO_SENDER,
              held.size(),
              SourceQueue.UNMARKED,
              false,
              plan.takenMs());
      held.add(added);
      publisher.add(added);
    }
  }

  /** Completes once all are confirmed, and fails if {@code ready} does or the endpoint ends. */
  CompletableFuture<Void> sendAfter(CompletableFuture<?> ready) {
    return ready
        .thenCompose(done -> publisher.open())
        .thenRun(wakeup)
        .thenCompose(begun -> CompletableFuture.anyOf(confirmed, destination.closed()))
        .thenRun(
            () -> {
              if (!confirmed.isDone()) {
                throw new CancellationException("the link has stopped");
              }
            })
        .whenComplete(
            (done, failure) -> {
              confirmed.cancel(false);
              publisher.close();
              held.clear();
            });
  }

  private void advance() {
    if (confirmed.isDone()) {
      return;
    }
    while (held.isFirstDone()) {
      held.removeFirst();
    }
    if (held.size() == 0) {
      confirmed.complete(null);
    } else {
      publisher.advance();
      onBlocked.accept(publisher.blockedReason());
    }
  }
}
