package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.node.NodeServices;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.standby.Progress;
import dev.warren.broker.standby.Site;
import dev.warren.broker.standby.SiteConnection;
import dev.warren.broker.standby.Standby;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Two simulated nodes, of which the second stands by for the first, and a slow line between them.
 */
final class SimulatedSites implements Closeable {
  private static final long STEP_MS = 10;

  /** A node with the thread that follows or leads. A crash loses that thread's tasks. */
  static final class End {
    final SimulatedNode node;
    Standby standby;
    private Deque<Runnable> tasks;

    End(SimulatedNode node) {
      this.node = node;
      start();
    }

    private void start() {
      tasks = new ArrayDeque<>();
      TopologyLog log =
          changes -> {
            node.topology.apply(changes);
            return CompletableFuture.completedFuture(null);
          };
      standby =
          new Standby(
              new Site(
                  node.topology,
                  log,
                  node,
                  alone(),
                  () -> Instant.ofEpochMilli(node.nowMs),
                  tasks::add),
              () -> 0);
    }

    private Nodes alone() {
      NodeServices services = new NodeServices();
      InvocationHandler handler =
          (proxy, method, arguments) ->
              switch (method.getName()) {
                case "self" -> "node";
                case "hasMajority" -> true;
                case "holders" -> List.of("node");
                case "all" -> List.of(new Nodes.Status("node", "", true, false, false, null));
                case "scrubbed" ->
                    List.of(node.scrubbed(SimulatedNode.HOME), node.scrubbed(SimulatedNode.AWAY));
                case "call" -> services.call((String) arguments[1], (byte[]) arguments[2]);
                case "serve" -> {
                  @SuppressWarnings("unchecked")
                  var answer = (Function<byte[], CompletableFuture<byte[]>>) arguments[1];
                  services.serve((String) arguments[0], answer);
                  yield null;
                }
                default -> throw new UnsupportedOperationException(method.getName());
              };
      return (Nodes)
          Proxy.newProxyInstance(
              Nodes.class.getClassLoader(), new Class<?>[] {Nodes.class}, handler);
    }

    private void runTasks() {
      for (Runnable task; (task = tasks.poll()) != null; ) {
        task.run();
      }
    }

    Progress progress() {
      return standby.status().worst();
    }
  }

  private record Packet(long dueMs, SiteConnection to, Octets bytes) {}

  final End first;
  final End second;

  /** If set, the first site runs only this shard. */
  String onlyShard;

  private final Random random;
  private final Deque<Packet> line = new ArrayDeque<>();
  private SiteConnection[] connections = {};

  SimulatedSites(Path directory, Random random) throws IOException {
    this.random = random;
    first = new End(new SimulatedNode(directory.resolve("first"), SimulatedNode.ROOMY));
    second = new End(new SimulatedNode(directory.resolve("second"), SimulatedNode.ROOMY));
    await(second.standby.configure("second", true));
  }

  void connect() {
    cut();
    SiteConnection[] pair = new SiteConnection[2];
    long delayMs = STEP_MS * random.nextInt(6);
    pair[0] = first.standby.connect(transport(pair, 1, delayMs), false);
    pair[1] = second.standby.connect(transport(pair, 0, delayMs), true);
    connections = pair;
  }

  private SiteConnection.Transport transport(SiteConnection[] pair, int to, long delayMs) {
    return new SiteConnection.Transport() {
      @Override
      public void send(ByteBuf message) {
        if (connections == pair) {
          line.add(
              new Packet(
                  first.node.nowMs + delayMs,
                  pair[to],
                  Octets.copyOf(message, 0, message.writerIndex())));
        }
        message.release();
      }

      @Override
      public void close(String reason) {
        pair[to].closed(reason);
      }
    };
  }

  void cut() {
    Arrays.stream(connections).forEach(connection -> connection.closed("cut"));
    connections = new SiteConnection[0];
    line.clear();
  }

  /** Kills a node or cuts its power, and starts it again. */
  void crash(End end, boolean powerCut) throws IOException {
    cut();
    if (powerCut) {
      end.node.cutPower(random);
    } else {
      end.node.kill();
    }
    end.node.start();
    end.start();
  }

  /** Lets a little time pass, in which each thread gets a few turns. */
  void step() {
    while (!line.isEmpty() && line.getFirst().dueMs <= first.node.nowMs) {
      Packet packet = line.remove();
      packet.to.receive(packet.bytes, true);
    }
    for (End end : List.of(first, second)) {
      end.node.nowMs += STEP_MS;
      end.runTasks();
      end.standby.tick();
      for (int turns = random.nextInt(16); turns > 0; turns--) {
        if (end == first && onlyShard != null) {
          end.node.runAlone(onlyShard);
        } else {
          end.node.runOne(random);
        }
      }
      end.runTasks();
    }
  }

  void runUntil(BooleanSupplier reached) {
    for (int steps = 0; !reached.getAsBoolean(); steps++) {
      assertThat(steps)
          .as(() -> first.standby.status() + " " + second.standby.status())
          .isLessThan(3_000);
      step();
    }
  }

  void await(CompletableFuture<Void> work) {
    runUntil(work::isDone);
    work.join();
  }

  /** Runs until this standby has all that the primary has now. */
  void catchUp(End standby) {
    long nowMs = standby.node.nowMs;
    runUntil(
        () ->
            standby.node.topology.role().isStandby()
                && standby.progress().state() == Progress.State.FOLLOWING
                && standby.node.nowMs - standby.progress().lagMs() > nowMs);
  }

  @Override
  public void close() throws IOException {
    first.node.close();
    second.node.close();
  }
}
