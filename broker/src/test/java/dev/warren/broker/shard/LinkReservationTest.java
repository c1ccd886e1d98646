package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.Sample;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinkReservationTest {
  private static final long SENDER = 7;

  @Test
  void aNewLeaderTakesOverTheRoomThatTheFormerOneReserved(@TempDir Path directory)
      throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      FieldTable limit =
          FieldTable.builder()
              .put("x-max-length", FieldValue.of(1))
              .put("x-overflow", "reject-publish")
              .build();
      QueueDefinition small = node.declare("small", SimulatedNode.AWAY, limit);
      QueueClient link =
          new QueueClient(node, node.declare("home", SimulatedNode.HOME, FieldTable.EMPTY));
      // What a leader leaves behind when it is replaced between reserving and releasing.
      new QueueClient(node, small)
          .await(
              ticket -> new Request.Reserve(ticket, small.id(), SENDER, Capacity.forOne(10), true));

      Event.Receipt receipt =
          (Event.Receipt) link.await(ticket -> twoMessages(ticket, link, small));

      assertThat(receipt.refused()).containsExactly(1);
      assertThat(new QueueClient(node, small).takeAll()).hasSize(1);
    }
  }

  private static Request twoMessages(long ticket, QueueClient link, QueueDefinition to) {
    return new Request.Publish(
        ticket,
        link.batch(List.of(Sample.persistent(1, 10), Sample.persistent(2, 10)), List.of(to)),
        List.of(),
        true,
        new Request.Numbering(SENDER, 0, 0, true));
  }
}
