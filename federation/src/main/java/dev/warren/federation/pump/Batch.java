package dev.warren.federation.pump;

import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.Parcel;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Some messages that are published together, again and again until all are confirmed. */
final class Batch {
  private final Endpoint destination;
  private final Outlet outlet;
  private final Holdings held = new Holdings();
  private final Consumer<@Nullable String> obstacle;
  private final CompletableFuture<Void> confirmed = new CompletableFuture<>();
  private final Wakeup wakeup;

  Batch(
      Endpoint destination,
      PumpPlan plan,
      ScheduledExecutorService loop,
      List<Parcel> parcels,
      Consumer<@Nullable String> obstacle) {
    this.destination = destination;
    this.obstacle = obstacle;
    this.wakeup = new Wakeup(loop, this::advance, confirmed::completeExceptionally);
    this.outlet = new Outlet(destination, plan, false, new Precedents(), loop, wakeup);
    for (Parcel parcel : parcels) {
      Transit transit = new Transit(parcel, Transit.NO_SENDER, held.size(), Feed.UNMARKED, false);
      held.add(transit);
      outlet.add(transit);
    }
  }

  /** Completes once all are confirmed, and fails if {@code ready} does or the endpoint ends. */
  CompletableFuture<Void> sendAfter(CompletableFuture<?> ready) {
    return ready
        .thenCompose(done -> outlet.open())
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
              outlet.close();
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
      outlet.advance();
      obstacle.accept(outlet.blockedBecause());
    }
  }
}
