package dev.warren.tests.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** How long, and how often, tests look for a condition. */
public final class Waiting {
  /**
   * Generous, since only a failing test waits this long. It is below the minute after which a
   * waiting HTTP request ends by itself.
   */
  public static final Duration PATIENCE = Duration.ofSeconds(45);

  private Waiting() {}

  public static ConditionFactory eventually() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        // Ever more rarely, since looking takes processor time from what is waited for.
        .pollInterval((looks, previous) -> Duration.ofMillis(Math.min(8 + 2L * looks, 100)))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  public static void eventually(ThrowingRunnable assertion) {
    eventually().untilAsserted(assertion);
  }
}
