package dev.warren.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.client.ClientLimits;
import dev.warren.broker.definitions.Document;
import dev.warren.broker.definitions.Import;
import dev.warren.broker.policy.QueueType;
import dev.warren.broker.topology.Change;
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
            this::backbone,
            failures::add);
  }

  protected Backbone backbone(Ground ground) throws IOException {
    return new SingleNode(ground);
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

  /** Imports definitions that are written with single quotes. */
  protected final void define(String json) {
    Document document = Document.parse("test.json", json.replace('\'', '"').getBytes(UTF_8));
    Import.check(broker.topology(), QueueType.CLASSIC, List.of(document))
        .commit(broker.services())
        .join();
  }

  /** Makes a virtual host, and a user who may do anything there. */
  protected final void admit(String user, String vhost) {
    define(
        """
        {'users': [{'name': '%1$s'}], 'vhosts': [{'name': '%2$s'}],
         'permissions': [
           {'user': '%1$s', 'vhost': '%2$s', 'configure': '.*', 'write': '.*', 'read': '.*'}]}
        """
            .formatted(user, vhost));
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
