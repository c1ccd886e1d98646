package dev.warren.tests.stored;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Makes the archives that {@link FixtureTest} opens. The virtual host {@code before} is filled
 * before a clean stop, so it is in checkpoints, and {@code after} before a kill, so it is commands.
 */
@WarrenOnly
@EnabledIfSystemProperty(named = FixtureMakerTest.PROPERTY, matches = ".+")
class FixtureMakerTest {
  static final String PROPERTY = "fixtures.make";

  private static final String PEER_SETTINGS = "cluster_name = there\nmesh.exchanges = ^md";

  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static Fixture fixture(String kind) {
    return new Fixture(
        Fixture.DIRECTORY.resolve(System.getProperty(PROPERTY) + "-" + kind + ".zip"));
  }

  @Test
  void oneNode(WarrenProcess node, WarrenProcess peer) throws Exception {
    peer.withSettings(PEER_SETTINGS);
    Fixture.configure(node).start();
    // Virtual hosts take the two shards in turn.
    takeATurn(node, "first");
    try (StoredMessages before = fill(node, peer, "before")) {
      before.definitions.delete("queues/@/people/keys/3");
      Backlog.make(before);
      assertThat(node.terminate()).isZero();
    }
    node.start();
    try (StoredMessages after = fill(node, peer, "after");
        var before = new StoredMessages(node, "before")) {
      // Nothing has this key, so no checkpoint follows, and the erasure stays a command.
      after.definitions.delete("queues/@/people/keys/none");
      takeATurn(node, "second");
      sendADeadLetter(before);
      awaitSweep();
      node.kill();
    }
    fixture("node").pack(List.of(node));
  }

  @Test
  void threeNodes(WarrenProcess peer) throws Exception {
    peer.withSettings(PEER_SETTINGS);
    WarrenCluster cluster = CLUSTERS.of(3);
    cluster.nodes().forEach(Fixture::configure);
    WarrenProcess node = cluster.start().node(1);
    try (StoredMessages before = fill(node, peer, "before")) {
      before.definitions.delete("queues/@/people/keys/3");
      moveTheStream(before);
      cluster.nodes().forEach(WarrenProcess::terminate);
    }
    cluster.start();
    try (StoredMessages after = fill(node, peer, "after");
        var before = new StoredMessages(node, "before")) {
      moveTheStream(after);
      sendADeadLetter(before);
      awaitSweep();
      cluster.nodes().forEach(WarrenProcess::kill);
    }
    fixture("cluster").pack(cluster.nodes());
  }

  /** It is made with the last version before an upgrade that converts the logs. */
  @Test
  @EnabledIfSystemProperty(named = PROPERTY, matches = "v1")
  void underLoad() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    cluster.nodes().forEach(Fixture::configure);
    Load.killUnderLoad(cluster.start());
    fixture("load").pack(cluster.nodes());
  }

  private static StoredMessages fill(WarrenProcess node, WarrenProcess peer, String vhost)
      throws Exception {
    new StoredDefinitions(node.api(), vhost).make();
    subscribe(peer, node, vhost);
    var host = new StoredMessages(node, vhost);
    Messages.publish(host.channel, "md", "wanted", Messages.PERSISTENT, "for the peer");
    host.make();
    return host;
  }

  /** The peer dials, so that no port is stored. It is gone afterwards. */
  private static void subscribe(WarrenProcess peer, WarrenProcess node, String vhost)
      throws Exception {
    peer.start();
    var there = new StoredDefinitions(peer.api(), vhost);
    there.put("vhosts/@", "{}");
    String uri = node.broker().uri() + "/" + vhost;
    peer.api()
        .put(
            "/api/parameters/mesh-peer/" + vhost + "/here", "{\"value\":{\"uri\":\"" + uri + "\"}}")
        .expect(201);
    try (var host = new StoredMessages(peer, vhost)) {
      host.channel.exchangeDeclare("md", "topic", true);
      host.declare("news", Map.of());
      host.channel.queueBind("news", "md", "wanted");
      host.channel.queueBind("news", "md", "unwanted");
      awaitMesh(peer);
      host.channel.queueUnbind("news", "md", "unwanted");
      awaitMesh(peer);
    }
    peer.kill();
    peer.wipe();
  }

  private static void awaitMesh(WarrenProcess peer) {
    eventually(
        () -> assertThat(peer.api().read("/api/health/checks/mesh").path("links")).hasSize(1));
  }

  private static void takeATurn(WarrenProcess node, String queue) throws Exception {
    try (Connection connection = node.connect()) {
      connection.createChannel().queueDeclare(queue, true, false, false, Map.of());
    }
  }

  /** To a queue in another shard. */
  private static void sendADeadLetter(StoredMessages host) throws Exception {
    Channel channel = host.channel;
    host.declare("dead", Map.of());
    // In a cluster, the answer to a purge is stored too.
    Messages.send(channel, "dead", "purged");
    channel.queuePurge("dead");
    Messages.send(channel, "dying", "dead letter");
    channel.basicReject(channel.basicGet("dying", false).getEnvelope().getDeliveryTag(), false);
    Messages.awaitReady(channel, "dead", 1);
  }

  private static void moveTheStream(StoredMessages host) {
    host.definitions.put(
        "policies/@/alone",
        "{'pattern':'^people$','definition':{'ha-mode':'exactly','ha-params':1}}");
    eventually(
        () -> assertThat(host.definitions.read("queues/@/people").path("members")).hasSize(1));
  }

  /** Nothing shows when a shard has forgotten old ids, which it does every second. */
  private static void awaitSweep() throws InterruptedException {
    Thread.sleep(2_000);
  }
}
