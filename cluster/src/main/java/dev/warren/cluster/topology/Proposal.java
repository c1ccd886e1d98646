package dev.warren.cluster.topology;

import dev.warren.broker.pressure.Alarms;
import dev.warren.codec.record.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The header of one entry in the topology's Raft log. It holds a lease request or {@link
 * RosterChange}s, and any topology changes follow it.
 *
 * @param boot rises with each start of its author, which voids the proposals of an earlier run
 * @param number rises within a boot, so that a repeat is skipped; zero for a lease alone
 */
@Tag("Proposal")
public record Proposal(
    @Tag("peerId") String peerId,
    @Tag("boot") long boot,
    @Tag("number") long number,
    @Tag("lease") @Nullable Lease lease,
    @Tag("roster") List<RosterChange> roster) {
  /**
   * Asks for a lease to go on routing, and reports the state of the node that asks.
   *
   * @param askedAtNs by its author's clock, which alone can read it
   * @param alarm why its author can take no more messages, if so
   * @param draining whether its author wants to lead nothing
   * @param released whether its author has stopped routing, so that nobody need wait for it
   * @param loadPercent the share of one core that the groups which it leads take
   * @param busyGroups those of them that should get no more queues
   * @param refusing the nodes that refuse its connections and have none to it
   */
  @Tag("Lease")
  public record Lease(
      @Tag("askedAtNs") long askedAtNs,
      @Tag("alarm") @Nullable String alarm,
      @Tag("draining") boolean draining,
      @Tag("released") boolean released,
      @Tag("loadPercent") int loadPercent,
      @Tag("busyGroups") List<String> busyGroups,
      @Tag("refusing") List<String> refusing) {
    /** Ignores the memory alarm, which concerns only a node's own clients. */
    public boolean diskFull() {
      return alarm != null && alarm.startsWith(Alarms.LOW_ON_DISK);
    }

    /** Returns whether it differs from the last report in a way that other nodes must act on. */
    boolean differsFrom(Lease last) {
      return !Objects.equals(alarm, last.alarm)
          || draining != last.draining
          || released != last.released
          || !refusing.equals(last.refusing);
    }
  }
}
