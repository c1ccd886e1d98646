package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.Broker;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.federation.pump.Progress;
import dev.warren.queues.definition.QueueType;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Measures a link's local source queue while the link is paused or down, and cannot do so itself.
 */
final class IdleBacklog {
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Broker broker;
  private final Progress progress;
  private CompletableFuture<?> polling = completedFuture(null);
  private long nextPollNanos = System.nanoTime();

  IdleBacklog(Broker broker, Progress progress) {
    this.broker = broker;
    this.progress = progress;
  }

  void poll(String vhostName, String queueName) {
    if (!polling.isDone() || System.nanoTime() - nextPollNanos < 0) {
      return;
    }
    nextPollNanos = System.nanoTime() + INTERVAL_NANOS;
    VirtualHost vhost = broker.topology().vhost(vhostName);
    Queue queue = vhost == null ? null : vhost.queue(queueName);
    // A stream's depth counts what has been read too.
    if (queue == null || queue.definition().type() == QueueType.STREAM) {
      return;
    }
    polling =
        completedFuture(queue.id())
            .thenCompose(id -> broker.monitoring().queue(vhostName, id))
            .thenAccept(
                found ->
                    found.ifPresent(report -> progress.recordBacklog(report.depth().messages())));
  }
}
