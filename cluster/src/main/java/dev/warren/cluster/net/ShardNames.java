package dev.warren.cluster.net;

import java.util.List;

/**
 * Builds and parses shard names, which say where a shard is. {@code +n2+n3+n1} is replicated on
 * those nodes, and the first leads at the start. {@code +n2+n3+n1/1} is a second shard on the same
 * nodes. {@code n1/0} is on one node alone.
 */
public final class ShardNames {
  private static final String REPLICA = "+";
  private static final String NUMBER = "/";

  private ShardNames() {}

  public static String replicatedOn(List<String> nodes, int number) {
    return REPLICA + String.join(REPLICA, nodes) + (number == 0 ? "" : NUMBER + number);
  }

  public static String localPrefix(String node) {
    return node + NUMBER;
  }

  public static boolean isReplicated(String shard) {
    return shard.startsWith(REPLICA);
  }

  /** Returns whether the name has no node in it, as on a single node. */
  public static boolean isBare(String shard) {
    return !isReplicated(shard) && !shard.contains(NUMBER);
  }

  public static List<String> nodes(String shard) {
    String nodes = shard.contains(NUMBER) ? shard.substring(0, shard.indexOf(NUMBER)) : shard;
    return isReplicated(shard) ? List.of(nodes.substring(1).split("\\+", -1)) : List.of(nodes);
  }
}
