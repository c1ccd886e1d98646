package dev.warren.federation.pump;

import dev.warren.federation.endpoint.Endpoint;
import org.jspecify.annotations.Nullable;

/**
 * Counts the seconds for which a pump has waited for its source or destination, to detect a stall.
 */
final class StallTimer {
  private static final int MAX_DOUBLINGS = 6;

  private final Endpoint endpoint;
  private final String what;
  private final long limitSeconds;
  private long lastAnswers = -1;
  private long seconds;

  /** The limit doubles with each stall in a row, since a large message may just need longer. */
  StallTimer(Endpoint endpoint, String what, int stalls) {
    this.endpoint = endpoint;
    this.what = what;
    this.limitSeconds =
        (long) endpoint.uri().confirmTimeoutSeconds() << Math.min(stalls, MAX_DOUBLINGS);
  }

  /**
   * Call this once a second. A broker that has announced an alarm is not expected to answer.
   *
   * @param answers a number that changes whenever the broker has answered
   * @return why the link is stalled, or null
   */
  @Nullable String tick(boolean waiting, long answers) {
    seconds =
        waiting && answers == lastAnswers && endpoint.blockedReason() == null ? seconds + 1 : 0;
    lastAnswers = answers;
    return seconds < limitSeconds
        ? null
        : "%s is connected, but has %s nothing for %d s".formatted(endpoint.uri(), what, seconds);
  }
}
