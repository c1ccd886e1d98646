package dev.warren.broker.shard;

import static dev.warren.broker.shard.SimulatedNode.AWAY;
import static dev.warren.broker.shard.SimulatedNode.HOME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.shard.StreamClient.Item;
import dev.warren.broker.topology.Change;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.request.StreamReadSpec.Start;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The consumers of streams and of keyed queues, through failovers, moves and lack of credit. */
class KeyedConsumersTest {
  @TempDir Path directory;
  private SimulatedNode node;
  private QueueDefinition queue;
  private StreamClient publisher;

  /** A session that gives no credit by itself. */
  private final class Client implements Mailbox {
    final List<Long> received = new ArrayList<>();
    StreamReadSpec reading;
    Event.Stream inspected;

    void send(Request... requests) {
      node.port(node.queue("q").shard()).send(this, List.of(requests));
    }

    Client run(Request... requests) {
      send(requests);
      node.runUntilQuiet();
      return this;
    }

    void restore(long... held) {
      send(new Request.Restore(queue.id(), 1, spec(2, reading), 0, held));
    }

    void settle(Outcome outcome, long... ids) {
      run(new Request.Settle(queue.id(), 1, outcome, ids));
    }

    void cancel() {
      run(new Request.Unsubscribe(1, queue.id(), 1, Request.UnsubscribeReason.CANCELLED));
    }

    @Override
    public void post(List<Event> events) {
      for (Event event : events) {
        if (event instanceof Event.Deliveries deliveries) {
          deliveries.list().forEach(delivery -> received.add(delivery.messageId()));
        } else if (event instanceof Event.Positioned placed) {
          reading = placed.readSpec();
        } else if (event instanceof Event.Stream stream) {
          inspected = stream;
        }
        event.release();
      }
    }
  }

  @BeforeEach
  void start() throws IOException {
    node = new SimulatedNode(directory, SimulatedNode.SMALL);
  }

  @AfterEach
  void close() throws IOException {
    node.close();
  }

  private void declare(FieldTable.Builder arguments) {
    queue = node.declare("q", HOME, arguments.put("x-key-header", "id").build());
    publisher = new StreamClient(node, queue);
  }

  private static FieldTable.Builder stream() {
    return FieldTable.builder().put("x-queue-type", "stream");
  }

  private static List<Item> items(int count, int bytes) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Item(0, "k" + i, "x".repeat(bytes)))
        .toList();
  }

  private static ConsumerSpec spec(int prefetch, StreamReadSpec reading) {
    return new ConsumerSpec(1, 1, false, false, prefetch, 0, 0, ConsumerSpec.NO_LINK, null)
        .withReadSpec(reading);
  }

  private Request subscribe(int prefetch, StreamReadSpec reading) {
    return new Request.Subscribe(1, queue.id(), spec(prefetch, reading));
  }

  private static StreamReadSpec named(String... filters) {
    return new StreamReadSpec(Start.OFFSET, 0, 0, "payroll", "guest", List.of(filters), false);
  }

  /** It holds records 0 and 1, and knows that as its node's ledger would. */
  private Client activeOfSixRecords() {
    declare(stream());
    publisher.publish(items(6, 1));
    Client active = new Client().run(subscribe(2, named()));
    active.reading = active.reading.resumed(2, 0);
    return active;
  }

  @Test
  void aStandbyThatReachesANewLeaderFirstStillStandsBy() {
    Client active = activeOfSixRecords();
    Client standby = new Client().run(subscribe(2, named()));

    node.failOver(
        HOME,
        () -> {
          standby.restore();
          active.restore(0, 1);
        });
    active.settle(Outcome.ACKED, 0, 1);

    assertThat(standby.received).isEmpty();
    assertThat(active.received).containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void oneThatComesTooLateToKeepItsNameGoesOnAtTheBookmark() {
    Client active = activeOfSixRecords();
    Client standby = new Client().run(subscribe(2, named()));
    node.failOver(HOME, standby::restore);
    active.restore(0, 1);
    active.settle(Outcome.REQUEUED, 0, 1);
    active.received.clear();

    standby.cancel();

    assertThat(active.received).containsExactly(0L, 1L);
    assertThat(publisher.inspect().consumers().get(0).next()).isZero();
  }

  @Test
  void aCancelledConsumerMovesItsBookmarkUntilAnOperatorHas() {
    Client active = activeOfSixRecords();
    active.cancel();
    active.settle(Outcome.ACKED, 0);
    assertThat(publisher.inspect().consumers().get(0).next()).isEqualTo(1);

    active.run(new Request.Reposition(1, queue.id(), "payroll", 0L, null));
    active.settle(Outcome.ACKED, 1);

    assertThat(publisher.inspect().consumers().get(0).next()).isZero();
  }

  @Test
  void aFilterThatPassesNothingLetsOtherRequestsIn() {
    declare(stream());
    publisher.publish(items(300, 10_000));

    Client client =
        new Client()
            .run(subscribe(1, named("rare")), new Request.InspectStream(2, queue.id(), List.of()));

    assertThat(client.inspected.consumers().get(0).next()).isBetween(1L, 150L);
    assertThat(publisher.inspect().consumers().get(0).next()).isEqualTo(300);
  }

  @Test
  void aDeletionWaitsForAConsumerThatHasFollowedAPausedStream() {
    declare(stream().put("x-max-age", "1s"));
    publisher.publish(List.of(new Item(0, "a", "x"), new Item(0, "a", "")));
    node.change(new Change.PauseQueue(queue.id(), true));
    node.change(new Change.MoveQueue(queue.id(), HOME, AWAY));
    Client client =
        new Client()
            .run(
                subscribe(
                    1, new StreamReadSpec(Start.RESUMED, 1, 0, null, "guest", List.of(), false)));

    node.idleFor(5_000);
    node.change(new Change.PauseQueue(queue.id(), false));
    node.runUntilQuiet();

    assertThat(client.received).containsExactly(1L);
  }

  @Test
  void aMoveRemembersOnlyTheIdsWithinTheWindow() throws IOException {
    declare(stream().put("x-dedup-window", 10_000));
    publisher.publish(items(5_000, 1));
    node.idleFor(15_000);
    List<Item> recent = List.of(new Item(0, "recent", "x"));
    publisher.publish(recent);

    node.change(new Change.MoveQueue(queue.id(), HOME, AWAY));
    node.idleFor(2_000);
    publisher = new StreamClient(node, node.queue("q"));
    publisher.publish(recent);
    assertThat(publisher.inspect().records()).isEqualTo(5_001);
    assertThat(node.drops.get(DropReason.DUPLICATE)).isEqualTo(1);
    node.stop();

    assertThat(Files.size(directory.resolve("0").resolve(AWAY).resolve("checkpoint")))
        .as("with 18 bytes for each id")
        .isLessThan(20_000);
  }

  @Test
  void aKeyGoesOnAsSoonAsItsConsumerHasCreditAgain() {
    declare(FieldTable.builder());
    Client holder = new Client().run(subscribe(2, null));
    publisher.publish(List.of(new Item(0, "a", "1"), new Item(0, "a", "2"), new Item(0, "a", "3")));
    new Client().run(subscribe(1, null));
    QueueDefinition other = node.declare("other", HOME, FieldTable.EMPTY);
    holder.run(new Request.Subscribe(1, other.id(), spec(0, null).as(2)));
    new StreamClient(node, other).publish(items(110, 10_000));
    holder.received.clear();
    holder.settle(Outcome.ACKED, 0);
    assertThat(holder.received).isEmpty();

    holder.run(new Request.Credit(2 << 20));

    assertThat(holder.received).contains(2L);
  }
}
