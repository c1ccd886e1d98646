package dev.warren.tests.stored;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Leaves each kind of message and of queue state in one virtual host, and checks it later. */
final class StoredMessages implements AutoCloseable {
  private static final String LARGE = "a large body, ".repeat(45_000);
  private static final Duration YEARS = Duration.ofDays(3_600);

  /** No delay can be years long. This one outlasts the making, and is over on any later day. */
  private static final Duration DELAY = Duration.ofMinutes(1);

  private static final Map<String, Object> FULL =
      Map.of("x-max-length", 2, "x-overflow", "reject-publish");

  final StoredDefinitions definitions;
  final Connection connection;
  final Channel channel;

  StoredMessages(WarrenProcess node, String vhost) throws Exception {
    definitions = new StoredDefinitions(node.api(), vhost);
    ConnectionFactory factory = node.broker().factory();
    factory.setVirtualHost(vhost);
    connection = factory.newConnection();
    channel = connection.createChannel();
  }

  void declare(String queue, Map<String, Object> arguments) throws IOException {
    channel.queueDeclare(queue, true, false, false, arguments);
  }

  void make() throws Exception {
    makeStreams();
    makeQueues();
    makeLinks();
    channel.exchangeDeclare("strict", "fanout", true);
    definitions.put(
        "parameters/contract/@/id", "{'value':{'exchange':'strict','schema':{'required':['id']}}}");
    assertThat(offer("strict", "", "{}")).isFalse();
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    declare("late", Map.of());
    channel.queueBind("late", "later", "");
    publish(
        channel,
        "later",
        "",
        PERSISTENT.builder().headers(Map.of("x-delay", DELAY.toMillis())).build(),
        "delayed");
  }

  private void makeQueues() throws Exception {
    declare("plain", Map.of("x-message-ttl", YEARS.toMillis()));
    send(channel, "plain", "acknowledged", "delivered", LARGE, "last");
    publish(channel, "", "plain", TRANSIENT, "transient");
    channel.basicGet("plain", true);
    channel.basicGet("plain", false);

    declare("ranked", Map.of("x-max-priority", 9));
    for (int priority : List.of(1, 9, 0)) {
      publish(
          channel, "", "ranked", PERSISTENT.builder().priority(priority).build(), "p" + priority);
    }
    declare("failing", Map.of("x-queue-type", "quorum"));
    send(channel, "failing", "failed twice");
    for (int i = 0; i < 2; i++) {
      channel.basicReject(channel.basicGet("failing", false).getEnvelope().getDeliveryTag(), true);
    }
    declare("once", Map.of("x-dedup-window", YEARS.toMillis()));
    declare("forgetful", Map.of("x-dedup-window", 1));
    for (String queue : List.of("once", "forgetful")) {
      publish(channel, "", queue, withId("seen"), "first");
      channel.basicGet(queue, true);
    }
    declare("dying", Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead"));
    send(channel, "dying", "parked");
    channel.basicReject(channel.basicGet("dying", false).getEnvelope().getDeliveryTag(), false);
    declare("full", FULL);
    send(channel, "full", "1", "2");
    assertThat(offer("", "full", "refused")).isFalse();
    declare("deleted", Map.of());
    send(channel, "deleted", "gone");
    channel.queueDelete("deleted");
  }

  private void makeStreams() throws Exception {
    declare("people", Streams.with(Streams.KEYED, "x-max-length-bytes", 1));
    Streams.put(channel, "people", "1=old", "2=kept", "1=new", "3=private", "4=last");
    definitions.put("queues/@/people/consumers/reader", "{'offset':2}");
  }

  /** Each is stuck with messages under way. */
  private void makeLinks() throws Exception {
    for (String name : List.of("stuck", "deleted")) {
      declare(name + "-from", Map.of());
      declare(name + "-to", FULL);
      send(channel, name + "-from", "1", "2", "3", "4");
      definitions.put(
          "parameters/shovel/@/" + name,
          "{'value':{'src-uri':'amqp:///@','src-queue':'%1$s-from','dest-uri':'amqp:///@','dest-queue':'%1$s-to'}}"
              .formatted(name));
      awaitReady(channel, name + "-to", 2);
    }
    definitions.delete("parameters/shovel/@/deleted");
    declare("hooked", Map.of());
    send(channel, "hooked", "never posted");
    definitions.put(
        "parameters/webhook/@/hook",
        "{'value':{'queue':'hooked','url':'http://127.0.0.1:1/closed'}}");
  }

  private static BasicProperties withId(String id) {
    return PERSISTENT.builder().messageId(id).build();
  }

  private boolean offer(String exchange, String key, String body) throws Exception {
    try (Channel own = connection.createChannel()) {
      own.confirmSelect();
      own.basicPublish(exchange, key, PERSISTENT, bytes(body));
      return own.waitForConfirms(PATIENCE.toMillis());
    }
  }

  /** The key {@code 3} is expected only if it was not erased. */
  void check(Instant made, boolean erased, boolean clustered) throws Exception {
    definitions.check();
    if (Instant.now().isBefore(made.plus(YEARS).minus(Duration.ofDays(1)))) {
      checkWhatLastsYears(clustered);
    }
    if (Instant.now().isAfter(made.plus(DELAY))) {
      assertThat(take("late", 1)).containsExactly("delayed");
    }
    assertThat(drain(channel, "ranked")).containsExactly("p9", "p1", "p0");
    assertThat(channel.basicGet("failing", true).getProps().getHeaders())
        .containsEntry("x-delivery-count", 2L);
    assertThat(drain(channel, "full")).containsExactly("1", "2");
    assertThat(drain(channel, "amq.parked")).containsExactlyInAnyOrder("parked", "{}");
    assertThat(offer("strict", "", "{}")).isFalse();
    checkStream(erased);

    assertThat(take("stuck-to", 4)).containsExactly("1", "2", "3", "4");
    assertThat(drain(channel, "deleted-from")).endsWith("3", "4");
    assertThat(definitions.read("parameters/webhook/@/hook").toString()).contains("/closed");
    definitions.delete("parameters/webhook/@/hook");
    assertThat(take("hooked", 1)).containsExactly("never posted");
  }

  private void checkWhatLastsYears(boolean clustered) throws Exception {
    GetResponse first = channel.basicGet("plain", true);
    assertThat(text(first.getBody())).isEqualTo("delivered");
    assertThat(first.getEnvelope().isRedeliver()).isTrue();
    assertThat(drain(channel, "plain"))
        .isEqualTo(clustered ? List.of(LARGE, "last", "transient") : List.of(LARGE, "last"));
    publish(channel, "", "once", withId("seen"), "repeat");
    publish(channel, "", "once", withId("unseen"), "second");
    assertThat(drain(channel, "once")).containsExactly("second");
  }

  private void checkStream(boolean erased) throws Exception {
    Streams.put(channel, "people", "5=today");
    List<String> expected =
        new ArrayList<>(List.of("1 2=kept", "2 1=new", "3 3=private", "4 4=last", "5 5=today"));
    expected.removeIf(record -> erased && record.contains("private"));
    Inbox snapshot = Streams.readFrom(connection, "people", "snapshot");
    for (String record : expected) {
      Delivery next = snapshot.next();
      assertThat(Streams.offsetOf(next) + " " + text(next.getBody())).isEqualTo(record);
    }
    Inbox named = Streams.read(connection, "people", 1, Map.of("x-consumer-name", "reader"));
    assertThat(Streams.offsetOf(named.next())).isEqualTo(2);
  }

  List<String> take(String queue, int count) throws Exception {
    return Inbox.autoAck(connection.createChannel(), queue).nextBodies(count);
  }

  @Override
  public void close() {
    connection.abort();
  }
}
