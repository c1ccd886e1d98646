package dev.warren.broker;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.User;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClientLimits;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.node.SingleNode;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A test with a whole broker in this process, whose topology it can change under open sessions. */
@Timeout(value = 2, unit = MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class LiveBroker {
  protected Broker broker;

  private final ScheduledExecutorService loop = Executors.newSingleThreadScheduledExecutor();
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final List<LocalClient> clients = new ArrayList<>();
  private Path directory;

  @BeforeEach
  final void open(@TempDir Path temporary) throws IOException {
    directory = temporary;
    var limits = new ClientLimits(1 << 20, 600_000, QueueType.CLASSIC);
    broker =
        Broker.open(
            new BrokerOptions("test", directory, 1, limits, 0, Long.MAX_VALUE),
            this::runtime,
            failures::add);
  }

  protected NodeRuntime runtime(NodeResources resources) throws IOException {
    return new SingleNode(resources);
  }

  @AfterEach
  final void close() throws IOException {
    stop();
    loop.shutdown();
  }

  protected final void restart() throws IOException {
    stop();
    open(directory);
  }

  private void stop() throws IOException {
    clients.forEach(LocalClient::close);
    clients.clear();
    broker.close();
    assertThat(failures).as("what would have stopped the node").isEmpty();
  }

  /** Makes a virtual host, and a user who may do anything there. */
  protected final void admit(String user, String vhost) {
    commit(
        new Change.PutUser(user(user, FieldTable.EMPTY)),
        new Change.PutVhost(VhostDefinition.named(vhost)),
        new Change.PutPermission(new Permission(vhost, user, ".*", ".*", ".*")));
  }

  protected static User user(String name, FieldTable limits) {
    return new User(name, PasswordHash.NONE, List.of(), limits);
  }

  protected final void declare(String vhost, String queue, FieldTable arguments) {
    QueueType type = Declarations.typeOf(arguments, true, QueueType.CLASSIC);
    var definition =
        new QueueDefinition(
            QueueDefinition.newId(),
            vhost,
            queue,
            QueueDefinition.Role.ORDINARY,
            type,
            true,
            false,
            null,
            arguments,
            "");
    commit(new Change.AddQueue(broker.services().shards().place(definition)));
  }

  protected final void commit(Change... changes) {
    broker.topologyLog().commit(List.of(changes)).join();
  }

  protected final LocalClient connect(String user, String vhost) {
    var client = new LocalClient(broker, user, vhost, loop);
    clients.add(client);
    return client;
  }
}
