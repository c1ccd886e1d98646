package dev.warren.cluster.raft;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Between futures and the blocking calls that Ratis makes and offers. */
public final class Calls {
  private Calls() {}

  public static <T> T await(CompletableFuture<T> reply, long timeoutMs) throws IOException {
    try {
      return reply.get(timeoutMs, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } catch (ExecutionException | TimeoutException e) {
      reply.cancel(false);
      throw new IOException(e);
    }
  }

  public static <T> CompletableFuture<T> on(Executor workers, Callable<T> blocking) {
    CompletableFuture<T> result = new CompletableFuture<>();
    workers.execute(
        () -> {
          try {
            result.complete(blocking.call());
          } catch (Exception | Error e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }
}
