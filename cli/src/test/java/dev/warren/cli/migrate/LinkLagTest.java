package dev.warren.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkLagTest {
  private static final long NEVER = -1;

  /**
   * Rates are per second. The old link's count is renewed at each interval, and read more often.
   */
  private static long caughtUpAtMs(long backlog, long inflow, long capacity, long intervalMs) {
    LinkLag lag = new LinkLag();
    for (long nowMs = 0; nowMs < 120_000; nowMs += 500) {
      long countedMs = Math.max(0, nowMs - (nowMs + 2_000) % intervalMs);
      long passedOn = Math.min(capacity * countedMs / 1000, backlog + inflow * countedMs / 1000);
      if (lag.hasCaughtUp(nowMs, passedOn, inflow * nowMs / 1000)) {
        return nowMs;
      }
    }
    return NEVER;
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 5000", "0, 1, 5000", "0, 40, 5000", "0, 40, 1",
    "1500, 0, 5000", "1500, 0, 1", "1500, 25, 5000", "1500, 25, 1"
  })
  void aLinkHasCaughtUpSoonAfterItsBacklogIsGone(long backlog, long inflow, long intervalMs) {
    long goneMs = 1000 * backlog / (50 - inflow);

    assertThat(caughtUpAtMs(backlog, inflow, 50, intervalMs)).isBetween(goneMs, goneMs + 20_000);
  }

  @ParameterizedTest
  @CsvSource({"0, 5000", "0, 1", "30, 5000", "30, 1"})
  void aLinkThatFallsBehindNeverHas(long capacity, long intervalMs) {
    assertThat(caughtUpAtMs(0, 40, capacity, intervalMs)).isEqualTo(NEVER);
  }
}
