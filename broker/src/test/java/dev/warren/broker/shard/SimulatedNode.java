package dev.warren.broker.shard;

import dev.warren.broker.counting.Counters;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.queues.SimulatedDisk;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.queues.request.ShardPort;
import dev.warren.queues.shard.Shard;
import dev.warren.queues.shard.ShardEnvironment;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Two shards with no threads: the test says when each steps, syncs and checkpoints, and what time
 * it is. The topology is in memory and survives every crash.
 */
final class SimulatedNode implements ShardDirectory, TopologyListener, Closeable {
  static final String HOME = "home";
  static final String AWAY = "away";
  static final ShardSizes SMALL = new ShardSizes(512 << 10, 100, 1 << 20);

  /** The smallest segments that take the chunks of a large body. */
  static final ShardSizes ROOMY = new ShardSizes(8 << 20, 100, 16 << 20);

  private static final String VHOST = "/";

  /** A shard, with the work that its other threads would do. */
  private static final class Running {
    final Deque<Runnable> syncs = new ArrayDeque<>();
    final Deque<Runnable> checkpoints = new ArrayDeque<>();
    Journal journal;
    Shard shard;
    boolean woken = true;
    long dueMs;

    /** Steps only when its thread would, so that a lost wake-up shows. */
    boolean step(long nowMs) {
      if (!woken && dueMs > nowMs) {
        return false;
      }
      woken = false;
      dueMs = shard.step();
      return true;
    }
  }

  final DropCounts drops = new DropCounts();
  SimulatedDisk disk;
  long nowMs = 1_000_000;
  CompletableFuture<Void> seenEverywhere = CompletableFuture.completedFuture(null);
  final Topology topology = new Topology();
  private final Map<String, Running> running = new TreeMap<>();
  private final Path directory;
  private final ShardSizes sizes;
  private final SimulatedDisk.Flaw flaw;
  private Path data;
  private int powerCuts;
  private long lastQueueId;

  SimulatedNode(Path directory, ShardSizes sizes) throws IOException {
    this(directory, sizes, SimulatedDisk.Flaw.NONE);
  }

  SimulatedNode(Path directory, ShardSizes sizes, SimulatedDisk.Flaw flaw) throws IOException {
    this.directory = directory;
    this.sizes = sizes;
    this.flaw = flaw;
    data = directory.resolve("0");
    disk = new SimulatedDisk(data, flaw);
    topology.listen(this);
    change(new Change.PutVhost(VhostDefinition.named(VHOST)));
    start();
  }

  void start() throws IOException {
    TopologyLog log =
        new TopologyLog() {
          @Override
          public CompletableFuture<Void> commit(List<Change> changes) {
            topology.apply(changes);
            return CompletableFuture.completedFuture(null);
          }

          @Override
          public CompletableFuture<Void> seenEverywhere() {
            return seenEverywhere;
          }
        };
    InstantSource clock = () -> Instant.ofEpochMilli(nowMs);
    ShardEnvironment node =
        new NodeResources(
                "test",
                data,
                disk,
                topology,
                2,
                drops,
                new Counters(),
                clock,
                () -> null,
                () -> {},
                () -> {},
                failure -> {})
            .environment(log, this);
    for (String name : List.of(HOME, AWAY)) {
      Running one = new Running();
      Runnable wake = () -> one.woken = true;
      JournalOptions options =
          new JournalOptions(
              sizes.segmentBytes(),
              disk,
              one.syncs::add,
              one.checkpoints::add,
              wake,
              failure -> {
                throw new IllegalStateException(failure);
              });
      one.journal = Journal.open(data.resolve(name), options);
      running.put(name, one);
      one.shard = new Shard(name, one.journal, sizes, node, queuesOf(name), wake);
    }
  }

  private List<Queue> queuesOf(String shard) {
    return topology.queues().stream().filter(queue -> queue.concerns(shard)).toList();
  }

  /** Gives a shard a new leader, which delivers once these requests have restored its consumers. */
  void failOver(String shard, Runnable restore) {
    runUntilQuiet();
    running.get(shard).shard.lead(queuesOf(shard));
    restore.run();
    running.get(shard).shard.resume();
    runUntilQuiet();
  }

  void stop() throws IOException {
    runUntilQuiet();
    for (Running one : running.values()) {
      one.shard.stop();
    }
    running.clear();
  }

  /** Ends the process. What it wrote stays in the page cache, synced or not. */
  void kill() throws IOException {
    for (Running one : running.values()) {
      one.journal.close();
    }
    running.clear();
  }

  void cutPower(Random random) throws IOException {
    Path image = directory.resolve(Integer.toString(++powerCuts));
    disk.cutPower(image, random);
    close();
    data = image;
    disk = new SimulatedDisk(data, flaw);
  }

  void step(String shard) {
    running.get(shard).step(nowMs);
  }

  void sync(String shard) {
    runNext(running.get(shard).syncs);
  }

  /** Gives one thread of one shard a turn. */
  void runOne(Random random) {
    Running one = running.get(random.nextBoolean() ? HOME : AWAY);
    switch (random.nextInt(6)) {
      case 0 -> runNext(one.syncs);
      case 1 -> runNext(one.checkpoints);
      default -> one.step(nowMs);
    }
  }

  /** Runs every thread until all would sleep. The clock stands still. */
  void runUntilQuiet() {
    runUntilQuiet(running.values());
  }

  /** As {@link #runUntilQuiet()}, while the other shard stands still. */
  void runAlone(String shard) {
    runUntilQuiet(List.of(running.get(shard)));
  }

  private void runUntilQuiet(Collection<Running> shards) {
    for (int round = 0; round < 10_000; round++) {
      boolean worked = false;
      for (Running one : shards) {
        worked |= one.step(nowMs);
        worked |= runNext(one.syncs);
        worked |= runNext(one.checkpoints);
      }
      if (!worked) {
        return;
      }
    }
    throw new AssertionError("a shard never comes to rest");
  }

  private static boolean runNext(Deque<Runnable> tasks) {
    Runnable task = tasks.poll();
    if (task != null) {
      task.run();
    }
    return task != null;
  }

  void idleFor(long ms) {
    runUntilQuiet();
    for (long endMs = nowMs + ms; nowMs < endMs; ) {
      nowMs = Math.min(endMs, nowMs + 100);
      runUntilQuiet();
    }
  }

  QueueDefinition declare(String name, String shard, FieldTable arguments) {
    QueueDefinition queue =
        new QueueDefinition(
            ++lastQueueId,
            VHOST,
            name,
            QueueDefinition.Role.ORDINARY,
            Declarations.typeOf(arguments, true, QueueType.CLASSIC),
            true,
            false,
            null,
            arguments,
            shard);
    change(new Change.AddQueue(queue));
    return queue;
  }

  static FieldTable.Builder deadLetteringTo(String queue) {
    return FieldTable.builder()
        .put("x-dead-letter-exchange", "")
        .put("x-dead-letter-routing-key", queue);
  }

  QueueDefinition queue(String name) {
    return topology.vhost(VHOST).queue(name).definition();
  }

  void change(Change change) {
    topology.apply(List.of(change));
  }

  /** Deletes the virtual host and creates it again, before any shard can take a step. */
  void replaceVhost() {
    topology.apply(
        List.of(new Change.RemoveVhost(VHOST), new Change.PutVhost(VhostDefinition.named(VHOST))));
  }

  ScrubProgress scrubbed(String shard) {
    return running.get(shard).shard.scrubbed();
  }

  /** Whether any file of any shard has these bytes. */
  boolean anyFileHas(String text) throws IOException {
    try (Stream<Path> files = Files.walk(data)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
          return true;
        }
      }
    }
    return false;
  }

  Journal journal(String shard) {
    return running.get(shard).journal;
  }

  /** The names of the segments that are on disk, oldest first. */
  List<String> segments(String shard) throws IOException {
    try (Stream<Path> entries = Files.list(data.resolve(shard))) {
      return entries
          .filter(Files::isDirectory)
          .map(entry -> entry.getFileName().toString())
          .sorted()
          .toList();
    }
  }

  @Override
  public ShardPort port(String shard) {
    return running.get(shard).shard;
  }

  @Override
  public QueueDefinition place(QueueDefinition queue) {
    return queue.on(AWAY);
  }

  @Override
  public void queueDefined(Queue queue) {
    queue.definition().shards().forEach(shard -> running.get(shard).shard.define(queue));
  }

  @Override
  public void queueMoved(Queue queue) {
    running.values().forEach(one -> one.shard.define(queue));
  }

  @Override
  public void queueRemoved(Queue queue) {
    running.get(queue.definition().shard()).shard.forget(queue.id());
  }

  @Override
  public void close() throws IOException {
    kill();
    disk.close();
  }
}
