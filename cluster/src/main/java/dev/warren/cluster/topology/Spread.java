package dev.warren.cluster.topology;

import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.Service;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Waits until every other node has a version of the topology, or has stopped routing without it.
 */
final class Spread {
  private static final long RECHECK_MS = 100;

  private final String self;
  private final TopologyGroup group;
  private final Platform platform;
  private final AtomicLong everywhere = new AtomicLong(-1);

  Spread(String self, TopologyGroup group, Platform platform) {
    this.self = self;
    this.group = group;
    this.platform = platform;
    group.lane.offer(
        Service.AWAIT_TOPOLOGY,
        index -> group.reached(ByteBuffer.wrap(index).getLong()).thenApply(done -> new byte[0]));
  }

  CompletableFuture<Void> to(long index) {
    if (everywhere.get() >= index) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<?>[] nodes =
        group.roster().members().stream()
            .map(Member::name)
            .filter(node -> !node.equals(self))
            .map(node -> new Wait(node, index).start())
            .toArray(CompletableFuture<?>[]::new);
    return CompletableFuture.allOf(nodes)
        .thenRun(() -> everywhere.accumulateAndGet(index, Math::max));
  }

  private final class Wait {
    private final String node;
    private final long index;

    /** Any later lease of that node begins after it has applied this version. */
    private final long untilNs;

    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private @Nullable CompletableFuture<byte[]> call;

    Wait(String node, long index) {
      this.node = node;
      this.index = index;
      this.untilNs = group.leases.untilNs(node);
    }

    CompletableFuture<Void> start() {
      check();
      return done;
    }

    private void check() {
      if (!group.leases.isLive(node) || platform.nanoTime() - untilNs > 0) {
        done.complete(null);
      } else if (!done.isDone()) {
        if (call == null || call.isCompletedExceptionally()) {
          byte[] request = ByteBuffer.allocate(Long.BYTES).putLong(index).array();
          call = group.lane.call(node, Service.AWAIT_TOPOLOGY, request);
          var unused = call.thenRun(() -> done.complete(null));
        }
        group.lane.loop().schedule(RECHECK_MS, this::check);
      }
    }
  }
}
