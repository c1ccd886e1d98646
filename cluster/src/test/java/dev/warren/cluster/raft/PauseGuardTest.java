package dev.warren.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.cluster.net.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PauseGuardTest {
  private final Deque<Runnable> afterReading = new ArrayDeque<>();
  private long nowNs;
  private int wakes;

  private final Loop loop =
      new Loop() {
        @Override
        public void execute(Runnable task) {
          task.run();
        }

        @Override
        public void schedule(long delayMs, Runnable task) {
          afterReading.add(task);
        }
      };

  private final PauseGuard guard = new PauseGuard(() -> nowNs, loop, () -> wakes++);

  private boolean isCurrentAfter(long ms) {
    nowNs += TimeUnit.MILLISECONDS.toNanos(ms);
    return guard.isCurrent();
  }

  @Test
  void aLeaderThatKeepsRunningNeverWaits() {
    for (int step = 0; step < 100; step++) {
      assertThat(isCurrentAfter(5)).isTrue();
    }
    assertThat(afterReading).isEmpty();
  }

  @Test
  void aLeaderThatHasPausedWaitsUntilItsLoopHasRead() {
    assertThat(isCurrentAfter(300)).isFalse();
    assertThat(isCurrentAfter(0)).isFalse();

    afterReading.remove().run();

    assertThat(wakes).isOne();
    assertThat(isCurrentAfter(0)).isTrue();
    assertThat(afterReading).isEmpty();
  }

  @Test
  void oneSlowStepAfterReadingMayDeliverAndTheNextMayNot() {
    isCurrentAfter(300);
    afterReading.remove().run();

    assertThat(isCurrentAfter(300)).isTrue();
    guard.endStep();
    assertThat(isCurrentAfter(300)).isFalse();
  }
}
