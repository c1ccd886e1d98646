package dev.warren.tests.policies;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.DefinedBroker;
import dev.warren.tests.harness.Inbox;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Policies that are there before their queues. */
class PolicyTest {
  @RegisterExtension
  static final DefinedBroker BROKER =
      new DefinedBroker(
          """
          {'rabbit_version': '4.2.0',
           'vhosts': [{'name': 'test-policies'}],
           'users': [{'name': 'test-policies', 'password': 'pw', 'tags': []}],
           'permissions': [{'user': 'test-policies', 'vhost': 'test-policies', 'configure': '.*', 'write': '.*', 'read': '.*'}],
           'policies': [
             {'vhost': 'test-policies', 'name': 'two', 'pattern': 'two', 'priority': 1, 'apply-to': 'all', 'definition': {'max-length': 2}},
             {'vhost': 'test-policies', 'name': 'four', 'pattern': 'four', 'priority': 2, 'apply-to': 'queues', 'definition': {'max-length': 4}},
             {'vhost': 'test-policies', 'name': 'other', 'pattern': 'other', 'priority': 3, 'apply-to': 'queues', 'definition': {'message-ttl': 600000}},
             {'vhost': 'test-policies', 'name': 'classic', 'pattern': 'typed', 'priority': 1, 'apply-to': 'classic_queues', 'definition': {'max-length': 1}},
             {'vhost': 'test-policies', 'name': 'quorum', 'pattern': 'typed', 'priority': 2, 'apply-to': 'quorum_queues', 'definition': {'max-length': 2}},
             {'vhost': 'test-policies', 'name': 'ae', 'pattern': 'spill', 'priority': 9, 'apply-to': 'exchanges', 'definition': {'alternate-exchange': 'amq.fanout'}},
             {'vhost': 'test-policies', 'name': 'dlx', 'pattern': 'dying', 'priority': 1, 'apply-to': 'queues',
              'definition': {'message-ttl': 0, 'dead-letter-exchange': 'amq.direct', 'dead-letter-routing-key': 'by-policy'}},
             {'vhost': 'test-policies', 'name': 'full', 'pattern': 'refusing', 'priority': 1, 'apply-to': 'queues', 'definition': {'max-length': 2, 'overflow': 'reject-publish'}}],
           'parameters': [
             {'vhost': 'test-policies', 'component': 'operator_policy', 'name': 'cap',
              'value': {'pattern': 'capped', 'priority': 0, 'apply-to': 'queues', 'definition': {'max-length': 3}}},
             {'vhost': 'test-policies', 'component': 'operator_policy', 'name': 'drop',
              'value': {'pattern': 'overruled', 'priority': 0, 'apply-to': 'queues', 'definition': {'overflow': 'drop-head'}}}]}
          """);

  private Channel channel;

  @BeforeEach
  void open() throws Exception {
    channel = BROKER.connect("test-policies", "test-policies").createChannel();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "no policy matches,                        plain,          classic,  , 12345",
    "a pattern matches anywhere,               a-two-b,        classic,  , 45",
    "the higher priority wins,                 two-four,       classic,  , 2345",
    "policies are not merged,                  two-other,      classic,  , 12345",
    "one for exchanges shadows none,           two-spill,      classic,  , 45",
    "by type: classic,                         typed-c,        classic,  , 5",
    "by type: quorum,                          typed-q,        quorum,   , 45",
    "a lower argument wins,                    two-lower,      classic, 1, 5",
    "a higher argument loses,                  two-higher,     quorum,  4, 45",
    "an operator policy applies alone,         capped,         classic,  , 345",
    "an operator policy caps a policy,         capped-four,    classic,  , 345",
    "an operator policy caps an argument,      capped-arg,     classic, 4, 345",
    "an operator policy raises no limit,       capped-two,     classic,  , 45",
    "an operator policy adds to a policy,      capped-other,   quorum,   , 345",
    "a policy sets the overflow mode,          refusing,       classic,  , 12",
    "an operator's overflow mode wins,         refusing-overruled, classic, , 45"
  })
  void precedence(String rule, String queue, String type, @Nullable Integer limit, String kept)
      throws Exception {
    Map<String, Object> arguments = new HashMap<>(Map.of("x-queue-type", type));
    if (limit != null) {
      arguments.put("x-max-length", limit);
    }

    assertThat(keptOfFive(queue, arguments)).as(rule).isEqualTo(kept);
  }

  /** RabbitMQ's quorum queues refuse one message late, so this looks only at which is first. */
  @ParameterizedTest
  @CsvSource({"classic, 4", "quorum, 1"})
  void anOverflowArgumentWinsExceptOnAQuorumQueue(String type, String first) throws Exception {
    Map<String, Object> arguments = Map.of("x-queue-type", type, "x-overflow", "drop-head");

    assertThat(keptOfFive("refusing-" + type, arguments)).startsWith(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "quorum"})
  void aDeadLetterArgumentWinsOverAPolicy(String type) throws Exception {
    String byPolicy = boundTo("amq.direct", "by-policy");
    String byArgument = boundTo("amq.topic", "by-argument");
    declare("dying-1", Map.of("x-queue-type", type));
    declare(
        "dying-2",
        Map.of(
            "x-queue-type",
            type,
            "x-dead-letter-exchange",
            "amq.topic",
            "x-dead-letter-routing-key",
            "by-argument"));

    send(channel, "dying-1", "1");
    send(channel, "dying-2", "2");

    assertThat(Inbox.autoAck(channel, byPolicy).nextBodies(1)).containsExactly("1");
    assertThat(Inbox.autoAck(channel, byArgument).nextBodies(1)).containsExactly("2");
  }

  @Test
  void anAlternateExchangeArgumentWinsOverAPolicy() throws Exception {
    String byPolicy = boundTo("amq.fanout", "");
    String byArgument = boundTo("amq.topic", "#");
    channel.exchangeDeclare("spill-1", "direct");
    channel.exchangeDeclare(
        "spill-2", "direct", false, false, Map.of("alternate-exchange", "amq.topic"));

    publish(channel, "spill-1", "key", PERSISTENT, "1");
    publish(channel, "spill-2", "key", PERSISTENT, "2");

    assertThat(drain(channel, byPolicy)).containsExactly("1");
    assertThat(drain(channel, byArgument)).containsExactly("2");
  }

  private String keptOfFive(String queue, Map<String, Object> arguments) throws Exception {
    declare(queue, arguments);
    channel.confirmSelect();
    for (int i = 1; i <= 5; i++) {
      channel.basicPublish("", queue, PERSISTENT, bytes(Integer.toString(i)));
      channel.waitForConfirms(PATIENCE.toMillis());
    }
    return String.join("", drain(channel, queue));
  }

  private void declare(String queue, Map<String, Object> arguments) throws Exception {
    channel.queueDelete(queue);
    channel.queueDeclare(queue, true, false, false, arguments);
  }

  private String boundTo(String exchange, String key) throws Exception {
    String queue = channel.queueDeclare("from-" + exchange, false, true, false, null).getQueue();
    channel.queueBind(queue, exchange, key);
    return queue;
  }
}
