package dev.warren.launcher;

import dev.warren.broker.Broker;
import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.launcher.settings.Settings;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.storage.Blocks;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

/**
 * Loads the classes that a first start, a restart, a message and a command need, for bin/warren to
 * archive.
 */
@Command(name = "rehearse", hidden = true)
final class RehearseCommand implements Callable<Integer> {
  @Parameters(paramLabel = "SCRATCH_DIR")
  private Path scratch = Path.of("");

  @Override
  public Integer call() throws IOException {
    rehearse("alone");
    rehearse(
        "member",
        "node.name = n",
        "cluster.nodes.n = 127.0.0.1:0",
        "cluster.secret = " + UUID.randomUUID());
    return ExitCode.OK;
  }

  private void rehearse(String name, String... more) throws IOException {
    List<String> lines = new ArrayList<>(List.of(more));
    lines.add("listeners.tcp.1 = 127.0.0.1:0");
    lines.add("management.tcp.ip = 127.0.0.1");
    lines.add("management.tcp.port = 0");
    lines.add("prometheus.tcp.port = 0");
    String password = UUID.randomUUID().toString();
    lines.add("default_pass = " + password);
    Settings settings =
        Settings.read(Files.write(scratch.resolve(name + ".conf"), lines), Map.of());
    for (int start = 0; start < 2; start++) {
      try (Node node = Node.start(settings, scratch.resolve(name))) {
        useAQueue(node.broker());
        runCommands(node.broker(), password);
      }
    }
  }

  private static void runCommands(Broker broker, String password) {
    int port =
        broker.monitoring().listeners().stream()
            .filter(listener -> listener.protocol().equals("http"))
            .findAny()
            .orElseThrow()
            .port();
    String url = "--url=http://guest:" + password + "@127.0.0.1:" + port;
    for (String command : List.of("status", "queues", "ctl status")) {
      Warren.execute((command + " " + url).split(" "));
    }
  }

  private static void useAQueue(Broker broker) {
    var queue =
        broker
            .services()
            .shards()
            .place(
                QueueDefinition.builtIn(
                    "/", UUID.randomUUID().toString(), QueueDefinition.Role.ORDINARY, true, null));
    broker.topologyLog().commit(new Change.AddQueue(queue)).join();
    PublishBatch batch = new PublishBatch(0);
    Content content = new Content().properties(Unpooled.buffer().writeShort(0), 0, Short.BYTES);
    batch.add(
        new Blocks(),
        new Address("", Octets.of("")),
        content,
        0,
        FieldTable.EMPTY,
        new long[] {queue.id()});
    CompletableFuture<List<Event>> receipt = new CompletableFuture<>();
    broker
        .services()
        .shards()
        .port(queue.shard())
        .send(receipt::complete, List.of(new Request.Publish(1, batch, List.of(), true, null)));
    receipt.join();
  }
}
