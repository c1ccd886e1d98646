package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.Broker;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.federation.endpoint.Dialer;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.link.LinkStatus.State;
import dev.warren.federation.pump.Progress;
import dev.warren.federation.pump.Spool;
import dev.warren.federation.pump.StallException;
import java.io.IOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one link on this node, retries it with back-off, and tracks its state. Any thread may call
 * it.
 */
final class LinkRunner {
  private static final Logger LOG = LoggerFactory.getLogger(LinkRunner.class);
  private static final long FIRST_RETRY_MS = 100;
  private static final long START_TIMEOUT_SECONDS = 120;

  /** An attempt that has run this long was a success, and the next failure is a first one. */
  private static final long STEADY_MS = 1_000;

  final Link link;
  final Broker broker;
  final Dialer dialer;
  final Supplier<Collection<Link>> known;
  final Progress progress = new Progress();
  private final IdleBacklog idleBacklog;
  volatile LinkStatus.End source;
  volatile LinkStatus.End destination;

  // These belong to the loop.
  private CompletableFuture<?> idle;
  private @Nullable Attempt attempt;
  private @Nullable Future<?> retry;
  private long retryMs = FIRST_RETRY_MS;
  private int attemptCount;

  /** Rises with each halt, which cancels what was scheduled before it. */
  private int generation;

  /** Whether the present attempt has started, so that its progress decides the state. */
  private volatile boolean connected;

  private State state = State.STARTING;
  private long sinceMs = System.currentTimeMillis();
  private @Nullable String error;
  private long errorAtMs;

  /** It does nothing before its {@code predecessor} has completed. */
  LinkRunner(
      Link link,
      Broker broker,
      Dialer dialer,
      Supplier<Collection<Link>> known,
      CompletableFuture<?> predecessor) {
    this.known = known;
    this.link = link;
    this.broker = broker;
    this.dialer = dialer;
    this.idleBacklog = new IdleBacklog(broker, progress);
    this.idle = predecessor;
    this.source = link.source();
    this.destination = link.destination();
  }

  /** Starts the link, after ending any attempt that is under way. */
  void restart() {
    dialer
        .loop()
        .execute(
            () -> {
              halt(false);
              setState(State.STARTING, null);
              retryMs = FIRST_RETRY_MS;
              tryOnce(this::run);
            });
  }

  void pause() {
    dialer
        .loop()
        .execute(
            () -> {
              halt(false);
              setState(State.PAUSED, null);
            });
  }

  /** Completes once the link holds nothing. Only a deleted link is stopped for good. */
  CompletableFuture<Void> stop(boolean permanently) {
    dialer.loop().execute(() -> halt(permanently));
    return halted();
  }

  /** Completes once all attempts that it has been told to end have ended. */
  CompletableFuture<Void> halted() {
    return completedFuture(this).thenComposeAsync(self -> idle.thenRun(() -> {}), dialer.loop());
  }

  /**
   * Forgets the saved state and the pause, so that a later link of this name begins anew even if
   * the clean-up fails.
   *
   * @param deleted whether this node has seen it go
   */
  void forget(boolean deleted) {
    dialer
        .loop()
        .execute(
            () ->
                idle =
                    idle.thenCompose(
                            stopped ->
                                SourceCleanup.abandon(
                                    new LinkState(broker, link.id(), dialer.loop()), deleted))
                        .thenCompose(
                            forgotten ->
                                LinkRecords.isPaused(broker, link.id())
                                    ? LinkRecords.setPaused(broker, link.id(), false)
                                    : completedFuture(null))
                        .exceptionally(
                            failure -> {
                              LOG.warn(
                                  "The {} is not forgotten yet: {}",
                                  link.id(),
                                  Failures.describe(failure));
                              return null;
                            }));
  }

  /** Completes once the link has removed what it made, unless it is stopped first. */
  CompletableFuture<Void> cleanUp(@Nullable Link successor) {
    CompletableFuture<Void> cleaned = new CompletableFuture<>();
    dialer
        .loop()
        .execute(
            () -> {
              halt(successor == null);
              tryOnce(
                  next ->
                      (successor == null ? removeAll(next) : link.cleanUp(next, successor))
                          .thenRunAsync(
                              () -> {
                                if (attempt == next) {
                                  halt(false);
                                }
                                cleaned.complete(null);
                              },
                              dialer.loop()));
            });
    return cleaned;
  }

  private CompletableFuture<?> removeAll(Attempt next) {
    Spool spool = next.spool();
    return (spool == null ? completedFuture(null) : spool.parkAndDelete(link.id().name()))
        .thenCompose(parked -> link.cleanUp(next, null))
        .thenCompose(cleaned -> next.sourceCleanup().removeAll());
  }

  private void halt(boolean permanently) {
    generation++;
    connected = false;
    if (retry != null) {
      retry.cancel(false);
    }
    Attempt ending = attempt;
    attempt = null;
    if (ending != null) {
      idle = ending.close(permanently);
    }
  }

  private CompletableFuture<?> run(Attempt next) {
    return link.start(next)
        .thenRunAsync(
            () -> {
              if (!next.isOver()) {
                connected = true;
                updateState();
              }
            },
            dialer.loop());
  }

  private void tryOnce(Function<Attempt, CompletableFuture<?>> work) {
    int scheduledIn = generation;
    Futures.whenDoneOn(
        dialer.loop(),
        idle.thenCompose(done -> LinkRecords.identity(broker, link.id())),
        (identity, failure) -> {
          if (generation == scheduledIn && failure != null) {
            failed(failure, work);
          } else if (generation == scheduledIn) {
            begin(new Attempt(this, identity, attemptCount++), work);
          }
        });
  }

  private void begin(Attempt next, Function<Attempt, CompletableFuture<?>> work) {
    attempt = next;
    Future<?> deadline =
        dialer
            .loop()
            .schedule(
                () -> next.fail(new IOException("no answer in " + START_TIMEOUT_SECONDS + " s")),
                START_TIMEOUT_SECONDS,
                TimeUnit.SECONDS);
    next.onEnd(() -> deadline.cancel(false));
    next.failWith(
        completedFuture(next)
            .thenCompose(ready -> work.apply(ready).thenRun(() -> deadline.cancel(false))));
    Futures.whenDone(
        next.outcome,
        (done, failure) -> {
          if (attempt != next) {
            return;
          }
          halt(false);
          if (failure == null) {
            setState(State.FINISHED, null);
          } else {
            failed(failure, work);
          }
        });
  }

  private synchronized void failed(
      Throwable failure, Function<Attempt, CompletableFuture<?>> work) {
    if (state == State.RUNNING && System.currentTimeMillis() - sinceMs > STEADY_MS) {
      retryMs = FIRST_RETRY_MS;
    }
    boolean stalled = Futures.cause(failure) instanceof StallException;
    setState(stalled ? State.STALLED : State.RETRYING, Failures.describe(failure));
    retry = dialer.loop().schedule(() -> tryOnce(work), retryMs, TimeUnit.MILLISECONDS);
    retryMs = Math.min(link.reconnectDelayMs(), retryMs * 2);
  }

  private synchronized void setState(State next, @Nullable String why) {
    long nowMs = System.currentTimeMillis();
    if (why != null && (next != state || !why.equals(error))) {
      LogEvents.of("link.state").warn("The {} is {}: {}", link.id(), next.wireName(), why);
    } else if (next != state) {
      LogEvents.of("link.state").info("The {} is {}", link.id(), next.wireName());
    }
    if (next != state) {
      state = next;
      sinceMs = nowMs;
    }
    if (why != null) {
      error = why;
      errorAtMs = nowMs;
    }
  }

  /** Updates the state from the pump's progress, or measures the backlog while there is no pump. */
  synchronized void updateState() {
    String queue = source.queue();
    if (connected) {
      String stall = progress.stalledReason();
      String why = progress.blockedReason();
      if (why == null && stall != null) {
        setState(State.STALLED, stall);
      } else {
        setState(why == null ? State.RUNNING : State.BLOCKED, why);
      }
    } else if (state != State.FINISHED && queue != null && link.readsLocally()) {
      idleBacklog.poll(link.id().vhost(), queue);
    }
  }

  synchronized LinkStatus status() {
    updateState();
    return new LinkStatus(
        link.id(),
        broker.nodes().self(),
        state,
        error,
        errorAtMs,
        sinceMs,
        source,
        destination,
        progress.exactlyOnce(),
        progress.forwarded(),
        progress.skipped(),
        progress.parked(),
        progress.rate(),
        progress.backlog(),
        progress.lagMs());
  }
}
