package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.TrailParameter;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailQuery;
import dev.warren.queues.trail.TrailUsage;
import dev.warren.storage.Blocks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever is spilled, gathered, replayed or lost in a power cut, the trail agrees with the queues.
 */
class TrailModelTest {
  private static final int KEYS = 12;

  @TempDir Path directory;

  /** For each message, its state in the queue "work". */
  private final List<String> states = new ArrayList<>();

  private final List<Received> held = new ArrayList<>();
  private SimulatedNode node;
  private QueueClient work;
  private QueueClient dead;

  @BeforeEach
  void start() throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
    dead = new QueueClient(node, node.declare("dead", AWAY, FieldTable.EMPTY));
    work =
        new QueueClient(
            node, node.declare("work", HOME, SimulatedNode.deadLetteringTo("dead").build()));
  }

  @AfterEach
  void stop() throws IOException {
    node.close();
  }

  @RepeatedTest(6)
  void eachEventHasTheStateOfItsMessage(RepetitionInfo seed) throws IOException {
    Random random = new Random(seed.getCurrentRepetition());
    for (int round = 0; round < 60; round++) {
      switch (random.nextInt(10)) {
        case 0, 1, 2 -> publish(1 + random.nextInt(200));
        case 3, 4 -> take(random.nextInt(200));
        case 5, 6 -> settle(random);
        case 7 -> node.idleFor(random.nextInt(5_000));
        case 8 -> purge();
        default -> crash(random);
      }
      check(random.nextInt(KEYS));
    }
    IntStream.range(0, KEYS).forEach(this::check);
  }

  @Test
  void theOldestPagesGoOnceItIsTooLargeAndAllOnceTheyAreTooOld() throws IOException {
    limit("{\"max-bytes\": 1048576, \"max-age\": \"1m\"}");
    for (int round = 0; round < 30; round++) {
      publish(1_000);
      purge();
      node.idleFor(1_000);
    }
    assertThat(usage().bytes()).isBetween(1_000_000L, 1_048_576L);
    assertThat(find(0, 1, Long.MAX_VALUE).events())
        .singleElement()
        .matches(event -> event.place().id() == 29_988);
    assertThat(find(0, 1, Long.MAX_VALUE).cutOff().id()).isEqualTo(29_976);
    assertThat(find(0, 1, node.nowMs - 29_000).events()).isEmpty();
    assertThat(find(0, 1, node.nowMs - 10_000).events()).hasSize(1);

    node.idleFor(62_000);
    assertThat(usage()).isEqualTo(TrailUsage.NONE);
    assertThat(node.segments(HOME)).hasSize(1);
  }

  @Test
  void aVirtualHostThatIsMadeAgainAtOnceHasOnlyItsOwnEvents() {
    publish(2 * KEYS);
    assertThat(find(0, 10, Long.MAX_VALUE).events()).hasSize(2);

    node.replaceVhost();
    work = new QueueClient(node, node.declare("work", HOME, FieldTable.EMPTY));
    assertThat(find(0, 10, Long.MAX_VALUE).events()).isEmpty();

    publish(KEYS);
    node.change(new Change.PutVhost(VhostDefinition.named("/")));
    assertThat(find(0, 10, Long.MAX_VALUE).events()).hasSize(1);
  }

  @Test
  void aQueueFollowsItsVirtualHostToThePrimarysId() {
    publish(2 * KEYS);
    node.change(new Change.PutVhost(VhostDefinition.named("/"), List.of(), 7, true));
    publish(KEYS);
    assertThat(find(0, 10, Long.MAX_VALUE).events()).hasSize(1);
  }

  @Test
  void aQueueThatHasMovedStillShowsWhatHappenedAtItsOldShard() {
    publish(2 * KEYS);
    take(1);
    work.settle(Outcome.ACKED, held);
    states.set(0, "acknowledged");
    node.runUntilQuiet();

    node.change(new Change.MoveQueue(work.queue.id(), HOME, AWAY));
    node.idleFor(2_000);
    assertThat(node.queue("work").move()).isNull();
    check(0);
  }

  private void limit(String json) {
    node.change(
        new Change.PutParameter(new Parameter(Parameter.GLOBAL, "", TrailParameter.NAME, json)));
  }

  private void publish(int count) {
    PublishBatch batch = new PublishBatch(0);
    for (int left = count; left > 0; left--) {
      Sample sample = Sample.persistent(states.size(), 100);
      FieldTable notes = sample.stamp("k" + states.size() % KEYS, node.nowMs);
      batch.add(
          new Blocks(),
          Sample.ADDRESS,
          sample.content(),
          node.nowMs,
          notes,
          new long[] {work.queue.id()});
      states.add("waiting");
    }
    work.await(ticket -> new Request.Publish(ticket, batch, List.of(), true, null));
  }

  private void take(int count) {
    IntStream.range(0, count).forEach(unused -> work.get(false));
    node.runUntilQuiet();
    for (Received each : work.news()) {
      held.add(each);
      states.set(each.number(), "delivered");
    }
  }

  private void settle(Random random) {
    Map<Outcome, String> results =
        Map.of(
            Outcome.ACKED,
            "acknowledged",
            Outcome.REJECTED,
            "dead-lettered",
            Outcome.RETURNED,
            "waiting");
    for (Outcome outcome : new TreeSet<>(results.keySet())) {
      List<Received> some = held.stream().filter(each -> random.nextBoolean()).toList();
      work.settle(outcome, some);
      held.removeAll(some);
      some.forEach(each -> states.set(each.number(), results.get(outcome)));
    }
  }

  private void purge() {
    work.await(ticket -> new Request.Purge(ticket, work.queue.id()));
    Collections.replaceAll(states, "waiting", "dropped");
  }

  /** What the last answer has shown is committed, so only the deliveries end. */
  private void crash(Random random) throws IOException {
    node.cutPower(random);
    node.start();
    work = new QueueClient(node, work.queue);
    dead = new QueueClient(node, dead.queue);
    held.clear();
    Collections.replaceAll(states, "delivered", "waiting");
  }

  private void check(int key) {
    List<String> expected = new ArrayList<>();
    for (int number = key; number < states.size(); number += KEYS) {
      String state = states.get(number);
      expected.add(
          number + " " + (state.equals("dead-lettered") ? "dead waiting, " : "") + "work " + state);
    }
    assertThat(find(key, TrailQuery.MAX_LIMIT, Long.MAX_VALUE).events())
        .map(
            event ->
                event.place().id()
                    + " "
                    + event.deliveries().stream()
                        .map(each -> each.queue() + " " + each.state())
                        .sorted()
                        .collect(Collectors.joining(", ")))
        .isEqualTo(expected);
  }

  private Trail find(int key, int limit, long untilMs) {
    TrailQuery query =
        new TrailQuery("/", node.topology.vhost("/").id(), "k" + key, untilMs, limit);
    return Trail.join(
        Stream.of(work, dead)
            .map(client -> client.await(ticket -> new Request.FindTrail(ticket, query)))
            .map(answer -> ((Event.TrailFound) answer).trail())
            .toList(),
        limit);
  }

  private TrailUsage usage() {
    return ((Event.TrailMeasured) work.await(Request.MeasureTrail::new)).usage();
  }
}
