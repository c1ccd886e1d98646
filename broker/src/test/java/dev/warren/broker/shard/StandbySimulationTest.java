package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.standby.Progress;
import dev.warren.broker.standby.Standby;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.TopologyDescription;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.Erasure;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs traffic at a primary while the line is cut and both ends crash, and then promotes the
 * standby or switches over. {@code -Dstandby.seeds=N} runs more seeds.
 */
class StandbySimulationTest {
  private static final List<String> QUEUES = List.of("orders", "copies", "elsewhere");
  private static final String STREAM = "employees";

  /** What the primary's queues held from this time on. */
  private record Past(long sinceMs, Map<String, List<?>> content) {}

  @TempDir Path directory;

  private final Map<String, List<Integer>> model = new HashMap<>();
  private final List<Past> history = new ArrayList<>();
  private List<StreamClient.Item> records = List.of();
  private Random random;
  private SimulatedSites sites;
  private int published;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("standby.seeds", 3));
  }

  @AfterEach
  void close() throws IOException {
    sites.close();
  }

  private SimulatedNode begin(long seed) throws IOException {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    sites = new SimulatedSites(directory, random);
    SimulatedNode primary = sites.first.node;
    for (String name : QUEUES) {
      primary.declare(
          name,
          name.equals("elsewhere") ? SimulatedNode.AWAY : SimulatedNode.HOME,
          FieldTable.EMPTY);
      model.put(name, new ArrayList<>());
    }
    primary.declare(
        STREAM,
        SimulatedNode.HOME,
        FieldTable.builder()
            .put("x-queue-type", "stream")
            .put("x-key-header", "id")
            .put("x-max-length-bytes", 2_000L)
            .build());
    return primary;
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachQueueIsAsItWasAtSomeMomentSinceTheLag(long seed) throws IOException {
    SimulatedNode primary = begin(seed);
    for (int i = 0; i < 5; i++) {
      work(primary);
    }
    sites.connect();
    sites.catchUp(sites.second);
    for (int rounds = 20 + random.nextInt(40); rounds > 0; rounds--) {
      work(primary);
      disturb();
    }
    if (seed % 3 == 0) {
      switchOverAndBack();
    } else {
      promoteAndRejoin();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void annotationsReachTheStandbyInTheirOwnQueueOnly(long seed) throws IOException {
    SimulatedNode primary = begin(seed);
    new QueueClient(primary, primary.queue("orders"))
        .publish(
            IntStream.range(0, 6)
                .mapToObj(i -> Sample.persistent(i, i == 0 ? 1_200_000 : Sample.SMALLEST))
                .toList(),
            primary.queue("copies"));
    sites.connect();
    sites.catchUp(sites.second);
    String[] notes = new String[6];
    for (int round = 0; round < 15; round++) {
      QueueClient client = new QueueClient(primary, primary.queue("orders"));
      List<QueueClient.Received> all = client.takeAll();
      int chosen = random.nextInt(notes.length);
      notes[chosen] = "round " + round;
      client.annotate(all.get(chosen), notes[chosen]);
      client.settle(Outcome.RELEASED, all);
      disturb();
    }
    sites.connect();
    sites.catchUp(sites.second);
    sites.await(sites.second.standby.switchOver());

    SimulatedNode promoted = sites.second.node;
    promoted.idleFor(300);
    assertThat(new QueueClient(promoted, promoted.queue("orders")).takeAll())
        .extracting(QueueClient.Received::note)
        .containsExactly(notes);
    assertThat(new QueueClient(promoted, promoted.queue("copies")).takeAll())
        .hasSize(notes.length)
        .allMatch(copy -> copy.note() == null);
  }

  @Test
  void recordsOfTheFirstCopyKeepTheirKeys() throws IOException {
    SimulatedNode primary = begin(0);
    List<String> keys = IntStream.range(0, 20).mapToObj(i -> "key" + i).toList();
    new StreamClient(primary, primary.queue(STREAM))
        .publish(keys.stream().map(key -> new StreamClient.Item(0, key, "value")).toList());
    sites.connect();
    sites.catchUp(sites.second);
    sites.await(sites.second.standby.switchOver());

    SimulatedNode promoted = sites.second.node;
    promoted.idleFor(300);
    StreamClient stream = new StreamClient(promoted, promoted.queue(STREAM));
    assertThat(stream.read(StreamReadSpec.Start.OFFSET)).hasSameSizeAs(keys);
    keys.forEach(key -> stream.erase(promoted.queue(STREAM).shard(), key));
    assertThat(stream.read(StreamReadSpec.Start.OFFSET)).isEmpty();
  }

  private void work(SimulatedNode node) {
    String name = QUEUES.get(random.nextInt(QUEUES.size()));
    QueueClient client = new QueueClient(node, node.queue(name));
    StreamClient stream = new StreamClient(node, node.queue(STREAM));
    switch (random.nextInt(8)) {
      case 0, 1 -> {
        int consumer = client.subscribe(1 + random.nextInt(300), false);
        node.runUntilQuiet();
        client.cancel(consumer);
        var byFate =
            client.news().stream()
                .collect(Collectors.partitioningBy(each -> random.nextInt(5) > 0));
        client.settle(Outcome.ACKED, byFate.get(true));
        client.settle(Outcome.RETURNED, byFate.get(false));
        model
            .get(name)
            .removeAll(byFate.get(true).stream().map(QueueClient.Received::number).toList());
        // The answer follows a sync, which covers the acknowledgements too.
        stream.inspect();
      }
      case 2, 3 ->
          stream.publish(
              Stream.generate(
                      () ->
                          new StreamClient.Item(
                              0, "key" + random.nextInt(20), "value" + published++))
                  .limit(1 + random.nextInt(20))
                  .toList());
      case 4 -> stream.erase(SimulatedNode.HOME, "key" + random.nextInt(20));
      default -> {
        int size = random.nextInt(6) == 0 ? 300_000 + random.nextInt(1_000_000) : Sample.SMALLEST;
        List<Sample> samples =
            Stream.generate(() -> Sample.persistent(published++, size))
                .limit(1 + random.nextInt(size > 1_000 ? 5 : 400))
                .toList();
        List<String> targets = name.equals("orders") ? List.of(name, "copies") : List.of(name);
        client.publish(
            samples, targets.stream().skip(1).map(node::queue).toArray(QueueDefinition[]::new));
        targets.forEach(
            target -> samples.forEach(sample -> model.get(target).add(sample.number())));
      }
    }
    records = stream.read(StreamReadSpec.Start.OFFSET);
    Map<String, List<?>> content = new HashMap<>(Map.of(STREAM, records));
    model.forEach((queue, numbers) -> content.put(queue, List.copyOf(numbers)));
    history.add(new Past(node.nowMs, content));
  }

  private void disturb() throws IOException {
    switch (random.nextInt(30)) {
      case 0 -> sites.crash(sites.first, false);
      case 1, 2 -> sites.crash(sites.second, random.nextBoolean());
      case 3 -> sites.cut();
      case 4, 5, 6, 7, 8 -> sites.connect();
      default -> {}
    }
    for (int steps = 1 + random.nextInt(25); steps > 0; steps--) {
      sites.step();
    }
  }

  private static Map<String, List<?>> contentOf(SimulatedNode node) {
    node.idleFor(300);
    Map<String, List<?>> content = new HashMap<>();
    QUEUES.forEach(name -> content.put(name, numbersIn(node, name)));
    content.put(
        STREAM, new StreamClient(node, node.queue(STREAM)).read(StreamReadSpec.Start.OFFSET));
    return content;
  }

  private static List<Integer> numbersIn(SimulatedNode node, String queue) {
    if (node.topology.vhost("/").queue(queue) == null) {
      return List.of();
    }
    QueueClient client = new QueueClient(node, node.queue(queue));
    List<QueueClient.Received> all = client.takeAll();
    client.settle(Outcome.RETURNED, all);
    return all.stream().map(QueueClient.Received::number).toList();
  }

  private Map<String, List<?>> latest() {
    return history.get(history.size() - 1).content;
  }

  private void switchOverAndBack() {
    sites.connect();
    sites.catchUp(sites.second);
    work(sites.first.node);
    QueueDefinition stream = sites.first.node.queue(STREAM);
    StreamClient client = new StreamClient(sites.first.node, stream);
    client.ask(
        stream.shard(),
        new Request.Reposition(1, stream.id(), "crm", client.inspect().next(), "guest"));
    Event.Stream before = client.inspect();
    sites.await(sites.second.standby.switchOver());
    assertThat(new StreamClient(sites.second.node, sites.second.node.queue(STREAM)).inspect())
        .usingRecursiveComparison()
        .ignoringFields("lastTimeMs")
        .isEqualTo(before);
    assertThat(before.consumers()).hasSize(1);
    assertThat(contentOf(sites.second.node)).isEqualTo(latest());
    for (int i = 0; i < 10; i++) {
      work(sites.second.node);
      sites.step();
    }
    sites.catchUp(sites.first);
    sites.await(sites.first.standby.switchOver());
    assertThat(contentOf(sites.first.node)).isEqualTo(latest());
    assertThat(sites.first.node.topology.queues()).hasSize(QUEUES.size() + 1);
  }

  private void promoteAndRejoin() {
    sites.cut();
    long hadAllUpToMs = sites.second.node.nowMs - sites.second.progress().lagMs();
    sites.await(sites.second.standby.promote(false));
    Map<String, List<?>> promoted = contentOf(sites.second.node);
    int from =
        Math.max(0, (int) history.stream().filter(past -> past.sinceMs < hadAllUpToMs).count() - 1);
    promoted.forEach(
        (queue, content) ->
            assertThat(
                    history.subList(from, history.size()).stream()
                        .anyMatch(past -> past.content.get(queue).equals(content)))
                .as(queue)
                .isTrue());

    sites.first.node.nowMs = sites.second.node.nowMs;
    sites.connect();
    sites.catchUp(sites.first);
    sites.cut();
    sites.await(sites.first.standby.promote(false));
    assertThat(contentOf(sites.first.node)).isEqualTo(promoted);
    for (String queue : QUEUES) {
      assertThat(numbersIn(sites.first.node, "amq.kept.2." + queue))
          .as(queue)
          .isEqualTo(
              model.get(queue).stream()
                  .filter(number -> !promoted.get(queue).contains(number))
                  .toList());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anErasureReachesTheStandbysFilesEvenIfItWasAway(boolean away) throws IOException {
    SimulatedNode primary = begin(1);
    StreamClient stream = new StreamClient(primary, primary.queue(STREAM));
    stream.publish(
        List.of(
            new StreamClient.Item(0, "ben", "forget me"),
            new StreamClient.Item(0, "ada", "keep me")));
    sites.connect();
    sites.catchUp(sites.second);
    assertThat(sites.second.node.anyFileHas("forget me")).isTrue();
    if (away) {
      sites.cut();
      sites.step();
    }
    stream.erase(SimulatedNode.HOME, "ben");
    long erasedMs = primary.nowMs;
    if (away) {
      sites.connect();
    }
    sites.runUntil(() -> sites.first.progress().erasedAsOfMs() > erasedMs);
    assertThat(sites.second.node.anyFileHas("forget me")).isFalse();
    assertThat(sites.second.node.anyFileHas("keep me")).isTrue();
  }

  @Test
  void nothingExpiresOnAStandbyUntilItIsPromoted() throws IOException {
    SimulatedNode primary = begin(2);
    QueueDefinition queue =
        primary.declare(
            "brief",
            SimulatedNode.HOME,
            SimulatedNode.deadLetteringTo("orders").put("x-message-ttl", 5_000L).build());
    new QueueClient(primary, queue).publish(Sample.series(3, 10));
    sites.connect();
    sites.catchUp(sites.second);
    sites.cut();
    SimulatedNode standby = sites.second.node;
    standby.idleFor(6_000);
    assertThat(new QueueClient(standby, standby.queue("brief")).status().ready()).isEqualTo(3);
    sites.await(sites.second.standby.promote(false));
    standby.idleFor(300);
    assertThat(numbersIn(standby, "orders")).containsExactly(0, 1, 2);
  }

  @Test
  void theNumbersOfLinksCarryOver() throws IOException {
    SimulatedNode primary = begin(3);
    Consumer<QueueClient> publishNumbered =
        client ->
            client.await(
                ticket ->
                    new Request.Publish(
                        ticket,
                        client.batch(Sample.series(3, 10), List.of(client.queue)),
                        List.of(),
                        true,
                        new Request.Numbering(77, 0, 0, true)));
    sites.connect();
    sites.catchUp(sites.second);
    QueueClient before = new QueueClient(primary, primary.queue("orders"));
    publishNumbered.accept(before);
    before.subscribe(2, false, -5);
    primary.runUntilQuiet();
    sites.catchUp(sites.second);
    sites.cut();
    sites.await(sites.second.standby.promote(false));

    QueueClient after = new QueueClient(sites.second.node, sites.second.node.queue("orders"));
    publishNumbered.accept(after);
    assertThat(after.takeAll())
        .as("neither repeated nor claimed")
        .extracting(QueueClient.Received::number)
        .containsExactly(2);
    after.subscribe(2, false, -5);
    sites.second.node.runUntilQuiet();
    assertThat(after.news()).extracting(QueueClient.Received::number).containsExactly(0, 1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStandbyKeepsItsDataWhenThePrimaryIsSetBack(boolean declares) throws IOException {
    SimulatedNode primary = begin(4);
    new QueueClient(primary, primary.queue("orders")).publish(Sample.series(2, 10));
    sites.connect();
    sites.catchUp(sites.second);
    sites.catchUp(sites.second);
    List<Change> definitions = TopologyDescription.of(primary.topology);
    primary.runUntilQuiet();
    copy(directory.resolve("first/0"), directory.resolve("backup"));

    String later =
        declares ? primary.declare("later", SimulatedNode.HOME, FieldTable.EMPTY).name() : "orders";
    new QueueClient(primary, primary.queue(later)).publish(List.of(Sample.persistent(7, 10)));
    sites.catchUp(sites.second);
    sites.cut();
    primary.topology.replaceWith(definitions);
    primary.kill();
    Directories.deleteTree(directory.resolve("first/0"));
    copy(directory.resolve("backup"), directory.resolve("first/0"));
    sites.crash(sites.first, false);
    new QueueClient(primary, primary.queue("orders")).publish(List.of(Sample.persistent(8, 10)));

    sites.connect();
    sites.runUntil(() -> sites.first.progress().error().contains("older data"));
    sites.crash(sites.second, false);
    sites.connect();
    sites.runUntil(() -> sites.second.progress().error().contains("older data"));
    assertThat(sites.second.progress().state()).isEqualTo(Progress.State.DOWN);

    sites.await(sites.second.standby.promote(false));
    sites.catchUp(sites.first);
    sites.await(sites.first.standby.switchOver());
    primary.idleFor(300);
    assertThat(numbersIn(primary, later)).endsWith(7);
    assertThat(numbersIn(primary, "amq.kept.2.orders")).containsExactly(8);
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20, 150})
  void aDeadLetterBetweenShardsIsNeverInNeitherQueue(int steps) throws IOException {
    SimulatedNode primary = begin(5);
    primary.declare("here", SimulatedNode.HOME, SimulatedNode.deadLetteringTo("elsewhere").build());
    QueueClient client = new QueueClient(primary, primary.queue("here"));
    client.publish(Sample.series(3, 10));
    sites.connect();
    sites.catchUp(sites.second);
    List<QueueClient.Received> taken = client.takeAll();
    sites.onlyShard = SimulatedNode.HOME;
    client
        .settling(Outcome.REJECTED, taken.subList(0, 2))
        .forEach(settle -> primary.port(SimulatedNode.HOME).send(client, List.of(settle)));
    for (int i = 0; i < 50; i++) {
      sites.step();
    }
    sites.onlyShard = null;
    for (int i = 0; i < steps; i++) {
      sites.step();
    }
    sites.cut();
    sites.await(sites.second.standby.promote(false));

    SimulatedNode promoted = sites.second.node;
    promoted.idleFor(300);
    List<Integer> all = new ArrayList<>(numbersIn(promoted, "elsewhere"));
    all.addAll(numbersIn(promoted, "here"));
    assertThat(all).contains(0, 1, 2);
    if (steps > 100) {
      assertThat(all).containsExactly(0, 1, 2);
    }
  }

  static LongStream passingSeeds() {
    return LongStream.range(0, Long.getLong("standby.seeds", 12));
  }

  /** Messages are rejected round a ring of queues, which move, and whose shards stall in turn. */
  @ParameterizedTest
  @MethodSource("passingSeeds")
  void aMessageThatKeepsPassingOnIsAlwaysInSomeQueue(long seed) throws IOException {
    SimulatedNode primary = begin(seed);
    List<String> ring = List.of("a", "b", "c", "d");
    for (int i = 0; i < ring.size(); i++) {
      String next = ring.get((i + 1) % ring.size());
      primary.declare(
          ring.get(i),
          i % 2 == 0 ? SimulatedNode.HOME : SimulatedNode.AWAY,
          SimulatedNode.deadLetteringTo(next).build());
    }
    new QueueClient(primary, primary.queue("a")).publish(Sample.series(20, 10));
    sites.connect();
    sites.catchUp(sites.second);
    for (int rounds = 1 + random.nextInt(60); rounds > 0; rounds--) {
      for (int hops = random.nextInt(6); hops > 0; hops--) {
        QueueClient client = new QueueClient(primary, primary.queue(ring.get(random.nextInt(4))));
        var byFate =
            client.takeAll().stream()
                .collect(Collectors.partitioningBy(each -> random.nextInt(4) > 0));
        client.settle(Outcome.REJECTED, byFate.get(true));
        client.settle(Outcome.RETURNED, byFate.get(false));
        primary.runUntilQuiet();
      }
      switch (random.nextInt(16)) {
        case 0 -> moveAway(primary, ring.get(random.nextInt(4)));
        case 1 -> new StreamClient(primary, primary.queue(STREAM)).erase(SimulatedNode.HOME, "ben");
        case 2, 3 -> disturb();
        default -> {}
      }
      sites.onlyShard =
          random.nextBoolean()
              ? null
              : random.nextBoolean() ? SimulatedNode.HOME : SimulatedNode.AWAY;
      for (int steps = random.nextInt(12); steps > 0; steps--) {
        sites.step();
      }
      sites.onlyShard = null;
    }
    assertThat(promoteAndTakeAll()).containsAll(IntStream.range(0, 20).boxed().toList());
  }

  private List<Integer> promoteAndTakeAll() {
    sites.cut();
    sites.await(sites.second.standby.promote(false));
    SimulatedNode promoted = sites.second.node;
    promoted.idleFor(300);
    return promoted.topology.queues().stream()
        .filter(queue -> !queue.name().equals(STREAM))
        .flatMap(queue -> numbersIn(promoted, queue.name()).stream())
        .toList();
  }

  private void moveAway(SimulatedNode node, String name) {
    String from = node.queue(name).shard();
    String to = from.equals(SimulatedNode.HOME) ? SimulatedNode.AWAY : SimulatedNode.HOME;
    node.change(new Change.MoveQueue(node.queue(name).id(), from, to));
    sites.runUntil(() -> node.queue(name).move() == null);
  }

  enum Emptied {
    COPIED_AFRESH,
    DELETED,
    ERASED_FROM,
    BY_A_SHOVEL
  }

  /** The first queue's shard answers again after a cut, and that of the second does not. */
  @ParameterizedTest
  @EnumSource
  void aQueueKeepsWhatHasLeftItUntilTheNextQueueHasIt(Emptied how) throws IOException {
    SimulatedNode primary = begin(8);
    String first = how == Emptied.COPIED_AFRESH ? SimulatedNode.AWAY : SimulatedNode.HOME;
    primary.declare("here", first, SimulatedNode.deadLetteringTo("elsewhere").build());
    QueueClient client = new QueueClient(primary, primary.queue("here"));
    client.publish(Sample.series(3, 10));
    sites.connect();
    sites.catchUp(sites.second);
    sites.cut();
    if (how == Emptied.BY_A_SHOVEL) {
      client.subscribe(3, false, -5);
      new QueueClient(primary, primary.queue("elsewhere")).publish(Sample.series(3, 10));
      client.settle(Outcome.ACKED, client.news());
    } else {
      client.settle(Outcome.REJECTED, client.takeAll());
    }
    primary.runUntilQuiet();
    switch (how) {
      case COPIED_AFRESH -> moveAway(primary, "here");
      case DELETED -> primary.change(new Change.RemoveQueue(client.queue.id()));
      case ERASED_FROM -> {
        StreamClient stream = new StreamClient(primary, primary.queue(STREAM));
        stream.publish(List.of(new StreamClient.Item(0, "ben", "forget me")));
        stream.erase(SimulatedNode.HOME, "ben");
      }
      case BY_A_SHOVEL -> {}
    }
    sites.onlyShard = SimulatedNode.HOME;
    sites.connect();
    for (int i = 0; i < 200; i++) {
      sites.step();
    }
    sites.crash(sites.second, false);
    assertThat(promoteAndTakeAll()).containsExactly(0, 1, 2);
  }

  @Test
  void aDeletedQueueGoesFromTheStandbyToo() throws IOException {
    SimulatedNode primary = begin(9);
    new QueueClient(primary, primary.queue("orders")).publish(Sample.series(3, 10));
    sites.connect();
    sites.catchUp(sites.second);
    primary.change(new Change.RemoveQueue(primary.queue("orders").id()));
    sites.catchUp(sites.second);
    assertThat(sites.second.node.topology.vhost("/").queue("orders")).isNull();
  }

  /** Without {@code elsewhere}, the second shard often has no queue at all. */
  @ParameterizedTest
  @ValueSource(ints = {1, 4, 30})
  void aStandbyKeepsUpWithShortLivedQueues(int lifeSteps) throws IOException {
    SimulatedNode primary = begin(12);
    primary.change(new Change.RemoveQueue(primary.queue("elsewhere").id()));
    sites.connect();
    sites.catchUp(sites.second);

    Deque<QueueDefinition> living = new ArrayDeque<>();
    for (int step = 0; step < 400; step++) {
      if (living.size() == lifeSteps) {
        primary.change(new Change.RemoveQueue(living.remove().id()));
      }
      String shard = random.nextBoolean() ? SimulatedNode.HOME : SimulatedNode.AWAY;
      living.add(primary.declare("brief" + step, shard, FieldTable.EMPTY));
      sites.step();
    }

    assertThat(sites.second.progress().lagMs()).isLessThan(1_500);
    assertThat(sites.second.node.topology.queues()).hasSizeLessThan(150);
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "elsewhere"})
  void anErasureReachesAQueueThatWasDeletedWhileTheStandbyWasAway(String name) throws IOException {
    SimulatedNode primary = begin(13);
    new StreamClient(primary, primary.queue(name))
        .publish(List.of(new StreamClient.Item(0, "ben", "forget me")));
    sites.connect();
    sites.catchUp(sites.second);
    assertThat(sites.second.node.anyFileHas("forget me")).isTrue();
    sites.cut();

    primary.change(new Change.RemoveQueue(primary.queue(name).id()));
    Erasure erasure =
        new Erasure(
            7, "/", "id", Erasure.hashOf(Octets.of("ben")), primary.nowMs, null, List.of(), false);
    ErasureRecord record = ErasureRecord.of(erasure, "admin");
    primary.change(new Change.PutErasure(record));
    for (String shard : List.of(SimulatedNode.HOME, SimulatedNode.AWAY)) {
      primary.port(shard).send(events -> {}, List.of(new Request.Sweep(0, List.of(erasure))));
    }
    primary.runUntilQuiet();
    primary.change(
        record.noting(new ErasureRecord.Part("node", ErasureRecord.QUEUES, false, List.of())));
    long erasedMs = primary.nowMs;

    sites.connect();
    sites.runUntil(() -> sites.first.progress().erasedAsOfMs() > erasedMs);
    assertThat(sites.second.node.anyFileHas("forget me")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {60_000, 1_200_000})
  void aBodyThatThePrimaryHasOnlyInMemoryReachesTheStandby(int size) throws IOException {
    SimulatedNode primary = begin(10);
    QueueClient consumer = new QueueClient(primary, primary.queue("orders"));
    consumer.subscribe(1, false);
    consumer.publish(List.of(new Sample(7, size, false, 0, null)));
    sites.connect();
    sites.catchUp(sites.second);
    assertThat(primary.journal(SimulatedNode.HOME).appendedBytes()).isLessThan(size / 10);
    sites.await(sites.second.standby.switchOver());

    SimulatedNode promoted = sites.second.node;
    promoted.idleFor(300);
    assertThat(new QueueClient(promoted, promoted.queue("orders")).takeAll())
        .extracting(QueueClient.Received::number)
        .containsExactly(7);
  }

  @Test
  void aStandbyKeepsItsCopyOfAQueueWhoseDataThePrimaryHasLost() throws IOException {
    SimulatedNode primary = begin(10);
    primary.declare(
        "brief", SimulatedNode.AWAY, FieldTable.builder().put("x-message-ttl", 20_000L).build());
    new QueueClient(primary, primary.queue("brief")).publish(Sample.series(3, 600_000));
    sites.connect();
    sites.catchUp(sites.second);
    primary.kill();
    Directories.deleteTree(directory.resolve("first/0").resolve(SimulatedNode.AWAY));
    sites.crash(sites.first, false);
    new QueueClient(primary, primary.queue("brief")).publish(List.of(Sample.persistent(7, 10)));
    sites.connect();
    sites.catchUp(sites.second);

    SimulatedNode standby = sites.second.node;
    List<String> kept =
        standby.topology.queues().stream()
            .map(Queue::name)
            .filter(name -> name.startsWith("amq.kept.1.brief."))
            .toList();
    assertThat(kept).hasSize(1);
    sites.await(sites.second.standby.switchOver());
    standby.idleFor(300);
    assertThat(numbersIn(standby, "brief")).containsExactly(7);
    standby.idleFor(30_000);
    assertThat(numbersIn(standby, kept.get(0))).containsExactly(0, 1, 2);
  }

  /** The records are too many for one batch, so they are staged, and their keys are then merged. */
  @ParameterizedTest
  @ValueSource(ints = {5, 200})
  void aStreamThatCatchesUpHasThePrimarysKeys(int keysBefore) throws IOException {
    SimulatedNode primary = begin(11);
    FieldTable keyed =
        FieldTable.builder()
            .put("x-queue-type", "stream")
            .put("x-key-header", "id")
            .put("x-max-length-bytes", 3_000_000L)
            .build();
    StreamClient stream =
        new StreamClient(primary, primary.declare("big", SimulatedNode.HOME, keyed));
    for (int[] keys : new int[][] {{0, keysBefore}, {3, 80}}) {
      sites.cut();
      for (int key = keys[0]; key < keys[1]; key++) {
        String value = (key + keys[0]) % 7 == 0 ? "" : "x".repeat(keys[0] == 0 ? 10 : 80_000);
        stream.publish(List.of(new StreamClient.Item(0, "key" + key, value)));
      }
      sites.connect();
      sites.catchUp(sites.second);
    }
    Event.Stream before = stream.inspect();
    records = stream.read(StreamReadSpec.Start.OFFSET);
    sites.await(sites.second.standby.switchOver());
    StreamClient copy = new StreamClient(sites.second.node, sites.second.node.queue("big"));
    assertThat(copy.inspect())
        .usingRecursiveComparison()
        .ignoringFields("ticket")
        .isEqualTo(before);
    assertThat(copy.read(StreamReadSpec.Start.OFFSET).equals(records)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aQueueThatMovesAtEitherSiteIsCopiedAfresh(boolean atStandby) throws IOException {
    SimulatedNode primary = begin(6);
    work(primary);
    new StreamClient(primary, primary.queue(STREAM))
        .publish(List.of(new StreamClient.Item(0, "ada", "moves")));
    QueueDefinition queue = primary.declare("moving", SimulatedNode.HOME, FieldTable.EMPTY);
    QueueClient client = new QueueClient(primary, queue);
    client.publish(Sample.series(3, 10));
    if (atStandby) {
      client.subscribe(2, false, -5);
    }
    sites.connect();
    sites.catchUp(sites.second);
    SimulatedNode node = atStandby ? sites.second.node : primary;
    moveAway(node, "moving");
    moveAway(node, STREAM);
    new QueueClient(primary, primary.queue("moving")).publish(List.of(Sample.persistent(3, 10)));
    records = new StreamClient(primary, primary.queue(STREAM)).read(StreamReadSpec.Start.OFFSET);
    sites.catchUp(sites.second);
    sites.await(sites.second.standby.switchOver());
    assertThat(contentOf(sites.second.node).get(STREAM)).isEqualTo(records);
    assertThat(numbersIn(sites.second.node, "moving"))
        .as("without what the link has claimed")
        .isEqualTo(atStandby ? List.of(2, 3) : List.of(0, 1, 2, 3));
    assertThat(sites.second.node.topology.queues())
        .noneMatch(each -> each.name().startsWith("amq.kept."));
  }

  @Test
  void aStandbyRefusesAnyPrimaryThatCameFromABackupFile() throws IOException {
    begin(7);
    sites.connect();
    sites.catchUp(sites.second);
    sites.cut();
    sites.first.node.change(Standby.RESTORED);
    sites.connect();
    sites.runUntil(() -> sites.second.progress().error().contains("older data"));
    assertThat(sites.second.progress().state()).isEqualTo(Progress.State.DOWN);
  }
}
