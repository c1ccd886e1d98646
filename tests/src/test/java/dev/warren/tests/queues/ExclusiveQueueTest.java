package dev.warren.tests.queues;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.RawClient;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExclusiveQueueTest extends BrokerTest {
  private final String queue = uniqueName();

  @Test
  void otherConnectionsMayOnlyPublish() throws Exception {
    Channel owner = connect().createChannel();
    declareExclusive(owner, queue);

    for (ChannelAction action :
        List.<ChannelAction>of(
            ch -> declareExclusive(ch, queue),
            ch -> ch.queueDeclarePassive(queue),
            ch -> ch.queueBind(queue, "amq.direct", queue),
            ch -> ch.queuePurge(queue),
            ch -> ch.queueDelete(queue),
            ch -> ch.basicGet(queue, true),
            ch -> Inbox.autoAck(ch, queue))) {
      assertLocked(queue, action);
    }
    send(channel, queue, "from outside");

    assertThat(drain(owner, queue)).containsExactly("from outside");
  }

  @Test
  void exclusivityCannotChange() throws Exception {
    String shared = queue();
    declareExclusive(channel, queue);

    assertLocked(shared, ch -> ch.queueDeclare(shared, true, true, false, null));
    assertLocked(queue, ch -> ch.queueDeclare(queue, false, false, false, null));
  }

  @Test
  void itBelongsToTheConnectionAndNotTheChannel() throws Exception {
    try (Channel declarer = connection.createChannel()) {
      declareExclusive(declarer, queue);
      send(declarer, queue, "kept");
    }

    declareExclusive(channel, queue);

    assertThat(drain(channel, queue)).containsExactly("kept");
  }

  @Test
  void itGoesWhenItsConnectionCloses() throws Exception {
    try (Connection owner = connect()) {
      owner.createChannel().queueDeclare(queue, true, true, false, null);
    }

    assertNoQueue(queue);
  }

  @Test
  void itGoesWhenItsSocketDrops() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Queue.Declare.Builder().queue(queue).exclusive().build());
      raw.expect(AMQP.Queue.DeclareOk.class);
    }

    awaitNotFound(ch -> ch.queueDeclarePassive(queue));
  }

  private static void declareExclusive(Channel channel, String name) throws IOException {
    channel.queueDeclare(name, false, true, false, null);
  }

  private void assertLocked(String name, ChannelAction action) throws Exception {
    assertChannelError(
        405,
        "RESOURCE_LOCKED - cannot obtain exclusive access to locked "
            + theQueue(name)
            + ". It could be originally declared on another connection or the exclusive property value does not match that of the original declaration.",
        action);
  }
}
