package dev.warren.tests.architecture;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClassPathTest {
  /** That library reports usage to an outside host. */
  @Test
  void chronicleComesWithoutItsAnalytics() {
    ClassLoader loader = getClass().getClassLoader();

    assertThat(loader.getResource("net/openhft/chronicle/queue/ChronicleQueue.class")).isNotNull();
    assertThat(loader.getResource("net/openhft/chronicle/analytics/Analytics.class")).isNull();
  }
}
