package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.io.TempDir;

/** Random commands, restarts among them, leave real queues and {@link ModelQueue}s alike. */
class QueueModelTest {
  private static final List<Outcome> OUTCOMES_OF_CLIENTS =
      List.copyOf(EnumSet.complementOf(EnumSet.of(Outcome.KEPT)));

  @TempDir Path directory;
  private Random random;
  private SimulatedNode node;
  private final List<ModelledQueue> sources = new ArrayList<>();
  private final List<ModelledQueue> graves = new ArrayList<>();
  private int published;

  @BeforeEach
  void seed(RepetitionInfo repetition) {
    random = new Random(repetition.getCurrentRepetition());
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  @RepeatedTest(12)
  void withPrioritiesLimitsAndExpiry() throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
    for (int i = 0; i < 3; i++) {
      declare("queue-" + i, randomArguments());
    }
    for (int left = 300; left > 0; left--) {
      act(() -> Sample.SMALLEST + random.nextInt(1_500), 300, true);
    }
    emptyAll();
  }

  @RepeatedTest(2)
  void withLargeBodies() throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.ROOMY);
    declare("plain", FieldTable.EMPTY);
    declare("ranked", FieldTable.builder().put("x-max-priority", 3).build());
    int chunk = Message.CHUNK_BYTES;
    List<Integer> sizes = List.of(100, 100, chunk, chunk + 1, 2 * chunk, 2 * chunk + 100);
    for (int left = 80; left > 0; left--) {
      act(() -> pick(sizes), 2, false);
    }
    emptyAll();
  }

  @RepeatedTest(4)
  void withBodiesThatStayInMemory() throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
    declare("plain", FieldTable.EMPTY);
    declare("limited", FieldTable.builder().put("x-max-length", 20).build());
    for (int left = 200; left > 0; left--) {
      act(() -> 8_000 + random.nextInt(4_000), 10, true);
    }
    emptyAll();
  }

  private FieldTable randomArguments() {
    FieldTable.Builder arguments = FieldTable.builder();
    if (random.nextBoolean()) {
      arguments.put("x-max-priority", 1 + random.nextInt(3));
    }
    if (random.nextInt(4) == 0) {
      arguments.put("x-message-ttl", random.nextInt(20_000));
    }
    switch (random.nextInt(4)) {
      case 0 -> arguments.put("x-max-length", random.nextInt(400));
      case 1 -> arguments.put("x-max-length-bytes", random.nextInt(300_000));
      default -> {}
    }
    return arguments
        .put("x-overflow", pick(List.of("drop-head", "reject-publish", "reject-publish-dlx")))
        .build();
  }

  private void declare(String name, FieldTable arguments) {
    ModelledQueue grave = null;
    FieldTable.Builder all = FieldTable.builder();
    if (random.nextInt(4) > 0) {
      String shard = pick(List.of(HOME, AWAY));
      grave = new ModelledQueue(node, node.declare(name + "-dead", shard, FieldTable.EMPTY), null);
      graves.add(grave);
      all = SimulatedNode.deadLetteringTo(name + "-dead");
    }
    sources.add(
        new ModelledQueue(node, node.declare(name, HOME, all.putAll(arguments).build()), grave));
  }

  private void act(IntSupplier size, int largestBatch, boolean expiring) throws IOException {
    ModelledQueue queue = pick(all());
    switch (random.nextInt(20)) {
      case 0, 1, 2, 3 ->
          publish(size, 1 + random.nextInt(pick(List.of(2, largestBatch))), expiring);
      case 4, 5 -> queue.subscribe(1 + random.nextInt(pick(List.of(3, 50))));
      case 6, 7 -> queue.cancelOldest();
      case 8 -> queue.get(random.nextBoolean());
      case 9, 10, 11 -> queue.settleSome(Outcome.ACKED, random);
      case 12, 13, 14, 15 -> queue.settleSome(pick(OUTCOMES_OF_CLIENTS), random);
      case 16, 17, 18 -> {
        node.nowMs += random.nextInt(pick(List.of(200, 4_000)));
        sources.forEach(source -> source.model.expire());
      }
      default -> actRarely(queue);
    }
    verify();
  }

  private void actRarely(ModelledQueue queue) throws IOException {
    switch (random.nextInt(6)) {
      case 0 -> queue.purge();
      case 1 -> pick(sources).deleteAndDeclareAgain();
      default -> restart();
    }
  }

  private void publish(IntSupplier size, int count, boolean expiring) {
    List<ModelledQueue> targets = sources.stream().filter(q -> random.nextInt(3) > 0).toList();
    List<Sample> samples = new ArrayList<>();
    List<Integer> refused = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Integer ttlMs = expiring && random.nextInt(4) == 0 ? 500 * random.nextInt(20) : null;
      Sample sample =
          new Sample(published++, size.getAsInt(), random.nextInt(5) > 0, random.nextInt(5), ttlMs);
      samples.add(sample);
      boolean taken = true;
      for (ModelledQueue target : targets) {
        taken &= target.model.offer(sample, null);
      }
      if (!taken) {
        refused.add(i);
      }
    }
    targets.forEach(target -> target.model.react());
    QueueClient publisher = sources.get(0).client;
    List<QueueDefinition> queues = targets.stream().map(target -> target.client.queue).toList();
    Event.Answer receipt = publisher.await(publisher.publishing(samples, queues, List.of()));
    assertThat(((Event.Receipt) receipt).refused()).isEqualTo(refused);
  }

  private void restart() throws IOException {
    boolean crashed = random.nextBoolean();
    if (crashed) {
      node.kill();
    } else {
      node.stop();
    }
    node.start();
    all().forEach(queue -> queue.restarted(crashed));
    sources.forEach(source -> source.model.react());
  }

  private void verify() {
    graves.forEach(grave -> grave.model.react());
    all().forEach(ModelledQueue::verify);
  }

  private void emptyAll() throws IOException {
    restart();
    verify();
    for (ModelledQueue queue : all()) {
      queue.subscribe(1_000_000);
      verify();
      while (!queue.model.held.isEmpty()) {
        queue.settleSome(Outcome.ACKED, random);
        verify();
      }
    }
    node.idleFor(2_000);
    assertThat(node.segments(HOME)).as("all but the open segment are given back").hasSize(1);
    assertThat(node.segments(AWAY)).hasSize(1);
  }

  private List<ModelledQueue> all() {
    List<ModelledQueue> all = new ArrayList<>(sources);
    all.addAll(graves);
    return all;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
