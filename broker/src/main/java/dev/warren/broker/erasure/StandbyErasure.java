package dev.warren.broker.erasure;

import dev.warren.broker.standby.Standby;
import dev.warren.concurrent.Futures;
import dev.warren.queues.state.Erasure;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;

/** Waits until every standby has followed an erasure's removals, and has scrubbed its own files. */
public record StandbyErasure(Standby standby, InstantSource clock, ScheduledExecutorService thread)
    implements ErasureService.Place {
  private static final long POLL_MS = 200;

  @Override
  public CompletableFuture<Long> erase(Erasure erasure) {
    CompletableFuture<Long> followed = new CompletableFuture<>();
    await(erasure.dryRun() ? Long.MIN_VALUE : clock.millis(), followed);
    return followed;
  }

  private void await(long removedMs, CompletableFuture<Long> followed) {
    if (standby.status().standbys().stream().allMatch(each -> each.erasedAsOfMs() > removedMs)) {
      followed.complete(0L);
    } else {
      Futures.after(thread, POLL_MS, () -> await(removedMs, followed));
    }
  }
}
