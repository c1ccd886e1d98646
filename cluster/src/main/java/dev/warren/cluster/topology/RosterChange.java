package dev.warren.cluster.topology;

import dev.warren.cluster.net.Member;
import dev.warren.codec.record.Tag;

/** A change to who belongs to the cluster. */
public sealed interface RosterChange {
  /** Adds a member, in place of any other of its name. */
  @Tag("Admit")
  record Admit(@Tag("member") Member member) implements RosterChange {}

  /** Starts to move a member's queues to the others. */
  @Tag("Retire")
  record Retire(@Tag("node") String node) implements RosterChange {}

  /** Ends a membership for good. */
  @Tag("Dismiss")
  record Dismiss(@Tag("node") String node) implements RosterChange {}

  /** Forgets a group that has no replica left. It is created again when it is next needed. */
  @Tag("Abandon")
  record Abandon(@Tag("group") String group) implements RosterChange {}
}
