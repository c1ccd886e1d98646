package dev.warren.broker.node;

import dev.warren.concurrent.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the other nodes of a cluster, and joins their answers into one list. */
public final class ClusterCalls {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterCalls.class);

  private ClusterCalls() {}

  /** Asks each other node that runs. One that fails or takes too long is left out. */
  public static <T> CompletableFuture<List<T>> fromOthers(
      Nodes nodes, long waitMs, Function<String, CompletableFuture<List<T>>> ask) {
    List<CompletableFuture<List<T>>> answers = new ArrayList<>();
    for (Nodes.Status node : nodes.all()) {
      if (node.running() && !node.name().equals(nodes.self())) {
        answers.add(
            ask.apply(node.name())
                .orTimeout(waitMs, TimeUnit.MILLISECONDS)
                .exceptionally(
                    failure -> {
                      LOG.debug("No answer from {}: {}", node.name(), failure.toString());
                      return List.of();
                    }));
      }
    }
    return all(answers);
  }

  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<List<T>>> parts) {
    return Futures.all(parts)
        .thenApply(done -> parts.stream().flatMap(part -> part.join().stream()).toList());
  }
}
