package dev.warren.broker.topology;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Where changes to the topology are made durable and put in order. */
public interface TopologyLog {
  /**
   * Commits the changes, all or none, and completes on some other thread once a later publish
   * through any node sees them.
   */
  CompletableFuture<Void> commit(List<Change> changes);

  default CompletableFuture<Void> commit(Change change) {
    return commit(List.of(change));
  }

  /** As {@link #commit}, for a client: fails with the reason if a commit is long out of reach. */
  default CompletableFuture<Void> commitOrGiveUp(List<Change> changes) {
    return commit(changes);
  }

  /** Completes once a publish through any node sees all that this node now does. */
  default CompletableFuture<Void> seenEverywhere() {
    return CompletableFuture.completedFuture(null);
  }
}
