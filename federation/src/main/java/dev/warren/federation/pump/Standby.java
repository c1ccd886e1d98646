package dev.warren.federation.pump;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Stays a consumer of the source while a pump is blocked on its spool, since RabbitMQ lets a quorum
 * queue without consumers expire. A consumer cannot ask for nothing, so it holds one message, and
 * spools that before any consumer timeout.
 */
final class Standby {
  private static final int LOOKS_PER_MESSAGE = 30;

  private final Supplier<Subscription> subscriptions;
  private final Progress progress;
  private final Predicate<Throwable> isHarmless;
  private @Nullable Subscription current;
  private int looks;

  /** A failure that {@code isHarmless} has cost no message a delivery. */
  Standby(
      Supplier<Subscription> subscriptions, Progress progress, Predicate<Throwable> isHarmless) {
    this.subscriptions = subscriptions;
    this.progress = progress;
    this.isHarmless = isHarmless;
  }

  /** Call this each second in which the pump is blocked. */
  void look() {
    Subscription now = current;
    if (now == null && !progress.standbyWasCut) {
      begin(subscriptions.get());
    } else if (now != null && now.held.size() > 0 && ++looks >= LOOKS_PER_MESSAGE) {
      now.stop(false);
    }
  }

  private void begin(Subscription next) {
    current = next;
    looks = 0;
    var unused =
        next.ended.whenComplete(
            (done, failure) -> {
              current = null;
              // Taking that message again and again would use up its deliveries.
              progress.standbyWasCut |= failure != null && !isHarmless.test(failure);
            });
    next.standBy();
  }

  int backlog() {
    return current == null ? 0 : current.backlog();
  }

  /** Completes once it holds nothing, however that came about. */
  CompletableFuture<Void> stop(boolean forGood) {
    Subscription last = current;
    if (last == null) {
      return completedFuture(null);
    }
    last.stop(forGood);
    return last.ended.handle((done, failure) -> null);
  }
}
