package dev.warren.broker.login;

import dev.warren.broker.topology.Refusals;
import dev.warren.concurrent.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts an operation whose permission has been asked of a service, and is not yet known.
 * Permissions are checked before anything takes effect, so the operation is simply run again once
 * the answer is there. Its thread serves others meanwhile.
 */
public final class Undecided extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient CompletableFuture<?> answer;

  Undecided(CompletableFuture<?> answer) {
    super("a permission is not yet known", null, false, false);
    this.answer = answer;
  }

  /**
   * Runs some work now, and again on {@code thread} after each answer that it was missing. What it
   * throws fails the result, and so does a service that does not answer.
   */
  public static <T extends @Nullable Object> CompletableFuture<T> retry(
      Executor thread, Supplier<CompletableFuture<T>> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    attempt(thread, work, result, RemoteRights.CAPACITY);
    return result;
  }

  /** As {@link #retry}, for work that is done when it returns. */
  public static CompletableFuture<Void> retryAction(Executor thread, Runnable action) {
    return retry(thread, () -> CompletableFuture.runAsync(action, Runnable::run));
  }

  private static <T extends @Nullable Object> void attempt(
      Executor thread, Supplier<CompletableFuture<T>> work, CompletableFuture<T> result, int left) {
    Futures.<T>whenDone(
        CompletableFuture.completedFuture(work).<T>thenCompose(Supplier::get),
        (value, failure) -> {
          if (failure == null) {
            result.complete(value);
          } else if (!(failure instanceof Undecided undecided)) {
            result.completeExceptionally(failure);
          } else if (left == 0) {
            // Its first answers would be forgotten before it has the last.
            result.completeExceptionally(
                Refusals.accessRefused(
                    "this needs more than "
                        + RemoteRights.CAPACITY
                        + " answers from the login backend"));
          } else {
            Futures.whenDoneOn(
                thread,
                undecided.answer,
                (answer, outage) -> {
                  if (outage == null) {
                    attempt(thread, work, result, left - 1);
                  } else {
                    result.completeExceptionally(outage);
                  }
                });
          }
        });
  }

  /** As {@link #retryAction}, for the action that has thrown this. */
  public CompletableFuture<Void> thenRetry(Executor thread, Runnable action) {
    return answer
        .whenCompleteAsync((known, outage) -> {}, thread)
        .thenCompose(known -> retryAction(thread, action));
  }

  /** Maps each item, and has all the questions that this raises asked at once. */
  public static <T, R> List<R> mapAll(Collection<T> items, Function<T, R> function) {
    List<R> results = new ArrayList<>(items.size());
    List<CompletableFuture<?>> missing = new ArrayList<>();
    for (T item : items) {
      try {
        results.add(function.apply(item));
      } catch (Undecided undecided) {
        missing.add(undecided.answer);
      }
    }
    if (!missing.isEmpty()) {
      throw new Undecided(Futures.all(missing));
    }
    return results;
  }
}
