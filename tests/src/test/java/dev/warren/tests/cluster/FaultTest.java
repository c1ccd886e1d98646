package dev.warren.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * For a long run, set {@code -Dfaults.rounds}, {@code -Dfaults.nodes} and {@code -Dfaults.seed}.
 */
@WarrenOnly
class FaultTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private enum Fault {
    KILL,
    PAUSE,
    PARTITION,
    LOSE_OUTGOING,
    LOSE_INCOMING,
    STOP,
    WIPE,
    KILL_ALL
  }

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS) // Each of its waits has a limit of its own.
  void nothingIsLostDoubledReorderedOrMadeUp() throws Exception {
    var random = new Random(Long.getLong("faults.seed", 1));
    WarrenCluster cluster = CLUSTERS.of(Integer.getInteger("faults.nodes", 3)).start();
    try (var traffic = new Traffic(cluster.nodes())) {
      for (int round = Integer.getInteger("faults.rounds", 1); round > 0; round--) {
        var faults = new ArrayList<>(List.of(Fault.values()));
        Collections.shuffle(faults, random);
        for (Fault fault : faults) {
          traffic.awaitProgress(cluster.nodes());
          WarrenProcess victim = cluster.nodes().get(random.nextInt(cluster.nodes().size()));
          System.out.println(Instant.now() + " " + fault + " " + cluster.nameOf(victim));
          inflict(fault, victim, cluster, traffic);
        }
      }
      traffic.finishAndCheck();
      System.out.println("Confirmed and checked in every queue: " + traffic.confirmed());
    }
  }

  private static void inflict(
      Fault fault, WarrenProcess victim, WarrenCluster cluster, Traffic traffic) throws Exception {
    List<WarrenProcess> survivors =
        cluster.nodes().stream().filter(node -> !node.equals(victim)).toList();
    List<Integer> before = connections(traffic, survivors);
    switch (fault) {
      case KILL, WIPE -> victim.kill();
      case STOP -> assertThat(victim.terminate()).isZero();
      case PAUSE -> victim.signal("STOP");
      case PARTITION, LOSE_OUTGOING, LOSE_INCOMING ->
          cluster.partition(
              List.of(victim), fault != Fault.LOSE_INCOMING, fault != Fault.LOSE_OUTGOING);
      case KILL_ALL -> {
        cluster.nodes().parallelStream().forEach(WarrenProcess::kill);
        cluster.start();
        return;
      }
    }
    traffic.awaitProgress(survivors);
    assertThat(connections(traffic, survivors))
        .as("connections of survivors' clients")
        .isEqualTo(before);
    cluster.heal();
    if (fault == Fault.WIPE) {
      victim.wipe();
    }
    if (victim.isAlive()) {
      victim.signal("CONT");
    } else {
      victim.start();
      cluster.awaitVotes(victim);
    }
  }

  private static List<Integer> connections(Traffic traffic, List<WarrenProcess> nodes) {
    return nodes.stream()
        .flatMap(
            node ->
                Stream.of(
                    traffic.publishers.get(node).connections(),
                    traffic.consumers.get(node).connections()))
        .toList();
  }
}
