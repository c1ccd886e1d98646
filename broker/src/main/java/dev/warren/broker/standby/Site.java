package dev.warren.broker.standby;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.SiteRole;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.request.ShardDirectory;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;

/**
 * The parts of a broker that following needs.
 *
 * @param thread the one thread of this package, on which its futures complete
 */
public record Site(
    Topology topology,
    TopologyLog log,
    ShardDirectory shards,
    Nodes nodes,
    InstantSource clock,
    Executor thread) {
  SiteRole role() {
    return topology.role();
  }

  long nowMs() {
    return clock.millis();
  }

  CompletableFuture<Void> commit(List<Change> changes) {
    return log.commitOrGiveUp(changes).whenCompleteAsync((done, failure) -> {}, thread);
  }

  /**
   * Changes the role, deciding again if another node changes it first.
   *
   * @param decide returns the role that it is given to change nothing
   */
  CompletableFuture<Void> changeRole(UnaryOperator<SiteRole> decide) {
    return CompletableFuture.completedFuture(role())
        .thenCompose(
            before -> {
              SiteRole wanted = decide.apply(before);
              return wanted.equals(before)
                  ? CompletableFuture.completedFuture(null)
                  : commit(List.of(new Change.SetRole(wanted)))
                      .thenCompose(
                          done ->
                              role().equals(wanted)
                                  ? CompletableFuture.completedFuture(null)
                                  : changeRole(decide));
            });
  }
}
