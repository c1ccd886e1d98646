package dev.warren.cluster.net;

import java.util.List;

/**
 * A shard's name says where it is. {@code +n2+n3+n1} is replicated on those nodes, and led by the
 * first if it can be. {@code n1/0} is on one node alone.
 */
public final class ShardNames {
  private static final String REPLICA = "+";
  private static final String LOCAL = "/";

  private ShardNames() {}

  public static String replicatedOn(List<String> nodes) {
    return REPLICA + String.join(REPLICA, nodes);
  }

  public static String localPrefix(String node) {
    return node + LOCAL;
  }

  public static boolean isReplicated(String shard) {
    return shard.startsWith(REPLICA);
  }

  /** Whether it is a name from before its node joined a cluster. */
  public static boolean isBare(String shard) {
    return !isReplicated(shard) && !shard.contains(LOCAL);
  }

  public static List<String> nodes(String shard) {
    return isReplicated(shard)
        ? List.of(shard.substring(1).split("\\+", -1))
        : List.of(shard.substring(0, shard.indexOf(LOCAL)));
  }
}
