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
 * Pulls from an upstream queue for as long as the local queue has an idle consumer. It polls often
 * while things change, and ever more rarely while they do not.
 */
final class OnDemandPump {
  private static final long MIN_WAIT_MS = 2;

  /** While it pulls, a long wait would let a burst cross that nobody here has room for. */
  private static final long MAX_PULLING_WAIT_MS = 20;

  private static final long MAX_WAIT_MS = 200;

  private final Attempt attempt;
  private final LocalEndpoint local;
  private final String queue;
  private final Supplier<Pump> pumps;
  private @Nullable Pump pump;
  private long waitMs = MIN_WAIT_MS;
  private long seenDone;

  OnDemandPump(Attempt attempt, LocalEndpoint local, String queue, Supplier<Pump> pumps) {
    this.attempt = attempt;
    this.local = local;
    this.queue = queue;
    this.pumps = pumps;
  }

  void poll() {
    if (!attempt.isOver()) {
      attempt.failWith(
          local.hasIdleConsumer(queue).thenCompose(this::startOrStop).thenRun(this::pollLater));
    }
  }

  private CompletableFuture<Void> startOrStop(boolean wanted) {
    Pump running = pump;
    if (running == null && !wanted) {
      attempt.progress().clearStall();
    }
    if (wanted == (running != null) || attempt.isOver()) {
      return completedFuture(null);
    }
    waitMs = MIN_WAIT_MS;
    if (running == null) {
      pump = pumps.get();
      return pump.started();
    }
    pump = null;
    // What stays at the upstream is not waiting for this link.
    return running.drain().thenRun(() -> attempt.progress().recordBacklog(0));
  }

  private void pollLater() {
    long done = attempt.progress().done();
    long maxMs = pump == null ? MAX_WAIT_MS : MAX_PULLING_WAIT_MS;
    waitMs = done == seenDone ? Math.min(maxMs, 2 * waitMs) : MIN_WAIT_MS;
    seenDone = done;
    Futures.after(attempt.loop(), waitMs, this::poll);
  }
}
