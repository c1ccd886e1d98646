package dev.warren.cluster.simulation;

import dev.warren.broker.counting.Counters;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.pressure.Alarms;
import dev.warren.broker.topology.Topology;
import dev.warren.cluster.SimulatedMember;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.raft.Votes;
import dev.warren.queues.SimulatedDisk;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.message.DropCounts;
import dev.warren.storage.Directories;
import dev.warren.storage.Disk;
import dev.warren.storage.Encryption;
import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import javax.crypto.spec.SecretKeySpec;

/** One machine: its disk, and the runs of its process with their clients. */
final class Node {
  /** So small that a run of seconds has checkpoints, reclaiming and copies of journals. */
  private static final ShardSizes SIZES = new ShardSizes(256 << 10, 100, 384 << 10);

  interface FileWork {
    void run() throws IOException;
  }

  final String name;
  private final Simulation simulation;
  private final Scheduler scheduler;
  private int directories;
  private Path data;
  private Votes votes;
  private long fullUntilNs;
  private int starts;
  private MasterKeys keys = MasterKeys.NONE;
  private Run run;

  Node(String name, Simulation simulation) {
    this.name = name;
    this.simulation = simulation;
    scheduler = simulation.scheduler;
    wipe("first");
  }

  static void unchecked(FileWork work) {
    try {
      work.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The process from one start to its death, and the disk as that process sees it. */
  private final class Run implements Disk {
    final SimulatedProcess process =
        new SimulatedProcess(name, scheduler, simulation.network, votes, this::runTask);
    final Topology topology = new Topology();
    final Path directory = data;
    final SimulatedDisk disk = new SimulatedDisk(data, SimulatedDisk.Flaw.NONE);
    Encryption encryption = Encryption.OFF;
    SimulatedMember member;
    Client client;
    int forcesUntilDeath = -1;

    Run() throws IOException {}

    @SuppressWarnings("FutureReturnValueIgnored") // A failure to start fails the simulation.
    void open() throws IOException {
      encryption = Encryption.open(data, keys, this);
      NodeResources resources =
          new NodeResources(
              name,
              data,
              this,
              topology,
              1,
              new DropCounts(),
              new Counters(),
              () -> Instant.ofEpochMilli(simulation.nowMs()),
              () -> isFull() ? Alarms.LOW_ON_DISK : null,
              () -> {},
              () -> {},
              this::failed);
      member =
          new SimulatedMember(
              simulation.optionsOf(name), resources, simulation.origin, process, SIZES);
      member
          .start()
          .thenRun(
              () ->
                  client =
                      new Client(simulation, process, member.runtime(), topology, member::replicas))
          .thenRun(
              () -> {
                if (simulation.erases) {
                  People.startWorker(resources, member.runtime(), process);
                }
              })
          .exceptionally(
              failure -> {
                failed(failure);
                return null;
              });
    }

    void runTask(Runnable task) {
      simulation.log.running = name;
      try {
        task.run();
      } catch (RuntimeException | AssertionError | SimulatedDisk.Crash e) {
        failed(e);
      }
      if (member != null && !process.isDead()) {
        member.replicas().forEach((group, its) -> simulation.model.led(group, its.leader()));
      }
      simulation.log.running = "";
    }

    void failed(Throwable failure) {
      if (!process.isDead()) {
        simulation.fail(failure);
      }
    }

    @Override
    public Encryption encryption() {
      return encryption;
    }

    @Override
    public void makeRoom(long bytes) {}

    @Override
    public boolean hasRoomFor(long bytes) {
      return !isFull() || bytes <= 0;
    }

    @Override
    public void force(Path file, FileChannel channel) throws IOException {
      if (reachesDisk()) {
        disk.force(file, channel);
      }
    }

    @Override
    public void forceDirectory(Path forced) throws IOException {
      if (reachesDisk()) {
        disk.forceDirectory(forced);
      }
    }

    private boolean reachesDisk() {
      if (!process.isDead() && forcesUntilDeath-- == 0) {
        simulation.log.say(name + " dies in a sync");
        kill(scheduler.oneIn(2));
        throw new SimulatedDisk.Crash();
      }
      return !process.isDead();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nothing reads these files again.
    void release() {
      if (member != null) {
        simulation.log.muted(
            () -> process.cleanUp(() -> member.replicas().values().forEach(Replica::stop)));
      }
      unchecked(disk::close);
      unchecked(() -> Directories.deleteTree(directory));
    }
  }

  void start() {
    if (run == null) {
      simulation.log.say(name + " starts");
      // Each node has its own key, and the later ones get theirs only when they have plain data.
      if (simulation.encrypts && starts++ == simulation.nodes.indexOf(this)) {
        keys =
            new MasterKeys(
                new MasterKeys.Key(
                    Path.of(name),
                    new SecretKeySpec(
                        Arrays.copyOf(name.getBytes(StandardCharsets.UTF_8), 32), "AES")),
                null);
      }
      unchecked(() -> run = new Run());
      Run started = run;
      started.runTask(() -> unchecked(started::open));
    }
  }

  /** Each page and directory entry that was not synced may be lost. */
  void kill(boolean powerLost) {
    Run killed = run;
    if (killed != null) {
      run = null;
      killed.process.kill();
      simulation.network.died(killed.process, powerLost);
      data = nextDirectory();
      unchecked(() -> killed.disk.cutPower(data, scheduler.random));
      scheduler.after(0, killed::release);
    }
  }

  void close() {
    if (run != null) {
      run.process.kill();
      run.release();
    }
  }

  /** It dies in the midst of whatever makes the sync after this many. */
  void killAfterSyncs(int syncs) {
    if (run != null) {
      run.forcesUntilDeath = syncs;
    }
  }

  void freeze(long forNs) {
    if (run != null) {
      run.process.freeze(forNs);
    }
  }

  void fillDiskUntil(long untilNs) {
    fullUntilNs = untilNs;
  }

  private boolean isFull() {
    return scheduler.nowNs() < fullUntilNs;
  }

  /** Gives a stopped node an empty disk. */
  void wipe(String id) {
    votes = new Votes(name);
    data = nextDirectory();
    unchecked(() -> SimulatedMember.format(data, name, id));
  }

  private Path nextDirectory() {
    return simulation.directory.resolve(name + "." + ++directories);
  }

  MasterKeys keys() {
    return keys;
  }

  Path data() {
    return data;
  }

  /** Adds a member to the roster that never starts. */
  void admit(String newcomer) {
    run.member.admit(new Member(newcomer, newcomer, newcomer, 1));
  }

  int raftFrames() {
    return votes.frames();
  }

  boolean hasIncomingCopy() {
    return replicas().keySet().stream()
        .map(group -> GroupFiles.directoryOf(data().resolve("cluster"), group))
        .anyMatch(group -> Files.exists(group.resolve("incoming")));
  }

  boolean runs() {
    return run != null;
  }

  /** Whether it has joined its cluster. Only then does it have a client. */
  boolean serves() {
    return run != null && run.client != null;
  }

  SimulatedProcess process() {
    return run.process;
  }

  Client client() {
    return run.client;
  }

  NodeRuntime runtime() {
    return run.member.runtime();
  }

  Topology topology() {
    return run.topology;
  }

  Map<String, Replica> replicas() {
    return run == null || run.member == null ? Map.of() : run.member.replicas();
  }
}
