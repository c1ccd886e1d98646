package dev.warren.broker.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.DelayedRetry;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.definition.QueueType;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DelayedRetryTest {
  private static FieldTable keys(String prefix, String type, long minMs, long maxMs) {
    return FieldTable.builder()
        .put(prefix + "delayed-retry-type", type)
        .put(prefix + "delayed-retry-min", minMs)
        .put(prefix + "delayed-retry-max", maxMs)
        .build();
  }

  @Test
  void theWaitGrowsByItsMinimumUpToItsMaximum() {
    DelayedRetry retry = new DelayedRetry("all", 3_000, 7_000);
    assertThat(
            IntStream.of(0, 1, 2, 3, Integer.MAX_VALUE)
                .mapToObj(failures -> retry.delayMs(false, failures)))
        .containsExactly(3_000L, 3_000L, 6_000L, 7_000L, 7_000L);
  }

  @Test
  void thePolicysTypeWinsAndTheLowerOfTwoTimes() {
    assertThat(
            QueueSettings.of(
                    QueueType.QUORUM, keys("x-", "all", 10, 90), keys("", "failed", 20, 80))
                .delayedRetry())
        .isEqualTo(new DelayedRetry("failed", 10, 80));
  }

  @Test
  void anOperatorRaisesTheMinimumAndLowersTheMaximum() {
    Policies policies =
        Policies.NONE
            .with(new Policy("/", false, "p", ".", "queues", 0, keys("", "all", 10, 90)))
            .with(new Policy("/", true, "p", ".", "queues", 0, keys("", "failed", 20, 80)));
    assertThat(policies.forQueue("q", QueueType.QUORUM)).isEqualTo(keys("", "failed", 20, 80));
  }

  @Test
  void aPolicyNeedsAMinimumThatIsNotAboveItsMaximum() {
    assertThat(PolicyKeys.fault(keys("", "all", 1, 1), true)).isNull();
    assertThat(PolicyKeys.fault(keys("", "all", 2, 1), false)).contains("must not be less");
    assertThat(PolicyKeys.fault(keys("", "all", 1, 1).without("delayed-retry-min"), false))
        .contains("needs 'delayed-retry-min'");
  }
}
