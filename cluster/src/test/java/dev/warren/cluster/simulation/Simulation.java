package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.SECOND;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.cluster.ClusterOptions;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.ShardNames;
import dev.warren.codec.FieldTable;
import dev.warren.queues.SimulatedDisk;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.request.Event;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One seed: a cluster is formed, works under faults, and must then recover and owe nothing. */
final class Simulation {
  static final List<Long> QUEUE_IDS = List.of(1L, 2L);
  private static final long FAULTS_NS = 14 * SECOND;
  private static final int DECLARATIONS = 8;
  private static final int TRAIL_QUESTIONS = 30;
  private static final long TIMEOUT_NS = 45 * SECOND;

  record Result(long trace, int confirmed) {}

  final Path directory;
  final Scheduler scheduler;
  final SimulatedNetwork network;
  final Model model;
  final Log log;
  final ClusterOrigin origin;
  final List<Node> nodes;
  final boolean encrypts;

  /** Whether the messages leave a trail. */
  final boolean stamps;

  /** Whether the messages have keys, some of which are erased. */
  final boolean erases;

  final People people;

  /** A small one leaves a backlog. */
  final int maxPrefetch;

  private final Map<String, InetSocketAddress> addresses = new TreeMap<>();
  private final boolean wide;
  private boolean loaded;
  private Throwable failure;

  Simulation(long seed, int size, Path directory) {
    this.directory = directory;
    scheduler = new Scheduler(seed);
    encrypts = seed % 10 == 7 || Boolean.getBoolean("simulation.encrypted");
    boolean withKeys = Boolean.getBoolean("simulation.keys");
    stamps = seed % 5 == 2 || withKeys;
    erases = seed % 10 == 2 || seed % 10 == 6 || withKeys;
    wide = scheduler.oneIn(2);
    maxPrefetch = 1 << scheduler.random.nextInt(6);
    network = new SimulatedNetwork(scheduler);
    model = new Model(scheduler);
    people = new People(this);
    log = new Log(scheduler, this::fail);
    List<String> names = IntStream.rangeClosed(1, size).mapToObj(i -> "n" + i).toList();
    names.forEach(name -> addresses.put(name, InetSocketAddress.createUnresolved(name, 1)));
    origin =
        new ClusterOrigin(
            "simulated",
            names.stream().map(name -> new Member(name, "first", name, 1)).toList(),
            names.get(0));
    nodes = names.stream().map(name -> new Node(name, this)).toList();
  }

  /** Throws an {@link AssertionError} with the log if a promise is broken. */
  static Result run(long seed, int size, Path directory) throws IOException {
    return run(seed, size, directory, Simulation::sufferRandomFaults);
  }

  /** As above, with a script in place of the random faults. It begins in a cluster at work. */
  static Result run(long seed, int size, Path directory, Consumer<Simulation> script)
      throws IOException {
    Simulation simulation = new Simulation(seed, size, directory);
    try {
      simulation.play(script);
      return new Result(simulation.scheduler.trace(), simulation.model.confirmedCount());
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "seed %d on %d nodes: %s%n%s".formatted(seed, size, e, simulation.log), e);
    } finally {
      simulation.nodes.forEach(Node::close);
      simulation.log.close();
      Directories.deleteTree(directory);
    }
  }

  private void sufferRandomFaults() {
    new Faults(this, FAULTS_NS);
    if (erases) {
      people.eraseWithin(FAULTS_NS);
    }
    for (int number = 0; number < DECLARATIONS; number++) {
      String name = "v" + number;
      scheduler.after(scheduler.random.nextLong(FAULTS_NS), () -> declare(name));
    }
    for (int number = 0; stamps && number < TRAIL_QUESTIONS; number++) {
      scheduler.after(scheduler.random.nextLong(FAULTS_NS), this::askForTrail);
    }
    runFor(FAULTS_NS + SECOND);
  }

  private void askForTrail() {
    Node through = nodes.get(scheduler.random.nextInt(nodes.size()));
    if (through.serves() && through.runtime().blockReason() == null) {
      int key = scheduler.random.nextInt(Client.KEYS);
      through.client().findTrail(key, model.tracing(key));
    }
  }

  /** Once a change is answered, no node may route without it. */
  private void declare(String vhost) {
    Node through = nodes.get(scheduler.random.nextInt(nodes.size()));
    if (through.serves()) {
      commit(
          through,
          List.of(new Change.PutVhost(VhostDefinition.named(vhost))),
          () -> {
            for (Node node : nodes) {
              if (node.serves()
                  && node.runtime().blockReason() == null
                  && node.topology().vhost(vhost) == null) {
                throw new AssertionError(node.name + " routes without the virtual host " + vhost);
              }
            }
          });
    }
  }

  private void play(Consumer<Simulation> script) {
    nodes.forEach(Node::start);
    Node seeder = nodes.get(0);
    await(() -> seeder.serves() ? null : "the cluster does not form");
    commit(seeder, firstTopology());
    await(this::unwell);
    loaded = true;
    script.accept(this);
    loaded = true;
    await(this::unwell);
    // What is published from here on shows that the cluster works again.
    int before = model.confirmedCount();
    await(() -> model.confirmedCount() > before ? null : "nothing is confirmed any more");
    loaded = false;
    await(this::unfinished);
    await(this::leftovers);
    await(this::unfinishedCopies);
    await(people::unfinished);
    people.checkFiles();
    for (int key = 0; stamps && key < Client.KEYS; key++) {
      int asked = key;
      nodes.get(0).client().findTrail(key, trail -> model.traced(asked, trail));
      await(this::unfinished);
    }
  }

  private List<Change> firstTopology() {
    List<Change> changes = new ArrayList<>();
    changes.add(new Change.PutVhost(VhostDefinition.named("/")));
    String shard = anyShard();
    for (long id : QUEUE_IDS) {
      shard = scheduler.oneIn(3) ? anyShard() : shard;
      changes.add(
          new Change.AddQueue(
              queue(
                  id,
                  FieldTable.builder().put("x-quorum-initial-group-size", copies()).build(),
                  shard)));
    }
    changes.add(new Change.Seeded());
    return changes;
  }

  static QueueDefinition queue(long id, FieldTable arguments, String shard) {
    return new QueueDefinition(
        id,
        "/",
        "q" + id,
        QueueDefinition.Role.ORDINARY,
        QueueType.CLASSIC,
        true,
        false,
        null,
        arguments,
        shard);
  }

  /** Five nodes have groups of three in half of the seeds, and groups of five in the others. */
  int copies() {
    return wide ? nodes.size() : 3;
  }

  String anyShard() {
    int first = scheduler.random.nextInt(nodes.size());
    return ShardNames.replicatedOn(
        IntStream.range(first, first + copies())
            .mapToObj(i -> nodes.get(i % nodes.size()).name)
            .toList(),
        0);
  }

  void commit(Node through, List<Change> changes) {
    commit(through, changes, () -> {});
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure fails the simulation.
  private void commit(Node through, List<Change> changes, Runnable then) {
    through
        .runtime()
        .topologyLog()
        .commit(changes)
        .thenRun(then)
        .exceptionally(
            refused -> {
              fail(refused);
              return null;
            });
  }

  String unwell() {
    for (Node node : nodes) {
      if (!node.serves()) {
        return node.name + " does not start";
      } else if (node.runtime().blockReason() != null) {
        return node.name + " is blocked: " + node.runtime().blockReason();
      }
      for (var replica : node.replicas().entrySet()) {
        if (!replica.getValue().votes()) {
          return node.name + " has no vote in " + replica.getKey();
        }
      }
    }
    return null;
  }

  private String unfinished() {
    for (Node node : nodes) {
      if (node.client().awaitsAnswers()) {
        return "the client of " + node.name + " gets no answer";
      }
    }
    return model.owed().isEmpty() ? null : "confirmed messages are lost: " + model.owed();
  }

  private String leftovers() {
    List<Event.Answer> answers = new ArrayList<>();
    nodes.get(0).client().inspect(answers::add);
    await(this::unfinished);
    return answers.stream()
            .allMatch(
                answer ->
                    answer instanceof Event.Status counts && counts.ready() + counts.unacked() == 0)
        ? null
        : "the queues do not become empty: " + answers;
  }

  private String unfinishedCopies() {
    return nodes.stream()
        .filter(Node::hasIncomingCopy)
        .map(node -> node.name + " keeps a part of another node's journal")
        .findAny()
        .orElse(null);
  }

  /** Runs until there is no complaint. */
  void await(Supplier<String> complaint) {
    long untilNs = scheduler.nowNs() + TIMEOUT_NS;
    for (String now; (now = complaint.get()) != null; runFor(100 * MS)) {
      if (scheduler.nowNs() > untilNs) {
        throw new AssertionError(now);
      }
    }
  }

  /** The wall clock of every node. */
  long nowMs() {
    return 1_000_000_000 + scheduler.nowNs() / MS;
  }

  void runFor(long forNs) {
    long untilNs = scheduler.nowNs() + forNs;
    scheduler.after(forNs, () -> {});
    while (scheduler.nowNs() < untilNs && failure == null) {
      scheduler.runNext();
    }
    if (failure != null) {
      throw new AssertionError(failure.toString(), failure);
    }
  }

  void fail(Throwable cause) {
    if (failure == null && !(cause instanceof SimulatedDisk.Crash)) {
      failure = cause;
    }
  }

  /** Whether clients publish. Afterwards they only consume. */
  boolean isLoaded() {
    return loaded;
  }

  void stopPublishing() {
    loaded = false;
  }

  ClusterOptions optionsOf(String node) {
    return new ClusterOptions(node, addresses, "");
  }
}
