package dev.warren.broker.shard;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.record.RecordCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Serves the requests that must not be carried out twice. The answer to a numbered one is stored in
 * the same group of commands as its effect, and a repeat is only given that answer.
 */
final class Edits {
  private final Office office;
  private final QueueRequests queues;
  private final Handwork handwork;
  private final StreamRequests streams;
  private final Settlements settlements;
  private final Relay relay;
  private final List<Runnable> deferred = new ArrayList<>();

  Edits(
      Office office,
      QueueRequests queues,
      Handwork handwork,
      StreamRequests streams,
      Settlements settlements,
      Relay relay) {
    this.office = office;
    this.queues = queues;
    this.handwork = handwork;
    this.streams = streams;
    this.settlements = settlements;
    this.relay = relay;
  }

  /** Answers once the edit is committed, and what it sent has arrived. */
  void serve(Peer peer, Request.Edit edit, Request.@Nullable Numbering numbering) {
    if (office.paused) {
      // It would take messages for ready that consumers on other nodes are about to report.
      deferred.add(() -> serve(peer, edit, numbering));
      return;
    }
    Event.Answer answer = numbering == null ? carryOut(edit) : carryOutOnce(edit, numbering);
    Queue source = office.node.topology().queue(edit.queueId());
    List<Queue> targets =
        edit.targetIds().stream()
            .map(office.node.topology()::queue)
            .filter(Objects::nonNull)
            .toList();
    boolean lasts = source == null || source.definition().outlivesRestart() || !targets.isEmpty();
    long ticket = lasts ? office.awaitCommit() : 0;
    relay.afterArrival(targets, () -> peer.tell(answer, ticket));
  }

  void resume() {
    deferred.forEach(Runnable::run);
    deferred.clear();
  }

  private Event.Answer carryOutOnce(Request.Edit edit, Request.Numbering numbering) {
    byte[] stored = office.state.answers().to(numbering.sender(), numbering.first());
    if (stored != null) {
      return RecordCodec.fromBytes(stored, Event.Answer.class);
    }
    Event.Answer answer = carryOut(edit);
    office.commands.answer(
        numbering.sender(), numbering.first(), numbering.seenBelow(), RecordCodec.toBytes(answer));
    return answer;
  }

  private Event.Answer carryOut(Request.Edit edit) {
    if (edit instanceof Request.Retry retry) {
      return settlements.retry(retry);
    }
    LiveQueue queue = queues.find(edit.queueId());
    if (queue == null) {
      return new Event.Refused(edit.ticket(), Event.Refusal.GONE);
    } else if (edit instanceof Request.Transfer transfer) {
      return handwork.transfer(queue, transfer);
    } else if (edit instanceof Request.ToStream toStream) {
      return streams.answer(queue, toStream);
    }
    return queues.purge(queue, (Request.Purge) edit);
  }
}
