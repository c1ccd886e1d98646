package dev.warren.broker.node;

import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.queues.request.ShardPort;
import dev.warren.queues.shard.Shard;
import dev.warren.queues.shard.ShardEnvironment;
import dev.warren.queues.shard.ShardThread;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import dev.warren.storage.Journal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the shards of this node that are not replicated. Each is started when its first queue needs
 * it.
 */
public final class LocalShards implements ShardDirectory, TopologyListener {
  /** The shard that takes a virtual host's new queues, and how many it has taken in a row. */
  private record Turn(String shard, int queues) {}

  private final Path directory;
  private final String prefix;
  private final int limit;
  private final Consumer<Throwable> onFailure;
  private final Map<String, ShardThread> running = new ConcurrentHashMap<>();
  private final Map<String, Turn> turnsByVhost = new ConcurrentHashMap<>();
  private final AtomicInteger nextChoice = new AtomicInteger();
  private @Nullable ShardEnvironment node;

  /**
   * Starts nothing yet.
   *
   * @param prefix what comes before the number in the name of each
   * @param limit how many shards new queues are spread over
   */
  public LocalShards(Path directory, String prefix, int limit, Consumer<Throwable> onFailure) {
    this.directory = directory;
    this.prefix = prefix;
    this.limit = limit;
    this.onFailure = onFailure;
  }

  /** A shard that was restored from a cluster's backup keeps its name, which may have a slash. */
  public static Path journalOf(Path shards, String name) {
    return shards.resolve(name.replace("%", "%25").replace("/", "%2F"));
  }

  public static String nameOf(Path journal) {
    return journal.getFileName().toString().replace("%2F", "/").replace("%25", "%");
  }

  /** Throws if a queue's journal has vanished, which would otherwise pass for an empty queue. */
  void checkPresent(Topology topology) {
    for (String shard :
        topology.queues().stream().map(q -> q.definition().shard()).distinct().toList()) {
      if (!Files.isDirectory(journalOf(directory, shard))) {
        throw new DamagedJournalException(
            journalOf(directory, shard), 0, "it is missing, and queues are kept there");
      }
    }
  }

  /** Recovers every stored shard. The topology must not change meanwhile. */
  public void recover(Topology topology, ShardEnvironment environment) throws IOException {
    node = environment;
    Map<String, List<Queue>> queues = new HashMap<>();
    Directories.list(directory).stream()
        .filter(Files::isDirectory)
        .forEach(shard -> queues.put(prefix + nameOf(shard), new ArrayList<>()));
    for (Queue queue : topology.queues()) {
      for (String shard : queue.definition().shards()) {
        if (shard.startsWith(prefix)) {
          queues.computeIfAbsent(shard, name -> new ArrayList<>()).add(queue);
        }
      }
    }
    for (var shard : queues.entrySet()) {
      running.put(shard.getKey(), open(shard.getKey(), shard.getValue()));
    }
    topology.listen(this);
    running.values().forEach(ShardThread::start);
  }

  private ShardThread open(String name, List<Queue> queues) throws IOException {
    ShardEnvironment environment = Objects.requireNonNull(node);
    Path journal = journalOf(directory, name.substring(prefix.length()));
    return new ShardThread(
        name,
        environment,
        onFailure,
        (options, wake) ->
            new Shard(
                name,
                Journal.open(journal, options),
                ShardSizes.DEFAULT,
                environment,
                queues,
                wake));
  }

  @Override
  public ShardPort port(String shard) {
    ShardThread thread = running.get(shard);
    // A restored letter may be for a transient queue of a node that was down. Any shard drops it.
    return thread != null ? thread : running.values().iterator().next();
  }

  /** Gives a virtual host's queues to the shards in turn, and passes over those that are busy. */
  @Override
  public QueueDefinition place(QueueDefinition queue) {
    return queue.on(turnsByVhost.compute(queue.vhost(), (vhost, last) -> after(last)).shard);
  }

  private Turn after(@Nullable Turn last) {
    return last == null || last.queues == QUEUES_PER_TURN || isBusy(last.shard)
        ? new Turn(another(), 1)
        : new Turn(last.shard, last.queues + 1);
  }

  private boolean isBusy(String shard) {
    ShardThread thread = running.get(shard);
    return thread != null && thread.isBusy();
  }

  private String another() {
    String choice;
    int tries = 0;
    do {
      choice = prefix + Math.floorMod(nextChoice.getAndIncrement(), limit);
    } while (isBusy(choice) && ++tries < limit);
    return choice;
  }

  @Override
  public void queueDefined(Queue queue) {
    String name = queue.definition().shard();
    if (name.startsWith(prefix)) {
      ensureRunning(name);
      Objects.requireNonNull(running.get(name)).shard.define(queue);
    }
  }

  /** Only the thread that applies the topology may call this. */
  void ensureRunning(String name) {
    if (!running.containsKey(name)) {
      try {
        ShardThread thread = open(name, List.of());
        running.put(name, thread);
        thread.start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void queueRemoved(Queue queue) {
    running.values().forEach(thread -> thread.shard.forget(queue.id()));
  }

  @Override
  public void queueMoved(Queue queue) {
    running.values().forEach(thread -> thread.shard.define(queue));
  }

  public Set<String> running() {
    return Collections.unmodifiableSet(running.keySet());
  }

  public List<ScrubProgress> scrubbed() {
    return running.values().stream().map(thread -> thread.shard.scrubbed()).toList();
  }

  public void stop() {
    running.values().stream().map(ShardThread::stop).toList().forEach(CompletableFuture::join);
  }
}
