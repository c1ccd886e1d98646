package dev.warren.queues.intake;

import dev.warren.queues.admission.Admission;
import dev.warren.queues.delivery.Settlements;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.move.Moves;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request.Numbering;
import dev.warren.queues.request.Request.Publish;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.SenderSequences;
import dev.warren.queues.state.ShardState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes in a shard's published batches, skips repeats, and answers each with a receipt. While the
 * disk is full the batches wait, and consumers go on.
 */
public final class PublishIntake {
  private record Waiting(ShardClient client, Publish publish) {}

  private final String ownShard;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final DiskSpace disk;
  private final Admission admission;
  private final Settlements settlements;
  private final Moves moves;
  private final QueueLifecycle lifecycle;
  private final Enqueuer enqueuer;
  private final LinkIntake linkIntake;
  private final Transactions transactions;

  private final Deque<Waiting> waiting = new ArrayDeque<>();

  public PublishIntake(
      String ownShard,
      ShardState state,
      Commands commands,
      Commits commits,
      DiskSpace disk,
      Admission admission,
      Settlements settlements,
      Moves moves,
      QueueLifecycle lifecycle,
      Enqueuer enqueuer,
      LinkIntake linkIntake,
      Transactions transactions) {
    this.ownShard = ownShard;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.disk = disk;
    this.admission = admission;
    this.settlements = settlements;
    this.moves = moves;
    this.lifecycle = lifecycle;
    this.enqueuer = enqueuer;
    this.linkIntake = linkIntake;
    this.transactions = transactions;
  }

  public void publish(ShardClient client, Publish publish) {
    if (publish.batch().count() == 0) {
      take(client, publish);
    } else {
      waiting.add(new Waiting(client, publish));
      retry();
    }
  }

  public void abandon() {
    waiting.forEach(each -> each.publish.release());
    linkIntake.abandon();
  }

  public boolean isWaiting() {
    return !waiting.isEmpty() || linkIntake.isWaiting();
  }

  public void retry() {
    linkIntake.refuseOverdue();
    while (!waiting.isEmpty() && disk.take(waiting.getFirst().publish.batch().bytes())) {
      Waiting next = waiting.removeFirst();
      take(next.client, next.publish);
    }
  }

  private void take(ShardClient client, Publish publish) {
    Numbering numbering = publish.numbering();
    if (publish.transaction() != null) {
      transactions.commit(client, publish, publish.transaction());
      return;
    } else if (numbering != null && numbering.link()) {
      linkIntake.take(client, publish);
      return;
    }
    boolean repeat =
        numbering != null && state.senders().next(numbering.sender()) > numbering.first();
    long persistedBefore = admission.persisted;
    List<Integer> refused = take(publish.batch(), numbering);
    Set<LiveQueue> departed = departedQueues(publish, repeat);
    publish.batch().release();
    publish.settles().forEach(settle -> settlements.settle(client, settle));
    boolean matters =
        admission.persisted > persistedBefore || numbering != null || !publish.settles().isEmpty();
    Event.Receipt receipt = new Event.Receipt(publish.ticket(), refused);
    long ticket = publish.confirmed() && matters ? commits.awaitCommit() : 0;
    if (departed.isEmpty()) {
      client.tell(receipt, ticket);
      return;
    }
    // Delay the receipt, since a session that has it may publish at the new shard and overtake
    // these.
    for (LiveQueue queue : List.copyOf(departed)) {
      moves.afterPassingOn(
          queue,
          () -> {
            if (departed.remove(queue) && departed.isEmpty()) {
              client.tell(receipt, ticket);
            }
          });
    }
  }

  /**
   * Returns the batch's queues whose publishers must now use another shard. Letters from an outbox
   * do not count, since two outboxes could then wait for each other.
   */
  private Set<LiveQueue> departedQueues(Publish publish, boolean repeat) {
    if (!repeat && !moves.anyUnderWay()) {
      return Set.of();
    }
    Set<LiveQueue> departed = new LinkedHashSet<>();
    PublishBatch.Reader route = publish.batch().reader();
    for (int left = publish.batch().count(); left > 0; left--) {
      if (route.next().notes().get(Notes.SHARD) != null) {
        return Set.of();
      }
      for (int i = 0; i < route.queueCount(); i++) {
        LiveQueue queue = lifecycle.find(route.queueId(i));
        if (queue != null && queue.leaving && !queue.definition.intakeShard().equals(ownShard)) {
          departed.add(queue);
        }
      }
    }
    return departed;
  }

  /** Returns the indexes of the refused messages. */
  private List<Integer> take(PublishBatch batch, @Nullable Numbering numbering) {
    SenderSequences senders = state.senders();
    int count = batch.count();
    long repeats = numbering == null ? 0 : senders.next(numbering.sender()) - numbering.first();
    List<Integer> refused = new ArrayList<>(0);
    PublishBatch.Reader reader = batch.reader();
    for (int i = 0; i < count; i++) {
      Message message = reader.next();
      if (numbering != null && i < repeats) {
        if (senders.wasRefused(numbering.sender(), numbering.first() + i)) {
          refused.add(i);
        }
      } else if (!offer(message, reader, numbering != null)) {
        refused.add(i);
        if (numbering != null) {
          commands.refuse(numbering.sender(), numbering.first() + i);
        }
      }
    }
    if (numbering != null && repeats < count) {
      commands.advanceSender(numbering.sender(), numbering.first() + count, numbering.seenBelow());
    }
    return refused;
  }

  /** Returns whether every queue that still exists took the message. */
  private boolean offer(Message message, PublishBatch.Reader route, boolean moved) {
    if (enqueuer.parks(message, route)) {
      return true;
    }
    boolean taken = true;
    for (int i = 0; i < route.queueCount(); i++) {
      taken &= enqueuer.offer(route.queueId(i), message, route.ifRefused(), moved);
    }
    return taken;
  }
}
