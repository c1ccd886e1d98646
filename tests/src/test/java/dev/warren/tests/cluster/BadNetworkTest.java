package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test begins with n1 leading all queues. */
@WarrenOnly
class BadNetworkTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static final int MEBIBYTE = 1 << 20;

  private static WarrenCluster cluster;
  private final List<Connection> connections = new ArrayList<>();

  @BeforeAll
  static void form() throws Exception {
    cluster = CLUSTERS.sharedOf(3);
    cluster.nodes().forEach(node -> node.withJavaOptions("-Xmx96m"));
    try (Connection connection = cluster.start().node(1).connect()) {
      connection.createChannel().queueDeclare("first", true, false, false, null);
    }
  }

  @BeforeEach
  void lead() {
    cluster.leadFrom(cluster.node(1), "first");
  }

  @AfterEach
  void heal() {
    cluster.heal();
    connections.forEach(connection -> connection.abort(1_000));
  }

  private Channel on(int node) throws Exception {
    Connection connection = cluster.node(node).connect();
    connections.add(connection);
    return connection.createChannel();
  }

  @Test
  void aNodeThatIsRejectedForAMomentKeepsItsQueuesAndWhatItsClientsHold() throws Exception {
    Channel owner = on(3);
    owner.queueDeclare("own", false, true, false, null);
    owner.queueDeclare("held", true, false, false, null);
    Messages.send(owner, "own", "still here");
    Messages.send(owner, "held", "one");
    Inbox inbox = Inbox.manualAck(owner, "held");
    inbox.next();
    List<Proxy> around =
        Stream.of(true, false)
            .flatMap(outgoing -> cluster.proxiesOf(cluster.node(3), outgoing).stream())
            .toList();

    around.forEach(proxy -> proxy.reject(true));
    eventually()
        .pollDelay(Duration.ofMillis(300))
        .until(() -> cluster.node(1).output().contains("Lost the connection to node n3"));
    around.forEach(proxy -> proxy.reject(false));

    Messages.send(on(2), "own", "and reachable");
    Messages.send(owner, "held", "two");
    assertThat(inbox.nextBodies(1)).containsExactly("two");
    assertThat(Messages.drain(owner, "own")).containsExactly("still here", "and reachable");
  }

  @Test
  void twoNodesThatCannotReachEachOtherTalkThroughTheThird() throws Exception {
    Channel near = on(1);
    Channel far = on(2);
    near.queueDeclare("near", true, false, false, null);
    far.queueDeclare("far", false, false, false, null);

    cluster.separate(cluster.node(1), cluster.node(2));

    Messages.send(far, "near", "there");
    Messages.send(near, "far", "back");
    assertThat(Messages.drain(far, "near")).containsExactly("there");
    assertThat(Messages.drain(near, "far")).containsExactly("back");
  }

  @Test
  void aLeaderThatWasFrozenAndReplacedDeliversNothingThatIsAcknowledged() throws Exception {
    Channel stale = on(1);
    Channel other = on(2);
    stale.queueDeclare("frozen", true, false, false, null);
    Messages.send(stale, "frozen", "a", "b", "c", "d");
    stale.basicQos(1);
    Inbox inbox = Inbox.manualAck(stale, "frozen");
    long held = inbox.next().getEnvelope().getDeliveryTag();
    int logged = cluster.node(2).output().length();

    cluster.node(1).signal("STOP");
    try {
      // The node reads this when it wakes, and then has room for the next message.
      stale.basicAck(held, false);
      assertThat(Messages.drain(other, "frozen")).contains("b", "c", "d");
      Messages.send(other, "frozen", "new");
      assertThat(cluster.node(2).output().substring(logged))
          .doesNotContain("cannot reach a majority");
    } finally {
      cluster.node(1).signal("CONT");
    }

    assertThat(inbox.nextBodies(1)).containsExactly("new");
  }

  @Test
  void aSlowFollowerDoesNotPinTheLeadersLog() throws Exception {
    Channel channel = on(1);
    channel.queueDeclare("short", true, false, false, Map.of("x-max-length", 10));
    channel.confirmSelect();
    List<Proxy> slow = cluster.proxiesOf(cluster.node(3), false);
    slow.forEach(proxy -> proxy.throttle(MEBIBYTE));
    try {
      byte[] body = Messages.randomBytes(MEBIBYTE, 1);
      for (int i = 0; i < 500; i++) {
        channel.basicPublish("", "short", PERSISTENT, body);
      }
      channel.waitForConfirmsOrDie(PATIENCE.toMillis());

      // Two segments of log, which may lie in three, and the one being written.
      eventually(() -> assertThat(segmentsOf(cluster.node(1))).isLessThanOrEqualTo(4 + 1));
    } finally {
      slow.forEach(proxy -> proxy.throttle(0));
    }
  }

  /** Of the queues' group, and one of the topology's. */
  private static long segmentsOf(WarrenProcess node) throws IOException {
    try (Stream<Path> files = Files.walk(node.dataDirectory().resolve("cluster/groups"))) {
      return files.filter(file -> file.toString().endsWith(".cq4")).count();
    }
  }

  @Test
  void largeMessagesThroughASmallFollowerAreAllConfirmed() throws Exception {
    on(1).queueDeclare("large", true, false, false, Map.of("x-max-length", 1));
    byte[] body = Messages.randomBytes(16 * MEBIBYTE, 2);
    List<FutureTask<Boolean>> publishers = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Channel channel = on(2 + i % 2);
      channel.confirmSelect();
      var publisher =
          new FutureTask<>(
              () -> {
                for (int sent = 0; sent < 6; sent++) {
                  channel.basicPublish("", "large", PERSISTENT, body);
                }
                return channel.waitForConfirms(PATIENCE.toMillis());
              });
      publishers.add(publisher);
      new Thread(publisher).start();
    }
    for (FutureTask<Boolean> publisher : publishers) {
      assertThat(publisher.get()).isTrue();
    }
    assertThat(Arrays.mismatch(on(3).basicGet("large", true).getBody(), body)).isEqualTo(-1);
  }
}
