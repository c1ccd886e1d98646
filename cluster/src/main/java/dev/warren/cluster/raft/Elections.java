package dev.warren.cluster.raft;

import dev.warren.cluster.net.Member;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a replica may campaign or vote. After hearing from its leader, a follower promises
 * to elect nobody else for a while, even across a restart. If the leader seems dead, the promise
 * ends early, but never before the lease that this follower has granted.
 */
final class Elections {
  /** This outlasts {@link LeaseGrant#MAX_NS}, with room for clock drift. */
  private static final long PROMISE_NS = TimeUnit.MILLISECONDS.toNanos(800);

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
  private long grantedUntilNs;
  private long campaignsFromNs;

  /** The node's last run may have made a promise just before this one began. */
  Elections(Group group, long startedAtNs) {
    this.group = group;
    heardAtNs = startedAtNs - LATELY_NS;
    promisedUntilNs = startedAtNs + PROMISE_NS;
    grantedUntilNs = promisedUntilNs;
    campaignsFromNs = startedAtNs;
  }

  /** Lifts the promise for a replica that has never known a leader. */
  void startNewGroup() {
    promisedUntilNs = now();
    grantedUntilNs = promisedUntilNs;
    campaignsFromNs =
        now()
            + (group.files().definition().founders().indexOf(group.self()) == 0
                ? 0
                : FIRST_ELECTION_DELAY_NS);
  }

  void heardFrom(String peer, long leaseNs) {
    leader = peer;
    dead = null;
    heardAtNs = now();
    promisedUntilNs = heardAtNs + PROMISE_NS;
    // A sixteenth more allows for clock drift.
    long untilNs = heardAtNs + leaseNs + leaseNs / 16;
    grantedUntilNs += Math.max(0, untilNs - grantedUntilNs);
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
      promisedUntilNs = grantedUntilNs;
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
