package dev.warren.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaseGrantTest {
  private static final long MS = 1_000_000;

  private long nowNs = Long.MAX_VALUE - 100 * MS;
  private final LeaseGrant lease = new LeaseGrant(nowNs);

  @Test
  void runsFromTheRequest() {
    assertThat(lease.leftNs(nowNs)).isZero();
    roundTrip(15);
    assertThat(lease.leftNs(nowNs)).isEqualTo(25 * MS);
    roundTrip(500);
    assertThat(lease.leftNs(nowNs)).isNegative();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 30, 45, 200, 700})
  void soonOutlastsEveryRoundTripOfASlowLink(int roundTripMs) {
    for (int round = 0; round < 5; round++) {
      roundTrip(roundTripMs);
    }
    for (int round = 0; round < 100; round++) {
      roundTrip(roundTripMs);
      assertThat(lease.leftNs(nowNs)).isPositive();
      assertThat(lease.ask(nowNs)).isLessThanOrEqualTo(LeaseGrant.MAX_NS);
    }
  }

  @Test
  void oneStallOnlyDoublesItAndQuickAnswersShortenItAgain() {
    roundTrip(5_000);
    assertThat(lease.ask(nowNs)).isEqualTo(80 * MS);
    for (int round = 0; round < 6; round++) {
      roundTrip(1);
    }
    assertThat(lease.ask(nowNs)).isEqualTo(40 * MS);
  }

  @Test
  void needsAskingOnceAllIsAnsweredAndHalfOfItHasPassed() {
    long asked = lease.ask(nowNs);
    lease.ask(nowNs + MS);
    lease.granted(nowNs, asked, nowNs + 2 * MS);
    assertThat(lease.needsAsking(nowNs + 100 * MS)).isFalse();
    lease.granted(nowNs + MS, asked, nowNs + 2 * MS);
    assertThat(lease.needsAsking(nowNs + 20 * MS)).isFalse();
    assertThat(lease.needsAsking(nowNs + 22 * MS)).isTrue();
  }

  private void roundTrip(long ms) {
    long sentNs = nowNs;
    long asked = lease.ask(sentNs);
    nowNs += ms * MS;
    lease.granted(sentNs, asked, nowNs);
  }
}
