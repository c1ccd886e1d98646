package dev.warren.cluster.topology;

import dev.warren.cluster.net.Member;

/** A change to who belongs to the cluster. These records are stored by name. */
public sealed interface RosterChange {
  /** Adds a member, in place of any other of its name. */
  record Admit(Member member) implements RosterChange {}

  /** Starts to move a member's queues to the others. */
  record Retire(String node) implements RosterChange {}

  /** Ends a membership for good. */
  record Dismiss(String node) implements RosterChange {}

  /** Gives up a group of which no copy is left. It is founded anew when it is next needed. */
  record Abandon(String group) implements RosterChange {}
}
