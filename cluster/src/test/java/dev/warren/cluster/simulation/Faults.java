package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.SECOND;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.cluster.raft.Replica;
import java.util.List;
import java.util.stream.Stream;

/** What goes wrong. Each seed has its own choice of kinds, and its own rate. */
final class Faults {
  private enum Kind {
    SLOW_LINK,
    CUT_ONE_WAY,
    CUT_PAIR,
    ISOLATE,
    RESET,
    REFUSE,
    REFUSE_UNNOTICED,
    FREEZE,
    FREEZE_AND_WAKE_ALONE,
    FREEZE_AND_REFUSE,
    KILL,
    KILL_IN_A_SYNC,
    KILL_ALL,
    DAMAGE,
    WIPE,
    FILL_DISK,
    DRAIN,
    MOVE_QUEUE
  }

  private final Simulation simulation;
  private final Scheduler scheduler;
  private final SimulatedNetwork network;
  private final List<Node> nodes;
  private final List<Kind> kinds;
  private final long usualGapNs;
  private final long endNs;

  /** Only one node loses synced data, since no promise holds once a majority has. */
  private final Node unlucky;

  private int wipes;

  /** Begins at once. All has healed after this long. */
  Faults(Simulation simulation, long forNs) {
    this.simulation = simulation;
    scheduler = simulation.scheduler;
    network = simulation.network;
    nodes = simulation.nodes;
    endNs = scheduler.nowNs() + forNs;
    Kind certain = anyOf(List.of(Kind.values()));
    kinds = Stream.of(Kind.values()).filter(kind -> kind == certain || scheduler.oneIn(3)).toList();
    usualGapNs = scheduler.between(200 * MS, 2 * SECOND);
    unlucky = anyOf(nodes);
    scheduleNext();
    scheduler.after(forNs, this::heal);
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(scheduler.random.nextInt(choices.size()));
  }

  private void scheduleNext() {
    long gapNs = scheduler.between(usualGapNs / 20, 4 * usualGapNs);
    if (scheduler.nowNs() + gapNs < endNs) {
      scheduler.after(
          gapNs,
          () -> {
            strike(anyOf(kinds));
            scheduleNext();
          });
    }
  }

  private void strike(Kind kind) {
    Node node = kind == Kind.DAMAGE || kind == Kind.WIPE ? unlucky : victim();
    List<Node> others = nodes.stream().filter(each -> each != node).toList();
    Node other = anyOf(others);
    long forNs = Math.min(durationNs(), endNs - scheduler.nowNs());
    long untilNs = scheduler.nowNs() + forNs;
    simulation.log.say("%s %s (%s) for %d ms".formatted(kind, node.name, other.name, forNs / MS));
    switch (kind) {
      case SLOW_LINK -> network.route(node.name, other.name).slowUntilNs = untilNs;
      case CUT_ONE_WAY -> network.route(node.name, other.name).cutUntilNs = untilNs;
      case CUT_PAIR -> cut(node, other, untilNs);
      case ISOLATE -> others.forEach(each -> cut(node, each, untilNs));
      case RESET -> network.reset(node.name, other.name, 2);
      case REFUSE -> others.forEach(each -> refuse(node, each, untilNs));
      case REFUSE_UNNOTICED -> {
        // The others take it for dead, while it runs on and believes its links to be open.
        for (Node each : others) {
          network.route(each.name, node.name).refusingUntilNs = untilNs;
          network.resetAt(each.name, node.name);
        }
      }
      case FREEZE -> node.freeze(forNs);
      case FREEZE_AND_WAKE_ALONE -> {
        node.freeze(forNs);
        others.forEach(each -> cut(node, each, untilNs + 500 * MS));
      }
      case FREEZE_AND_REFUSE -> {
        // It wakes within its lease, after the others have taken it for dead.
        node.freeze(scheduler.between(50 * MS, 700 * MS));
        others.forEach(each -> refuse(node, each, untilNs));
      }
      case KILL -> restart(node, forNs);
      case KILL_IN_A_SYNC -> {
        node.killAfterSyncs((int) scheduler.between(1, 60) - 1);
        scheduler.after(forNs, node::start);
      }
      case KILL_ALL -> nodes.forEach(each -> restart(each, scheduler.between(MS, SECOND)));
      case DAMAGE -> {
        restart(node, forNs);
        Node.unchecked(
            () -> Corruption.strike(node.data(), node.keys(), scheduler, simulation.log));
      }
      case WIPE -> wipe(node, forNs);
      case FILL_DISK -> node.fillDiskUntil(Math.min(endNs, untilNs + 4 * forNs));
      case DRAIN -> {
        setDraining(node, true);
        scheduler.after(forNs, () -> setDraining(node, false));
      }
      case MOVE_QUEUE -> moveQueue(node);
    }
  }

  private long durationNs() {
    return scheduler.between(scheduler.oneIn(2) ? 5 * MS : SECOND, 6 * SECOND);
  }

  /** Mostly a leader, since that is where faults matter. */
  private Node victim() {
    List<Node> leaders =
        nodes.stream()
            .flatMap(
                node -> node.replicas().values().stream().filter(Replica::isLeader).map(r -> node))
            .toList();
    return anyOf(leaders.isEmpty() || scheduler.oneIn(3) ? nodes : leaders);
  }

  private void cut(Node one, Node other, long untilNs) {
    network.cut(one.name, other.name, untilNs);
  }

  /** As a firewall that rejects connections to a node which runs. */
  private void refuse(Node node, Node caller, long untilNs) {
    network.route(caller.name, node.name).refusingUntilNs = untilNs;
    network.reset(caller.name, node.name, 1);
  }

  private void restart(Node node, long afterNs) {
    node.kill(scheduler.oneIn(2));
    scheduler.after(afterNs, node::start);
  }

  private void wipe(Node node, long afterNs) {
    if (wipes++ == 0) {
      restart(node, afterNs);
      node.wipe("second");
    }
  }

  private static void setDraining(Node node, boolean draining) {
    if (node.serves()) {
      node.runtime().nodes().setDraining(draining);
    }
  }

  private void moveQueue(Node node) {
    Queue queue = node.serves() ? node.topology().queue(anyOf(Simulation.QUEUE_IDS)) : null;
    String target = simulation.anyShard();
    if (queue != null && !queue.concerns(target)) {
      simulation.model.moved(queue.id());
      simulation.commit(
          node, List.of(new Change.MoveQueue(queue.id(), queue.definition().shard(), target)));
    }
  }

  private void heal() {
    simulation.log.say("the faults end");
    for (Node node : nodes) {
      node.killAfterSyncs(-1);
      node.start();
    }
  }
}
