package dev.warren.broker.erasure;

import dev.warren.concurrent.Futures;
import dev.warren.queues.state.Erasure;
import dev.warren.storage.DataDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Waits until the operator has deleted the damaged data that a member of a cluster has set aside.
 * One key cannot be taken out of it, and nothing here can tell whether it is the only copy of other
 * messages, as it may be after a forced recovery or a restore. Only the given thread uses it.
 */
final class SetAsideFiles implements ErasureService.Place {
  private static final long POLL_MS = 1_000;

  private final Path dataDirectory;
  private final ScheduledExecutorService thread;
  private CompletableFuture<Long> gone = CompletableFuture.completedFuture(0L);

  SetAsideFiles(Path dataDirectory, ScheduledExecutorService thread) {
    this.dataDirectory = dataDirectory;
    this.thread = thread;
  }

  @Override
  public CompletableFuture<Long> erase(Erasure erasure) {
    if (erasure.dryRun()) {
      return CompletableFuture.completedFuture(0L);
    } else if (gone.isDone()) {
      gone = new CompletableFuture<>();
      look();
    }
    return gone;
  }

  private void look() {
    try {
      if (DataDirectory.hasSetAside(dataDirectory)) {
        Futures.after(thread, POLL_MS, this::look);
      } else {
        gone.complete(0L);
      }
    } catch (IOException e) {
      gone.completeExceptionally(e);
    }
  }
}
