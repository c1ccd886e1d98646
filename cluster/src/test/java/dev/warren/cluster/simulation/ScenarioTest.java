package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.cluster.raft.Replica;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Single faults, and how long they may hold a cluster up by its simulated clock. */
class ScenarioTest {
  private static final int SEEDS = 4;

  private static void play(Consumer<Simulation> script) throws IOException {
    for (long seed = 0; seed < SEEDS; seed++) {
      Simulation.run(seed, 3, SimulationTest.newDirectory(), script);
    }
  }

  @Test
  void anIdleClusterSendsNothingForItsGroups() throws IOException {
    play(
        cluster -> {
          rest(cluster);
          List<Integer> before = cluster.nodes.stream().map(Node::raftFrames).toList();
          cluster.runFor(30 * SECOND);
          assertThat(cluster.nodes).map(Node::raftFrames).isEqualTo(before);
          assertThat(cluster.nodes).allMatch(node -> node.runtime().blockReason() == null);
        });
  }

  @Test
  void aLeaderThatFreezesInAnIdleClusterIsReplaced() throws IOException {
    play(
        cluster -> {
          rest(cluster);
          Node frozen = leader(cluster);
          frozen.freeze(5 * SECOND);
          cluster.runFor(2_100 * MS);
          assertThat(leadersKnownTo(others(cluster, frozen)))
              .allMatch(leader -> leader != null && !leader.node().equals(frozen.name));
        });
  }

  @Test
  void aLeaderStaysWhenItsPredecessorDies() throws IOException {
    play(
        cluster -> {
          Node predecessor = leader(cluster);
          predecessor.runtime().nodes().setDraining(true);
          cluster.runFor(3 * SECOND);
          List<Replica.Leader> before = leadersKnownTo(others(cluster, predecessor));
          assertThat(before).noneMatch(leader -> leader.node().equals(predecessor.name));

          predecessor.kill(false);
          cluster.runFor(3 * SECOND);

          assertThat(leadersKnownTo(others(cluster, predecessor))).isEqualTo(before);
          predecessor.start();
        });
  }

  @Test
  void everyClientIsServedWithinFiveSecondsOfACutBetweenTwoNodes() throws IOException {
    play(
        cluster -> {
          Node one = leader(cluster);
          cluster.network.cut(
              one.name, others(cluster, one).get(0).name, cluster.scheduler.nowNs() + 8 * SECOND);
          cluster.runFor(4_500 * MS);
          assertServedWithin(cluster, cluster.nodes, 500 * MS);
          cluster.runFor(3 * SECOND);
        });
  }

  @Test
  void aFrozenNodeBlocksNoPublisherElsewhere() throws IOException {
    play(
        cluster -> {
          Node frozen = leader(cluster);
          frozen.freeze(8 * SECOND);
          for (int look = 0; look < 70; look++) {
            cluster.runFor(100 * MS);
            assertThat(others(cluster, frozen))
                .allMatch(node -> node.runtime().blockReason() == null);
          }
          assertServedWithin(cluster, others(cluster, frozen), 500 * MS);
        });
  }

  @Test
  void aNewcomerThatCannotBeReachedBlocksNobody() throws IOException {
    play(
        cluster -> {
          Node dead = cluster.nodes.get(2);
          dead.kill(false);
          cluster.runFor(5 * SECOND);
          cluster.nodes.get(0).admit("n4");
          for (int look = 0; look < 100; look++) {
            cluster.runFor(100 * MS);
            assertThat(others(cluster, dead))
                .allMatch(node -> node.runtime().blockReason() == null);
          }
          assertThat(cluster.nodes.get(0).runtime().nodes().all()).hasSize(4);
          dead.start();
        });
  }

  /**
   * The flood starts a checkpoint, whose commit needs a follower that lacks what it has dropped.
   */
  @Test
  void aCheckpointNeverWaitsForItself() throws IOException {
    play(
        cluster -> {
          Node leader = leader(cluster);
          Node lagging = others(cluster, leader).get(0);
          Node current = others(cluster, leader).get(1);
          lagging.kill(false);
          cluster.runFor(6 * SECOND);
          cluster.stopPublishing();
          cluster.runFor(150 * MS);

          current.kill(false);
          lagging.start();
          leader.client().flood(200);

          assertServedWithin(cluster, List.of(leader), 15 * SECOND);
          current.start();
        });
  }

  private static void assertServedWithin(Simulation cluster, List<Node> nodes, long limitNs) {
    List<Integer> before = nodes.stream().map(node -> node.client().receipts()).toList();
    cluster.runFor(limitNs);
    for (int i = 0; i < nodes.size(); i++) {
      assertThat(nodes.get(i).client().receipts())
          .as(nodes.get(i).name)
          .isGreaterThan(before.get(i));
    }
  }

  private static void rest(Simulation cluster) {
    cluster.runFor(SECOND);
    cluster.stopPublishing();
    cluster.runFor(8 * SECOND);
  }

  /** Of the first queue. */
  private static Node leader(Simulation cluster) {
    String shard =
        cluster.nodes.get(0).topology().queue(Simulation.QUEUE_IDS.get(0)).definition().shard();
    return cluster.nodes.stream()
        .filter(node -> node.replicas().get(shard).isLeader())
        .findAny()
        .orElseThrow();
  }

  private static List<Node> others(Simulation cluster, Node one) {
    return cluster.nodes.stream().filter(node -> node != one).toList();
  }

  private static List<Replica.Leader> leadersKnownTo(List<Node> nodes) {
    return nodes.stream()
        .flatMap(node -> node.replicas().values().stream())
        .map(Replica::leader)
        .toList();
  }
}
