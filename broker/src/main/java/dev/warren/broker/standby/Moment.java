package dev.warren.broker.standby;

/**
 * A moment up to which a standby has everything. Each clock is only ever compared with itself.
 *
 * @param askedMs on the standby's clock, when it asked
 * @param primaryMs on the primary's, when that answered
 */
record Moment(long askedMs, long primaryMs) {
  static final Moment NEVER = new Moment(0, 0);

  Moment earlier(Moment other) {
    return new Moment(Math.min(askedMs, other.askedMs), Math.min(primaryMs, other.primaryMs));
  }
}
