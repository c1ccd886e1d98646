package dev.warren.cluster.net;

import org.jspecify.annotations.Nullable;

/**
 * What a node says of itself, first on every connection.
 *
 * @param version the newest version of the messages between nodes that it speaks
 * @param oldestVersion the oldest
 * @param origin null until it belongs to a cluster
 * @param hasOwnData whether it has run as a single node
 * @param wasMember whether it has set the damaged data of a cluster aside
 */
public record Hello(
    int version,
    int oldestVersion,
    Member member,
    @Nullable ClusterOrigin origin,
    boolean hasOwnData,
    boolean wasMember) {
  static final int VERSION = 2;

  public static Hello ofMember(Member member, ClusterOrigin origin) {
    return new Hello(VERSION, VERSION, member, origin, false, false);
  }

  public static Hello ofNewcomer(Member member, boolean hasOwnData, boolean wasMember) {
    return new Hello(VERSION, VERSION, member, null, hasOwnData, wasMember);
  }

  /** Why this node must not talk to the other, or null. */
  @Nullable String objectionTo(Hello other) {
    if (other.version < oldestVersion || other.oldestVersion > version) {
      return "it speaks cluster protocol versions %d to %d, and this node %d to %d"
          .formatted(other.oldestVersion, other.version, oldestVersion, version);
    } else if (origin != null && other.origin != null && !origin.id().equals(other.origin.id())) {
      return "its data directory belongs to another cluster";
    }
    return member.name().equals(other.member.name()) ? "it has this node's name" : null;
  }
}
