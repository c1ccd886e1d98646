package dev.warren.tests.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** How long, and how often, tests look for a condition. */
public final class Waiting {
  /** Generous, since only a failing test waits this long. */
  public static final Duration PATIENCE = Duration.ofSeconds(20);

  private Waiting() {}

  public static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  public static void eventually(ThrowingRunnable assertion) {
    eventually().untilAsserted(assertion);
  }
}
