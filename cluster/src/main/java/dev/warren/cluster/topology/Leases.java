package dev.warren.cluster.topology;

import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Platform;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which nodes hold a lease, without which a node may not route messages. A lease begins once
 * a majority has granted it and the node has caught up with their topology. The holder times it
 * from its request, and the others from their grant, which is later. So a node that has missed a
 * change stops routing before a majority stops waiting for it.
 */
public final class Leases {

  static final long DURATION_NS = TimeUnit.MILLISECONDS.toNanos(3_500);

  /** This is shorter, to allow for clock drift. */
  private static final long OWN_DURATION_NS = TimeUnit.MILLISECONDS.toNanos(3_350);

  private static final Proposal.Lease UNKNOWN =
      new Proposal.Lease(0, null, false, false, 0, List.of(), List.of());

  private record Held(Proposal.Lease lease, long untilNs) {}

  private final Map<String, Held> byNode = new ConcurrentHashMap<>();
  private final Platform platform;
  private final long startNs;
  private volatile long ownUntilNs;
  private volatile Runnable onChange = () -> {};

  Leases(Platform platform) {
    this.platform = platform;
    startNs = platform.nanoTime();
    ownUntilNs = startNs;
  }

  /** The listener runs when a node reports a change in its state, and must not block. */
  public void onChange(Runnable listener) {
    onChange = listener;
  }

  void granted(String node, Proposal.Lease lease) {
    boolean hasChanged = !isLive(node) || lease.differsFrom(reportOf(node));
    byNode.put(node, new Held(lease, platform.nanoTime() + DURATION_NS));
    if (hasChanged) {
      onChange.run();
    }
  }

  void beginOwn(Proposal.Lease lease) {
    if (!lease.released() && lease.askedAtNs() + OWN_DURATION_NS - ownUntilNs > 0) {
      ownUntilNs = lease.askedAtNs() + OWN_DURATION_NS;
    }
  }

  /**
   * Returns whether this run of the node has had a lease, and so knows all that earlier runs knew.
   */
  boolean hasHeldOwn() {
    return ownUntilNs != startNs;
  }

  /** A snapshot does not say who holds a lease, so anyone may. */
  void assumeHeld(List<Member> members) {
    members.forEach(member -> granted(member.name(), UNKNOWN));
  }

  public boolean holdsOwn() {
    return lapsedForNs() < 0;
  }

  long lapsedForNs() {
    return platform.nanoTime() - ownUntilNs;
  }

  public boolean isLive(String node) {
    Held held = byNode.get(node);
    return held != null && !held.lease.released() && platform.nanoTime() - held.untilNs < 0;
  }

  /** Returns a node's last report, or an empty one once its lease has ended. */
  public Proposal.Lease reportOf(String node) {
    return isLive(node) ? Objects.requireNonNull(byNode.get(node)).lease : UNKNOWN;
  }

  public boolean isDraining(String node) {
    Held held = byNode.get(node);
    return held != null && held.lease.draining();
  }

  public @Nullable String alarmOf(String node) {
    return reportOf(node).alarm();
  }

  /** Returns whether a node may ever have had a lease. If not, it neither routes nor grants any. */
  boolean knows(String node) {
    return byNode.containsKey(node);
  }

  /** Returns how long another node may still route by what this one has granted. */
  long leftNs(String node) {
    Held held = byNode.get(node);
    return held == null || held.lease.released() ? 0 : held.untilNs - platform.nanoTime();
  }

  /** Returns when the lease that this node now knows of ends. */
  public long untilNs(String node) {
    Held held = byNode.get(node);
    return held == null ? startNs : held.untilNs;
  }
}
