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
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** A large transient message that has a consumer stays in memory. */
@ParameterizedClass
@ValueSource(ints = {60_000, 1_200_000})
class TransientBodyTest {
  @Parameter int size;

  private SimulatedNode node;
  private QueueClient client;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.ROOMY);
    client = new QueueClient(node, node.declare("q", HOME, FieldTable.EMPTY));
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  @Test
  void itIsDeliveredAndRedeliveredWithoutBeingWritten() {
    client.subscribe(1, false);
    client.publish(one());
    client.settle(Outcome.REQUEUED, client.news());
    node.idleFor(5_000);

    assertThat(client.news()).extracting(QueueClient.Received::number).containsExactly(7);
    assertThat(node.journal(HOME).appendedBytes()).isLessThan(size / 10);
  }

  @Test
  void itIsDeadLetteredWhole() {
    QueueDefinition dead = node.declare("dead", SimulatedNode.AWAY, FieldTable.EMPTY);
    FieldTable arguments =
        FieldTable.builder()
            .put("x-dead-letter-exchange", "")
            .put("x-dead-letter-routing-key", "dead")
            .build();
    QueueClient rejecting = new QueueClient(node, node.declare("rejects", HOME, arguments));
    rejecting.subscribe(1, false);
    rejecting.publish(one());
    rejecting.settle(Outcome.REJECTED, rejecting.news());
    node.idleFor(5_000);

    assertThat(new QueueClient(node, dead).takeAll())
        .extracting(QueueClient.Received::number)
        .containsExactly(7);
  }

  @Test
  void withoutAConsumerItIsWritten() {
    client.publish(one());

    assertThat(node.journal(HOME).appendedBytes()).isGreaterThan(size);
  }

  @Test
  void aQuorumQueueThatAlsoTakesItKeepsItThroughARestart() throws IOException {
    QueueDefinition quorum =
        node.declare("kept", HOME, FieldTable.builder().put("x-queue-type", "quorum").build());
    client.subscribe(1, false);
    client.publish(one(), quorum);

    node.kill();
    node.start();

    assertThat(new QueueClient(node, quorum).takeAll())
        .extracting(QueueClient.Received::number)
        .containsExactly(7);
    assertThat(new QueueClient(node, client.queue).takeAll()).isEmpty();
  }

  @Test
  void beyondTheMemoryForThemTheyAreWrittenAndStayInOrder() {
    int count = (106 << 20) / size;
    int consumer = client.subscribe(1, false);
    for (int number = 0; number < count; number++) {
      client.publish(List.of(new Sample(number, size, false, 0, null)));
    }
    client.cancel(consumer);
    client.settle(Outcome.REQUEUED, client.news());
    node.idleFor(5_000);

    assertThat(node.journal(HOME).appendedBytes()).isGreaterThan(6 << 20);
    assertThat(client.takeAll())
        .extracting(QueueClient.Received::number)
        .isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  private List<Sample> one() {
    return List.of(new Sample(7, size, false, 0, null));
  }
}
