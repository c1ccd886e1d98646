package dev.warren.tests.publishing;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.SharedBroker;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishTest extends BrokerTest {
  /** The default of Warren and RabbitMQ 3.x, or that of RabbitMQ 4.x. */
  private static final int MAX_SIZE = (SharedBroker.isWarren() ? 128 : 16) << 20;

  /** The sizes around which a body takes one more frame, or one more chunk in Warren's journal. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 131_064, 131_065, 524_287, 524_288, 524_289, 3_000_000})
  void aBodyArrivesIntact(int size) throws Exception {
    assertArrivesIntact(size);
  }

  @Test
  void theLargestBodyArrivesIntact() throws Exception {
    assertArrivesIntact(MAX_SIZE);
  }

  @Test
  void aLargerBodyClosesOnlyTheChannel() throws Exception {
    String queue = queue();

    assertChannelError(
        406,
        tooLarge(MAX_SIZE + 1),
        ch -> ch.basicPublish("", queue, null, new byte[MAX_SIZE + 1]));
    assertThat(channel.messageCount(queue)).isZero();
  }

  /** RabbitMQ takes in the whole body first. */
  @Test
  @WarrenOnly
  void aLargerBodyIsRefusedAtItsHeader() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.beginPublish(1, uniqueName());
      raw.send(RawFrame.header(1, 1L << 40));

      assertThat(raw.readRefusal()).isEqualTo(Refusal.ofChannel(406, tooLarge(1L << 40)));
    }
  }

  @Test
  void smallMessagesDoNotOvertakeLargeOnes() throws Exception {
    String queue = queue();
    List<Integer> sizes = List.of(1, 2_000_000, 2, 600_000, 0, 3);

    for (int size : sizes) {
      channel.basicPublish("", queue, size % 2 == 0 ? PERSISTENT : TRANSIENT, new byte[size]);
    }

    assertThat(Inbox.autoAck(channel, queue).nextBodies(6)).map(String::length).isEqualTo(sizes);
  }

  @Test
  void whatWasPublishedBeforeACleanCloseIsQueued() throws Exception {
    String queue = queue();

    try (Connection publisher = connect();
        Channel publishing = publisher.createChannel()) {
      for (int count = 0; count < 500; count++) {
        publishing.basicPublish("", queue, PERSISTENT, bytes("unconfirmed"));
      }
    }

    awaitReady(channel, queue, 500);
  }

  @Test
  void aMissingExchangeClosesTheChannel() throws Exception {
    String missing = uniqueName();

    assertChannelError(
        404,
        "NOT_FOUND - no " + theExchange(missing),
        ch -> ch.basicPublish(missing, "", null, bytes("lost")));
  }

  @Test
  void immediateIsNotImplemented() throws Exception {
    String queue = queue();

    assertConnectionError(
        540,
        "NOT_IMPLEMENTED - immediate=true",
        ch -> ch.basicPublish("", queue, false, true, null, bytes("now")));
  }

  private void assertArrivesIntact(int size) throws Exception {
    String queue = queue();
    byte[] body = randomBytes(size, size);

    channel.basicPublish("", queue, PERSISTENT, body);

    byte[] received = Inbox.autoAck(channel, queue).next().getBody();
    assertThat(Arrays.mismatch(received, body)).as("first byte that differs").isEqualTo(-1);
  }

  private static String tooLarge(long size) {
    return "PRECONDITION_FAILED - message size "
        + size
        + " is larger than configured max size "
        + MAX_SIZE;
  }
}
