package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.streams.Streams.filesWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test begins with n2 leading all queues, and its client on n1. */
@WarrenOnly
class FailoverTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static WarrenCluster cluster;

  private Channel channel;

  @BeforeAll
  static void form() throws Exception {
    cluster = CLUSTERS.sharedOf(3).start();
    try (Connection connection = cluster.node(2).connect()) {
      connection.createChannel().queueDeclare("first", true, false, false, null);
    }
  }

  @BeforeEach
  void reviveAndConnect() throws Exception {
    cluster.heal();
    cluster.start(cluster.nodes().stream().filter(node -> !node.isAlive()).toList());
    cluster.leadFrom(cluster.node(2), "first");
    channel = cluster.node(1).connect().createChannel();
  }

  @AfterEach
  void disconnect() {
    channel.getConnection().abort(1_000);
  }

  private List<String> three(String kind, Map<String, Object> arguments) throws IOException {
    List<String> queues = List.of(kind + "-a", kind + "-b", kind + "-c");
    for (String queue : queues) {
      channel.queueDeclare(queue, true, false, false, arguments);
    }
    return queues;
  }

  @Test
  void queueFeaturesCarryOnUnderANewLeader() throws Exception {
    channel.queueDeclare("dead", true, false, false, null);
    Map<String, Object> toDead =
        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", "dead");
    List<String> expiring = three("expiring", toDead);
    List<String> ranked = three("ranked", Map.of("x-max-priority", 9));
    List<String> counted = three("counted", Map.of("x-queue-type", "quorum"));
    List<String> single = three("single", Map.of("x-single-active-consumer", true));
    channel.queueDeclare("due", true, false, false, null);
    var active = new ArrayList<Inbox>();
    var standby = new ArrayList<Inbox>();
    var held = new ArrayList<Long>();
    try (Connection third = cluster.node(3).connect()) {
      for (int i = 0; i < 3; i++) {
        channel.exchangeDeclare(
            "later-" + i, "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
        channel.queueBind("due", "later-" + i, "");
      }
      for (int i = 0; i < 3; i++) {
        Messages.publish(
            channel, "", ranked.get(i), PERSISTENT.builder().priority(1).build(), "low");
        Messages.publish(
            channel, "", ranked.get(i), PERSISTENT.builder().priority(8).build(), "high");
        Messages.send(channel, counted.get(i), "again");
        channel.basicReject(
            channel.basicGet(counted.get(i), false).getEnvelope().getDeliveryTag(), true);
        active.add(Inbox.manualAck(channel, single.get(i)));
        standby.add(Inbox.manualAck(third.createChannel(), single.get(i)));
        Messages.send(channel, single.get(i), "held");
        held.add(active.get(i).next().getEnvelope().getDeliveryTag());
      }
      for (int i = 0; i < 3; i++) {
        Messages.publish(
            channel,
            "",
            expiring.get(i),
            PERSISTENT.builder().expiration("1500").build(),
            "expired");
        Messages.publish(
            channel,
            "later-" + i,
            "",
            PERSISTENT.builder().headers(Map.of("x-delay", 1500)).build(),
            "delayed");
      }

      cluster.node(2).kill();

      for (int i = 0; i < 3; i++) {
        assertThat(Messages.drain(channel, ranked.get(i))).containsExactly("high", "low");
        assertThat(channel.basicGet(counted.get(i), true).getProps().getHeaders())
            .containsEntry("x-delivery-count", 1L);
        Messages.send(channel, single.get(i), "next");
        assertThat(active.get(i).nextBodies(1))
            .as("what it holds is not delivered again")
            .containsExactly("next");
        channel.basicAck(held.get(i), false);
        assertThat(standby.get(i).unread()).isEmpty();
      }
    }
    Messages.awaitReady(channel, "dead", 3);
    Messages.awaitReady(channel, "due", 3);
  }

  @Test
  void aFrozenLeaderDoesNotExpireAQueueThatCameIntoUseMeanwhile() throws Exception {
    Duration expires = Duration.ofSeconds(10);
    List<String> queues = List.of("frozen-a", "frozen-b", "frozen-c");
    for (String queue : queues) {
      channel.queueDeclare(queue, true, false, false, Map.of("x-expires", expires.toMillis()));
      Inbox.autoAck(channel, queue);
    }

    var inboxes = new ArrayList<Future<Inbox>>();
    var channels = new ArrayList<Channel>();
    for (int i = 0; i < queues.size(); i++) {
      channels.add(cluster.node(1).connect().createChannel());
    }
    // Their time runs from here.
    channel.close();
    cluster.node(2).signal("STOP");
    try {
      // Side by side, or the queues of the other nodes would expire while one consumer waits.
      for (int i = 0; i < queues.size(); i++) {
        String queue = queues.get(i);
        Channel own = channels.get(i);
        var subscribing = new FutureTask<>(() -> Inbox.autoAck(own, queue));
        new Thread(subscribing).start();
        inboxes.add(subscribing);
      }
      eventually().pollDelay(expires).until(() -> inboxes.stream().allMatch(Future::isDone));
    } finally {
      cluster.node(2).signal("CONT");
    }

    try (Connection thawed = cluster.node(2).connect()) {
      Channel late = thawed.createChannel();
      // This comes behind any deletion that the node has asked for.
      late.exchangeDeclare("thawed", "fanout");
      for (int i = 0; i < queues.size(); i++) {
        late.queueDeclarePassive(queues.get(i));
        Messages.send(late, queues.get(i), "kept");
        assertThat(inboxes.get(i).get().nextBodies(1)).containsExactly("kept");
      }
    } finally {
      channels.forEach(own -> own.getConnection().abort());
    }
  }

  @Test
  void aMinorityConfirmsNothingSaysWhyAndRejoins() throws Exception {
    disconnect();
    cluster.leadFrom(cluster.node(1), "first");
    channel = cluster.node(1).connect().createChannel();
    List<String> queues = three("minority", Map.of());
    var reasons = new CopyOnWriteArrayList<String>();
    channel.getConnection().addBlockedListener(reasons::add, () -> {});
    channel.confirmSelect();
    var confirms = new AtomicInteger();
    channel.addConfirmListener(
        (tag, multiple) -> confirms.incrementAndGet(), (tag, multiple) -> {});

    int earlier = cluster.node(1).output().length();
    cluster.partition(List.of(cluster.node(1)), true, true);
    for (String queue : queues) {
      channel.basicPublish("", queue, PERSISTENT, bytes("early"));
    }
    eventually(
        () ->
            assertThat(cluster.node(1).output().substring(earlier))
                .contains("cannot reach a majority"));
    channel.basicPublish("", queues.get(0), PERSISTENT, bytes("late"));
    eventually(
        () -> assertThat(reasons).contains("this node cannot reach a majority of its cluster"));
    assertThat(confirms).hasValue(0);

    cluster.heal();
    channel.waitForConfirmsOrDie(Waiting.PATIENCE.toMillis());
    assertThat(Messages.drain(channel, queues.get(0))).containsExactly("early", "late");
    assertThat(Messages.drain(channel, queues.get(1))).containsExactly("early");
  }

  @Test
  void whatADeadNodesClientsHeldComesBackAndTheirExclusiveQueuesGo() throws Exception {
    List<String> queues = three("abandoned", Map.of());
    Channel doomed = cluster.node(3).connect().createChannel();
    doomed.queueDeclare("theirs", false, true, false, null);
    for (String queue : queues) {
      Messages.send(channel, queue, "held");
      assertThat(text(Inbox.manualAck(doomed, queue).next().getBody())).isEqualTo("held");
    }
    cluster.node(3).kill();
    for (String queue : queues) {
      assertThat(Inbox.autoAck(channel, queue).next().getEnvelope().isRedeliver()).isTrue();
    }
    eventually()
        .ignoreExceptions()
        .until(
            () ->
                channel
                        .getConnection()
                        .createChannel()
                        .queueDeclare("theirs", false, true, false, null)
                    != null);
  }

  @Test
  void aDeadNodesConsumerThatComesBackElsewhereGetsWhatItHeldFirst() throws Exception {
    channel.queueDeclare("resumed", true, false, false, null);
    Messages.send(channel, "resumed", "held", "next");
    Channel doomed = cluster.node(3).connect().createChannel();
    doomed.basicQos(1);
    Inbox.manualAck(doomed, "resumed").next();

    cluster.node(3).kill();
    eventually().until(() -> channel.consumerCount("resumed") == 0);

    assertThat(Inbox.autoAck(channel, "resumed").nextBodies(2)).containsExactly("held", "next");
  }

  @Test
  void aNodeWithADamagedFileIsMendedFromItsPeers() throws Exception {
    List<String> queues = three("damaged", Map.of());
    for (String queue : queues) {
      Messages.send(channel, queue, "a body to look for", "and one after it");
    }
    WarrenProcess victim = cluster.node(3);
    // A confirm needs only the other two.
    Path logs = victim.dataDirectory().resolve("cluster/groups");
    eventually(() -> assertThat(filesWith(logs, "and one after it")).isNotEmpty());
    assertThat(victim.terminate()).isZero();
    assertThat(JournalFiles.flipABitOf(victim, "a body to look for")).isPositive();
    victim.start();
    eventually(() -> assertThat(victim.output()).contains("damaged data in", "is repaired\n"));

    // With n2 gone, the majority needs the copy that n3 has just fetched.
    cluster.awaitVotes(victim);
    cluster.node(2).terminate();
    for (String queue : queues) {
      assertThat(Messages.drain(channel, queue))
          .containsExactly("a body to look for", "and one after it");
    }
  }

  @Test
  void nothingAcceptedOverAmqp10IsLostWithTheLeader() throws Exception {
    try (var traffic =
        new Amqp10Traffic(cluster.node(1).broker(), cluster.node(3).broker(), "first")) {
      traffic.publish(100);
      traffic.awaitAll();

      traffic.publish(1_000);
      cluster.node(2).kill();
      traffic.publish(1_000);

      traffic.awaitAll();
    }
  }

  @Test
  void eventsReachTheirQueueOnceAndInOrderAcrossAFailover() throws Exception {
    channel.queueDeclare("events", true, false, false, null);
    channel.queueBind("events", "amq.rabbitmq.event", "exchange.created");
    Inbox events = Inbox.manualAck(channel, "events");
    List<String> names = List.of("before", "during", "after");
    try (Connection third = cluster.node(3).connect()) {
      Channel declaring = third.createChannel();
      declaring.exchangeDeclare("before", "fanout", true);
      cluster.node(2).kill();
      declaring.exchangeDeclare("during", "fanout", true);
      declaring.exchangeDeclare("after", "fanout", true);
    }

    for (String name : names) {
      assertThat(events.next().getProperties().getHeaders().get("name")).hasToString(name);
    }
    channel.queueDelete("events");
  }
}
