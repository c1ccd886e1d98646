package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Content;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Erasure;
import dev.warren.storage.Blocks;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Erases a key while its messages expire from queue to queue across two shards, one queue moves,
 * and the power fails. The order of the shards' steps, syncs and checkpoints follows from a seed.
 */
class ErasureSimulationTest {
  private static final int MESSAGES = 240;
  private static final int LATER = 1_000;
  private static final String SECRET = "the-erased-key";

  @TempDir Path directory;

  private final Set<String> swept = new HashSet<>();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("simulation.seeds", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nothingOfTheKeyIsLeftAndAllElseKeepsItsOrder(int seed) throws IOException {
    Random random = new Random(seed);
    boolean large = seed % 4 == 0;
    try (SimulatedNode node =
        new SimulatedNode(directory, large ? SimulatedNode.ROOMY : SimulatedNode.SMALL)) {
      node.declare("last", SimulatedNode.HOME, FieldTable.EMPTY);
      node.declare(
          "middle",
          SimulatedNode.AWAY,
          SimulatedNode.deadLetteringTo("last").put("x-message-ttl", 30).build());
      QueueDefinition first =
          node.declare(
              "first",
              SimulatedNode.HOME,
              SimulatedNode.deadLetteringTo("middle").put("x-message-ttl", 60).build());
      QueueDefinition moving = node.declare("moving", SimulatedNode.HOME, FieldTable.EMPTY);
      List<Integer> kept = new ArrayList<>();
      for (int number = 0; number < MESSAGES; number++) {
        boolean erased = random.nextInt(5) == 0;
        int size = large && number % 60 == 0 ? 600_000 : 100 + random.nextInt(4_000);
        publish(node, number, size, erased ? SECRET : "another", first, moving);
        if (!erased) {
          kept.add(number);
        }
        node.nowMs += random.nextInt(3) / 2;
      }
      node.change(new Change.MoveQueue(moving.id(), SimulatedNode.HOME, SimulatedNode.AWAY));
      runSome(node, random, random.nextInt(20));

      Erasure erasure =
          new Erasure(
              7, "/", "id", Erasure.hashOf(Octets.of(SECRET)), node.nowMs, null, List.of(), false);
      node.change(new Change.PutErasure(ErasureRecord.of(erasure, "admin")));
      for (int cuts = random.nextInt(3); cuts > 0; cuts--) {
        sweep(node, erasure);
        runSome(node, random, random.nextInt(80));
        node.cutPower(random);
        node.start();
      }
      swept.clear();
      sweep(node, erasure);
      runSome(node, random, 100);
      node.idleFor(3_000);

      assertThat(swept).hasSize(2);
      assertThat(node.anyFileHas(SECRET)).isFalse();
      publish(node, LATER, 100, SECRET, node.queue("first"));
      node.idleFor(500);
      assertThat(numbersIn(node, "moving")).isEqualTo(kept);
      kept.add(LATER);
      assertThat(numbersIn(node, "last")).isEqualTo(kept);
    }
  }

  private static void runSome(SimulatedNode node, Random random, int turns) {
    for (int turn = 0; turn < turns; turn++) {
      node.runOne(random);
      node.nowMs += random.nextInt(4);
    }
  }

  private void sweep(SimulatedNode node, Erasure erasure) {
    for (String shard : List.of(SimulatedNode.HOME, SimulatedNode.AWAY)) {
      node.port(shard)
          .send(events -> swept.add(shard), List.of(new Request.Sweep(0, List.of(erasure))));
    }
  }

  private static void publish(
      SimulatedNode node, int number, int size, String key, QueueDefinition... queues) {
    Content content = Sample.persistent(number, size).content();
    content.properties(
        content.properties().decode().withHeaders(FieldTable.builder().put("id", key).build()));
    PublishBatch batch = new PublishBatch(0);
    batch.add(
        new Blocks(),
        Sample.ADDRESS,
        content,
        node.nowMs,
        FieldTable.EMPTY,
        Arrays.stream(queues).mapToLong(QueueDefinition::id).toArray());
    new QueueClient(node, queues[0])
        .await(ticket -> new Request.Publish(ticket, batch, List.of(), true, null));
  }

  private static List<Integer> numbersIn(SimulatedNode node, String queue) {
    return new QueueClient(node, node.queue(queue))
        .takeAll().stream().map(QueueClient.Received::number).toList();
  }
}
