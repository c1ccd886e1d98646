package dev.warren.queues.intake;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.OtherShards;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ShardState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the numbered publishes of links (shovels, federation and the mesh), each once and in
 * order. This shard records the link's next number, and forwards what is for other shards after
 * reserving capacity there. If any of a message's queues is full, it goes to none, and neither does
 * any later message until the link has sent it again.
 */
public final class LinkIntake {
  /** How often another shard is asked whether it still has memory for keys and message ids. */
  private static final long KEY_MEMORY_CHECK_MS = 1_000;

  /** After this, a link is refused instead of waiting for a shard that does not answer. */
  private static final long MAX_WAIT_MS = 5_000;

  private record Batch(ShardClient client, Request.Publish publish) {}

  private enum Verdict {
    TAKEN,
    REFUSED,
    NEEDS_RESERVATION
  }

  /** The batches of one link that wait for reservations in other shards. */
  private static final class WaitingLink {
    /**
     * Reservations are held under this id, so that a new leader takes over those of a former one.
     */
    final long sender;

    final Deque<Batch> batches = new ArrayDeque<>();

    /** What is left of the present reservations, and the queues that have been sent anything. */
    final Map<DeclaredQueue, Capacity> reserved = new HashMap<>();

    final Set<DeclaredQueue> sentTo = new HashSet<>();
    long untilMs;

    WaitingLink(long sender) {
      this.sender = sender;
    }
  }

  private final String ownShard;
  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final DropCounts drops;
  private final LiveQueues liveQueues;
  private final OtherShards otherShards;
  private final Outboxes outboxes;
  private final Enqueuer enqueuer;

  private final Map<Long, WaitingLink> waitingBySender = new HashMap<>();

  /** The queues of other shards that had no memory for keys when last asked. */
  private final Set<DeclaredQueue> outOfKeyMemory = new HashSet<>();

  private final Set<DeclaredQueue> checkedLately = new HashSet<>();
  private long nextCheckMs;

  public LinkIntake(
      String ownShard,
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      DropCounts drops,
      LiveQueues liveQueues,
      OtherShards otherShards,
      Outboxes outboxes,
      Enqueuer enqueuer) {
    this.ownShard = ownShard;
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.drops = drops;
    this.liveQueues = liveQueues;
    this.otherShards = otherShards;
    this.outboxes = outboxes;
    this.enqueuer = enqueuer;
  }

  void take(ShardClient client, Request.Publish publish) {
    if (clock.nowMs() >= nextCheckMs) {
      checkedLately.clear();
      nextCheckMs = clock.nowMs() + KEY_MEMORY_CHECK_MS;
    }
    Batch batch = new Batch(client, publish);
    long sender = Objects.requireNonNull(publish.numbering()).sender();
    WaitingLink link = waitingBySender.get(sender);
    if (link != null) {
      link.batches.add(batch);
    } else if (!take(batch, null)) {
      link = new WaitingLink(sender);
      link.batches.add(batch);
      waitingBySender.put(sender, link);
      reserve(link);
    }
  }

  /** Returns false if the rest of the batch must wait for a reservation. */
  private boolean take(Batch batch, @Nullable WaitingLink link) {
    Request.Numbering numbering = Objects.requireNonNull(batch.publish.numbering());
    PublishBatch messages = batch.publish.batch();
    long mark = state.senders().next(numbering.sender());
    long repeats = Math.max(mark, numbering.seenBelow()) - numbering.first();
    Verdict verdict = repeats >= 0 ? Verdict.TAKEN : Verdict.REFUSED;
    PublishBatch.Reader reader = messages.reader();
    int done = 0;
    while (done < messages.count() && verdict == Verdict.TAKEN) {
      Message message = reader.next();
      verdict = done < repeats ? Verdict.TAKEN : offer(message, reader, link);
      done += verdict == Verdict.TAKEN ? 1 : 0;
    }
    if (repeats >= 0 && done > repeats) {
      commands.advanceSender(numbering.sender(), numbering.first() + done, 0);
    }
    if (verdict != Verdict.NEEDS_RESERVATION) {
      answer(batch, done);
    }
    return verdict != Verdict.NEEDS_RESERVATION;
  }

  private void answer(Batch batch, int taken) {
    List<Integer> refused = IntStream.range(taken, batch.publish.batch().count()).boxed().toList();
    batch.publish.release();
    batch.client.tell(new Event.Receipt(batch.publish.ticket(), refused), commits.awaitCommit());
  }

  private Verdict offer(Message message, PublishBatch.Reader route, @Nullable WaitingLink link) {
    if (enqueuer.parks(message, route)) {
      return Verdict.TAKEN;
    }
    for (int i = 0; i < route.queueCount(); i++) {
      Verdict verdict = check(message, route.queueId(i), link);
      if (verdict != Verdict.TAKEN) {
        return verdict;
      }
    }
    Map<String, List<Long>> byShard = new LinkedHashMap<>(0);
    for (int i = 0; i < route.queueCount(); i++) {
      long id = route.queueId(i);
      LiveQueue queue = localQueue(id);
      DeclaredQueue other = queue == null ? catalog.queue(id) : null;
      if (queue != null) {
        enqueuer.enqueue(queue, message, true);
      } else if (other != null) {
        byShard
            .computeIfAbsent(outboxes.moveBarriers.intakeOf(other), shard -> new ArrayList<>())
            .add(id);
        checkKeyMemory(other);
        if (link != null
            && link.reserved.computeIfPresent(
                    other, (same, capacity) -> capacity.minus(Capacity.forOne(message.bodySize())))
                != null) {
          link.sentTo.add(other);
        }
      } else {
        drops.add(DropReason.QUEUE_DELETED, 1);
      }
    }
    byShard.forEach((shard, ids) -> outboxes.add(shard, Letter.of(message), ids, IfRefused.ADMIT));
    return Verdict.TAKEN;
  }

  private Verdict check(Message message, long queueId, @Nullable WaitingLink link) {
    DeclaredQueue other = catalog.queue(queueId);
    if (other != null && !outboxes.moveBarriers.isOpen(other)) {
      return Verdict.REFUSED;
    }
    LiveQueue queue = localQueue(queueId);
    if (queue != null) {
      return enqueuer.refusal(queue, message) == null ? Verdict.TAKEN : Verdict.REFUSED;
    }
    if (other != null && message.bodySize() > other.settings().maxMessageSize()) {
      return Verdict.REFUSED;
    } else if (other == null || !needsReservation(other)) {
      return Verdict.TAKEN;
    }
    Capacity capacity = link == null ? null : link.reserved.get(other);
    if (capacity != null && capacity.fits(message.bodySize())) {
      return Verdict.TAKEN;
    }
    // Ask again if this link used up the reservation, since the queue may have drained as fast.
    return link == null || capacity == null || link.sentTo.contains(other)
        ? Verdict.NEEDS_RESERVATION
        : Verdict.REFUSED;
  }

  /** The queue, if new messages enter it in this shard. */
  private @Nullable LiveQueue localQueue(long queueId) {
    LiveQueue queue = liveQueues.get(queueId);
    DeclaredQueue moving =
        queue == null || queue.definition.move() == null ? null : catalog.queue(queueId);
    return moving == null || outboxes.moveBarriers.intakeOf(moving).equals(ownShard) ? queue : null;
  }

  private boolean needsReservation(DeclaredQueue queue) {
    return queue.settings().refusesWhenFull() || outOfKeyMemory.contains(queue);
  }

  /**
   * Asks in the background whether a queue's shard still has memory for keys. That seldom runs out,
   * and a second's excess is harmless, so no message waits for the answer.
   */
  private void checkKeyMemory(DeclaredQueue queue) {
    if (queue.settings().usesKeyMemory() && !needsReservation(queue) && checkedLately.add(queue)) {
      otherShards.ask(
          queue.definition().shard(),
          Request.Reserve.release(0, queue.id(), 0),
          answer -> {
            if (answer instanceof Event.Reserved reserved
                && !reserved.capacity().equals(Capacity.UNLIMITED)) {
              outOfKeyMemory.add(queue);
            }
          });
    }
  }

  /**
   * Reserves the capacity that all waiting batches need, and resumes when every shard has answered.
   */
  private void reserve(WaitingLink link) {
    Map<DeclaredQueue, Capacity> wanted = capacityNeededBy(link);
    link.untilMs = clock.nowMs() + MAX_WAIT_MS;
    if (wanted.isEmpty()) {
      resume(link);
    } else {
      // Wait for a former leader's letters, or the capacity that they need would look free.
      outboxes.afterDelivery(intakeShardsOf(wanted.keySet()), () -> requestCapacity(link, wanted));
    }
  }

  private static List<String> intakeShardsOf(Set<DeclaredQueue> queues) {
    return queues.stream().map(queue -> queue.definition().intakeShard()).toList();
  }

  private void requestCapacity(WaitingLink link, Map<DeclaredQueue, Capacity> wanted) {
    wanted.forEach(
        (queue, amount) ->
            otherShards.ask(
                queue.definition().shard(),
                new Request.Reserve(0, queue.id(), link.sender, amount, true),
                answer -> {
                  Capacity capacity =
                      answer instanceof Event.Reserved reserved
                          ? reserved.capacity()
                          : Capacity.UNLIMITED;
                  if (capacity.equals(Capacity.UNLIMITED)) {
                    outOfKeyMemory.remove(queue);
                  }
                  link.reserved.put(queue, capacity);
                  if (link.reserved.size() == wanted.size()) {
                    resume(link);
                  }
                }));
  }

  private Map<DeclaredQueue, Capacity> capacityNeededBy(WaitingLink link) {
    Map<DeclaredQueue, Capacity> needed = new HashMap<>();
    for (Batch batch : link.batches) {
      PublishBatch.Reader route = batch.publish.batch().reader();
      for (int left = batch.publish.batch().count(); left > 0; left--) {
        Capacity one = Capacity.forOne(route.next().bodySize());
        for (int i = 0; i < route.queueCount(); i++) {
          DeclaredQueue other =
              localQueue(route.queueId(i)) == null ? catalog.queue(route.queueId(i)) : null;
          if (other != null && needsReservation(other)) {
            needed.merge(other, one, Capacity::plus);
          }
        }
      }
    }
    return needed;
  }

  private void resume(WaitingLink link) {
    while (!link.batches.isEmpty() && take(link.batches.getFirst(), link)) {
      link.batches.removeFirst();
    }
    List<DeclaredQueue> limited = List.copyOf(link.reserved.keySet());
    outboxes.afterDelivery(
        intakeShardsOf(link.sentTo),
        () -> {
          if (waitingBySender.getOrDefault(link.sender, link) != link) {
            // These batches timed out, and the reservations now belong to the link's next try.
            return;
          }
          for (DeclaredQueue queue : limited) {
            otherShards.ask(
                queue.definition().shard(),
                Request.Reserve.release(0, queue.id(), link.sender),
                released -> {});
          }
          link.reserved.clear();
          link.sentTo.clear();
          if (link.batches.isEmpty()) {
            waitingBySender.values().remove(link);
          } else {
            reserve(link);
          }
        });
  }

  boolean isWaiting() {
    return !waitingBySender.isEmpty();
  }

  /** Refuses the batches that have waited too long. Their link keeps them, and sends them again. */
  void refuseOverdue() {
    if (isWaiting()) {
      waitingBySender.values().removeIf(link -> link.untilMs <= clock.nowMs() && refuseAll(link));
    }
  }

  private boolean refuseAll(WaitingLink link) {
    link.batches.forEach(batch -> answer(batch, 0));
    link.batches.clear();
    return true;
  }

  void abandon() {
    waitingBySender
        .values()
        .forEach(link -> link.batches.forEach(batch -> batch.publish.release()));
  }
}
