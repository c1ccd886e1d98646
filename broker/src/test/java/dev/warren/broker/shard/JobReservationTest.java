package dev.warren.broker.shard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobReservationTest {
  @Test
  void lastsAsLongAsTheSessionOfItsJob(@TempDir Path directory) throws IOException {
    try (var node = new SimulatedNode(directory, SimulatedNode.SMALL)) {
      QueueDefinition small =
          node.declare(
              "small", SimulatedNode.HOME, FieldTable.builder().put("x-max-length", 1).build());
      QueueClient first = new QueueClient(node, small);
      QueueClient second = new QueueClient(node, small);
      QueueClient third = new QueueClient(node, small);
      assertThat(reserve(first, 1)).isOne();

      first.send(List.of(new Request.Detach()));
      assertThat(reserve(second, 2)).as("while its last step may arrive").isZero();
      node.nowMs += 2_000;
      assertThat(reserve(second, 2)).isOne();

      node.nowMs += 60_000;
      assertThat(reserve(third, 3)).as("during a slow step").isZero();
    }
  }

  private static long reserve(QueueClient job, long holder) {
    Event.Answer answer =
        job.await(
            ticket ->
                new Request.Reserve(ticket, job.queue.id(), holder, Capacity.forOne(10), false));
    return ((Event.Reserved) answer).capacity().messages();
  }
}
