package dev.warren.launcher.settings;

import dev.warren.cluster.ClusterOptions;
import java.util.Collections;
import java.util.Optional;

/**
 * The settings that name this node and its cluster.
 *
 * @param clusterName empty unless the settings give one
 * @param cluster empty for a single node
 */
public record Identity(String nodeName, String clusterName, Optional<ClusterOptions> cluster) {
  static final ValueType<String> NODE_NAME =
      ValueType.TEXT.where(
          "1 to 255 letters, digits and _ - . @", name -> name.matches("[\\w.@-]{1,255}"));

  static Identity from(Conf conf) {
    Optional<String> given = conf.get("node.name", NODE_NAME).or(() -> rabbitName(conf));
    Optional<ClusterOptions> cluster = Clustering.from(conf, given);
    String nodeName = cluster.map(ClusterOptions::name).or(() -> given).orElse("warren");
    return new Identity(nodeName, conf.get("cluster_name", ValueType.NAME).orElse(""), cluster);
  }

  /** As in RabbitMQ, a name without a host is on this one. */
  private static Optional<String> rabbitName(Conf conf) {
    String host = conf.variable("HOSTNAME").map(known -> "@" + known).orElse("");
    return conf.variable("RABBITMQ_NODENAME")
        .map(name -> name.contains("@") ? name : name + host)
        .map(
            name ->
                NODE_NAME
                    .parser()
                    .apply(name)
                    .orElseThrow(
                        () ->
                            new SettingsException(
                                "RABBITMQ_NODENAME must be " + NODE_NAME.expected())));
  }

  /** Returns the first by name of the nodes that the settings list. */
  public String firstNodeName() {
    return cluster.map(known -> Collections.min(known.nodes().keySet())).orElse(nodeName);
  }
}
