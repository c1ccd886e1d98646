package dev.warren.tests.pressure;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import org.jspecify.annotations.Nullable;

/** What a connection was last told of being blocked. */
final class Notices {
  private volatile @Nullable String reason;

  Notices(Connection connection) {
    connection.addBlockedListener(given -> reason = given, () -> reason = null);
  }

  boolean isBlocked() {
    return reason != null;
  }

  void awaitBlocked(String expected) {
    eventually(() -> assertThat(reason).as("why blocked").isEqualTo(expected));
  }

  void awaitUnblocked() {
    eventually(() -> assertThat(reason).as("why blocked").isNull());
  }
}
