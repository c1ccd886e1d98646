package dev.warren.broker.shard;

import dev.warren.broker.port.ShardPort;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.TopologyListener;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The shards of this node. Each is started when its first queue needs it. */
public final class LocalShards implements ShardDirectory, TopologyListener {
  private final Path directory;
  private final int limit;
  private final Consumer<Throwable> onFailure;
  private final Map<String, ShardThread> running = new ConcurrentHashMap<>();
  private final Map<String, String> preferredByVhost = new ConcurrentHashMap<>();
  private final AtomicInteger nextChoice = new AtomicInteger();
  private @Nullable Surroundings node;

  /**
   * Starts nothing yet.
   *
   * @param limit how many shards new queues are spread over
   */
  public LocalShards(Path directory, int limit, Consumer<Throwable> onFailure) {
    this.directory = directory;
    this.limit = limit;
    this.onFailure = onFailure;
  }

  /** Recovers every stored shard. The topology must not change meanwhile. */
  public void recover(Surroundings surroundings) throws IOException {
    node = surroundings;
    Map<String, List<Queue>> queues = new HashMap<>();
    if (Files.isDirectory(directory)) {
      try (Stream<Path> stored = Files.list(directory)) {
        stored
            .filter(Files::isDirectory)
            .forEach(shard -> queues.put(shard.getFileName().toString(), new ArrayList<>()));
      }
    }
    for (Queue queue : surroundings.topology().queues()) {
      queues.computeIfAbsent(queue.definition().shard(), shard -> new ArrayList<>()).add(queue);
    }
    for (var shard : queues.entrySet()) {
      running.put(shard.getKey(), open(shard.getKey(), shard.getValue()));
    }
    surroundings.topology().listen(this);
    running.values().forEach(ShardThread::start);
  }

  private ShardThread open(String name, List<Queue> queues) throws IOException {
    return new ShardThread(
        name, directory.resolve(name), Objects.requireNonNull(node), queues, onFailure);
  }

  @Override
  public ShardPort port(String shard) {
    return Objects.requireNonNull(running.get(shard), shard).shard;
  }

  /**
   * A virtual host's queues stay together, which keeps fan-out cheap, until their shard is busy.
   */
  @Override
  public QueueDefinition place(QueueDefinition queue) {
    return queue.on(
        preferredByVhost.compute(
            queue.vhost(), (vhost, last) -> last == null || isBusy(last) ? another() : last));
  }

  private boolean isBusy(String shard) {
    ShardThread thread = running.get(shard);
    return thread != null && thread.isBusy();
  }

  private String another() {
    String choice;
    int tries = 0;
    do {
      choice = Integer.toString(Math.floorMod(nextChoice.getAndIncrement(), limit));
    } while (isBusy(choice) && ++tries < limit);
    return choice;
  }

  @Override
  public void queueDefined(Queue queue) {
    String name = queue.definition().shard();
    ShardThread thread = running.get(name);
    if (thread == null) {
      try {
        thread = open(name, List.of());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      running.put(name, thread);
      thread.start();
    }
    thread.shard.define(queue);
  }

  @Override
  public void queueRemoved(Queue queue) {
    Objects.requireNonNull(running.get(queue.definition().shard())).shard.forget(queue.id());
  }

  public void stop() {
    running.values().stream().map(ShardThread::stop).toList().forEach(CompletableFuture::join);
  }
}
