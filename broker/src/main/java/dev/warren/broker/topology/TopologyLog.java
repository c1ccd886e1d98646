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
}
