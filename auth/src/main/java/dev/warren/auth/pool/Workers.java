package dev.warren.auth.pool;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A backend's own threads, which also limit how many requests its service gets at once. */
public final class Workers {
  private final ThreadPoolExecutor threads;

  public Workers(String name, int size) {
    threads =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory(name, true));
    threads.allowCoreThreadTimeOut(true);
  }

  /** Work whose result has timed out before its turn is not done. */
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    threads.execute(
        () -> {
          try {
            if (!result.isDone()) {
              result.complete(work.call());
            }
          } catch (Exception e) {
            result.completeExceptionally(e);
          }
        });
    return result;
  }

  public void close() {
    threads.shutdownNow();
  }
}
