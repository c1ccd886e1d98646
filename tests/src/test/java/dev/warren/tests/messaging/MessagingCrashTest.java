package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.messaging.Headers.withHeaders;
import static dev.warren.tests.messaging.Headers.withPriority;
import static dev.warren.tests.messaging.MessagingTest.dyingInto;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class MessagingCrashTest {
  private static final int ROUNDS = 2;
  private static final int CONFIRMS_PER_ROUND = 5_000;
  private static final String TWO_VHOSTS =
      """
      {"vhosts": [{"name": "/"}, {"name": "other"}],
       "users": [{"name": "guest", "password": "guest", "tags": []}],
       "permissions": [
         {"user": "guest", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"},
         {"user": "guest", "vhost": "other", "configure": ".*", "write": ".*", "read": ".*"}]}
      """;

  @Test
  void deadlinesCountsAndParkedMessagesSurviveAKill(WarrenProcess warren) throws Exception {
    Channel channel = warren.start().connect().createChannel();
    declare(channel, "dead", Map.of());
    declare(channel, "ttl", dyingInto("dead", Map.of("x-message-ttl", 1_500)));
    declare(channel, "limited", dyingInto("dead", Map.of("x-delivery-limit", 1)));
    declare(channel, "backoff", Map.of("x-retry-backoff", 3_600_000));
    declare(channel, "ranked", Map.of("x-max-priority", 5));
    declare(channel, "orphan", Map.of("x-dead-letter-exchange", "missing", "x-max-length", 0));
    declare(channel, "released", Map.of());
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    channel.queueBind("released", "later", "");
    send(channel, "orphan", "parked");
    for (String queue : List.of("limited", "backoff")) {
      send(channel, queue, queue);
      channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), true);
    }
    publish(channel, "", "ranked", withPriority(1), "low");
    publish(channel, "", "ranked", withPriority(5), "high");
    publish(channel, "later", "", withHeaders(Map.of("x-delay", 3_600_000)), "not yet");
    publish(channel, "later", "", withHeaders(Map.of("x-delay", 1_500)), "delayed");
    send(channel, "ttl", "expired");
    Channel transactional = channel.getConnection().createChannel();
    transactional.txSelect();
    transactional.basicPublish("", "ranked", PERSISTENT, bytes("committed"));
    transactional.txCommit();
    transactional.basicPublish("", "ranked", PERSISTENT, bytes("uncommitted"));
    transactional.messageCount("ranked");

    warren.kill();

    try (Connection connection = warren.start().connect()) {
      Channel after = connection.createChannel();
      awaitReady(after, "dead", 1);
      awaitReady(after, "released", 1);
      after.basicReject(after.basicGet("limited", false).getEnvelope().getDeliveryTag(), true);
      assertThat(drain(after, "dead")).containsExactly("expired", "limited");
      assertThat(drain(after, "released")).containsExactly("delayed");
      assertThat(drain(after, "ranked")).containsExactly("high", "low", "committed");
      assertThat(drain(after, "amq.parked")).containsExactly("parked");
      assertThat(drain(after, "backoff")).isEmpty();
      assertThat(after.messageCount("backoff")).isEqualTo(1);
    }
  }

  @Test
  void deadLetteringUnderLoadLosesAndDoublesNothing(WarrenProcess warren) throws Exception {
    try (Connection connection = warren.start().connect()) {
      Channel channel = connection.createChannel();
      declare(channel, "dead", Map.of());
      declare(channel, "rejecting", dyingInto("dead", Map.of("x-queue-type", "quorum")));
      declare(
          channel,
          "expiring",
          dyingInto("rejecting", Map.of("x-message-ttl", 20, "x-max-length", 100)));
    }
    assertEachDiesOnceDespiteKills(warren);
  }

  /** After a start, the first vhost to declare a queue gets shard 0, and the second shard 1. */
  @Test
  void nothingIsLostOrDoubledBetweenShardsEither(WarrenProcess warren) throws Exception {
    Path definitions =
        Files.writeString(warren.settingsFile().resolveSibling("two-vhosts.json"), TWO_VHOSTS);
    warren.withSettings("storage.shards = 2", "definitions.local.path = " + definitions);
    Path secondShard = warren.dataDirectory().resolve("shards/1");
    Channel before = warren.start().connect().createChannel();
    declare(before, "dead", Map.of());
    declare(
        before,
        "expiring",
        dyingInto("rejecting", Map.of("x-message-ttl", 20, "x-max-length", 100)));
    warren.kill();
    ConnectionFactory factory = warren.start().broker().factory();
    factory.setVirtualHost("other");
    declare(factory.newConnection().createChannel(), "first", Map.of());
    assertThat(secondShard).doesNotExist();
    declare(warren.connect().createChannel(), "rejecting", dyingInto("dead", Map.of()));
    assertThat(secondShard).isDirectory();

    assertEachDiesOnceDespiteKills(warren);
  }

  /** Messages go from "expiring" through "rejecting" to "dead". */
  private static void assertEachDiesOnceDespiteKills(WarrenProcess warren) throws Exception {
    var confirmed = new ArrayList<String>();

    for (int round = 0; round < ROUNDS; round++) {
      confirmed.addAll(killUnderLoad(warren, "round " + round));
      warren.start();
    }

    try (Connection connection = warren.connect()) {
      Channel channel = connection.createChannel();
      // Every step keeps the order, so this one comes last.
      send(channel, "expiring", "last");
      Inbox inbox = Inbox.autoAck(channel, "dead");
      rejectEverything(channel);
      var dead = new ArrayList<String>();
      while (dead.isEmpty() || !dead.get(dead.size() - 1).equals("last")) {
        dead.addAll(inbox.nextBodies(1));
      }
      var distinct = new HashSet<>(dead);
      assertThat(distinct.size()).as("distinct dead letters").isEqualTo(dead.size());
      assertThat(confirmed.stream().filter(body -> !distinct.contains(body))).as("lost").isEmpty();
    }
  }

  /** Returns the bodies that were confirmed. */
  private static List<String> killUnderLoad(WarrenProcess warren, String prefix) throws Exception {
    rejectEverything(warren.connect().createChannel());
    Channel channel = warren.connect().createChannel();
    var confirmed = new AtomicInteger();
    var publishing = new FutureTask<>(() -> publishUntilClosed(channel, prefix, confirmed));
    new Thread(publishing, "publisher").start();

    eventually().until(() -> confirmed.get() >= CONFIRMS_PER_ROUND);
    warren.kill();

    publishing.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    return IntStream.range(0, confirmed.get()).mapToObj(number -> prefix + ": " + number).toList();
  }

  private static Exception publishUntilClosed(
      Channel channel, String prefix, AtomicInteger confirmed) throws Exception {
    channel.confirmSelect();
    try {
      for (int number = 0; ; number++) {
        channel.basicPublish("", "expiring", PERSISTENT, bytes(prefix + ": " + number));
        if (number % 250 == 249) {
          channel.waitForConfirmsOrDie(PATIENCE.toMillis());
          confirmed.set(number + 1);
        }
      }
    } catch (IOException | ShutdownSignalException killed) {
      return killed;
    }
  }

  private static void rejectEverything(Channel channel) throws IOException {
    channel.basicQos(200);
    channel.basicConsume(
        "rejecting",
        false,
        (tag, delivery) -> channel.basicReject(delivery.getEnvelope().getDeliveryTag(), false),
        tag -> {});
  }

  private static void declare(Channel channel, String queue, Map<String, Object> arguments)
      throws IOException {
    channel.queueDeclare(queue, true, false, false, arguments);
  }
}
