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
 * Who may route. A node's lease runs from when it asked. It begins once a majority has granted it,
 * and the node has applied all that those had applied. The others count from when they granted it,
 * which is later. So a node that has not seen a change has stopped routing by the time that a
 * majority which has seen it stops waiting.
 */
public final class Leases {

  static final long DURATION_NS = TimeUnit.MILLISECONDS.toNanos(3_500);

  /** Shorter, since the clocks of two nodes do not run exactly alike. */
  private static final long OWN_DURATION_NS = TimeUnit.MILLISECONDS.toNanos(3_350);

  private static final Proposal.Lease UNKNOWN =
      new Proposal.Lease(0, null, false, false, 0, List.of(), List.of());

  private record Held(Proposal.Lease lease, long untilNs) {}

  private final Map<String, Held> byNode = new ConcurrentHashMap<>();
  private final Platform platform;
  private final long startNs;
  private volatile long ownUntilNs;
  private volatile Runnable onNews = () -> {};

  Leases(Platform platform) {
    this.platform = platform;
    startNs = platform.nanoTime();
    ownUntilNs = startNs;
  }

  /** Runs when a node says something new of itself, and must not block. */
  public void onNews(Runnable listener) {
    onNews = listener;
  }

  void granted(String node, Proposal.Lease lease) {
    boolean isNews = !isLive(node) || lease.isNewsAfter(reportOf(node));
    byNode.put(node, new Held(lease, platform.nanoTime() + DURATION_NS));
    if (isNews) {
      onNews.run();
    }
  }

  void beginOwn(Proposal.Lease lease) {
    if (!lease.released() && lease.askedAtNs() + OWN_DURATION_NS - ownUntilNs > 0) {
      ownUntilNs = lease.askedAtNs() + OWN_DURATION_NS;
    }
  }

  /** Whether this run of the node has had a lease, and so knows all that earlier runs knew. */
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

  /** Whether a node may ever have had a lease. If not, it neither routes nor grants any. */
  boolean knows(String node) {
    return byNode.containsKey(node);
  }

  /** How long another node may still route by what this one has granted. */
  long leftNs(String node) {
    Held held = byNode.get(node);
    return held == null || held.lease.released() ? 0 : held.untilNs - platform.nanoTime();
  }

  /** When the lease that this node now knows of ends. */
  public long untilNs(String node) {
    Held held = byNode.get(node);
    return held == null ? startNs : held.untilNs;
  }
}
