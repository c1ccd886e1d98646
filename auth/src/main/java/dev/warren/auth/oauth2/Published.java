package dev.warren.auth.oauth2;

import dev.warren.concurrent.Futures;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Something that a provider publishes, such as its keys. It is fetched when it is needed, one
 * request at a time and with a pause between them, however many clients ask.
 */
final class Published<T> {
  static final Duration PAUSE = Duration.ofSeconds(2);
  static final Duration FRESH = Duration.ofMinutes(5);

  /** How long a copy serves while the provider is down. */
  static final Duration USABLE = Duration.ofHours(1);

  /** Tells the time and waits. */
  interface Timer {
    Timer SYSTEM =
        new Timer() {
          @Override
          public long nanos() {
            return System.nanoTime();
          }

          @Override
          public Executor after(long nanos) {
            return CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS);
          }
        };

    long nanos();

    Executor after(long nanos);
  }

  private final Supplier<CompletableFuture<T>> source;
  private final Timer timer;
  private @Nullable T copy;
  private @Nullable CompletableFuture<T> next;
  private long fetchedAt;
  private long endedAt;
  private boolean failing;

  Published(Supplier<CompletableFuture<T>> source, Timer timer) {
    this.source = source;
    this.timer = timer;
    this.endedAt = timer.nanos() - PAUSE.toNanos();
  }

  synchronized CompletableFuture<T> get() {
    T known = copy;
    long age = timer.nanos() - fetchedAt;
    if (known == null || age > USABLE.toNanos()) {
      return newer();
    } else if (age <= FRESH.toNanos()) {
      return CompletableFuture.completedFuture(known);
    }
    CompletableFuture<T> renewed = newer().exceptionally(failure -> known);
    return failing ? CompletableFuture.completedFuture(known) : renewed;
  }

  /** Returns the outcome of the next request, which waits for the pause to end. */
  synchronized CompletableFuture<T> newer() {
    if (next != null) {
      return next;
    }
    CompletableFuture<T> outcome = new CompletableFuture<>();
    next = outcome;
    Executor later = timer.after(Math.max(0, endedAt + PAUSE.toNanos() - timer.nanos()));
    Futures.whenDone(
        CompletableFuture.completedFuture(source).thenComposeAsync(Supplier::get, later),
        (value, failure) -> {
          ended(failure == null ? value : null);
          if (failure == null) {
            outcome.complete(value);
          } else {
            outcome.completeExceptionally(failure);
          }
        });
    return outcome;
  }

  private synchronized void ended(@Nullable T value) {
    next = null;
    endedAt = timer.nanos();
    failing = value == null;
    if (value != null) {
      copy = value;
      fetchedAt = endedAt;
    }
  }
}
