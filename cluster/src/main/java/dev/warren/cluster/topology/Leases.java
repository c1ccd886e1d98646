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
 * Who may route. A node's lease runs from when it asked, and begins once it has applied its own
 * request, and so all before it. The others count from when they applied it, which is later. So a
 * node that has not seen a change has stopped routing by the time that they stop waiting for it.
 */
public final class Leases {
  static final long RENEWAL_NS = TimeUnit.SECONDS.toNanos(1);

  /** Outlasts a renewal that has to wait for an election. */
  private static final long DURATION_NS = TimeUnit.MILLISECONDS.toNanos(3_500);

  private static final Proposal.Lease UNKNOWN =
      new Proposal.Lease(0, null, false, false, 0, List.of(), List.of());

  private record Held(Proposal.Lease lease, long untilNs) {}

  private final Map<String, Held> byNode = new ConcurrentHashMap<>();
  private final Platform platform;
  private final long startNs;
  private volatile long ownUntilNs;

  Leases(Platform platform) {
    this.platform = platform;
    startNs = platform.nanoTime();
    ownUntilNs = startNs;
  }

  void granted(String node, Proposal.Lease lease, boolean isOwn) {
    byNode.put(node, new Held(lease, platform.nanoTime() + DURATION_NS));
    if (isOwn && !lease.released()) {
      ownUntilNs = Math.max(ownUntilNs, lease.askedAtNs() + DURATION_NS);
    }
  }

  /** A snapshot does not say who holds a lease, so anyone may. */
  void assumeHeld(List<Member> members) {
    members.forEach(member -> granted(member.name(), UNKNOWN, false));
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

  /** What a node last said of itself. It says nothing once its lease has ended. */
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

  /** When the lease that this node now knows of ends. */
  public long untilNs(String node) {
    Held held = byNode.get(node);
    return held == null ? startNs : held.untilNs;
  }
}
