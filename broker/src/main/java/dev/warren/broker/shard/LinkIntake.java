package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.PublishBatch;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Senders;
import dev.warren.broker.topology.Queue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Takes a link's messages, each once and in order. This shard keeps the link's mark, and passes on
 * what is for other shards. A message that one of its own queues refuses goes to no queue, and
 * neither does any later one until it has come again.
 */
final class LinkIntake {
  private final Office office;
  private final Intake intake;
  private final Outboxes outboxes;

  LinkIntake(Office office, Intake intake, Outboxes outboxes) {
    this.office = office;
    this.intake = intake;
    this.outboxes = outboxes;
  }

  /** Returns the indexes of the refused messages. */
  List<Integer> take(PublishBatch batch, Request.Numbering numbering) {
    Senders senders = office.state.senders();
    long mark = senders.next(numbering.sender());
    long repeats = Math.max(mark, numbering.seenBelow()) - numbering.first();
    int done = 0;
    if (repeats >= 0) {
      PublishBatch.Reader reader = batch.reader();
      while (done < batch.count()) {
        Message message = reader.next();
        if (done >= repeats && !offer(message, reader)) {
          break;
        }
        done++;
      }
      if (done > repeats) {
        office.commands.advanceSender(numbering.sender(), numbering.first() + done, 0);
      }
    }
    return IntStream.range(done, batch.count()).boxed().toList();
  }

  private boolean offer(Message message, PublishBatch.Reader route) {
    if (intake.parks(message, route)) {
      return true;
    }
    for (int i = 0; i < route.queueCount(); i++) {
      LiveQueue queue = office.queues.get(route.queueId(i));
      if (queue != null && intake.refusal(queue, message) != null) {
        return false;
      }
    }
    Map<String, List<Long>> elsewhere = new LinkedHashMap<>(0);
    for (int i = 0; i < route.queueCount(); i++) {
      long id = route.queueId(i);
      LiveQueue queue = office.queues.get(id);
      Queue known = queue == null || queue.isArriving() ? office.node.topology().queue(id) : null;
      if (queue != null && !queue.isArriving()) {
        intake.enqueue(queue, message, true);
      } else if (known != null) {
        elsewhere
            .computeIfAbsent(known.definition().intakeShard(), shard -> new ArrayList<>())
            .add(id);
      } else {
        office.node.drops().add(DropReason.QUEUE_DELETED, 1);
      }
    }
    elsewhere.forEach((shard, ids) -> outboxes.add(shard, Letter.of(message), ids, true));
    return true;
  }
}
