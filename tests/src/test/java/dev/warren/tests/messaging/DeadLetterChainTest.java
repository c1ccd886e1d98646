package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.messaging.Headers.deathsOf;
import static dev.warren.tests.messaging.Headers.headersOf;
import static dev.warren.tests.messaging.Headers.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class DeadLetterChainTest {
  @Test
  void aMessageCannotGrowWithoutBoundByDyingAgainAndAgain(WarrenProcess warren) throws Exception {
    Channel channel = warren.start().connect().createChannel();
    declareChain(channel, "short", 200);
    declareChain(channel, "long", 300);
    channel.queueDeclare("end", false, false, false, Map.of());
    channel.queueBind("end", "short200", "");
    Inbox end = Inbox.autoAck(channel, "end");
    // 51 KB, which each death repeats: 10 MB in all, more than a journal record holds.
    var copyKeys = withHeaders(Map.of("CC", Collections.nCopies(200, "k".repeat(250))));

    publish(channel, "long0", "", PERSISTENT, "far");
    publish(channel, "short0", "", copyKeys, "wide");

    Delivery wide = end.next();
    assertThat(deathsOf(wide)).extracting(death -> death.get("queue")).containsExactly("short199");
    assertThat(headersOf(wide)).containsEntry("x-first-death-queue", "short0");
    eventually()
        .ignoreExceptions()
        .until(() -> channel.getConnection().createChannel().messageCount("amq.parked") == 1);
    Delivery far = Inbox.autoAck(channel, "amq.parked").next();
    assertThat(deathsOf(far)).hasSizeBetween(200, 257);
    assertThat(headersOf(far))
        .containsEntry("x-parked-reason", "cycle")
        .containsEntry("x-last-death-queue", "long256");
  }

  /** Queues that keep nothing, each behind a fanout exchange and dying into the next one. */
  private static void declareChain(Channel channel, String prefix, int length) throws IOException {
    channel.exchangeDeclare(prefix + 0, "fanout");
    for (int i = 0; i < length; i++) {
      String next = prefix + (i + 1);
      channel.exchangeDeclare(next, "fanout");
      channel.queueDeclare(
          prefix + i,
          false,
          false,
          false,
          Map.of("x-max-length", 0, "x-dead-letter-exchange", next));
      channel.queueBind(prefix + i, prefix + i, "");
    }
  }
}
