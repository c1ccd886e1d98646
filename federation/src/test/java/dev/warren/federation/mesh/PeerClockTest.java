package dev.warren.federation.mesh;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PeerClockTest {
  private static final long START_MS = 1_800_000_000_000L;
  private static final long ONE_WAY_MS = 25;

  private final PeerClock clock = new PeerClock(START_MS);
  private long nowMs = START_MS;

  private void takeTurn(long aheadMs, long oneWayMs) {
    clock.sent(nowMs);
    long theirMs = nowMs + oneWayMs + aheadMs;
    nowMs += 2 * oneWayMs;
    clock.received(theirMs, nowMs);
  }

  @Test
  void timesStayAsTheyAreWhileTheClocksAgree() {
    for (long oneWayMs : new long[] {5_000, 0, 25}) {
      takeTurn(0, oneWayMs);
      assertThat(clock.toOwn(START_MS)).isEqualTo(START_MS);
    }
  }

  @Test
  void itFollowsAClockThatIsSetEitherWayAndASlowTurnSpoilsNothing() {
    for (long aheadMs : new long[] {3_600_000, -60_000, 0}) {
      takeTurn(aheadMs, 900);
      takeTurn(aheadMs, ONE_WAY_MS);
      takeTurn(aheadMs, ONE_WAY_MS);
      takeTurn(aheadMs, 5_000);
      assertThat(clock.toOwn(nowMs + aheadMs)).isEqualTo(nowMs);
    }
  }

  @Test
  void anEventStaysOnItsSideOfACutoff() {
    assertThat(PeerClock.inSameOrder(95, 100, 501, 500)).isEqualTo(101);
    assertThat(PeerClock.inSameOrder(105, 100, 500, 500)).isEqualTo(100);
    assertThat(PeerClock.inSameOrder(70, 100, 470, 500)).isEqualTo(70);
  }
}
