package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A large transient message that has a consumer stays in memory. */
class TransientBodyTest {
  private static final int SIZE = 60_000;
  private static final List<Sample> ONE = List.of(new Sample(7, SIZE, false, 0, null));

  private SimulatedNode node;
  private QueueClient client;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
    client = new QueueClient(node, node.declare("q", HOME, FieldTable.EMPTY));
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  @Test
  void itIsDeliveredAndRedeliveredWithoutBeingWritten() {
    client.subscribe(1, false);
    client.publish(ONE);
    client.settle(Outcome.REQUEUED, client.news());
    node.idleFor(5_000);

    assertThat(client.news()).extracting(QueueClient.Received::number).containsExactly(7);
    assertThat(node.journal(HOME).appendedBytes()).isLessThan(SIZE / 10);
  }

  @Test
  void withoutAConsumerItIsWritten() {
    client.publish(ONE);

    assertThat(node.journal(HOME).appendedBytes()).isGreaterThan(SIZE);
  }

  @Test
  void aQuorumQueueThatAlsoTakesItKeepsItThroughARestart() throws IOException {
    QueueDefinition quorum =
        node.declare("kept", HOME, FieldTable.builder().put("x-queue-type", "quorum").build());
    client.subscribe(1, false);
    client.publish(ONE, quorum);

    node.kill();
    node.start();

    assertThat(new QueueClient(node, quorum).takeAll())
        .extracting(QueueClient.Received::number)
        .containsExactly(7);
    assertThat(new QueueClient(node, client.queue).takeAll()).isEmpty();
  }

  @Test
  void beyondTheMemoryForThemTheyAreWrittenAndStayInOrder() {
    int consumer = client.subscribe(1, false);
    for (int number = 0; number < 700; number++) {
      client.publish(List.of(new Sample(number, SIZE, false, 0, null)));
    }
    client.cancel(consumer);
    client.settle(Outcome.REQUEUED, client.news());
    node.idleFor(5_000);

    assertThat(node.journal(HOME).appendedBytes()).isGreaterThan(100L * SIZE);
    assertThat(client.takeAll())
        .extracting(QueueClient.Received::number)
        .isEqualTo(IntStream.range(0, 700).boxed().toList());
  }
}
