package dev.warren.cluster.net;

import org.jspecify.annotations.Nullable;

/**
 * What a node says of itself, first on every connection.
 *
 * @param version the newest version of the messages between nodes that it speaks
 * @param oldestVersion the oldest
 * @param founding null until it belongs to a cluster
 * @param hasOwnData whether it has run as a single node
 */
public record Hello(
    int version,
    int oldestVersion,
    Member member,
    @Nullable Founding founding,
    boolean hasOwnData) {
  public static final int VERSION = 2;

  public Hello(Member member, @Nullable Founding founding, boolean hasOwnData) {
    this(VERSION, VERSION, member, founding, hasOwnData);
  }

  /** Why this node must not talk to the other, or null. */
  @Nullable String objectionTo(Hello other) {
    if (other.version < oldestVersion || other.oldestVersion > version) {
      return "it speaks cluster protocol versions %d to %d, and this node %d to %d"
          .formatted(other.oldestVersion, other.version, oldestVersion, version);
    } else if (founding != null
        && other.founding != null
        && !founding.id().equals(other.founding.id())) {
      return "its data directory belongs to another cluster";
    }
    return member.name().equals(other.member.name()) ? "it has this node's name" : null;
  }
}
