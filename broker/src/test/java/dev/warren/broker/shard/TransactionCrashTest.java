package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A transaction that acks in one shard and is committed in the other, cut short at any moment. */
class TransactionCrashTest {
  private static final long TRANSACTION = 77;
  private static final int SEEDS = 60;

  @Test
  void aPowerCutLeavesAllOfItOrNothing(@TempDir Path directory) throws IOException {
    Set<Boolean> outcomes = new HashSet<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      try (var node = new SimulatedNode(directory.resolve("seed-" + seed), SimulatedNode.SMALL)) {
        Random random = new Random(seed);
        Work work = new Work(node);
        work.away.ask(
            work::prepare,
            prepared -> work.home.ask(work::commit, receipt -> work.confirmed = true));
        for (int turns = random.nextInt(60); turns > 0; turns--) {
          node.runOne(random);
        }
        node.cutPower(random);
        node.start();

        // Before any shard has run, so that a consumer would get whatever is not kept from it.
        QueueClient input = new QueueClient(node, work.away.queue);
        input.subscribe(0, false);
        node.step(SimulatedNode.AWAY);
        node.runUntilQuiet();
        boolean committed = input.news().isEmpty();
        assertThat(committed || !work.confirmed)
            .as("seed %d keeps what it confirmed", seed)
            .isTrue();
        for (QueueDefinition output : List.of(work.home.queue, work.awayOutput)) {
          assertThat(new QueueClient(node, output).takeAll())
              .as("seed %d", seed)
              .hasSize(committed ? 1 : 0);
        }
        assertThat(input.status().unacked()).isEqualTo(committed ? 0 : 1);
        outcomes.add(committed);
      }
    }
    assertThat(outcomes).containsExactlyInAnyOrder(true, false);
  }

  @Test
  void aCommitThatComesAfterItsMessagesWereGivenBackTakesNoEffect(@TempDir Path directory)
      throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      Work work = new Work(node);
      work.away.await(work::prepare);
      work.away.settle(Outcome.RETURNED, work.held);
      node.runUntilQuiet();

      Event.Receipt receipt = (Event.Receipt) work.home.await(work::commit);

      assertThat(receipt.refused()).containsExactly(Request.Transaction.ABORTED);
      assertThat(work.away.takeAll()).hasSize(1);
      assertThat(work.home.takeAll()).isEmpty();
    }
  }

  @Test
  void aNewLeaderLeavesItToAClientThatStillHoldsItsMessages(@TempDir Path directory)
      throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      Work work = new Work(node);
      work.away.await(work::prepare);
      var restore =
          new Request.Restore(work.away.queue.id(), 1, null, 0, new long[] {work.held.get(0).id()});
      node.failOver(
          SimulatedNode.AWAY,
          () -> node.port(SimulatedNode.AWAY).send(work.away, List.of(restore)));

      assertThat(((Event.Receipt) work.home.await(work::commit)).refused()).isEmpty();
      assertThat(work.away.status().unacked() + work.away.status().ready()).isZero();
      assertThat(work.home.takeAll()).hasSize(1);
    }
  }

  /**
   * One message is held from a queue that is away, and its result goes to a queue of each shard.
   */
  private static final class Work {
    final QueueClient home;
    final QueueClient away;
    final QueueDefinition awayOutput;
    final List<QueueClient.Received> held;
    boolean confirmed;

    Work(SimulatedNode node) {
      home = new QueueClient(node, node.declare("output", SimulatedNode.HOME, FieldTable.EMPTY));
      away = new QueueClient(node, node.declare("input", SimulatedNode.AWAY, FieldTable.EMPTY));
      awayOutput = node.declare("other output", SimulatedNode.AWAY, FieldTable.EMPTY);
      away.publish(List.of(Sample.persistent(1, 10)));
      held = away.takeAll();
    }

    Request prepare(long ticket) {
      return new Request.Prepare(
          ticket,
          away.queue.id(),
          TRANSACTION,
          SimulatedNode.HOME,
          away.settling(Outcome.ACKED, held));
    }

    Request commit(long ticket) {
      var prepared = new Request.Prepared(SimulatedNode.AWAY, away.queue.id());
      return new Request.Publish(
          ticket,
          home.batch(List.of(Sample.persistent(2, 10)), List.of(home.queue, awayOutput)),
          List.of(),
          true,
          null,
          new Request.Transaction(TRANSACTION, List.of(prepared)));
    }
  }
}
