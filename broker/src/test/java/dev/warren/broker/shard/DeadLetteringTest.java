package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static dev.warren.broker.shard.SimulatedNode.deadLetteringTo;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadLetteringTest {
  private SimulatedNode node;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  @Test
  void aMessageThatWasHeldPastItsDeadlineExpiresAfterACrash() throws IOException {
    node.declare("dead", HOME, FieldTable.EMPTY);
    QueueClient work = declare("work", deadLetteringTo("dead").put("x-message-ttl", 1_000));
    work.publish(Sample.series(1, 100));
    assertThat(work.takeAll()).hasSize(1);
    node.idleFor(2_000);
    forceCheckpoint();

    node.kill();
    node.start();
    assertThat(contentOf("dead")).map(Received::death).containsExactly("expired");
  }

  @ParameterizedTest
  @CsvSource({"classic, REQUEUED", "quorum, REQUEUED", "classic, RETURNED", "quorum, ABANDONED"})
  void aTtlOfZeroAllowsNoSecondDeliveryEvenWithinTheMillisecond(String type, Outcome outcome) {
    node.declare("dead", HOME, FieldTable.EMPTY);
    QueueClient work =
        declare("work", deadLetteringTo("dead").put("x-message-ttl", 0).put("x-queue-type", type));
    work.subscribe(0, false);
    work.publish(Sample.series(1, 100));
    List<Received> held = work.news();
    assertThat(held).hasSize(1);

    work.settle(outcome, held);
    node.runUntilQuiet();

    assertThat(work.news()).isEmpty();
    assertThat(contentOf("dead")).map(Received::death).containsExactly("expired");
  }

  private void forceCheckpoint() {
    QueueClient filler = declare("filler", FieldTable.builder());
    filler.publish(Sample.series(30, 50_000));
    node.idleFor(200);
    assertThat(node.journal(HOME).bytesSinceCheckpoint()).isLessThan(1_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {HOME, AWAY})
  void aDeadLetterIsNotDeliveredUntilItsMoveIsDurable(String shard) {
    QueueClient dead = new QueueClient(node, node.declare("dead", shard, FieldTable.EMPTY));
    QueueClient work = declare("work", deadLetteringTo("dead"));
    dead.subscribe(0, false);
    work.publish(Sample.series(2, 100));
    List<Received> held = work.takeAll();
    work.settle(Outcome.REJECTED, held.subList(0, 1));
    node.runUntilQuiet();
    assertThat(dead.news()).hasSize(1);

    // A crash before the sync would repeat the move, and deliver the copy as if for the first time.
    work.settle(Outcome.REJECTED, held.subList(1, 2));
    node.step(HOME);
    if (shard.equals(AWAY)) {
      node.sync(HOME);
      node.step(HOME);
      node.step(AWAY);
    }
    assertThat(dead.news()).isEmpty();

    node.sync(shard);
    node.step(shard);
    assertThat(dead.news()).hasSize(1);
  }

  @Test
  void aDeadLetterWithNoRouteIsParkedAndSurvivesAPowerCut() throws IOException {
    QueueClient work = declare("work", deadLetteringTo("nowhere"));
    work.publish(Sample.series(3, 100));
    work.settle(Outcome.REJECTED, work.takeAll());
    node.runUntilQuiet();

    node.cutPower(new Random(1));
    node.start();
    assertThat(contentOf(QueueDefinition.PARKED_QUEUE))
        .map(Received::number)
        .containsExactly(0, 1, 2);
    assertThat(contentOf("work")).isEmpty();
  }

  @Test
  void aDeadLetterDoesNotReachTheNamesakeOfItsDeletedVirtualHost() {
    node.declare("dead", HOME, FieldTable.EMPTY);
    QueueClient work = declare("work", deadLetteringTo("dead"));
    work.publish(Sample.series(1, 100));
    work.settle(Outcome.REJECTED, work.takeAll());

    node.replaceVhost();
    node.declare("dead", HOME, FieldTable.EMPTY);
    node.runUntilQuiet();

    assertThat(contentOf("dead")).isEmpty();
    assertThat(node.topology.vhost("/").queue(QueueDefinition.PARKED_QUEUE)).isNull();
  }

  @Test
  void theParkedQueueOfANamesakeGetsOnlyItsOwnMessages() {
    QueueClient work = declare("work", deadLetteringTo("nowhere"));
    work.publish(Sample.series(3, 100));
    work.settle(Outcome.REJECTED, work.takeAll());

    node.replaceVhost();
    work = declare("work", deadLetteringTo("nowhere"));
    work.publish(Sample.series(1, 100));
    work.settle(Outcome.REJECTED, work.takeAll());
    node.runUntilQuiet();

    assertThat(contentOf(QueueDefinition.PARKED_QUEUE)).map(Received::number).containsExactly(0);
  }

  @Test
  void expiryWaitsWhileTheDiskIsFullAndLosesNothing() throws IOException {
    node.declare("dead", HOME, FieldTable.EMPTY);
    declare("work", deadLetteringTo("dead").put("x-message-ttl", 1_000))
        .publish(Sample.series(3, 100));
    node.stop();
    node.disk.setFull(true);
    node.start();
    node.idleFor(2_000);
    assertThat(contentOf("dead")).isEmpty();

    node.disk.setFull(false);
    node.idleFor(200);
    assertThat(contentOf("dead")).map(Received::number).containsExactly(0, 1, 2);
  }

  private QueueClient declare(String name, FieldTable.Builder arguments) {
    return new QueueClient(node, node.declare(name, HOME, arguments.build()));
  }

  private List<Received> contentOf(String queue) {
    return new QueueClient(node, node.queue(queue)).takeAll();
  }
}
