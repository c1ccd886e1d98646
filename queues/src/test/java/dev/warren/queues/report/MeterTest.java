package dev.warren.queues.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class MeterTest {
  private static final long START_MS = 1_000_000;

  private final Meter meter = new Meter(Count.OF_A_QUEUE);

  private double rateAt(long nowMs) {
    return meter.read(nowMs).perSecond(Count.ACK);
  }

  @Test
  void aSteadyRateReadsTheSameAnywhereInAWindow() {
    for (long ms = 0; ms < 20_000; ms += 10) {
      meter.add(Count.ACK, 3, START_MS + ms);
      if (ms >= 2_500) {
        assertThat(rateAt(START_MS + ms)).isCloseTo(300, within(1.5));
      }
    }
  }

  @Test
  void aRateEndsWhileItsTotalStays() {
    meter.add(Count.ACK, 100, START_MS);

    assertThat(rateAt(START_MS + 4_000)).isEqualTo(25);
    assertThat(rateAt(START_MS + 5_000)).isZero();
    assertThat(meter.read(START_MS + 5_000).total(Count.ACK)).isEqualTo(100);
  }

  @Test
  void aClockThatIsSetBackLeavesNoOldRate() {
    meter.add(Count.ACK, 100, START_MS);
    meter.add(Count.ACK, 5, START_MS - 60_000);

    assertThat(rateAt(START_MS - 60_000)).isEqualTo(2);
  }
}
