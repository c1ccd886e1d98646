package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.SECOND;

import dev.warren.broker.erasure.ErasureService;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.session.Services;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.Sample;
import dev.warren.queues.message.Content;
import dev.warren.queues.state.Erasure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives each message a person's key, and has people erased while the faults strike. Once a receipt
 * says done, no node's files may hold what it covers, and none of that may be delivered. The {@link
 * Model} still checks that all else arrives in order.
 */
final class People {
  private static final int ERASURES = 4;
  private static final long LOOK_NS = 20 * MS;
  private static final long RETRY_NS = 2 * SECOND;

  /** Each message has this in a header, with its number, so that it can be found in files. */
  private static final String MARK = "message-number-";

  private static final Pattern MARKS = Pattern.compile(MARK + "(\\d+);");

  private final Simulation simulation;
  private final Scheduler scheduler;
  private final Map<Integer, Long> publishedMs = new TreeMap<>();
  private final Set<Erasure> running = new LinkedHashSet<>();

  /** For each erased message, when a receipt first said so. */
  private final Map<Integer, Long> erasedNs = new HashMap<>();

  People(Simulation simulation) {
    this.simulation = simulation;
    scheduler = simulation.scheduler;
  }

  /** Runs a node's part of erasures, as a broker does. */
  static void startWorker(NodeResources resources, NodeRuntime runtime, SimulatedProcess process) {
    Services services =
        new Services(
            resources.topology(),
            runtime,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            resources.clock());
    new ErasureService(services, new LoopExecutor(process.newLoop("erasures"))).start();
  }

  static String keyOf(int number) {
    return "k" + number % Client.KEYS;
  }

  Content publish(Sample sample, long timeMs) {
    publishedMs.put(sample.number(), timeMs);
    FieldTable headers =
        FieldTable.builder()
            .put("id", keyOf(sample.number()))
            .put("mark", MARK + sample.number() + ";")
            .build();
    Content content = sample.content();
    return content.properties(content.properties().decode().withHeaders(headers));
  }

  void eraseWithin(long forNs) {
    for (int id = 1; id <= ERASURES; id++) {
      long erasureId = id;
      scheduler.after(scheduler.random.nextLong(forNs), () -> begin(erasureId));
    }
  }

  private void begin(long id) {
    String key = keyOf(scheduler.random.nextInt(Client.KEYS));
    Erasure erasure =
        new Erasure(
            id,
            "/",
            "id",
            Erasure.hashOf(Octets.of(key)),
            simulation.nowMs(),
            null,
            List.of(),
            false);
    simulation.log.say("erasure " + id + " of " + key + " begins");
    running.add(erasure);
    // By then, all that it covers has been published.
    scheduler.after(
        2 * MS,
        () -> {
          List<Integer> covered =
              publishedMs.keySet().stream()
                  .filter(
                      number ->
                          keyOf(number).equals(key)
                              && publishedMs.get(number) <= erasure.cutoffMs())
                  .toList();
          covered.forEach(simulation.model::erased);
          commit(erasure);
          watch(erasure, covered);
        });
  }

  /** The node that it is given to may die with it. */
  private void commit(Erasure erasure) {
    if (recordsOf(erasure).findAny().isEmpty()) {
      Node through = simulation.nodes.get(scheduler.random.nextInt(simulation.nodes.size()));
      if (through.serves()) {
        simulation.commit(
            through, List.of(new Change.PutErasure(ErasureRecord.of(erasure, "admin"))));
      }
      scheduler.after(RETRY_NS, () -> commit(erasure));
    }
  }

  private Stream<ErasureRecord> recordsOf(Erasure erasure) {
    return simulation.nodes.stream()
        .filter(Node::serves)
        .flatMap(node -> Stream.ofNullable(node.topology().erasures().get(erasure.id())));
  }

  private void watch(Erasure erasure, List<Integer> covered) {
    if (recordsOf(erasure).noneMatch(ErasureRecord::isDone)) {
      scheduler.after(LOOK_NS, () -> watch(erasure, covered));
      return;
    }
    simulation.log.say("erasure " + erasure.id() + " is done");
    running.remove(erasure);
    covered.forEach(number -> erasedNs.putIfAbsent(number, scheduler.nowNs()));
    checkFiles();
  }

  void delivered(int number, long sentNs) {
    if (sentNs > erasedNs.getOrDefault(number, Long.MAX_VALUE)) {
      throw new AssertionError("message " + number + " is delivered after its erasure");
    }
  }

  String unfinished() {
    return running.isEmpty()
        ? null
        : "erasures do not end: " + running.stream().flatMap(this::recordsOf).distinct().toList();
  }

  /** It cannot see into encrypted files. */
  void checkFiles() {
    for (Node node : erasedNs.isEmpty() ? List.<Node>of() : simulation.nodes) {
      Node.unchecked(
          () -> {
            try (Stream<Path> files = Files.walk(node.data())) {
              for (Path file : files.filter(Files::isRegularFile).toList()) {
                check(file);
              }
            }
          });
    }
  }

  private void check(Path file) throws IOException {
    Matcher marks = MARKS.matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
    while (marks.find()) {
      if (erasedNs.containsKey(Integer.parseInt(marks.group(1)))) {
        throw new AssertionError(file + " holds the erased message " + marks.group(1));
      }
    }
  }
}
