package dev.warren.tests.policies;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.DefinedBroker;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The policy keys and rules that RabbitMQ lacks. */
@WarrenOnly
class WarrenPolicyTest {
  @RegisterExtension
  static final DefinedBroker BROKER =
      new DefinedBroker(
          """
          {'vhosts': [{'name': 'v'}, {'name': 'catch-all'}, {'name': 'named'}],
           'users': [{'name': 'u', 'password': 'pw'}],
           'permissions': [
             {'user': 'u', 'vhost': 'v', 'configure': '.*', 'write': '.*', 'read': '.*'},
             {'user': 'u', 'vhost': 'catch-all', 'configure': '.*', 'write': '.*', 'read': '.*'},
             {'user': 'u', 'vhost': 'named', 'configure': '.*', 'write': '.*', 'read': '.*'}],
           'policies': [
             {'vhost': 'v', 'name': 'size', 'pattern': '^small', 'definition': {'max-message-size': 3}},
             {'vhost': 'v', 'name': 'prefetch', 'pattern': '^slow', 'definition': {'max-prefetch': 2}},
             {'vhost': 'catch-all', 'name': 'all', 'pattern': '.*', 'definition': {'max-length': 1}},
             {'vhost': 'named', 'name': 'all', 'pattern': '.*', 'priority': 9, 'definition': {'max-length': 1}},
             {'vhost': 'named', 'name': 'parked', 'pattern': '^amq\\\\.parked$', 'definition': {'max-length': 2}}],
           'parameters': [
             {'vhost': 'catch-all', 'component': 'operator_policy', 'name': 'cap',
              'value': {'pattern': '^amq', 'definition': {'max-length': 1}}}]}
          """);

  @Test
  void aMessageAboveAQueuesSizeIsNackedAndStillReachesOtherQueues() throws Exception {
    Channel channel = BROKER.connect("u", "v").createChannel();
    for (String queue : new String[] {"small", "large"}) {
      channel.queueDeclare(queue, true, false, false, null);
      channel.queueBind(queue, "amq.fanout", "");
    }
    send(channel, "small", "abc");

    channel.basicPublish("amq.fanout", "", PERSISTENT, bytes("abcd"));

    assertThat(channel.waitForConfirms(PATIENCE.toMillis())).isFalse();
    assertThat(drain(channel, "small")).containsExactly("abc");
    assertThat(drain(channel, "large")).containsExactly("abcd");
  }

  @ParameterizedTest
  @CsvSource({"0, 2", "1, 1", "100, 2"})
  void maxPrefetchCapsWhatAConsumerAsksFor(int asked, int held) throws Exception {
    Channel channel = BROKER.connect("u", "v").createChannel();
    String queue = channel.queueDeclare("slow" + asked, true, false, false, null).getQueue();
    send(channel, queue, "1", "2", "3", "4");
    channel.basicQos(asked);

    Inbox.manualAck(channel, queue).nextBodies(held);
    assertThat(channel.messageCount(queue)).isEqualTo(4 - held);

    channel.basicAck(1, false);
    awaitReady(channel, queue, 3 - held);
  }

  @ParameterizedTest
  @CsvSource({"catch-all, 123", "named, 23"})
  void onlyAPolicyThatNamesTheParkedQueueAppliesToIt(String vhost, String kept) throws Exception {
    Connection connection = BROKER.connect("u", vhost);
    Channel channel = connection.createChannel();
    channel.queueDeclare("q", true, false, false, Map.of("x-dead-letter-exchange", "missing"));

    // Each pushes the one before it out, and the first of those makes the parked queue.
    send(channel, "q", "1", "2");
    Waiting.eventually()
        .ignoreExceptions()
        .until(() -> connection.createChannel().messageCount("amq.parked") == 1);
    send(channel, "q", "3", "4");

    awaitReady(channel, "amq.parked", kept.length());
    assertThat(String.join("", drain(channel, "amq.parked"))).isEqualTo(kept);
  }
}
