package dev.warren.launcher.settings;

/** What this node and its cluster are called. */
public record Identity(String nodeName, String clusterName) {
  private static final ValueType<String> NODE_NAME =
      ValueType.TEXT.where(
          "1 to 255 letters, digits and _ - . @", name -> name.matches("[\\w.@-]{1,255}"));

  static Identity from(Conf conf) {
    String nodeName = conf.get("node.name", NODE_NAME).orElse("warren");
    return new Identity(nodeName, conf.get("cluster_name", ValueType.NAME).orElse(nodeName));
  }
}
