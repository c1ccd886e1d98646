package dev.warren.broker.node;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Dispatches calls between nodes to the services that this node has registered with {@link
 * Nodes#serve}.
 */
public final class NodeServices {
  private final Map<String, Function<byte[], CompletableFuture<byte[]>>> byName =
      new ConcurrentHashMap<>();

  public void serve(String service, Function<byte[], CompletableFuture<byte[]>> answer) {
    byName.put(service, answer);
  }

  public CompletableFuture<byte[]> call(String service, byte[] request) {
    var answer = byName.get(service);
    return answer == null
        ? CompletableFuture.failedFuture(
            new IOException("the node does not offer " + service + " yet"))
        : CompletableFuture.completedFuture(request).thenCompose(answer);
  }
}
