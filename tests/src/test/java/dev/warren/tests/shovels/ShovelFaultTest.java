package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.shovels.TestShovel.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Connection;
import dev.warren.tests.faults.CheckedConsumer;
import dev.warren.tests.faults.Checker;
import dev.warren.tests.faults.NumberedPublisher;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One shovel pushes and another pulls, between the same two sites and through the same faults. */
@WarrenOnly
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ShovelFaultTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final List<String> QUEUES = List.of("pushed", "pulled");
  private static final String PUSH =
      "'src-uri': '%s', 'src-queue': 'pushed', 'dest-uri': %s, 'dest-queue': 'pushed',"
          + " 'reconnect-delay': 1";

  /** To an exchange, whose numbers another shard may keep than the queue's. */
  private static final String PULL =
      "'src-uri': %s, 'src-queue': 'pulled', 'dest-uri': '%s', 'dest-exchange': 'amq.direct',"
          + " 'dest-exchange-key': 'pulled', 'reconnect-delay': 1";

  /** That a link is cut must not count against its messages. */
  private static final Map<String, Object> LIMITED =
      Map.of("x-queue-type", "quorum", "x-delivery-limit", 0);

  private final List<Checker> checkers = List.of(new Checker(), new Checker());

  @Test
  void eachMessageCrossesOnceAndInOrder(WarrenProcess east, WarrenProcess west) throws Exception {
    east.launch();
    west.start();
    assertThat(east.awaitPortOrExit()).isTrue();
    declare(east, west);
    try (var toWest = new Proxy(west.port());
        var toEast = new Proxy(east.port())) {
      List<Proxy> lines = List.of(toWest, toEast);
      // With a delay, there is always something under way when a fault strikes.
      lines.forEach(line -> line.delay(Duration.ofMillis(25)));
      var push = new TestShovel(east.api(), "push").define(PUSH, LOCAL, through(toWest));
      var pull = new TestShovel(west.api(), "pull").define(PULL, through(toEast), LOCAL);
      try (var publisher = NumberedPublisher.start(east.broker(), "amq.fanout", "", checkers)) {
        for (int cut = 0; cut < 10; cut++) {
          awaitArrivals(west);
          lines.forEach(Proxy::cut);
        }
        for (boolean requests : List.of(true, false)) {
          awaitArrivals(west);
          lines.forEach(line -> line.swallow(requests, true));
          push.awaitError("retrying", "");
          pull.awaitError("retrying", "");
          lines.forEach(line -> line.swallow(false, false));
        }
        for (WarrenProcess victim : List.of(west, east)) {
          awaitArrivals(west);
          victim.kill();
          victim.start();
        }
        publisher.awaitProgress();
      }
      check(east, west);
      assertThat(east.output() + west.output())
          .contains("is running")
          .doesNotContain("guest:guest");
    }
  }

  @Test
  void twoClustersEachLoseTheNodeThatRunsTheirShovel() throws Exception {
    WarrenCluster east = CLUSTERS.of(3).start();
    WarrenCluster west = CLUSTERS.of(3).start();
    declare(east.node(1), west.node(1));
    var push = new TestShovel(east.node(1).api(), "push").define(PUSH, LOCAL, everyNode(west));
    var pull = new TestShovel(west.node(1).api(), "pull").define(PULL, everyNode(east), LOCAL);
    WarrenProcess eastVictim = runnerOf(push, east);
    WarrenProcess westVictim = runnerOf(pull, west);
    WarrenProcess eastSurvivor = east.node(eastVictim.equals(east.node(1)) ? 2 : 1);
    WarrenProcess westSurvivor = west.node(westVictim.equals(west.node(1)) ? 2 : 1);
    assertThat(startsOf("push", east)).isOne();

    try (var publisher =
        NumberedPublisher.start(eastSurvivor.broker(), "amq.fanout", "", checkers, 0.5)) {
      for (WarrenProcess victim : List.of(eastVictim, westVictim)) {
        awaitArrivals(westSurvivor);
        victim.kill();
        publisher.awaitProgress();
      }
      awaitArrivals(westSurvivor);
    }
    check(eastSurvivor, westSurvivor);
    assertThat(startsOf("push", east)).isEqualTo(2);

    var moved = new TestShovel(eastSurvivor.api(), "push");
    WarrenProcess last = runnerOf(moved, east);
    east.nodes().stream().filter(n -> n.isAlive() && !n.equals(last)).forEach(WarrenProcess::kill);
    new TestShovel(last.api(), "push").awaitError("retrying", "does not reach a majority");
  }

  private static String through(Proxy proxy) {
    return "'" + TestShovel.uri(proxy.port()) + "?heartbeat=1&connection_timeout=3000'";
  }

  private static String everyNode(WarrenCluster cluster) {
    return cluster.nodes().stream()
        .map(node -> "'" + TestShovel.uri(node.port()) + "'")
        .collect(Collectors.joining(", ", "[", "]"));
  }

  private static WarrenProcess runnerOf(TestShovel shovel, WarrenCluster cluster) {
    JsonNode running =
        eventually()
            .atMost(Duration.ofMinutes(1))
            .until(shovel::status, status -> status.path("state").asText().equals("running"));
    return cluster.node(Integer.parseInt(running.path("node").asText().replaceAll("\\D", "")));
  }

  /** How many nodes have ever run it. */
  private static int startsOf(String shovel, WarrenCluster cluster) throws Exception {
    int starts = 0;
    for (WarrenProcess node : cluster.nodes()) {
      starts += node.output().contains("'" + shovel + "' in vhost '/' is running") ? 1 : 0;
    }
    return starts;
  }

  private static void declare(WarrenProcess east, WarrenProcess west) throws Exception {
    for (WarrenProcess site : List.of(east, west)) {
      try (Connection connection = site.connect()) {
        var channel = connection.createChannel();
        for (String queue : QUEUES) {
          channel.queueDeclare(queue, true, false, false, LIMITED);
          channel.queueBind(queue, site.equals(east) ? "amq.fanout" : "amq.direct", queue);
        }
      }
    }
  }

  private static void awaitArrivals(WarrenProcess west) throws Exception {
    try (Connection connection = west.connect()) {
      var channel = connection.createChannel();
      for (String queue : QUEUES) {
        long before = channel.messageCount(queue);
        eventually()
            .alias("more are " + queue)
            .atMost(Duration.ofMinutes(1))
            .until(() -> channel.messageCount(queue) > before + 20);
      }
    }
  }

  private void check(WarrenProcess east, WarrenProcess west) throws Exception {
    for (int i = 0; i < QUEUES.size(); i++) {
      String queue = QUEUES.get(i);
      Checker checker = checkers.get(i);
      eventually()
          .atMost(Duration.ofMinutes(1))
          .until(() -> east.api().read("/api/queues/%2F/" + queue).path("messages").asInt(1) == 0);
      eventually(
          () -> {
            CheckedConsumer.audit(west.broker(), queue, checker);
            assertThat(checker.faults()).as(queue).isEqualTo(Checker.Faults.NONE);
          });
      assertThat(checker.confirmedCount()).isGreaterThan(400);
    }
  }
}
