package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.Subscriber;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Whichever node a client uses, it sees the same broker. */
@WarrenOnly
class OneBrokerTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static WarrenCluster cluster;

  /** Without the stranger that one test adds. */
  private static List<WarrenProcess> members;

  private final List<Connection> connections = new ArrayList<>();

  @BeforeAll
  static void form() throws IOException {
    cluster = CLUSTERS.sharedOf(3);
    cluster
        .nodes()
        .forEach(
            node ->
                node.withSettings(
                    "vhost_max = 2",
                    "default_users.mon.vhost_pattern = ^dev",
                    "default_limits.vhosts.1.pattern = ^dev",
                    "default_limits.vhosts.1.max_queues = 1"));
    cluster.node(3).withSettings("quorum_queue.initial_cluster_size = 1");
    cluster.start();
    members = cluster.nodes();
  }

  @AfterEach
  void disconnect() {
    connections.forEach(Connection::abort);
  }

  private Channel on(int node) throws Exception {
    Connection connection = cluster.node(node).connect();
    connections.add(connection);
    return connection.createChannel();
  }

  @Test
  void aBindingHoldsOnEveryNodeOnceItIsAnswered() throws Exception {
    List<Channel> channels = List.of(on(1), on(2), on(3));
    channels.get(0).queueDeclare("bound", true, false, false, null);
    for (int i = 0; i < 30; i++) {
      channels.get(i % 3).queueBind("bound", "amq.direct", "key-" + i);
      Messages.publish(channels.get((i + 1) % 3), "amq.direct", "key-" + i, PERSISTENT, "m" + i);
      assertThat(Messages.drain(channels.get((i + 2) % 3), "bound")).containsExactly("m" + i);
    }
  }

  @Test
  void limitsAndDefaultsHoldThroughEveryNode() {
    Api first = cluster.node(1).api();
    Api second = cluster.node(2).api();
    String quorum = "{\"durable\":true,\"arguments\":{\"x-queue-type\":\"quorum\"}}";
    first.put("/api/vhosts/dev", "{}").expect(201);
    cluster.node(3).api().put("/api/queues/dev/q", quorum).expect(201);

    assertThat(second.put("/api/vhosts/more", "{}").expect(400).reason()).contains("limit of 2");
    assertThat(second.put("/api/queues/dev/r", quorum).expect(400).reason()).contains("limit");
    second.get("/api/permissions/dev/mon").expect(200);
    second.put("/api/queues/dev/q", quorum).expect(204);
    assertThat(second.read("/api/queues/dev/q").get("members")).hasSize(1);
    assertThat(second.read("/api/users/guest/queues").findValuesAsText("vhost")).contains("dev");
    String attempts = "/api/auth/attempts/" + cluster.nameOf(cluster.node(2));
    first.delete(attempts).expect(204);
    assertThat(first.read(attempts + "/source")).isEmpty();
    second.delete("/api/vhosts/dev").expect(204);
  }

  @Test
  void eachEventComesOnceFromWhicheverNodeItHappensOn() throws Exception {
    List<Channel> channels = List.of(on(1), on(2), on(3));
    Subscriber events =
        new Subscriber(channels.get(0).getConnection(), "amq.rabbitmq.event", "queue.*");
    for (int i = 0; i < 3; i++) {
      channels.get(i).queueDeclare("announced-" + i, true, false, false, null);
      channels.get((i + 1) % 3).queueDelete("announced-" + i);
    }
    List<String> heard = new ArrayList<>();
    while (heard.size() < 6) {
      Subscriber.Heard event = events.next();
      if (String.valueOf(event.headers().get("name")).startsWith("announced-")) {
        assertThat(event.headers()).containsEntry("user_who_performed_action", "guest");
        heard.add(event.key() + " " + event.headers().get("name"));
      }
    }
    assertThat(heard).doesNotHaveDuplicates();
  }

  @Test
  void aHistoryIsSharedAndALocalChoiceStaysOnItsNode() throws Exception {
    List<Channel> channels = List.of(on(1), on(2), on(3));
    channels.get(0).exchangeDeclare("recent", "x-recent-history", true);
    channels.get(0).exchangeDeclare("nearby", "x-local-random");
    Messages.publish(channels.get(1), "recent", "", PERSISTENT, "kept");
    List<String> queues = new ArrayList<>();
    for (Channel channel : channels) {
      String queue = channel.queueDeclare().getQueue();
      channel.queueBind(queue, "recent", "");
      channel.queueBind(queue, "nearby", "");
      queues.add(queue);
    }
    for (int i = 0; i < 3; i++) {
      Messages.publish(channels.get(i), "nearby", "", PERSISTENT, "a", "b", "c");
      assertThat(Messages.drain(channels.get(i), queues.get(i)))
          .containsExactly("kept", "a", "b", "c");
    }
  }

  @Test
  void tracesAndConsumerTimeoutsShowOnEveryNode() throws Exception {
    Subscriber traces =
        new Subscriber(on(1).getConnection(), "amq.rabbitmq.trace", "deliver.stuck");
    Channel channel = on(2);
    channel.queueDeclare("stuck", true, false, false, Map.of("x-consumer-timeout", 1));
    Api api = cluster.node(3).api();
    api.put("/api/vhosts/%2F", "{\"tracing\":true}").expect(204);
    Messages.send(channel, "stuck", "x");
    channel.basicGet("stuck", false);
    api.put("/api/vhosts/%2F", "{\"tracing\":false}").expect(204);
    assertThat(traces.next().headers()).containsEntry("node", cluster.nameOf(cluster.node(2)));
    eventually(
        () ->
            assertThat(api.read("/api/consumer-timeouts").findValuesAsText("queue"))
                .contains("stuck"));
  }

  @Test
  void anHttpDeliveryIsSettledThroughAnyNode() throws Exception {
    String queue = "/messaging/%2F/queues/over-http";
    on(1).queueDeclare("over-http", true, false, false, Map.of("x-queue-type", "quorum"));
    for (int i = 0; i < 3; i++) {
      Api holder = cluster.node(i + 1).api();
      Api other = cluster.node((i + 1) % 3 + 1).api();
      var waiting =
          CompletableFuture.supplyAsync(() -> holder.post(queue + "/consume?qos=1&wait=60", ""));
      String body = "m".repeat(i * 400_000 + 1);
      other.post(queue + "/messages", body).expect(200);
      other
          .post(
              queue + "/messages/" + waiting.join().expect(200).header("x-delivery-id") + "/nack",
              "")
          .expect(204);

      Api.Reply again = holder.post(queue + "/consume?qos=1&wait=60", "").expect(200);
      assertThat(again.text().equals(body)).isTrue();
      String ack = queue + "/messages/" + again.header("x-delivery-id") + "/ack";
      other.post(ack, "").expect(204);
      other.post(ack, "").expect(410);
      holder.post(ack, "").expect(410);
    }
    eventually(
        () ->
            assertThat(cluster.node(1).api().read("/api/queues/%2F/over-http").path("messages"))
                .hasToString("0"));
  }

  @Test
  void aContractHoldsOnEveryNodeAndItsCountsAddUp() throws Exception {
    String contract =
        "{\"value\":{\"exchange\":\"amq.topic\",\"routing-key\":\"held\",\"schema\":{\"required\":[\"id\"]}}}";
    cluster.node(1).api().put("/api/parameters/contract/%2F/held", contract).expect(201);
    for (int node = 1; node <= 3; node++) {
      Channel channel = on(node);
      channel.confirmSelect();
      channel.basicPublish("amq.topic", "held", null, Messages.bytes("{}"));
      assertThat(channel.waitForConfirms()).isFalse();
    }
    Messages.awaitReady(on(1), "amq.parked", 3);
    eventually(
        () -> {
          JsonNode report = cluster.node(2).api().read("/api/contracts/%2F/held");
          assertThat(report.path("violations").asInt()).isEqualTo(3);
          assertThat(report.at("/last_violation/path").asText()).isEqualTo("$.id");
        });
    on(1).queueDelete("amq.parked");
  }

  @Test
  void aTransientQueueIsUsedThroughOtherNodes() throws Exception {
    on(1).queueDeclare("transient", false, false, false, null);
    Channel holder = on(3);
    Inbox inbox = Inbox.manualAck(holder, "transient");
    Messages.send(on(2), "transient", "a", "b");
    assertThat(inbox.nextBodies(2)).containsExactly("a", "b");
    holder.close();
    Messages.awaitReady(on(1), "transient", 2);
  }

  @Test
  void anExclusiveQueueIsLockedEverywhereAndGoesWithItsConnection() throws Exception {
    Channel owner = on(1);
    owner.queueDeclare("mine", false, true, false, null);
    Messages.send(on(2), "mine", "for you");
    assertThat(Messages.drain(owner, "mine")).containsExactly("for you");
    assertThat(Refusal.provoke(on(3), other -> other.basicGet("mine", true)).code()).isEqualTo(405);
    owner.getConnection().close();
    assertThat(Refusal.provoke(on(3), other -> other.basicGet("mine", true)).code()).isEqualTo(404);
  }

  @Test
  void everyNodeShowsTheFiguresOfAllAndClosesAnyConnection() throws Exception {
    on(1).queueDeclare("watched", true, false, false, Map.of("x-single-active-consumer", true));
    Channel consumer = on(3);
    consumer.basicQos(1);
    Inbox inbox = Inbox.manualAck(consumer, "watched");
    Messages.send(on(2), "watched", "a", "b", "c");
    inbox.next();

    for (WarrenProcess node : members) {
      eventually(
          () -> {
            JsonNode queue = node.api().read("/api/queues/%2F/watched");
            assertThat(queue.path("messages_ready").asInt()).isEqualTo(2);
            assertThat(queue.path("online")).hasSize(3);
            assertThat(queue.path("single_active_consumer_tag").asText()).isEqualTo(inbox.tag());
            assertThat(node.api().read("/api/overview").at("/object_totals/connections").asInt())
                .isEqualTo(3);
            assertThat(node.api().read("/api/nodes").findValuesAsText("running"))
                .containsExactly("true", "true", "true");
            node.api().get("/api/health/checks/node-is-quorum-critical").expect(200);
          });
    }
    eventually(
        () ->
            assertThat(members)
                .anySatisfy(
                    node ->
                        assertThat(node.metrics().get("/metrics").text())
                            .containsPattern("warren_replica_online\\{replica=\"n2\".*} 1.0")
                            .containsPattern("warren_replica_lag_entries\\{")
                            .containsPattern("warren_commit_duration_seconds_count [1-9]")));
    Api first = cluster.node(1).api();
    String name =
        first
            .read("/api/queues/%2F/watched")
            .at("/consumer_details/0/channel_details/connection_name")
            .asText();
    first.delete("/api/connections/" + Api.encode(name)).expect(204);
    eventually().until(() -> !consumer.isOpen());
    assertThat(connections).filteredOn(Connection::isOpen).hasSize(2);
  }

  @Test
  void aNodeIsQuorumCriticalUntilItsPeerIsBack() throws Exception {
    String check = "/api/health/checks/node-is-quorum-critical";
    on(1).queueDeclare("needed", true, false, false, null);
    Api first = cluster.node(1).api();

    cluster.node(3).terminate();
    try {
      first.get(check).expect(503);
      eventually(
          () ->
              assertThat(first.get(check).expect(503).json().findValuesAsText("name"))
                  .contains("needed"));
      eventually(
          () ->
              assertThat(first.read("/api/nodes").findValuesAsText("running"))
                  .containsExactly("true", "true", "false"));
      eventually(() -> assertThat(first.read("/api/queues/%2F/needed").path("online")).hasSize(2));
    } finally {
      cluster.start(List.of(cluster.node(3)));
    }
    eventually(() -> first.get(check).expect(200));
  }

  @Test
  void aDirectReplyFindsItsWayBack() throws Exception {
    Channel server = on(2);
    server.queueDeclare("service", true, false, false, null);
    Inbox requests = Inbox.autoAck(server, "service");
    Channel client = on(1);
    Inbox replies = Inbox.autoAck(client, "amq.rabbitmq.reply-to");
    client.basicPublish(
        "",
        "service",
        new BasicProperties.Builder().replyTo("amq.rabbitmq.reply-to").build(),
        bytes("ping"));
    on(3).basicPublish("", requests.next().getProperties().getReplyTo(), null, bytes("pong"));
    assertThat(text(replies.next().getBody())).isEqualTo("pong");
  }

  @Test
  void aLargeMessageCrossesNodesWhole() throws Exception {
    byte[] body = Messages.randomBytes(9_000_000, 1);
    Channel publisher = on(1);
    publisher.queueDeclare("large", true, false, false, null);
    publisher.confirmSelect();
    for (int node = 1; node <= 3; node++) {
      publisher.basicPublish("", "large", PERSISTENT, body);
      publisher.waitForConfirmsOrDie(Waiting.PATIENCE.toMillis());
      assertThat(Arrays.mismatch(on(node).basicGet("large", true).getBody(), body)).isEqualTo(-1);
    }
  }

  @Test
  void twoThousandMirroredQueuesAddNoThreads() throws Exception {
    Channel channel = on(1);
    declareAndUse(channel, 0, 3);
    long before = threads();
    var channels = new ArrayList<Channel>();
    while (channels.size() < 20) {
      channels.add(on(1));
    }
    List<CompletableFuture<Void>> declaring = new ArrayList<>();
    for (Channel each : channels) {
      int first = 3 + 100 * declaring.size();
      declaring.add(
          CompletableFuture.runAsync(
              () -> declareAndUse(each, first, 100), task -> new Thread(task).start()));
    }
    declaring.forEach(CompletableFuture::join);
    // Pools grow by a few threads under load, whatever the number of queues.
    assertThat(threads()).isLessThan(before + 20);
  }

  private static void declareAndUse(Channel channel, int first, int count) {
    assertThatCode(
            () -> {
              for (int i = first; i < first + count; i++) {
                channel.queueDeclare("many-" + i, true, false, false, null);
                channel.basicPublish("", "many-" + i, PERSISTENT, bytes("m"));
              }
              assertThat(channel.messageCount("many-" + first)).isEqualTo(1);
            })
        .doesNotThrowAnyException();
  }

  private static long threads() throws IOException {
    Path tasks = Path.of("/proc", Long.toString(cluster.node(1).pid()), "task");
    assumeTrue(Files.isDirectory(tasks), "threads are counted in /proc");
    try (Stream<Path> each = Files.list(tasks)) {
      return each.count();
    }
  }

  @Test
  void messagesAreBrowsedAndMovedThroughAnyNode() throws Exception {
    Channel channel = on(1);
    channel.queueDeclare("source", true, false, false, null);
    channel.queueDeclare("target", true, false, false, null);
    Messages.send(channel, "source", "a", "b");
    for (WarrenProcess node : members) {
      assertThat(node.api().read("/api/queues/%2F/source/messages").findValuesAsText("payload"))
          .containsExactly("a", "b");
    }
    String id =
        cluster
            .node(2)
            .api()
            .post(
                "/api/queues/%2F/source/jobs",
                "{\"action\":\"move\",\"all\":true,\"to\":\"target\"}")
            .expect(202)
            .json()
            .path("id")
            .asText();
    eventually(
        () ->
            assertThat(cluster.node(3).api().read("/api/jobs/" + id).path("done").asInt())
                .isEqualTo(2));
    Messages.awaitReady(channel, "target", 2);
    assertThat(Messages.drain(channel, "target")).containsExactly("a", "b");
  }

  @Test
  void aDrainedNodeHasNoClientsUntilItIsRevived() throws Exception {
    Channel evicted = on(3);
    cluster.node(1).api().put("/api/nodes/n3/drain", "").expect(204);
    try {
      assertThat(Refusal.await(evicted.getConnection()).text()).contains("node n3 is drained");
      assertThatThrownBy(() -> on(3)).hasStackTraceContaining("drained for maintenance");
    } finally {
      cluster.node(2).api().delete("/api/nodes/n3/drain").expect(204);
    }
    assertThat(on(3).isOpen()).isTrue();
  }

  @Test
  void aNodeWithAnotherSecretIsTurnedAway() throws Exception {
    WarrenProcess stranger = cluster.newcomer("a-guess-that-is-long-enough").launch();
    eventually(
        () -> assertThat(cluster.node(1).output()).contains("does not have this cluster's secret"));
    assertThat(stranger.terminate()).isZero();
    assertThat(stranger.output()).doesNotContain("Listening for AMQP");
  }

  @Test
  void anyNodeChangesAQueuesArgumentsAndCancelsDelayedMessages() throws Exception {
    Channel channel = on(1);
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "direct"));
    channel.queueDeclare("changed", true, false, false, null);
    Messages.send(channel, "changed", "1", "2", "3", "4");
    for (int node = 1; node <= 3; node++) {
      Api api = cluster.node(node).api();
      api.send(
              "PATCH",
              "/api/queues/%2F/changed",
              "{\"arguments\":{\"x-max-length\":" + (4 - node) + "}}")
          .expect(204);
      Messages.awaitReady(channel, "changed", 4 - node);

      Messages.publish(
          channel,
          "later",
          "",
          PERSISTENT.builder().headers(Map.of("x-delay", 3_600_000)).build(),
          "m" + node);
      assertThat(api.read("/api/exchanges/%2F/later/messages").findValuesAsText("payload"))
          .containsExactly("m" + node);
      api.post("/api/exchanges/%2F/later/jobs", "{\"action\":\"delete\",\"all\":true}").expect(202);
      eventually()
          .until(() -> api.read("/api/exchanges/%2F/later/messages").get("items").isEmpty());
    }
  }
}
