package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.QueueClient.Received;
import dev.warren.codec.FieldTable;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.ReplayFilter;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.Request.TransferMode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A request whose answer was lost is sent again, to a leader that has only the journal. */
class RepeatedEditTest {
  private static final Request.Numbering NUMBER = new Request.Numbering(7, 40, 40);

  private SimulatedNode node;
  private QueueDefinition source;
  private QueueDefinition target;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
    source = filled("source", FieldTable.EMPTY);
    target = node.declare("target", AWAY, FieldTable.EMPTY);
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  @Test
  void aCopyIsMadeOnce() throws IOException {
    assertThat(answerToRepeats(transfer(TransferMode.COPY)))
        .isEqualTo(new Event.Transferred(1, 3, 0, 0, 0, null));
    assertThat(numbersIn(target)).containsExactly(0, 1, 2);
  }

  @Test
  void movedMessagesAreNotReportedAsGone() throws IOException {
    assertThat(answerToRepeats(transfer(TransferMode.MOVE)))
        .isEqualTo(new Event.Transferred(1, 3, 0, 0, 0, null));
    assertThat(numbersIn(target)).containsExactly(0, 1, 2);
    assertThat(numbersIn(source)).isEmpty();
  }

  @Test
  void aNewLeaderMovesNothingThatAConsumerStillHolds() {
    List<Event.Answer> answers = new ArrayList<>();
    QueueClient client = new QueueClient(node, source);
    var restore = new Request.Restore(source.id(), Delivery.NO_CONSUMER, null, 0, new long[] {1});
    node.failOver(
        HOME,
        () -> {
          client.ask(once(transfer(TransferMode.MOVE)), answers::add);
          node.port(HOME).send(new QueueClient(node, source), List.of(restore));
        });

    assertThat(answers).containsExactly(new Event.Transferred(1, 2, 1, 0, 0, null));
  }

  @Test
  void aReplayIsMadeOnce() throws IOException {
    QueueDefinition stream =
        filled("stream", FieldTable.builder().put("x-queue-type", "stream").build());
    var all = new ReplayFilter(null, null, false);

    assertThat(
            answerToRepeats(
                new Request.Replay(1, stream.id(), 0, 3, all, target.id(), Capacity.UNLIMITED)))
        .isEqualTo(new Event.Replayed(1, 3, 3, null));
    assertThat(numbersIn(target)).containsExactly(0, 1, 2);
  }

  @Test
  void aPurgeSparesWhatCameAfterIt() {
    Request.Edit purge = new Request.Purge(1, source.id());
    ask(purge);
    new QueueClient(node, source).publish(List.of(Sample.persistent(9, 10)));
    node.failOver(HOME, () -> {});

    assertThat(ask(purge)).isEqualTo(new Event.Status(1, 3, 0, 0));
    assertThat(numbersIn(source)).containsExactly(9);
  }

  @Test
  void aFailureCountsOnceAgainstTheDeliveryLimit() throws IOException {
    QueueDefinition limited =
        filled("limited", FieldTable.builder().put("x-delivery-limit", 1).build());

    assertThat(answerToRepeats(new Request.Retry(1, limited.id(), 0)))
        .isEqualTo(new Event.Status(1, 1, 0, 0));
  }

  @Test
  void aRepeatIsAnsweredOnlyOnceTheMessagesHaveArrived() {
    List<Event.Answer> answers = new ArrayList<>();
    for (int sent = 0; sent < 2; sent++) {
      new QueueClient(node, source).ask(once(transfer(TransferMode.COPY)), answers::add);
      node.runAlone(HOME);
    }
    assertThat(answers).isEmpty();

    node.runUntilQuiet();
    assertThat(answers).hasSize(2);
  }

  @Test
  void anAnswerIsForgottenOnceItsSenderHasSeenIt() {
    Request.Edit copy = transfer(TransferMode.COPY);
    ask(copy);
    new QueueClient(node, source)
        .await(ticket -> new Request.Once(new Request.Numbering(7, 41, 41), copy));
    ask(copy);

    assertThat(numbersIn(target)).hasSize(9);
  }

  /** Repeats it after a replay of the journal, and again after a checkpoint. */
  private Event.Answer answerToRepeats(Request.Edit edit) throws IOException {
    Event.Answer first = ask(edit);
    node.kill();
    node.start();
    assertThat(ask(edit)).isEqualTo(first);
    node.stop();
    node.start();
    return ask(edit);
  }

  private Event.Answer ask(Request.Edit edit) {
    return new QueueClient(node, source).await(once(edit));
  }

  private static LongFunction<Request> once(Request.Edit edit) {
    return ticket -> new Request.Once(NUMBER, edit);
  }

  private Request.Edit transfer(TransferMode how) {
    long[] ids = {0, 1, 2};
    return new Request.Transfer(
        1, source.id(), how, List.of(target.id()), FieldTable.EMPTY, Capacity.UNLIMITED, ids);
  }

  private QueueDefinition filled(String name, FieldTable arguments) {
    QueueDefinition queue = node.declare(name, HOME, arguments);
    new QueueClient(node, queue).publish(Sample.series(3, 10));
    return queue;
  }

  private List<Integer> numbersIn(QueueDefinition queue) {
    return new QueueClient(node, queue).takeAll().stream().map(Received::number).toList();
  }
}
