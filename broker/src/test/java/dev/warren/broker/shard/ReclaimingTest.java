package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReclaimingTest {
  @TempDir Path directory;

  @Test
  void oneOldUnackedMessagePinsOnlyItsOwnSegmentAndIsThenMoved() throws IOException {
    try (SimulatedNode node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      QueueClient client = new QueueClient(node, node.declare("work", HOME, FieldTable.EMPTY));
      client.publish(Sample.series(5_000, 1_000));
      List<String> full = node.segments(HOME);
      assertThat(full).hasSizeGreaterThan(10);

      List<Received> all = client.takeAll();
      client.settle(Outcome.ACKED, all.subList(1, all.size()));
      node.idleFor(1_000);
      assertThat(node.segments(HOME))
          .as("its own, that of its index page, and the open one")
          .hasSizeLessThanOrEqualTo(3)
          .startsWith(full.get(0));

      node.idleFor(5_000);
      assertThat(node.segments(HOME)).hasSize(1).doesNotContain(full.get(0));

      node.cutPower(new Random(1));
      node.start();
      assertThat(new QueueClient(node, client.queue).takeAll())
          .map(Received::number)
          .containsExactly(0);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {20_000, Message.CHUNK_BYTES + 20_000})
  void aFannedOutBodyIsStoredOnceAlsoAfterItIsMoved(int size) throws IOException {
    try (SimulatedNode node = new SimulatedNode(directory, SimulatedNode.ROOMY)) {
      QueueClient client = new QueueClient(node, node.declare("work", HOME, FieldTable.EMPTY));
      QueueDefinition[] others =
          IntStream.range(0, 9)
              .mapToObj(n -> node.declare("copy-" + n, HOME, FieldTable.EMPTY))
              .toArray(QueueDefinition[]::new);
      client.publish(List.of(Sample.persistent(0, size)), others);
      assertThat(node.journal(HOME).appendedBytes()).isBetween((long) size, size + 2_000L);

      String first = node.segments(HOME).get(0);
      client.publish(Sample.series(90, 100_000));
      client.settle(Outcome.ACKED, client.takeAll());
      node.runUntilQuiet();
      long before = node.journal(HOME).appendedBytes();
      node.idleFor(5_000);
      assertThat(node.segments(HOME)).doesNotContain(first);
      assertThat(node.journal(HOME).appendedBytes() - before).isBetween((long) size, size + 2_000L);

      node.kill();
      node.start();
      for (QueueDefinition other : others) {
        assertThat(new QueueClient(node, other).takeAll()).map(Received::number).containsExactly(0);
      }
    }
  }

  @Test
  void restartsOfAnEmptyShardLeaveNoSegmentsBehind() throws IOException {
    try (SimulatedNode node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      for (int left = 3; left > 0; left--) {
        node.kill();
        node.start();
      }
      node.idleFor(1_000);
      assertThat(node.segments(HOME)).hasSize(1);
    }
  }
}
