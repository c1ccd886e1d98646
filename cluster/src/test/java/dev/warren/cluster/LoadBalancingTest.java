package dev.warren.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LoadBalancingTest {
  private static final long MINUTE_NS = TimeUnit.MINUTES.toNanos(1);
  private final LoadBalancing balancing = new LoadBalancing(0);

  @Test
  void oneOfTwoBusyGroupsMovesToAnIdleNodeAndTheNextOnlyLater() {
    assertThat(balancing.claimMove(60, 60, 0, MINUTE_NS)).isTrue();
    assertThat(balancing.claimMove(60, 60, 0, MINUTE_NS + 1)).isFalse();
    assertThat(balancing.claimMove(60, 60, 0, 2 * MINUTE_NS)).isTrue();
  }

  @Test
  void nothingMovesThatWouldOnlyMoveTheLoadOrHardlyChangeIt() {
    assertThat(balancing.claimMove(90, 0, 0, MINUTE_NS)).as("the only busy group").isFalse();
    assertThat(balancing.claimMove(60, 60, 50, MINUTE_NS)).as("a busy successor").isFalse();
    assertThat(balancing.claimMove(5, 90, 0, MINUTE_NS)).as("an idle group").isFalse();
  }
}
