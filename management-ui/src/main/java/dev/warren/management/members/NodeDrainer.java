package dev.warren.management.members;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Drains and revives nodes. A node drains only once another has said that it serves, and never says
 * so while its own drain is undecided. So simultaneous drains cannot rely on each other's node.
 */
final class NodeDrainer {
  enum Command {
    DRAIN,
    FORCE,
    REVIVE
  }

  private static final String COMMAND = "drain";
  private static final String IS_SERVING = "serving";
  private static final long ANSWER_MS = 2_000;

  private final Nodes nodes;

  /** Whether the latest drain of this node went ahead. */
  private CompletableFuture<Boolean> decision = completedFuture(false);

  NodeDrainer(Nodes nodes) {
    this.nodes = nodes;
    nodes.serve(
        COMMAND,
        command ->
            execute(Command.valueOf(new String(command, UTF_8))).thenApply(NodeDrainer::encode));
    nodes.serve(
        IS_SERVING, asker -> isServing(new String(asker, UTF_8)).thenApply(NodeDrainer::encode));
  }

  /** Completes with false if the node refuses, because it is the last that serves. */
  CompletableFuture<Boolean> send(String node, Command command) {
    return nodes.call(node, COMMAND, command.name().getBytes(UTF_8)).thenApply(NodeDrainer::decode);
  }

  private synchronized CompletableFuture<Boolean> execute(Command command) {
    if (command != Command.DRAIN || nodes.isDraining()) {
      nodes.setDraining(command != Command.REVIVE);
      return completedFuture(true);
    } else if (decision.isDone()) {
      byte[] self = nodes.self().getBytes(UTF_8);
      decision =
          ClusterCalls.fromOthers(
                  nodes,
                  ANSWER_MS,
                  node ->
                      nodes
                          .call(node, IS_SERVING, self)
                          .thenApply(answer -> List.of(decode(answer))))
              .thenApply(
                  serving -> {
                    if (serving.contains(true)) {
                      nodes.setDraining(true);
                    }
                    return serving.contains(true);
                  });
    }
    return decision;
  }

  /**
   * Answers a node that wants to drain. Of two undecided nodes only the first by name waits for the
   * other, so one of them drains.
   */
  private synchronized CompletableFuture<Boolean> isServing(String asker) {
    if (decision.isDone()) {
      return completedFuture(!nodes.isDraining() && nodes.hasMajority());
    }
    return asker.compareTo(nodes.self()) < 0
        ? decision.thenCompose(decided -> isServing(asker))
        : completedFuture(false);
  }

  private static byte[] encode(boolean yes) {
    return new byte[] {(byte) (yes ? 1 : 0)};
  }

  private static boolean decode(byte[] answer) {
    return answer[0] != 0;
  }
}
