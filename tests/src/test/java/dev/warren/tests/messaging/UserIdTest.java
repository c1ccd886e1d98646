package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.publish;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UserIdTest extends MessagingTest {
  @Test
  void aPublisherMayNameOnlyItself() throws Exception {
    String user = broker.factory().getUsername();
    String queue = queue();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - user_id property set to 'other' but authenticated user was '"
            + user
            + "'",
        ch -> ch.basicPublish("", queue, PERSISTENT.builder().userId("other").build(), bytes("x")));
    publish(channel, "", queue, PERSISTENT.builder().userId(user).build(), "x");

    assertThat(take(queue).getProperties().getUserId()).isEqualTo(user);
  }
}
