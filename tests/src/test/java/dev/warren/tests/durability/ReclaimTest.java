package dev.warren.tests.durability;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@WarrenOnly
class ReclaimTest {
  private static final int BODY_BYTES = 100_000;
  private static final int BACKLOG = 4_000;

  /** Preallocation, and the segment that the old message pins. */
  private static final long MAX_LEFT_BYTES = 300_000_000;

  @Test
  void aConsumedBacklogGivesItsDiskBackAroundAnUnackedMessage(WarrenProcess warren)
      throws Exception {
    Connection connection = warren.start().connect();
    Channel holder = connection.createChannel();
    QueueType.CLASSIC.declare(holder, "backlog");
    send(holder, "backlog", "old");
    holder.basicGet("backlog", false);
    publishBacklog(connection.createChannel());
    assertThat(diskUsed(warren)).isGreaterThanOrEqualTo((long) BACKLOG * BODY_BYTES);

    consumeBacklog(connection.createChannel());

    eventually()
        .pollInterval(Duration.ofMillis(200))
        .untilAsserted(() -> assertThat(diskUsed(warren)).isLessThanOrEqualTo(MAX_LEFT_BYTES));
    assertThat(drain(Stop.SIGTERM.restart(warren), "backlog")).containsExactly("old");
  }

  private static void publishBacklog(Channel channel) throws Exception {
    byte[] body = randomBytes(BODY_BYTES, 1);
    channel.confirmSelect();
    for (int count = 0; count < BACKLOG; count++) {
      channel.basicPublish("", "backlog", PERSISTENT, body);
    }
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());
  }

  private static void consumeBacklog(Channel channel) throws Exception {
    channel.basicQos(100);
    Inbox inbox = Inbox.manualAck(channel, "backlog");
    for (int count = 0; count < BACKLOG; count++) {
      channel.basicAck(inbox.next().getEnvelope().getDeliveryTag(), false);
    }
    channel.close();
  }

  /** Allocated blocks, which Java cannot see: a journal file may be sparse. */
  private static long diskUsed(WarrenProcess warren) throws IOException {
    Process du =
        new ProcessBuilder("du", "-sk", warren.dataDirectory().toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (var output = du.getInputStream()) {
      return 1024 * Long.parseLong(text(output.readAllBytes()).split("\t", 2)[0]);
    }
  }
}
