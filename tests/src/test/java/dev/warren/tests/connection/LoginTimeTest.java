package dev.warren.tests.connection;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

@WarrenOnly
class LoginTimeTest {
  @Test
  void theLimitCountsTheClientsTimeAndNotThatOfItsPasswordsCheck(WarrenProcess warren)
      throws Exception {
    // Read after the harness's own limit, and shorter than one slow hash.
    Path overrides = Files.createDirectories(warren.settingsFile().resolveSibling("conf.d"));
    Files.writeString(overrides.resolve("later.conf"), "handshake_timeout = 100");
    warren.start();

    try (var silent = new RawClient(warren.broker())) {
      assertThat(silent.awaitEnd()).isEmpty();
    }
    // On a busy machine the client's own steps can take too long, so each is tried until they do
    // not.
    try (RawClient stalled =
        eventually().ignoreExceptions().until(() -> loggedIn(warren), c -> true)) {
      assertThat(stalled.awaitEnd()).isEmpty();
    }
    ConnectionFactory unknown = warren.broker().factory();
    unknown.setUsername("nobody");
    eventually(
        () ->
            assertThatThrownBy(unknown::newConnection)
                .isInstanceOf(AuthenticationFailureException.class));
  }

  private static RawClient loggedIn(WarrenProcess warren) throws IOException {
    var client = new RawClient(warren.broker());
    client.greet();
    client.logIn();
    return client;
  }
}
