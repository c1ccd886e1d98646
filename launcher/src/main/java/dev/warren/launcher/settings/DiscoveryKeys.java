package dev.warren.launcher.settings;

import dev.warren.cluster.ClusterOptions;
import dev.warren.cluster.Discovery;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads the keys that make a node find its peers through DNS or by the ordinals of a StatefulSet.
 * Neither asks the Kubernetes API, so the keys for reaching that stay ignored.
 */
final class DiscoveryKeys {
  private static final String PREFIX = "cluster_formation.";
  private static final int DEFAULT_SIZE = 3;

  /**
   * So many ordinals are looked for, in case the StatefulSet has more pods than the settings say.
   */
  private static final int LARGEST_CLUSTER = 7;

  private static final Pattern POD = Pattern.compile("([^.]*-)([0-9]{1,9})(\\..*)?");
  private static final ValueType<String> HOST =
      ValueType.TEXT.where("a host name", text -> text.matches("[\\w.-]{1,253}"));
  private static final ValueType<String> BACKEND =
      ValueType.TEXT
          .map(
              name -> name.replaceFirst("^rabbit_peer_discovery_", "").replace("kubernetes", "k8s"))
          .where(
              "k8s, dns or classic_config, unless cluster.nodes lines list the members",
              name -> name.matches("k8s|dns|classic_config|classic|config"));

  private final Conf conf;
  private final String name;
  private final int size;
  private final InetSocketAddress listener;

  private DiscoveryKeys(Conf conf, String name) {
    this.conf = conf;
    this.name = name;
    size =
        conf.get(PREFIX + "target_cluster_size_hint", ValueType.integer(1, LARGEST_CLUSTER))
            .orElse(DEFAULT_SIZE);
    int port =
        conf.get(
                "distribution.listener.port_range.min",
                "RABBITMQ_DIST_PORT",
                ValueType.integer(1, 65535))
            .orElse(Clustering.DEFAULT_PORT);
    listener =
        conf.get("distribution.listener.interface", Addresses.IP)
            .map(ip -> Addresses.socket(ip, port))
            .orElseGet(() -> new InetSocketAddress(port));
  }

  /** Returns nothing unless the settings choose discovery. */
  static Optional<ClusterOptions> from(
      Conf conf, Optional<String> nodeName, Optional<String> secret) {
    String backend = conf.get(PREFIX + "peer_discovery_backend", BACKEND).orElse("");
    if (!backend.matches("k8s|dns")) {
      return Optional.empty();
    }
    String name =
        nodeName
            .or(
                () ->
                    conf.variable("HOSTNAME")
                        .map(host -> "rabbit@" + host)
                        .flatMap(Identity.NODE_NAME.parser()))
            .orElseThrow(() -> Clustering.needs("node.name, or the variable RABBITMQ_NODENAME"));
    DiscoveryKeys keys = new DiscoveryKeys(conf, name);
    String shared = secret.orElseThrow(() -> Clustering.needs(Clustering.SECRET));
    return Optional.of(backend.equals("dns") ? keys.byDns(shared) : keys.byOrdinals(shared));
  }

  private ClusterOptions byDns(String secret) {
    String shared =
        conf.get(PREFIX + "dns.hostname", HOST)
            .or(() -> conf.get(PREFIX + "peer_discovery_dns.hostname", HOST))
            .orElseThrow(
                () ->
                    Clustering.needs(
                        PREFIX + "dns.hostname, a name with the address of each node"));
    return options(hostOf(name), List.of(shared), List.of(), secret);
  }

  private ClusterOptions byOrdinals(String secret) {
    String host = inService(hostOf(name));
    Matcher pod = POD.matcher(host);
    if (!pod.matches()) {
      throw Clustering.needs(
          "a node name that ends like its pod's, such as rabbit@mq-0.mq-nodes, for discovery by k8s. It is "
              + name);
    }
    int first = conf.get(PREFIX + "k8s.ordinal_start", ValueType.integer(0, 999_999_999)).orElse(0);
    List<String> pods =
        IntStream.range(first, first + LARGEST_CLUSTER)
            .mapToObj(
                ordinal -> pod.group(1) + ordinal + Objects.requireNonNullElse(pod.group(3), ""))
            .toList();
    List<String> needed = new ArrayList<>(pods.subList(0, size));
    conf.get(PREFIX + "k8s.seed_node", Identity.NODE_NAME)
        .map(DiscoveryKeys::hostOf)
        .ifPresent(needed::add);
    return options(host, needed, pods.subList(size, pods.size()), secret);
  }

  /** Completes a pod's bare name, which other pods cannot look up. */
  private String inService(String host) {
    if (host.contains(".")) {
      return host;
    }
    return conf.get(PREFIX + "k8s.hostname_suffix", HOST)
        .or(() -> conf.get(PREFIX + "k8s.service_name", HOST))
        .map(domain -> host + (domain.startsWith(".") ? "" : ".") + domain)
        .orElse(host);
  }

  private ClusterOptions options(
      String ownHost, List<String> hosts, List<String> optionalHosts, String secret) {
    return new ClusterOptions(
        name,
        Map.of(name, InetSocketAddress.createUnresolved(ownHost, listener.getPort())),
        secret,
        null,
        new Discovery(List.copyOf(hosts), optionalHosts, size, listener));
  }

  private static String hostOf(String nodeName) {
    return nodeName.substring(nodeName.indexOf('@') + 1);
  }
}
