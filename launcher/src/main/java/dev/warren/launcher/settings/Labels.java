package dev.warren.launcher.settings;

import java.util.Map;
import java.util.TreeMap;

/**
 * The settings that only describe the node and its cluster to clients and tools.
 *
 * @param serverProperties what AMQP clients are told in place of the usual product and version
 */
public record Labels(
    Map<String, String> clusterTags,
    Map<String, String> nodeTags,
    Map<String, String> serverProperties) {
  static Labels from(Conf conf) {
    Map<String, String> properties = new TreeMap<>();
    conf.get("product.name", ValueType.NAME).ifPresent(name -> properties.put("product", name));
    conf.get("product.version", ValueType.NAME)
        .ifPresent(version -> properties.put("version", version));
    return new Labels(
        conf.each("cluster_tags", ValueType.TEXT),
        conf.each("node_tags", ValueType.TEXT),
        properties);
  }
}
