package dev.warren.cluster;

import dev.warren.broker.port.ShardPort;
import dev.warren.broker.shard.Replica;
import dev.warren.broker.shard.ReplicaLog;
import dev.warren.broker.shard.Surroundings;
import dev.warren.cluster.forward.Switchboard;
import dev.warren.cluster.raft.Consensus;
import dev.warren.cluster.raft.Group;
import dev.warren.cluster.topology.TopologyGroup;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins one replica of a shard to its Raft group. */
final class ShardGroup extends Group implements ReplicaLog {
  private static final Logger LOG = LoggerFactory.getLogger(ShardGroup.class);

  /** Committed and not yet in the journal. Beyond this, Ratis waits. */
  private static final int BACKLOG_BYTES = 32 << 20;

  final Replica replica;

  /** The way in, while this node leads. */
  volatile @Nullable ShardPort led;

  private final TopologyGroup topology;
  private final Switchboard switchboard;
  private final Semaphore backlog = new Semaphore(BACKLOG_BYTES);
  private volatile long spentTerm = -1;

  ShardGroup(
      String name,
      Consensus consensus,
      TopologyGroup topology,
      Switchboard switchboard,
      Surroundings node,
      Consumer<Throwable> onFailure)
      throws IOException {
    super(name, consensus);
    this.topology = topology;
    this.switchboard = switchboard;
    this.replica = new Replica(name, journal(), node, this, onFailure);
  }

  CompletableFuture<Void> stop() {
    // Ratis must not wait for room that will never come.
    backlog.release(Integer.MAX_VALUE - BACKLOG_BYTES);
    return replica.stop();
  }

  /** Whether its replica has given this term up, though Ratis may still count it as the leader. */
  boolean hasSpent(long term) {
    return term <= spentTerm;
  }

  @Override
  protected void committed(long term, long index, @Nullable ByteBuf entry) {
    int bytes = entry == null ? 0 : entry.readableBytes();
    backlog.acquireUninterruptibly(bytes);
    replica.committed(term, index, entry, () -> backlog.release(bytes));
  }

  @Override
  protected void elected(long term) {
    replica.elected(term);
  }

  @Override
  protected void deposed(long term) {
    replica.deposed(term);
  }

  @Override
  protected CompletableFuture<Void> replaceFiles(Callable<?> replace) {
    return replica.replaceFiles(replace);
  }

  @Override
  protected boolean spreadsCommitsAtOnce() {
    return false;
  }

  @Override
  public void propose(long term, byte[] entry) {
    var unused =
        submit(entry)
            .exceptionally(
                failure -> {
                  replica.deposed(term);
                  return null;
                });
  }

  @Override
  public long topologyIndex() {
    return topology.visibleIndex();
  }

  @Override
  public void whenTopologyReaches(long index, Runnable task) {
    var unused = topology.reached(index).thenRun(task);
  }

  @Override
  public void leading(long term) {
    LOG.info("Leading the queues of group {}", name());
    ShardPort port = (from, requests) -> replica.send(term, from, requests);
    led = port;
    switchboard.open(name(), term, port, () -> replica.resume(term));
  }

  @Override
  public void resigned(long term) {
    LOG.info("No longer leading the queues of group {}", name());
    spentTerm = term;
    led = null;
    switchboard.close(name());
  }
}
