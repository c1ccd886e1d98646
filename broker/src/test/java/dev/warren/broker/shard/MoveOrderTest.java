package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A queue with the messages 0 to 5 moves to another shard. */
class MoveOrderTest {
  private SimulatedNode node;
  private QueueDefinition queue;
  private QueueClient atOld;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
    queue = node.declare("q", HOME, FieldTable.EMPTY);
    atOld = new QueueClient(node, queue);
    atOld.publish(Sample.series(6, 10));
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  @Test
  void aMessageThatIsRequeuedDuringTheMoveKeepsItsPlace() {
    List<Received> held = hold(4);
    atOld.settle(Outcome.RETURNED, held.subList(1, 2));
    move();
    node.runUntilQuiet();
    assertThat(atNew().status()).isEqualTo(new Event.Status(1, 3, 0, 0));

    atOld.settle(Outcome.RETURNED, held.subList(3, 4));
    node.runUntilQuiet();
    atOld.settle(Outcome.ACKED, held.subList(2, 3));
    atOld.settle(Outcome.RETURNED, held.subList(0, 1));
    node.runUntilQuiet();

    List<Received> moved = atNew().takeAll();
    assertThat(moved).extracting(Received::number).containsExactly(0, 1, 3, 4, 5);
    assertThat(moved.subList(0, 3)).allMatch(Received::redelivered);
    assertThat(node.queue("q").move()).isNull();
    assertThat(atNew().status().unacked()).isEqualTo(5);
  }

  @Test
  void annotationsFromBeforeAndDuringTheMoveOutlastItAndACrash() throws IOException {
    List<Received> held = hold(2);
    atOld.annotate(held.get(0), "before");
    atOld.settle(Outcome.RELEASED, held.subList(0, 1));
    move();
    node.runUntilQuiet();
    atOld.annotate(held.get(1), "during");
    atOld.settle(Outcome.RELEASED, held.subList(1, 2));
    node.runUntilQuiet();
    node.kill();
    node.start();

    assertThat(atNew().takeAll())
        .extracting(Received::note)
        .containsExactly("before", "during", null, null, null, null);
  }

  @Test
  void placesAreKeptOnceAcrossNewLeadersOfBothShards() {
    List<Received> held = hold(2);
    move();
    long[] ids = held.stream().mapToLong(Received::id).toArray();
    var restore = new Request.Restore(queue.id(), Delivery.NO_CONSUMER, null, 0, ids);
    node.failOver(HOME, () -> node.port(HOME).send(atOld, List.of(restore)));
    assertThat(numbersAtNew()).containsExactly(2, 3, 4, 5);
    node.failOver(AWAY, () -> {});

    atOld.settle(Outcome.RETURNED, held);
    node.runUntilQuiet();

    assertThat(numbersAtNew()).containsExactly(0, 1);
  }

  @Test
  void whatWasHeldAtACrashKeepsItsPlace() throws IOException {
    hold(2);
    move();
    node.runUntilQuiet();
    node.kill();
    node.start();
    node.runUntilQuiet();
    node.kill();
    node.start();

    assertThat(numbersAtNew()).containsExactly(0, 1, 2, 3, 4, 5);
  }

  @Test
  void whatALinkHasUnderWayWaitsForItAtTheOldShard() throws IOException {
    atOld.subscribe(2, false, -7);
    node.runUntilQuiet();
    move();
    node.runUntilQuiet();
    node.kill();
    node.start();
    assertThat(numbersAtNew()).containsExactly(2, 3, 4, 5);

    QueueClient link = new QueueClient(node, queue);
    link.subscribe(10, false, -7);
    node.runUntilQuiet();
    List<Received> again = link.news();
    assertThat(again).extracting(Received::number).containsExactly(0, 1);
    link.settle(Outcome.ACKED, again);
    node.runUntilQuiet();
    assertThat(numbersAtNew()).isEmpty();
    assertThat(node.queue("q").move()).isNull();
  }

  @Test
  void nothingLeavesBeforeEveryNodeKnowsOfTheMove() {
    node.seenEverywhere = new CompletableFuture<>();
    move();
    assertThat(atOld.status().ready()).isEqualTo(6);
    assertThat(numbersAtNew()).isEmpty();

    node.seenEverywhere.complete(null);
    node.runUntilQuiet();
    assertThat(numbersAtNew()).containsExactly(0, 1, 2, 3, 4, 5);
  }

  @Test
  void aPublishThatComesAfterTheMoveIsConfirmedOnlyAtTheNewShard() {
    move();
    node.runUntilQuiet();
    List<Event.Answer> receipts = new ArrayList<>();
    List<Sample> late = List.of(Sample.persistent(6, 10));

    atOld.ask(atOld.publishing(late, List.of(queue), List.of()), receipts::add);
    node.runAlone(HOME);
    assertThat(receipts).isEmpty();

    node.runUntilQuiet();
    assertThat(receipts).hasSize(1);
    assertThat(numbersAtNew()).containsExactly(0, 1, 2, 3, 4, 5, 6);
  }

  @Test
  void aLinkDoesNotOvertakeTheBacklog() {
    changeOverWithABacklog();
    QueueClient link = atNew();
    var numbering = new Request.Numbering(7, 0, 0, true);
    List<Sample> next = List.of(Sample.persistent(6, 10));

    for (List<Integer> refused : List.of(List.of(0), List.<Integer>of())) {
      var batch = link.batch(next, List.of(queue));
      var receipt = link.await(t -> new Request.Publish(t, batch, List.of(), true, numbering));
      assertThat(((Event.Receipt) receipt).refused()).isEqualTo(refused);
    }

    assertThat(numbersAtNew()).containsExactly(0, 1, 2, 3, 4, 5, 6);
  }

  @Test
  void aJobDoesNotOvertakeTheBacklog() {
    QueueClient job = new QueueClient(node, node.declare("source", AWAY, FieldTable.EMPTY));
    job.publish(List.of(Sample.persistent(6, 10)));
    changeOverWithABacklog();

    for (int tries = 0; tries < 2; tries++) {
      job.await(
          ticket ->
              new Request.Transfer(
                  ticket,
                  job.queue.id(),
                  Request.TransferMode.MOVE,
                  List.of(queue.id()),
                  FieldTable.EMPTY,
                  Capacity.UNLIMITED,
                  new long[] {0}));
    }

    assertThat(numbersAtNew()).containsExactly(0, 1, 2, 3, 4, 5, 6);
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void deadLettersDoNotOvertakeTheBacklog(boolean atNewShard, boolean failsOver) {
    String shard = atNewShard ? AWAY : HOME;
    FieldTable arguments =
        FieldTable.builder()
            .put("x-dead-letter-exchange", "")
            .put("x-dead-letter-routing-key", "q")
            .put("x-max-length", 0)
            .build();
    QueueClient source = new QueueClient(node, node.declare("source", shard, arguments));
    node.seenEverywhere = new CompletableFuture<>();
    changeOverWithABacklog();
    source.publish(List.of(Sample.persistent(6, 10)));
    if (failsOver) {
      node.failOver(shard, () -> {});
    }
    source.publish(List.of(Sample.persistent(7, 10)));

    node.seenEverywhere.complete(null);
    node.runUntilQuiet();
    source.publish(List.of(Sample.persistent(8, 10)));

    assertThat(numbersAtNew()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7, 8);
  }

  private void changeOverWithABacklog() {
    move();
    node.change(new Change.AdvanceMove(queue.id(), AWAY, new QueueDefinition.Move(HOME, false)));
  }

  private List<Received> hold(int count) {
    for (int i = 0; i < count; i++) {
      atOld.get(false);
    }
    node.runUntilQuiet();
    return atOld.news();
  }

  private void move() {
    node.change(new Change.MoveQueue(queue.id(), HOME, AWAY));
  }

  private QueueClient atNew() {
    return new QueueClient(node, node.queue("q"));
  }

  private List<Integer> numbersAtNew() {
    QueueClient client = atNew();
    List<Received> all = client.takeAll();
    client.settle(Outcome.ACKED, all);
    return all.stream().map(Received::number).toList();
  }
}
