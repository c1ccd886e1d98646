package dev.warren.broker.topology;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Orders changes to the topology, makes them durable, and applies them. */
public interface TopologyLog {
  /**
   * Commits the changes, all or none, and completes on some other thread once a later publish
   * through any node sees them.
   */
  CompletableFuture<Void> commit(List<Change> changes);

  default CompletableFuture<Void> commit(Change change) {
    return commit(List.of(change));
  }

  /**
   * As {@link #commit}, for a client: it fails with the reason if no commit is possible for a long
   * time.
   */
  default CompletableFuture<Void> commitOrGiveUp(List<Change> changes) {
    return commit(changes);
  }

  /** Completes once a publish through any node sees all that this node now does. */
  default CompletableFuture<Void> seenEverywhere() {
    return CompletableFuture.completedFuture(null);
  }
}
