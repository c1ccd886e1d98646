package dev.warren.queues.shard;

import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.delivery.Settlements;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.stream.StreamRequests;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Serves the requests that a shard must not carry out twice, such as a purge. The answer to a
 * numbered one is stored in the same group of commands as its effect, and a repeat only gets that
 * answer.
 */
final class IdempotentRequests {
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final LiveQueues liveQueues;
  private final LetterSender letters;
  private final StreamRequests streams;
  private final Settlements settlements;
  private final QueueLifecycle lifecycle;
  private final MessageJobs jobs;
  private final QueueRequests requests;

  private final List<Runnable> deferred = new ArrayList<>();

  IdempotentRequests(
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      LiveQueues liveQueues,
      LetterSender letters,
      StreamRequests streams,
      Settlements settlements,
      QueueLifecycle lifecycle,
      MessageJobs jobs,
      QueueRequests requests) {
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.liveQueues = liveQueues;
    this.letters = letters;
    this.streams = streams;
    this.settlements = settlements;
    this.lifecycle = lifecycle;
    this.jobs = jobs;
    this.requests = requests;
  }

  /** Answers once the edit is committed, and what it sent has arrived. */
  void serve(ShardClient client, Request.Edit edit, Request.@Nullable Numbering numbering) {
    if (liveQueues.isRecovering()) {
      // Wait for recovery: messages that look ready may be held by consumers that have yet to
      // report.
      deferred.add(() -> serve(client, edit, numbering));
      return;
    }
    Event.Answer answer = numbering == null ? carryOut(edit) : carryOutOnce(edit, numbering);
    DeclaredQueue source = catalog.queue(edit.queueId());
    List<DeclaredQueue> targets =
        edit.targetIds().stream().map(catalog::queue).filter(Objects::nonNull).toList();
    boolean lasts = source == null || source.definition().outlivesRestart() || !targets.isEmpty();
    long ticket = lasts ? commits.awaitCommit() : 0;
    letters.afterArrival(targets, () -> client.tell(answer, ticket));
  }

  void resume() {
    deferred.forEach(Runnable::run);
    deferred.clear();
  }

  private Event.Answer carryOutOnce(Request.Edit edit, Request.Numbering numbering) {
    byte[] stored = state.answers().to(numbering.sender(), numbering.first());
    if (stored != null) {
      return RecordCodec.fromBytes(stored, Event.Answer.class);
    }
    Event.Answer answer = carryOut(edit);
    commands.answer(
        numbering.sender(), numbering.first(), numbering.seenBelow(), RecordCodec.toBytes(answer));
    return answer;
  }

  private Event.Answer carryOut(Request.Edit edit) {
    if (edit instanceof Request.Retry retry) {
      return settlements.retry(retry);
    }
    LiveQueue queue = lifecycle.find(edit.queueId());
    if (queue == null) {
      return new Event.Refused(edit.ticket(), Event.Refusal.GONE);
    } else if (edit instanceof Request.Transfer transfer) {
      return jobs.transfer(queue, transfer);
    } else if (edit instanceof Request.ToStream toStream) {
      return streams.answer(queue, toStream);
    }
    return requests.purge(queue, (Request.Purge) edit);
  }
}
