package dev.warren.launcher.settings;

import dev.warren.cluster.ClusterOptions;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Reads the keys that make a node a member of a cluster. A list of members makes discovery
 * needless.
 */
final class Clustering {
  static final int DEFAULT_PORT = 25672;
  static final String SECRET = "cluster.secret, long, random and the same on every node";

  private static final String RABBIT_NODES = "cluster_formation.classic_config.nodes";

  private static final ValueType<InetSocketAddress> ADDRESS =
      new ValueType<>(
          "a host and a port, such as 10.0.0.1:25672 or n1.example:25672", Clustering::address);

  private Clustering() {}

  static Optional<ClusterOptions> from(Conf conf, Optional<String> nodeName) {
    Optional<String> previous =
        conf.get("cluster.previous_secret", ValueType.TEXT).filter(text -> !text.isBlank());
    return membership(conf, nodeName)
        .map(options -> options.withPreviousSecret(previous.orElse(null)));
  }

  private static Optional<ClusterOptions> membership(Conf conf, Optional<String> nodeName) {
    Map<String, InetSocketAddress> own = conf.each("cluster.nodes", ADDRESS);
    Collection<String> rabbit =
        conf.each(RABBIT_NODES, ValueType.matching("[\\w.-]+@[\\w.-]+")).values();
    Optional<String> secret = conf.get("cluster.secret", ValueType.NAME);
    if (own.isEmpty() && rabbit.isEmpty()) {
      return DiscoveryKeys.from(conf, nodeName, secret);
    }
    List<String> missing = new ArrayList<>();
    Map<String, InetSocketAddress> nodes = own.isEmpty() ? onDefaultPort(rabbit) : own;
    String name =
        nodeName
            .or(() -> conf.variable("HOSTNAME"))
            .flatMap(given -> find(given, nodes))
            .orElse(null);
    if (name == null) {
      missing.add("node.name, set to one of " + String.join(", ", nodes.keySet()));
    }
    if (secret.isEmpty()) {
      missing.add(SECRET);
    }
    if (Set.copyOf(nodes.values()).size() < nodes.size()) {
      missing.add(
          "a line cluster.nodes.NAME = HOST:PORT for each node, with an address of its own, since "
              + (own.isEmpty() ? RABBIT_NODES + " repeats a host" : "two have the same"));
    }
    if (!nodes.keySet().stream()
        .allMatch(node -> Identity.NODE_NAME.parser().apply(node).isPresent())) {
      missing.add("node names of " + Identity.NODE_NAME.expected());
    }
    if (name == null || !missing.isEmpty()) {
      throw needs(String.join("; and ", missing));
    }
    return Optional.of(new ClusterOptions(name, nodes, secret.orElseThrow()));
  }

  static SettingsException needs(String what) {
    return new SettingsException("a member of a cluster needs " + what);
  }

  private static Map<String, InetSocketAddress> onDefaultPort(Collection<String> names) {
    Map<String, InetSocketAddress> nodes = new TreeMap<>();
    for (String name : names) {
      nodes.put(
          name,
          InetSocketAddress.createUnresolved(name.substring(name.indexOf('@') + 1), DEFAULT_PORT));
    }
    return nodes;
  }

  /** The host alone will do for {@code rabbit@host}. */
  private static Optional<String> find(String given, Map<String, InetSocketAddress> nodes) {
    return nodes.containsKey(given)
        ? Optional.of(given)
        : nodes.keySet().stream().filter(name -> name.endsWith("@" + given)).findFirst();
  }

  private static Optional<InetSocketAddress> address(String text) {
    int colon = text.lastIndexOf(':');
    String host = text.substring(0, Math.max(0, colon)).replaceAll("^\\[(.*)]$", "$1");
    return host.matches("[\\w.:%-]+")
        ? ValueType.PORT
            .parser()
            .apply(text.substring(colon + 1))
            .map(port -> InetSocketAddress.createUnresolved(host, port))
        : Optional.empty();
  }
}
