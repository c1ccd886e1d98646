package dev.warren.broker.salvage;

import dev.warren.broker.erasure.ErasureService;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.state.ErasedKeys;
import dev.warren.queues.state.Erasure;
import dev.warren.storage.DataDirectory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Erases from all the {@link SetAsideData} in a data directory, one erasure at a time. */
public final class SetAsideErasure implements ErasureService.Place {
  private static final long RETRY_SECONDS = 10;

  private final DataDirectory data;
  private final MemberLayout layout;
  private final Topology topology;
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("warren-set-aside", true));

  public SetAsideErasure(DataDirectory data, MemberLayout layout, Topology topology) {
    this.layout = layout;
    this.data = data;
    this.topology = topology;
  }

  @Override
  public CompletableFuture<Long> erase(Erasure erasure) {
    return CompletableFuture.supplyAsync(() -> eraseNow(erasure), thread)
        .exceptionallyComposeAsync(
            CompletableFuture::failedFuture,
            // Each attempt may read much, and is logged.
            CompletableFuture.delayedExecutor(RETRY_SECONDS, TimeUnit.SECONDS));
  }

  private long eraseNow(Erasure erasure) {
    ErasedKeys keys = new ErasedKeys(List.of(erasure));
    long found = 0;
    try {
      for (Path directory : DataDirectory.setAsideIn(data.path())) {
        if (!layout.isOld(directory)) {
          found +=
              new SetAsideData(directory, layout, data)
                  .erase(
                      (queueId, message) -> keys.covers(vhostOf(queueId, message), message),
                      erasure.dryRun());
        } else if (!erasure.dryRun()) {
          throw new IOException(
              directory + " is in format 1, from which nothing can be erased: delete it");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  /** A queue that the cluster no longer knows could be of any virtual host. */
  private @Nullable String vhostOf(long queueId, Message message) {
    Queue queue = topology.queue(queueId);
    return queue == null ? message.notes().text(Notes.VHOST) : queue.definition().vhost();
  }
}
