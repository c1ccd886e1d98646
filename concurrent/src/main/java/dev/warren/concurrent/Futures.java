package dev.warren.concurrent;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where a future ends that nobody waits for, so that its failure is never lost. */
public final class Futures {
  private static final Logger LOG = LoggerFactory.getLogger(Futures.class);

  private Futures() {}

  /**
   * Logs a failure as an error. For work that should not fail, or that is tried again anyway.
   *
   * @param action completes the sentence "Could not ..."
   */
  public static void logFailure(CompletionStage<?> work, String action) {
    onFailure(work, failure -> LOG.error("Could not {}", action, failure));
  }

  /**
   * As {@link #logFailure}, at debug level: for work that fails in ordinary use, such as a close.
   */
  public static void logExpectedFailure(CompletionStage<?> work, String action) {
    onFailure(work, failure -> LOG.debug("Could not {}", action, failure));
  }

  /** For work whose failure another part already handles. What the handler throws is logged. */
  public static <T extends @Nullable Object> void onSuccess(
      CompletionStage<T> work, Consumer<T> handler) {
    whenDone(
        work,
        (result, failure) -> {
          if (failure == null) {
            handler.accept(result);
          }
        });
  }

  /** Gives the cause of a failure to its handler. What the handler throws is logged. */
  public static void onFailure(CompletionStage<?> work, Consumer<Throwable> handler) {
    whenDone(
        work,
        (result, failure) -> {
          if (failure != null) {
            handler.accept(failure);
          }
        });
  }

  /** Gives the result, or else the cause of a failure, to a handler. What that throws is logged. */
  @SuppressWarnings("FutureReturnValueIgnored") // This is the end of every chain.
  public static <T extends @Nullable Object> void whenDone(
      CompletionStage<T> work, BiConsumer<T, @Nullable Throwable> handler) {
    work.handle(
        (result, failure) -> {
          logged(() -> handler.accept(result, failure == null ? null : cause(failure))).run();
          return null;
        });
  }

  /** As {@link #whenDone}, on this thread, unless that has stopped. */
  public static <T extends @Nullable Object> void whenDoneOn(
      Executor thread, CompletionStage<T> work, BiConsumer<T, @Nullable Throwable> handler) {
    whenDone(
        work,
        (result, failure) ->
            new UntilStopped(thread).execute(logged(() -> handler.accept(result, failure))));
  }

  /** Runs a task after a delay. An executor would keep what the task throws to itself. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failure.
  public static void after(ScheduledExecutorService thread, long delayMs, Runnable task) {
    thread.schedule(logged(task), delayMs, TimeUnit.MILLISECONDS);
  }

  /** Runs a task again and again. An executor would silently stop at its first failure. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failure.
  public static void every(
      ScheduledExecutorService thread, long firstMs, long pauseMs, Runnable task) {
    thread.scheduleWithFixedDelay(logged(task), firstMs, pauseMs, TimeUnit.MILLISECONDS);
  }

  private static Runnable logged(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        LOG.error("A background task failed", e);
      }
    };
  }

  /** The failure itself, without the wrapper that a dependent future puts around it. */
  public static Throwable cause(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? cause(failure.getCause())
        : failure;
  }

  public static CompletableFuture<Void> all(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }
}
