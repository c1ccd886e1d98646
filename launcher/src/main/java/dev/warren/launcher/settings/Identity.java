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
    Optional<String> given = conf.get("node.name", NODE_NAME);
    Optional<ClusterOptions> cluster = Clustering.from(conf, given);
    String nodeName = cluster.map(ClusterOptions::name).or(() -> given).orElse("warren");
    return new Identity(nodeName, conf.get("cluster_name", ValueType.NAME).orElse(""), cluster);
  }

  /** Returns the name that sorts first, which is the same on every node of a cluster. */
  public String firstNodeName() {
    return cluster.map(known -> Collections.min(known.nodes().keySet())).orElse(nodeName);
  }
}
