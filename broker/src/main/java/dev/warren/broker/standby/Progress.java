package dev.warren.broker.standby;

import java.util.Locale;

/**
 * How far a standby has come.
 *
 * @param lagMs the age of the last moment up to which it has everything
 * @param erasedAsOfMs on the primary's clock: what was erased before then is in none of its files
 * @param error why it does not follow, or empty
 */
public record Progress(String name, State state, long lagMs, long erasedAsOfMs, String error) {
  /** From the best to the worst. */
  public enum State {
    FOLLOWING,
    COPYING,
    DOWN;

    public String text() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  Progress aged(long ms) {
    return new Progress(name, state, lagMs + ms, erasedAsOfMs, error);
  }

  Progress down(String why) {
    return new Progress(name, State.DOWN, lagMs, erasedAsOfMs, why);
  }
}
