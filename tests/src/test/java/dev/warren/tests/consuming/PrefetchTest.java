package dev.warren.tests.consuming;

import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrefetchTest extends BrokerTest {
  @ParameterizedTest
  @EnumSource
  void eachSettlementMakesRoomForOne(QueueType type) throws Exception {
    String queue = filled(queue(type));
    channel.basicQos(2);
    Inbox inbox = Inbox.manualAck(channel, queue);
    assertThat(inbox.nextBodies(2)).containsExactly("1", "2");
    assertReady(queue, 4);

    channel.basicAck(1, false);
    assertThat(inbox.nextBodies(1)).containsExactly("3");
    assertReady(queue, 3);

    channel.basicNack(3, true, false);
    assertThat(inbox.nextBodies(2)).containsExactly("4", "5");
    assertReady(queue, 1);
  }

  @Test
  void eachConsumerHasTheLimitThatWasSetWhenItStarted() throws Exception {
    String queue = filled(queue());
    channel.basicQos(1);
    Inbox first = Inbox.manualAck(channel, queue);
    assertThat(first.nextBodies(1)).containsExactly("1");

    channel.basicQos(3);
    Inbox second = Inbox.manualAck(channel, queue);

    assertThat(second.nextBodies(3)).containsExactly("2", "3", "4");
    assertReady(queue, 2);
  }

  @Test
  void aGlobalLimitIsSharedAcrossQueues() throws Exception {
    String first = queue();
    String second = queue();
    send(channel, first, "a", "b");
    filled(second);
    channel.basicQos(3, true);

    assertThat(Inbox.manualAck(channel, first).nextBodies(2)).containsExactly("a", "b");
    Inbox inbox = Inbox.manualAck(channel, second);
    assertThat(inbox.nextBodies(1)).containsExactly("1");
    assertReady(second, 5);

    channel.basicAck(2, true);
    assertThat(inbox.nextBodies(2)).containsExactly("2", "3");
    assertReady(second, 3);
  }

  @Test
  void raisingTheGlobalLimitReleasesMore() throws Exception {
    String queue = filled(queue());
    channel.basicQos(1, true);
    Inbox inbox = Inbox.manualAck(channel, queue);
    assertThat(inbox.nextBodies(1)).containsExactly("1");
    assertReady(queue, 5);

    channel.basicQos(2, true);

    assertThat(inbox.nextBodies(1)).containsExactly("2");
    assertReady(queue, 4);
  }

  @Test
  void consumersThatShareAGlobalLimitTakeTurns() throws Exception {
    String queue = queue();
    channel.basicQos(1, true);
    List<Inbox> inboxes = List.of(Inbox.manualAck(channel, queue), Inbox.manualAck(channel, queue));
    filled(queue);

    for (int tag = 1; tag <= 6; tag++) {
      assertThat(inboxes.get((tag - 1) % 2).nextBodies(1)).containsExactly(String.valueOf(tag));
      channel.basicAck(tag, false);
    }
  }

  /** As AMQP asks. RabbitMQ holds such a consumer back while the others use up the limit. */
  @Test
  @WarrenOnly
  void aGlobalLimitLeavesAutoAckConsumersAlone() throws Exception {
    channel.basicQos(1, true);
    Inbox.manualAck(channel, filled(queue())).next();

    assertThat(Inbox.autoAck(channel, filled(queue())).nextBodies(6)).endsWith("6");
  }

  /** RabbitMQ refuses a global limit on a quorum queue. */
  @Test
  @WarrenOnly
  void aGlobalLimitHoldsForQuorumQueues() throws Exception {
    String queue = filled(queue(QueueType.QUORUM));
    channel.basicQos(2, true);

    assertThat(Inbox.manualAck(channel, queue).nextBodies(2)).containsExactly("1", "2");
    assertReady(queue, 4);
  }

  @Test
  void aFullConsumerIsSkipped() throws Exception {
    String queue = queue();
    channel.basicQos(1);
    Inbox full = Inbox.manualAck(channel, queue);
    send(channel, queue, "held");
    full.next();
    Inbox free = Inbox.manualAck(connection.createChannel(), queue);

    send(channel, queue, "a", "b", "c");

    assertThat(free.nextBodies(3)).containsExactly("a", "b", "c");
  }

  @Test
  void getsAndAutoAckConsumersAreNotLimited() throws Exception {
    String queue = filled(queue());
    channel.basicQos(1);

    assertThat(channel.basicGet(queue, false)).isNotNull();
    assertThat(channel.basicGet(queue, false)).isNotNull();
    assertThat(Inbox.autoAck(channel, queue).nextBodies(4)).containsExactly("3", "4", "5", "6");
  }

  @Test
  void aLimitInBytesIsNotImplemented() throws Exception {
    assertConnectionError(
        540, "NOT_IMPLEMENTED - prefetch_size!=0 (1024)", ch -> ch.basicQos(1024, 1, false));
  }

  private String filled(String queue) throws Exception {
    send(channel, queue, "1", "2", "3", "4", "5", "6");
    return queue;
  }

  private void assertReady(String queue, long count) throws IOException {
    assertThat(channel.messageCount(queue)).isEqualTo(count);
  }
}
