package dev.warren.cluster.raft;

import dev.warren.cluster.net.Member;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a replica may campaign or vote. After hearing from its leader, a follower promises
 * to elect nobody else for a while, and the leader's lease depends on that. The promise holds
 * across a restart. If the leader seems dead, it ends with the shorter {@link DeliveryLease}.
 */
final class Elections {
  /**
   * In a new group the first member campaigns at once, since its node asked for the group. The
   * others wait this long.
   */
  private static final long FIRST_ELECTION_DELAY_NS = TimeUnit.MILLISECONDS.toNanos(1_500);

  private static final long LATELY_NS = TimeUnit.SECONDS.toNanos(2);

  private final Group group;
  private @Nullable String leader;
  private @Nullable String dead;
  private long heardAtNs;
  private long promisedUntilNs;
  private long deliveryLeaseUntilNs;
  private long campaignsFromNs;

  /** The node's last run may have made a promise just before this one began. */
  Elections(Group group, long startedAtNs) {
    this.group = group;
    heardAtNs = startedAtNs - LATELY_NS;
    promisedUntilNs = startedAtNs + LogShipper.PROMISE_NS;
    deliveryLeaseUntilNs = promisedUntilNs;
    campaignsFromNs = startedAtNs;
  }

  /** Lifts the promise for a replica that has never known a leader. */
  void startNewGroup() {
    promisedUntilNs = now();
    deliveryLeaseUntilNs = promisedUntilNs;
    campaignsFromNs =
        now()
            + (group.files().definition().founders().indexOf(group.self()) == 0
                ? 0
                : FIRST_ELECTION_DELAY_NS);
  }

  void heardFrom(String peer, long deliveryLeaseNs) {
    leader = peer;
    dead = null;
    heardAtNs = now();
    promisedUntilNs = heardAtNs + LogShipper.PROMISE_NS;
    // A sixteenth more allows for clock drift.
    long untilNs = heardAtNs + deliveryLeaseNs + deliveryLeaseNs / 16;
    deliveryLeaseUntilNs += Math.max(0, untilNs - deliveryLeaseUntilNs);
    campaignsFromNs = heardAtNs;
  }

  boolean hasHeardLately() {
    return now() - heardAtNs < LATELY_NS;
  }

  /** Returns true, once, if {@code node} was the leader and its process seems to have gone. */
  boolean leaderHasDied(String node) {
    boolean died =
        leader != null
            && Member.nameOf(leader).equals(node)
            && group.network().isRefusing(node)
            && !group.linkSet().hasLinkFrom(node);
    if (died) {
      dead = leader;
      leader = null;
      promisedUntilNs = deliveryLeaseUntilNs;
    }
    return died;
  }

  long promiseLeftNs() {
    return Math.max(0, promisedUntilNs - now());
  }

  boolean isLeaderDead(@Nullable String peer) {
    return dead != null && dead.equals(peer);
  }

  boolean mayCampaign() {
    return now() - promisedUntilNs >= 0 && now() - campaignsFromNs >= 0;
  }

  boolean maySupport(String candidate) {
    return candidate.equals(leader) || now() - promisedUntilNs >= 0;
  }

  private long now() {
    return group.platform().nanoTime();
  }
}
