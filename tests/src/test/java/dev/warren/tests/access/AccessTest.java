package dev.warren.tests.access;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.DefinedBroker;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AccessTest {
  private static final String VHOST = "test-access";

  /** The user test-app may configure names with a C, write those with a W, and read with an R. */
  @RegisterExtension
  static final DefinedBroker BROKER =
      new DefinedBroker(
          """
          {'rabbit_version': '4.2.0',
           'vhosts': [{'name': 'test-access'}, {'name': 'test-small'}, {'name': 'test-two-queues'}],
           'users': [
             {'name': 'test-admin', 'password': 'pw', 'tags': ['impersonator']},
             {'name': 'test-app', 'password': 'pw', 'tags': ['administrator']},
             {'name': 'test-slow', 'password': 'pw', 'tags': []},
             {'name': 'test-one', 'password': 'pw', 'tags': [], 'limits': {'max-connections': 1}},
             {'name': 'test-two', 'password': 'pw', 'tags': [], 'limits': {'max-channels': 2}}],
           'permissions': [
             {'user': 'test-admin', 'vhost': 'test-access', 'configure': '.*', 'write': '.*', 'read': '.*'},
             {'user': 'test-admin', 'vhost': 'test-small', 'configure': '.*', 'write': '.*', 'read': '.*'},
             {'user': 'test-admin', 'vhost': 'test-two-queues', 'configure': '.*', 'write': '.*', 'read': '.*'},
             {'user': 'test-app', 'vhost': 'test-access', 'configure': 'C', 'write': 'W', 'read': 'R'},
             {'user': 'test-slow', 'vhost': 'test-access', 'configure': '^(.*a){30}b', 'write': '', 'read': ''},
             {'user': 'test-one', 'vhost': 'test-access', 'configure': '', 'write': '', 'read': ''},
             {'user': 'test-two', 'vhost': 'test-access', 'configure': '', 'write': '', 'read': ''}],
           'topic_permissions': [
             {'user': 'test-app', 'vhost': 'test-access', 'exchange': 'topicWR',
              'write': '^{username}[.]', 'read': '^{vhost}[.]'}],
           'parameters': [
             {'vhost': 'test-small', 'component': 'vhost-limits', 'name': 'limits', 'value': {'max-connections': 1}},
             {'vhost': 'test-two-queues', 'component': 'vhost-limits', 'name': 'limits', 'value': {'max-queues': 2}}],
           'exchanges': [
             {'name': 'xW', 'vhost': 'test-access', 'type': 'topic', 'durable': true, 'auto_delete': false, 'arguments': {}},
             {'name': 'xR', 'vhost': 'test-access', 'type': 'topic', 'durable': true, 'auto_delete': false, 'arguments': {}},
             {'name': 'topicWR', 'vhost': 'test-access', 'type': 'topic', 'durable': true, 'auto_delete': false, 'arguments': {}}],
           'queues': [
             {'name': 'qW', 'vhost': 'test-access', 'durable': true, 'auto_delete': false, 'arguments': {}},
             {'name': 'qR', 'vhost': 'test-access', 'durable': true, 'auto_delete': false, 'arguments': {}}]}
          """);

  static Stream<Arguments> forbidden() {
    Map<String, Object> deadLetters = Map.of("x-dead-letter-exchange", "xR");
    Map<String, Object> alternate = Map.of("alternate-exchange", "xR");
    return Stream.of(
        row(
            "configure access to queue 'qWR'",
            ch -> ch.queueDeclare("qWR", true, false, false, null)),
        row("configure access to queue 'qR'", ch -> ch.queueDelete("qR")),
        row("configure access to exchange 'xWR'", ch -> ch.exchangeDeclare("xWR", "direct")),
        row("configure access to exchange 'xW'", ch -> ch.exchangeDelete("xW")),
        row("read access to queue 'qW'", ch -> ch.basicGet("qW", true)),
        row("read access to queue 'qW'", ch -> Inbox.autoAck(ch, "qW")),
        row("read access to queue 'qW'", ch -> ch.queuePurge("qW")),
        row("write access to exchange 'xR'", ch -> ch.basicPublish("xR", "", null, new byte[0])),
        row(
            "write access to exchange 'amq.default'",
            ch -> ch.basicPublish("", "qW", null, new byte[0])),
        row("write access to queue 'qR'", ch -> ch.queueBind("qR", "xR", "")),
        row("read access to exchange 'xW'", ch -> ch.queueBind("qW", "xW", "")),
        row("write access to queue 'qR'", ch -> ch.queueUnbind("qR", "xR", "")),
        row("write access to exchange 'xR'", ch -> ch.exchangeBind("xR", "topicWR", "")),
        row("read access to exchange 'xW'", ch -> ch.exchangeBind("topicWR", "xW", "")),
        row(
            "read access to queue 'qC'",
            ch -> ch.queueDeclare("qC", true, false, false, deadLetters)),
        row(
            "write access to exchange 'xR'",
            ch -> ch.queueDeclare("qCR", true, false, false, deadLetters)),
        row(
            "write access to exchange 'xR'",
            ch -> ch.exchangeDeclare("xCR", "direct", true, false, alternate)),
        row(
            "write access to topic 'other.1' in exchange 'topicWR'",
            ch -> ch.basicPublish("topicWR", "other.1", null, new byte[0])),
        row(
            "read access to topic '#' in exchange 'topicWR'",
            ch -> ch.queueBind("qW", "topicWR", "#")));
  }

  private static Arguments row(String what, ChannelAction action) {
    return argumentSet(what, what, action);
  }

  @ParameterizedTest
  @MethodSource("forbidden")
  void refusesWhatThePermissionsDoNotMatch(String what, ChannelAction action) throws Exception {
    assertThat(Refusal.provoke(channelOf("test-app"), action))
        .isEqualTo(
            Refusal.ofChannel(
                403,
                "ACCESS_REFUSED - "
                    + what
                    + " in vhost 'test-access' refused for user 'test-app'"));
  }

  @Test
  void allowsWhatThePermissionsMatch() throws Exception {
    Channel app = channelOf("test-app");
    app.queueDeclare("ownCWR", false, true, false, null);
    app.queueBind("ownCWR", "topicWR", "test-access.#");
    channelOf("test-admin").exchangeBind("xR", "topicWR", "test-app.*");
    app.queueBind("ownCWR", "xR", "#");

    publish(app, "topicWR", "test-app.1", PERSISTENT, "mine");
    publish(channelOf("test-admin"), "topicWR", "test-access.1", PERSISTENT, "theirs");

    assertThat(drain(app, "ownCWR")).containsExactly("mine", "theirs");
  }

  @Test
  @WarrenOnly
  void topicPermissionsCoverCopiesToo() throws Exception {
    var copied = new BasicProperties.Builder().headers(Map.of("BCC", List.of("other.1"))).build();

    Refusal refusal =
        Refusal.provoke(
            channelOf("test-app"),
            ch -> ch.basicPublish("topicWR", "test-app.1", copied, new byte[0]));

    assertThat(refusal.text()).contains("write access to topic 'other.1'");
  }

  @Test
  void anEmptyPatternAllowsNothing() throws Exception {
    assertThat(Refusal.provoke(channelOf("test-two"), ch -> ch.basicGet("qR", true)).code())
        .isEqualTo(403);
  }

  @Test
  void aCatastrophicPatternRefusesInsteadOfStalling() throws Exception {
    Refusal refusal =
        Refusal.provoke(channelOf("test-slow"), ch -> ch.queueDelete("a".repeat(100)));

    assertThat(refusal.code()).isEqualTo(403);
  }

  @Test
  void anAdministratorNeedsPermissionsLikeAnyoneElse() {
    assertNotAllowed(
        "test-app", "test-small", "access to vhost 'test-small' refused for user 'test-app'");
  }

  @Test
  void vhostsShareNoQueues() throws Exception {
    Channel elsewhere = BROKER.connect("test-admin", "test-two-queues").createChannel();

    assertThat(Refusal.provoke(elsewhere, ch -> ch.queueDeclarePassive("qR")).code())
        .isEqualTo(404);
  }

  @Test
  void onlyAnImpersonatorMayPublishAsAnotherUser() throws Exception {
    var forged = new BasicProperties.Builder().userId("test-one").build();
    Channel admin = channelOf("test-admin");

    publish(admin, "", "qR", forged, "allowed");

    assertThat(admin.basicGet("qR", true).getProps().getUserId()).isEqualTo("test-one");
    assertThat(
            Refusal.provoke(
                    channelOf("test-app"), ch -> ch.basicPublish("xW", "", forged, new byte[0]))
                .code())
        .isEqualTo(406);
  }

  @Test
  void aVhostsConnectionLimitHoldsAndFreesUp() throws Exception {
    Connection first = BROKER.connect("test-admin", "test-small");

    assertNotAllowed(
        "test-admin",
        "test-small",
        "access to vhost 'test-small' refused for user 'test-admin': connection limit (1) is reached");

    first.close();
    eventually()
        .ignoreExceptions()
        .until(() -> BROKER.connect("test-admin", "test-small").isOpen());
  }

  @Test
  void aUsersConnectionLimitHoldsAndFreesUp() throws Exception {
    Connection first = BROKER.connect("test-one", VHOST);

    assertNotAllowed(
        "test-one",
        VHOST,
        "connection refused for user 'test-one': user connection limit (1) is reached");

    first.close();
    eventually().ignoreExceptions().until(() -> BROKER.connect("test-one", VHOST).isOpen());
  }

  @Test
  void aUsersChannelLimitCountsAllConnections() throws Exception {
    channelOf("test-two");
    Connection second = channelOf("test-two").getConnection();

    assertThatThrownBy(second::createChannel)
        .hasStackTraceContaining("reply-code=530")
        .hasStackTraceContaining("has reached the maximum allowed user limit of (2)");
  }

  @Test
  void aVhostsQueueLimitRefusesOnlyNewQueues() throws Exception {
    Connection connection = BROKER.connect("test-admin", "test-two-queues");
    Channel channel = connection.createChannel();
    for (String name : List.of("a", "b", "a")) {
      channel.queueDeclare(name, false, true, false, null);
    }

    assertThat(
            Refusal.provoke(
                connection.createChannel(), ch -> ch.queueDeclare("c", false, true, false, null)))
        .isEqualTo(
            Refusal.ofChannel(
                406,
                "PRECONDITION_FAILED - cannot declare queue 'c': queue limit in vhost"
                    + " 'test-two-queues' (2) is reached"));

    channel.queueDelete("b");
    channel.queueDeclare("c", false, true, false, null);
    send(channel, "c", "fits");
    assertThat(drain(channel, "c")).containsExactly("fits");
  }

  private static Channel channelOf(String user) throws Exception {
    return BROKER.connect(user, VHOST).createChannel();
  }

  private static void assertNotAllowed(String user, String vhost, String text) {
    assertThatThrownBy(() -> BROKER.connect(user, vhost))
        .hasStackTraceContaining("reply-code=530, reply-text=NOT_ALLOWED - " + text + ",");
  }
}
