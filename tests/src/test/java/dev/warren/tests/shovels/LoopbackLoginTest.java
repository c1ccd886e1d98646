package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.WarrenProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A link logs in from the broker's own machine, where its author may not be. */
class LoopbackLoginTest extends WithShovel {
  private static final String KEYS =
      "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': 'amqp://', 'dest-queue': '%s'";
  private static final String AMQP10_KEYS =
      "'src-protocol': 'amqp10', 'src-uri': '%s', 'src-address': '/queues/%s', 'dest-uri': 'amqp://', 'dest-queue': '%s'";
  private static final String REFUSAL = "only an administrator's link may use it";

  private TestShovel by(String author) {
    return new TestShovel(api.as(author, "pw"), shovel.name());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "amqp://guest:guest@/",
        "amqp://localhost:PORT",
        "amqp://guest:guest@127.0.0.1:PORT"
      })
  void aPolicymakerCannotBorrowGuest(String uri) throws Exception {
    send(channel, from, "a");

    by(user("policymaker"))
        .define(KEYS, uri.replace("PORT", "" + broker.uri().getPort()), from, to);

    shovel.awaitError("retrying", REFUSAL);
    assertThat(channel.messageCount(from)).isOne();
  }

  @Test
  void aPolicymakerMayUseAnOrdinaryLogin() throws Exception {
    send(channel, from, "a");

    by(user("policymaker")).define(KEYS, remote.replace("guest:guest", user("") + ":pw"), from, to);

    awaitReady(channel, to, 1);
  }

  @Test
  void anAdministratorMayForAsLongAsThatLasts() throws Exception {
    String author = user("administrator");
    by(author).define(KEYS, remote, from, to).await("state", "running");

    api.put("/api/users/" + author, "{\"password\": \"pw\", \"tags\": \"policymaker\"}")
        .expect(204);

    shovel.awaitError("retrying", REFUSAL);
  }

  @Test
  void anotherNodeGoesByItsOwnLoopbackUsers(WarrenProcess other) throws Exception {
    other
        .withSettings("default_user = app", "default_pass = secret", "loopback_users.app = true")
        .start();
    String uri = "amqp://app:secret@127.0.0.1:" + other.port();

    by(user("policymaker")).define(KEYS, uri, from, to);
    shovel.awaitError("retrying", "Login was refused");
    shovel.define(KEYS, uri, from, to).await("state", "running");

    by(user("policymaker")).define(AMQP10_KEYS, uri, from, to);
    shovel.awaitError("retrying", "may connect only from localhost");

    shovel.define(AMQP10_KEYS, uri, from, to).await("state", "running");
  }

  @Test
  void aPolicymakerCannotBorrowGuestOverAmqp10() {
    by(user("policymaker"))
        .define(AMQP10_KEYS, "amqp://127.0.0.1:" + broker.uri().getPort(), from, to);

    shovel.awaitError("retrying", REFUSAL);
  }
}
