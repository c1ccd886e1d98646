package dev.warren.concurrent;

import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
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
          try {
            handler.accept(result, failure == null ? null : cause(failure));
          } catch (RuntimeException | Error e) {
            LOG.error("The handler of a result failed", e);
          }
          return null;
        });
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
