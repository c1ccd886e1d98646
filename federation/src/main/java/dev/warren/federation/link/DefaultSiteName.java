package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.Broker;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ClusterName;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.federation.definition.Upstream;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gives a cluster a unique name when its settings and definitions give it none. */
public final class DefaultSiteName {
  private static final int MAX_PREFIX_LENGTH = 150;

  private DefaultSiteName() {}

  /** Stores a name unless there is one. Of several nodes that try, the first decides. */
  public static CompletableFuture<Void> ensure(Broker broker, String firstNode) {
    Topology topology = broker.topology();
    if (topology.parameter(Parameter.GLOBAL, Parameter.IDENTITY, ClusterName.PARAMETER) != null) {
      return completedFuture(null);
    }
    String name =
        isKnownByName(topology)
            ? firstNode
            : firstNode.substring(0, Math.min(firstNode.length(), MAX_PREFIX_LENGTH))
                + "-"
                + HexFormat.of().toHexDigits(new SecureRandom().nextInt());
    Parameter drawn =
        new Parameter(
            Parameter.GLOBAL, Parameter.IDENTITY, ClusterName.PARAMETER, OtherNodes.text(name));
    return broker.topologyLog().commit(List.of(new Change.PutParameter(drawn)));
  }

  /**
   * Older data was named after its first node, and has upstream queues or peers under that name.
   */
  private static boolean isKnownByName(Topology topology) {
    boolean hasRunLinks = topology.parameter(Parameter.GLOBAL, Parameter.IDENTITY, "") != null;
    boolean federates =
        topology.parameters().stream()
            .anyMatch(each -> each.component().equals(Upstream.COMPONENT));
    return (hasRunLinks && federates) || topology.meshSecret() != null;
  }
}
