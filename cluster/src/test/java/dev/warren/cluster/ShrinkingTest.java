package dev.warren.cluster;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 3, unit = MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class ShrinkingTest {
  private static final List<String> NODES = List.of("n1", "n2", "n3");

  @TempDir Path directory;
  private final Map<String, InetSocketAddress> addresses = new HashMap<>();
  private final Map<String, LiveNode> running = new ConcurrentHashMap<>();
  private LiveNode first;

  /** Below the ports that the system gives to connections, one of which could take it. */
  private int freePort() {
    for (int port = 8_200 + 100 * addresses.size(); ; port++) {
      try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException taken) {
        // Something else listens there.
      }
    }
  }

  @BeforeEach
  void form() throws Exception {
    for (String node : NODES) {
      addresses.put(node, InetSocketAddress.createUnresolved("127.0.0.1", freePort()));
    }
    List<Future<LiveNode>> starting = NODES.stream().map(this::startEmpty).toList();
    first = starting.get(0).get();
    first
        .broker
        .topologyLog()
        .commit(
            List.of(
                new Change.PutVhost(VhostDefinition.named("/")),
                new Change.PutUser(
                    new User(
                        LiveNode.USER,
                        PasswordHash.ofWellKnown("any"),
                        List.of(),
                        FieldTable.EMPTY)),
                new Change.PutPermission(new Permission("/", LiveNode.USER, ".*", ".*", ".*")),
                new Change.Seeded()))
        .join();
    for (Future<LiveNode> node : starting) {
      node.get().connect();
    }
  }

  @AfterEach
  void stop() throws IOException {
    for (LiveNode node : running.values()) {
      node.stop();
    }
  }

  private Future<LiveNode> startEmpty(String name) {
    var options = new ClusterOptions(name, addresses, "only-the-nodes-of-this-test-know-this");
    var start =
        new FutureTask<>(
            () -> {
              var node = new LiveNode(options, Files.createTempDirectory(directory, name));
              running.put(name, node);
              return node;
            });
    new Thread(start).start();
    return start;
  }

  private void remove(String name) throws Exception {
    first.broker.nodes().remove(name).get();
    assertThat(running.get(name).failure.get()).hasMessageContaining("removed from its cluster");
    running.remove(name).stop();
  }

  @Test
  void aClusterShrinksToOneNodeWithAllItsMessagesAndGrowsAgain() throws Exception {
    // Empty nodes come first, so each node has one queue to itself.
    List<String> queues = List.of("1a", "1b", "1c", "3a", "3b", "3c");
    for (String queue : queues) {
      first.declare(queue, queue.startsWith("1") ? 1 : 3);
      first.send(queue, "of three");
    }

    LiveNode third = running.get("n3");
    third.broker.nodes().setDraining(true);
    assertThat(third.clientClosed.get()).contains("node n3 is drained for maintenance");
    remove("n3");
    queues.forEach(queue -> first.send(queue, "of two"));
    remove("n2");
    for (String queue : queues) {
      first.send(queue, "of one");
      assertThat(first.drain(queue)).containsExactly("of three", "of two", "of one");
    }

    // It has less than half as many queues as n1, so this goes to the group that its former self
    // had alone.
    LiveNode again = startEmpty("n3").get();
    again.connect();
    again.declare("more", 1);
    again.declare("anew", 1);
    assertThat(again.broker.topology().vhost("/").queue("anew").definition().shard())
        .isEqualTo("+n3");
    first.send("anew", "welcome");
    assertThat(again.drain("anew")).containsExactly("welcome");
    assertThat(first.failure).isNotDone();
  }
}
