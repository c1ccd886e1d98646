package dev.warren.cluster.net;

import dev.warren.codec.record.Tag;
import org.jspecify.annotations.Nullable;

/**
 * The first message on every connection between nodes, in which a node identifies itself. Every
 * version must be able to read it.
 *
 * @param version the newest version of the messages between nodes that it speaks
 * @param oldestVersion the oldest
 * @param origin null until it belongs to a cluster
 * @param hasOwnData whether it has run as a single node
 * @param wasMember whether it has set the damaged data of a cluster aside
 */
@Tag("Hello")
public record Hello(
    @Tag("version") int version,
    @Tag("oldestVersion") int oldestVersion,
    @Tag("member") Member member,
    @Tag("founding") @Nullable ClusterOrigin origin,
    @Tag("hasOwnData") boolean hasOwnData,
    @Tag("wasMember") boolean wasMember) {
  static final int VERSION = 2;

  public static Hello ofMember(Member member, ClusterOrigin origin) {
    return new Hello(VERSION, VERSION, member, origin, false, false);
  }

  public static Hello ofNewcomer(Member member, boolean hasOwnData, boolean wasMember) {
    return new Hello(VERSION, VERSION, member, null, hasOwnData, wasMember);
  }

  /** Returns why this node must not talk to the other, or null. */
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
