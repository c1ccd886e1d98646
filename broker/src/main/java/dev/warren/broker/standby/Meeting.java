package dev.warren.broker.standby;

import dev.warren.broker.topology.SiteRole;
import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What two sites' roles mean for one of them.
 *
 * @param role that which it must have from now on
 * @param obstacle why neither follows the other, or null
 */
record Meeting(SiteRole role, @Nullable String obstacle) {
  /** The name is given to a primary that has none yet. */
  static Meeting of(SiteRole own, SiteRole other, String name, long nowMs) {
    SiteRole next = own.as(own.kind(), own.sinceMs());
    if (own.family() != other.family() || own.family() == 0) {
      return ofStrangers(own, other, name);
    } else if (other.term() > own.term()) {
      SiteRole standby =
          own.isStandby() ? next : own.as(SiteRole.Kind.STANDBY, nowMs).followedBy(List.of());
      return new Meeting(standby.in(own.family(), other.term(), own.salt()), null);
    } else if (own.isStandby() == other.isStandby()
        || (own.isStandby() && own.term() > other.term())) {
      return new Meeting(
          own,
          own.isStandby()
              ? "the other site is not the primary either: promote one of them, or name the primary in standby.of"
              : "the other site has been promoted too");
    } else if (own.serves() && !own.standbys().contains(other.name())) {
      return new Meeting(
          next.followedBy(Stream.concat(own.standbys().stream(), Stream.of(other.name())).toList()),
          null);
    }
    return new Meeting(own, null);
  }

  private static Meeting ofStrangers(SiteRole own, SiteRole other, String name) {
    SiteRole next = own.as(own.kind(), own.sinceMs());
    SiteRole standby = own.isStandby() ? own : other;
    if (own.isStandby() == other.isStandby()) {
      return new Meeting(
          own,
          own.isStandby()
              ? "the other site is a standby too"
              : "the other site is a primary of its own");
    } else if (standby.family() != 0) {
      // Following would empty the standby, perhaps just when the primary has lost its disk.
      return new Meeting(
          own,
          "the standby has followed another primary, or this one has lost its data since. Promote the standby, or empty its data directory");
    } else if (own.isStandby() && other.family() != 0) {
      return new Meeting(next.in(other.family(), other.term(), other.salt()), null);
    } else if (!own.isStandby() && own.family() == 0) {
      return new Meeting(
          next.in(QueueDefinition.newId(), own.term() + 1, own.salt()).named(name), null);
    }
    return new Meeting(own, "the sites have only just met");
  }
}
