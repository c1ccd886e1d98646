package dev.warren.queues.live;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ConsumerCapacityTest {
  private final ConsumerCapacity capacity = new ConsumerCapacity();

  @Test
  void itIsTheShareOfTimeWithRoomAndForgetsThePast() {
    assertThat(capacity.share(1_000)).isOne();
    for (long ms = 0; ms < 60_000; ms += 4) {
      capacity.setFull(true, ms);
      capacity.setFull(false, ms + 3);
    }
    assertThat(capacity.share(60_000)).isBetween(0.24, 0.26);
    assertThat(capacity.share(120_000)).isGreaterThan(0.999);
  }
}
