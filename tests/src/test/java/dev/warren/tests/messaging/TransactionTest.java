package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionTest extends MessagingTest {
  @ParameterizedTest
  @EnumSource
  void publishesAppearAtCommitAndVanishAtRollback(QueueType type) throws Exception {
    String queue = queue(type);
    Channel transactional = transactional();

    transactional.basicPublish("", queue, PERSISTENT, bytes("rolled back"));
    transactional.txRollback();
    transactional.basicPublish("", queue, PERSISTENT, bytes("1"));
    transactional.basicPublish("", queue, PERSISTENT, bytes("2"));
    assertThat(transactional.messageCount(queue)).isZero();
    transactional.txCommit();

    assertThat(drain(channel, queue)).containsExactly("1", "2");
  }

  @ParameterizedTest
  @EnumSource
  void onlyCommittedSettlementsCount(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of());
    send(channel, queue, "acked", "rejected", "rolled back", "uncommitted");
    Channel transactional = transactional();
    Inbox.manualAck(transactional, queue).nextBodies(4);

    transactional.basicAck(3, true);
    transactional.txRollback();
    transactional.basicAck(1, false);
    transactional.basicReject(2, false);
    transactional.txCommit();
    transactional.basicAck(4, false);
    transactional.close();

    awaitReady(channel, queue, 2);
    assertThat(drain(channel, queue)).containsExactly("rolled back", "uncommitted");
    assertThat(text(take(dead).getBody())).isEqualTo("rejected");
  }

  @ParameterizedTest
  @EnumSource
  void anAckFreesThePrefetchAtCommit(QueueType type) throws Exception {
    String queue = queue(type);
    send(channel, queue, "1", "2");
    Channel transactional = transactional();
    transactional.basicQos(1);
    Inbox inbox = Inbox.manualAck(transactional, queue);

    transactional.basicAck(inbox.next().getEnvelope().getDeliveryTag(), false);
    assertThat(transactional.messageCount(queue)).isEqualTo(1);
    transactional.txCommit();

    assertThat(inbox.nextBodies(1)).containsExactly("2");
  }

  @Test
  void aMandatoryMessageReturnsAtCommit() throws Exception {
    Channel transactional = transactional();
    var returned = new CopyOnWriteArrayList<String>();
    transactional.addReturnListener(message -> returned.add(text(message.getBody())));

    transactional.basicPublish("", uniqueName(), true, PERSISTENT, bytes("rolled back"));
    transactional.txRollback();
    transactional.basicPublish("", uniqueName(), true, PERSISTENT, bytes("committed"));
    transactional.txCommit();

    assertThat(returned).containsExactly("committed");
  }

  @Test
  void aCommitIntoAFullQueueFails() throws Exception {
    String full = queue(Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

    assertChannelError(
        406,
        "PRECONDITION_FAILED - partial tx completion",
        ch -> {
          ch.txSelect();
          ch.basicPublish("", full, PERSISTENT, bytes("x"));
          ch.txCommit();
        });
  }

  @Test
  void commitAndRollbackNeedASelect() throws Exception {
    assertChannelError(
        406, "PRECONDITION_FAILED - channel is not transactional", Channel::txCommit);
    assertChannelError(
        406, "PRECONDITION_FAILED - channel is not transactional", Channel::txRollback);
  }

  private Channel transactional() throws IOException {
    Channel opened = connection.createChannel();
    opened.txSelect();
    return opened;
  }
}
