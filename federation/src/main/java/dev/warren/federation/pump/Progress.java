package dev.warren.federation.pump;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A link's counters, backlog and reasons for being stuck. It outlasts the link's connections, and
 * any thread may read it.
 */
public final class Progress {
  private static final long RATE_WINDOW_MS = 2_000;
  private static final int MAX_SAMPLES = 1024;

  /** At this time, the source had been given this many messages in all. */
  private record Sample(long timeMs, long total) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private long forwarded;
  private long skipped;
  private long parked;
  private long possibleRepeats;
  private Sample windowStart = new Sample(System.currentTimeMillis(), 0);
  private Sample lastWindowStart = windowStart;
  private volatile @Nullable String blockedReason;
  private volatile @Nullable String sourceError;
  private volatile @Nullable String stalledReason;
  private volatile @Nullable Progress reverse;
  private volatile boolean exactlyOnce;

  // What a source repeats below this number has been counted. Only the link's loop uses these.
  long countedSender;
  long countedBelow;

  /** The ids of spooled messages that the destination confirmed after all. */
  final Set<Long> confirmedAfterSpooling = new HashSet<>();

  final AcceptedKinds acceptedKinds = new AcceptedKinds();

  // The numbering of a pump that numbers a queue's messages itself.
  final long ownSender = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  long nextOwnNumber;

  private @Nullable Repeats repeats;

  /**
   * Whether a failure has sent messages back to a source that counts deliveries, since the last
   * spooling.
   */
  boolean wasInterrupted;

  /** How many attempts in a row have stalled. */
  int stalls;

  public synchronized void count(long moreForwarded, long moreSkipped, long moreParked) {
    advanceWindow(System.currentTimeMillis());
    forwarded += moreForwarded;
    skipped += moreSkipped;
    parked += moreParked;
  }

  /** Returns the link's record of what it has passed on, which its first pump begins. */
  Repeats repeats(PumpPlan plan) {
    if (repeats == null) {
      repeats = new Repeats(plan.largestWindow, plan.byPriority);
      if (plan.followsInterruption) {
        repeats.lostTrack();
      }
    }
    return repeats;
  }

  synchronized void countPossibleRepeat() {
    possibleRepeats++;
  }

  /** How many of the forwarded messages may have been forwarded before. */
  public synchronized long possibleRepeats() {
    return possibleRepeats;
  }

  /** Notes how many messages have yet to cross. */
  public synchronized void recordBacklog(long messages) {
    Sample now = new Sample(System.currentTimeMillis(), done() + messages);
    long sinceMs = now.timeMs;
    while (!samples.isEmpty()
        && (samples.getLast().total >= now.total || samples.size() >= MAX_SAMPLES)) {
      sinceMs = samples.removeLast().timeMs;
    }
    samples.add(new Sample(sinceMs, now.total));
    dropPassedSamples();
  }

  private void dropPassedSamples() {
    while (!samples.isEmpty() && samples.getFirst().total <= done()) {
      samples.removeFirst();
    }
  }

  public synchronized long backlog() {
    dropPassedSamples();
    return samples.isEmpty() ? 0 : samples.getLast().total - done();
  }

  /** How long ago the oldest message that has yet to cross was first seen waiting. */
  public synchronized long lagMs() {
    dropPassedSamples();
    return samples.isEmpty()
        ? 0
        : Math.max(0, System.currentTimeMillis() - samples.getFirst().timeMs);
  }

  private void advanceWindow(long nowMs) {
    long elapsedMs = nowMs - windowStart.timeMs;
    if (elapsedMs >= RATE_WINDOW_MS) {
      lastWindowStart =
          elapsedMs < 2 * RATE_WINDOW_MS
              ? windowStart
              : new Sample(nowMs - RATE_WINDOW_MS, forwarded);
      windowStart = new Sample(nowMs, forwarded);
    }
  }

  /** Messages forwarded in a second, over the last few. */
  public synchronized double rate() {
    long nowMs = System.currentTimeMillis();
    advanceWindow(nowMs);
    long spanMs = Math.max(RATE_WINDOW_MS, nowMs - lastWindowStart.timeMs);
    return Math.round((forwarded - lastWindowStart.total) * 10_000.0 / spanMs) / 10.0;
  }

  public synchronized long done() {
    return forwarded + skipped + parked;
  }

  public synchronized long forwarded() {
    return forwarded;
  }

  public synchronized long skipped() {
    return skipped;
  }

  public synchronized long parked() {
    return parked;
  }

  /** The counts, for {@link #restore}. Only the link's loop may call either. */
  public synchronized ObjectNode counts() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("forwarded", forwarded)
        .put("skipped", skipped)
        .put("parked", parked)
        .put("repeats", possibleRepeats)
        .put("sender", countedSender)
        .put("below", countedBelow);
  }

  /** Restores counts that were saved earlier or on another node, unless it has counted itself. */
  public synchronized void restore(JsonNode counts) {
    if (done() == 0) {
      forwarded = counts.path("forwarded").asLong();
      skipped = counts.path("skipped").asLong();
      parked = counts.path("parked").asLong();
      possibleRepeats = Math.max(possibleRepeats, counts.path("repeats").asLong());
      countedSender = counts.path("sender").asLong();
      countedBelow = counts.path("below").asLong();
      windowStart = new Sample(System.currentTimeMillis(), forwarded);
      lastWindowStart = windowStart;
    }
  }

  /** Why messages do not cross although both ends are connected, or null. */
  public @Nullable String blockedReason() {
    String own = blockedReason != null ? blockedReason : sourceError;
    Progress other = reverse;
    return own != null || other == null ? own : other.blockedReason();
  }

  /** Why an attempt was given up as stalled, until a later one has been answered. */
  public @Nullable String stalledReason() {
    String own = stalledReason;
    Progress other = reverse;
    return own != null || other == null ? own : other.stalledReason();
  }

  void stalled(String reason) {
    stalls++;
    stalledReason = reason;
  }

  public void clearStall() {
    stalls = 0;
    stalledReason = null;
  }

  /**
   * Returns the progress of the other direction of a two-way link. This one is blocked or stalled
   * when either is.
   */
  public synchronized Progress reverse() {
    Progress other = reverse == null ? new Progress() : reverse;
    reverse = other;
    return other;
  }

  /** Sets why new messages do not reach the queue that the link reads. */
  public void setSourceError(@Nullable String reason) {
    sourceError = reason;
  }

  public void setBlockedReason(@Nullable String reason) {
    blockedReason = reason;
  }

  public boolean exactlyOnce() {
    return exactlyOnce;
  }

  void setExactlyOnce(boolean numbered) {
    exactlyOnce = numbered;
  }
}
