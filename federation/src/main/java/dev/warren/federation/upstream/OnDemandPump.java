package dev.warren.federation.upstream;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.LocalEndpoint;
import dev.warren.federation.link.Attempt;
import dev.warren.federation.pump.Pump;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pump for as long as a queue has an idle consumer. It asks often while things change, and
 * ever more rarely while they do not.
 */
final class OnDemandPump {
  private static final long SHORTEST_WAIT_MS = 2;

  /** While it pulls, a long wait would let a burst cross that nobody here has room for. */
  private static final long LONGEST_PULLING_WAIT_MS = 20;

  private static final long LONGEST_WAIT_MS = 200;

  private final Attempt attempt;
  private final LocalEndpoint here;
  private final String queue;
  private final Supplier<Pump> pumps;
  private @Nullable Pump pump;
  private long waitMs = SHORTEST_WAIT_MS;
  private long seenDone;

  OnDemandPump(Attempt attempt, LocalEndpoint here, String queue, Supplier<Pump> pumps) {
    this.attempt = attempt;
    this.here = here;
    this.queue = queue;
    this.pumps = pumps;
  }

  void look() {
    if (!attempt.isOver()) {
      attempt.failWith(
          here.hasIdleConsumer(queue).thenCompose(this::follow).thenRun(this::lookLater));
    }
  }

  private CompletableFuture<Void> follow(boolean wanted) {
    Pump running = pump;
    if (running == null && !wanted) {
      attempt.progress().clearStall();
    }
    if (wanted == (running != null) || attempt.isOver()) {
      return completedFuture(null);
    }
    waitMs = SHORTEST_WAIT_MS;
    if (running == null) {
      pump = pumps.get();
      return pump.started();
    }
    pump = null;
    // What stays at the upstream is not waiting for this link.
    return running.drain().thenRun(() -> attempt.progress().sawBacklog(0));
  }

  private void lookLater() {
    long done = attempt.progress().done();
    long longestMs = pump == null ? LONGEST_WAIT_MS : LONGEST_PULLING_WAIT_MS;
    waitMs = done == seenDone ? Math.min(longestMs, 2 * waitMs) : SHORTEST_WAIT_MS;
    seenDone = done;
    Futures.after(attempt.loop(), waitMs, this::look);
  }
}
