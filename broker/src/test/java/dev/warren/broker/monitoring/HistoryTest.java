package dev.warren.broker.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.Throughput;
import dev.warren.queues.report.VhostReport;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final long HOUR_MS = 3_600_000;

  private final History history = new History();

  private static VhostReport holding(long ready) {
    return new VhostReport("", Throughput.NONE, new QueueDepth(1, ready, 0, 0, 0, 0, 0));
  }

  @Test
  void threeBusyDaysLeaveFewSamplesThatAreExactAtRoundTimes() {
    long endMs = 72 * HOUR_MS;
    for (long ms = 0; ms <= endMs; ms += History.INTERVAL_MS) {
      history.add(ms, holding(ms));
    }

    assertThat(history.size()).isLessThan(330);
    for (long ageMs : List.of(5_000L, 595_000L, 59 * 60_000L, 23 * HOUR_MS + 600_000)) {
      assertThat(history.at(endMs - ageMs).depth().ready()).isEqualTo(endMs - ageMs);
    }
  }

  @Test
  void anIdleDayLeavesOneSample() {
    for (long ms = 0; ms <= 48 * HOUR_MS; ms += History.INTERVAL_MS) {
      history.add(ms, holding(7));
    }

    assertThat(history.size()).isOne();
    assertThat(history.at(47 * HOUR_MS).depth().ready()).isEqualTo(7);
  }
}
