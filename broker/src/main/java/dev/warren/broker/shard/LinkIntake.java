package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.port.PublishBatch;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Room;
import dev.warren.broker.topology.Queue;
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
 * Takes a link's messages, each once and in order. This shard keeps the link's mark, and passes on
 * what is for other shards, after reserving room there. A message that any of its queues has no
 * room for goes to none, and neither does any later one until it has come again.
 */
final class LinkIntake {
  /** How often another shard is asked whether it still has memory for keys and message ids. */
  private static final long KEY_ROOM_CHECK_MS = 1_000;

  /** After this, a link is refused instead of waiting for a shard that does not answer. */
  private static final long LONGEST_WAIT_MS = 5_000;

  private record Batch(Peer peer, Request.Publish publish) {}

  private enum Verdict {
    TAKEN,
    REFUSED,
    NEEDS_RESERVATION
  }

  /** The batches of one link that wait for room in other shards. */
  private static final class Line {
    /** It holds the reservations, so that a new leader takes over what a former one reserved. */
    final long sender;

    final Deque<Batch> batches = new ArrayDeque<>();

    /** What is left of the present reservations, and the queues that have been sent anything. */
    final Map<Queue, Room> room = new HashMap<>();

    final Set<Queue> sentTo = new HashSet<>();
    long untilMs;

    Line(long sender) {
      this.sender = sender;
    }
  }

  private final Office office;
  private final Intake intake;
  private final Outboxes outboxes;
  private final Map<Long, Line> linesBySender = new HashMap<>();

  /** The queues of other shards that had no memory for keys when last asked. */
  private final Set<Queue> outOfKeyRoom = new HashSet<>();

  private final Set<Queue> checkedLately = new HashSet<>();
  private long nextCheckMs;

  LinkIntake(Office office, Intake intake, Outboxes outboxes) {
    this.office = office;
    this.intake = intake;
    this.outboxes = outboxes;
  }

  void take(Peer peer, Request.Publish publish) {
    if (office.nowMs >= nextCheckMs) {
      checkedLately.clear();
      nextCheckMs = office.nowMs + KEY_ROOM_CHECK_MS;
    }
    Batch batch = new Batch(peer, publish);
    long sender = Objects.requireNonNull(publish.numbering()).sender();
    Line line = linesBySender.get(sender);
    if (line != null) {
      line.batches.add(batch);
    } else if (!take(batch, null)) {
      line = new Line(sender);
      line.batches.add(batch);
      linesBySender.put(sender, line);
      reserve(line);
    }
  }

  /** Returns false if the rest of the batch must wait for a reservation. */
  private boolean take(Batch batch, @Nullable Line line) {
    Request.Numbering numbering = Objects.requireNonNull(batch.publish.numbering());
    PublishBatch messages = batch.publish.batch();
    long mark = office.state.senders().next(numbering.sender());
    long repeats = Math.max(mark, numbering.seenBelow()) - numbering.first();
    Verdict verdict = repeats >= 0 ? Verdict.TAKEN : Verdict.REFUSED;
    PublishBatch.Reader reader = messages.reader();
    int done = 0;
    while (done < messages.count() && verdict == Verdict.TAKEN) {
      Message message = reader.next();
      verdict = done < repeats ? Verdict.TAKEN : offer(message, reader, line);
      done += verdict == Verdict.TAKEN ? 1 : 0;
    }
    if (repeats >= 0 && done > repeats) {
      office.commands.advanceSender(numbering.sender(), numbering.first() + done, 0);
    }
    if (verdict != Verdict.NEEDS_RESERVATION) {
      answer(batch, done);
    }
    return verdict != Verdict.NEEDS_RESERVATION;
  }

  private void answer(Batch batch, int taken) {
    List<Integer> refused = IntStream.range(taken, batch.publish.batch().count()).boxed().toList();
    batch.publish.release();
    batch.peer.tell(new Event.Receipt(batch.publish.ticket(), refused), office.awaitCommit());
  }

  private Verdict offer(Message message, PublishBatch.Reader route, @Nullable Line line) {
    if (intake.parks(message, route)) {
      return Verdict.TAKEN;
    }
    for (int i = 0; i < route.queueCount(); i++) {
      Verdict verdict = judge(message, route.queueId(i), line);
      if (verdict != Verdict.TAKEN) {
        return verdict;
      }
    }
    Map<String, List<Long>> byShard = new LinkedHashMap<>(0);
    for (int i = 0; i < route.queueCount(); i++) {
      long id = route.queueId(i);
      LiveQueue queue = here(id);
      Queue other = queue == null ? office.node.topology().queue(id) : null;
      if (queue != null) {
        intake.enqueue(queue, message, true);
      } else if (other != null) {
        byShard
            .computeIfAbsent(outboxes.changeovers.intakeOf(other), shard -> new ArrayList<>())
            .add(id);
        checkKeyRoom(other);
        if (line != null
            && line.room.computeIfPresent(
                    other, (same, room) -> room.minus(Room.forOne(message.bodySize())))
                != null) {
          line.sentTo.add(other);
        }
      } else {
        office.node.drops().add(DropReason.QUEUE_DELETED, 1);
      }
    }
    byShard.forEach((shard, ids) -> outboxes.add(shard, Letter.of(message), ids, IfRefused.ADMIT));
    return Verdict.TAKEN;
  }

  private Verdict judge(Message message, long queueId, @Nullable Line line) {
    Queue other = office.node.topology().queue(queueId);
    if (other != null && !outboxes.changeovers.isOpen(other)) {
      return Verdict.REFUSED;
    }
    LiveQueue queue = here(queueId);
    if (queue != null) {
      return intake.refusal(queue, message) == null ? Verdict.TAKEN : Verdict.REFUSED;
    }
    if (other != null && message.bodySize() > other.settings().maxMessageSize()) {
      return Verdict.REFUSED;
    } else if (other == null || !needsReservation(other)) {
      return Verdict.TAKEN;
    }
    Room room = line == null ? null : line.room.get(other);
    if (room != null && room.fits(message.bodySize())) {
      return Verdict.TAKEN;
    }
    // A queue that has just been filled may have been emptied as fast.
    return line == null || room == null || line.sentTo.contains(other)
        ? Verdict.NEEDS_RESERVATION
        : Verdict.REFUSED;
  }

  /** The queue, if new messages enter it in this shard. */
  private @Nullable LiveQueue here(long queueId) {
    LiveQueue queue = office.queues.get(queueId);
    Queue moving =
        queue == null || queue.definition.move() == null
            ? null
            : office.node.topology().queue(queueId);
    return moving == null || outboxes.changeovers.intakeOf(moving).equals(office.shard)
        ? queue
        : null;
  }

  private boolean needsReservation(Queue queue) {
    return queue.settings().refusesWhenFull() || outOfKeyRoom.contains(queue);
  }

  /**
   * That memory seldom runs out, and a second's excess does no harm, so no message waits for this.
   */
  private void checkKeyRoom(Queue queue) {
    if (queue.settings().usesKeyRoom() && !needsReservation(queue) && checkedLately.add(queue)) {
      OtherShards.ask(
          office,
          queue.definition().shard(),
          Request.Reserve.release(0, queue.id(), 0),
          answer -> {
            if (answer instanceof Event.Reserved reserved
                && !reserved.room().equals(Room.UNLIMITED)) {
              outOfKeyRoom.add(queue);
            }
          });
    }
  }

  /** Asks for the room that all waiting batches need, and goes on when every shard has answered. */
  private void reserve(Line line) {
    Map<Queue, Room> wanted = roomNeededBy(line);
    line.untilMs = office.nowMs + LONGEST_WAIT_MS;
    if (wanted.isEmpty()) {
      goOn(line);
    } else {
      // A former leader's letters may still be on their way, into room that is about to look free.
      outboxes.afterDelivery(intakeShardsOf(wanted.keySet()), () -> askForRoom(line, wanted));
    }
  }

  private static List<String> intakeShardsOf(Set<Queue> queues) {
    return queues.stream().map(queue -> queue.definition().intakeShard()).toList();
  }

  private void askForRoom(Line line, Map<Queue, Room> wanted) {
    wanted.forEach(
        (queue, amount) ->
            OtherShards.ask(
                office,
                queue.definition().shard(),
                new Request.Reserve(0, queue.id(), line.sender, amount, true),
                answer -> {
                  Room room =
                      answer instanceof Event.Reserved reserved ? reserved.room() : Room.UNLIMITED;
                  if (room.equals(Room.UNLIMITED)) {
                    outOfKeyRoom.remove(queue);
                  }
                  line.room.put(queue, room);
                  if (line.room.size() == wanted.size()) {
                    goOn(line);
                  }
                }));
  }

  private Map<Queue, Room> roomNeededBy(Line line) {
    Map<Queue, Room> needed = new HashMap<>();
    for (Batch batch : line.batches) {
      PublishBatch.Reader route = batch.publish.batch().reader();
      for (int left = batch.publish.batch().count(); left > 0; left--) {
        Room one = Room.forOne(route.next().bodySize());
        for (int i = 0; i < route.queueCount(); i++) {
          Queue other =
              here(route.queueId(i)) == null
                  ? office.node.topology().queue(route.queueId(i))
                  : null;
          if (other != null && needsReservation(other)) {
            needed.merge(other, one, Room::plus);
          }
        }
      }
    }
    return needed;
  }

  private void goOn(Line line) {
    while (!line.batches.isEmpty() && take(line.batches.getFirst(), line)) {
      line.batches.removeFirst();
    }
    List<Queue> limited = List.copyOf(line.room.keySet());
    outboxes.afterDelivery(
        intakeShardsOf(line.sentTo),
        () -> {
          if (linesBySender.getOrDefault(line.sender, line) != line) {
            // It was overdue, and the reservations are now those of the link's next try.
            return;
          }
          for (Queue queue : limited) {
            OtherShards.ask(
                office,
                queue.definition().shard(),
                Request.Reserve.release(0, queue.id(), line.sender),
                released -> {});
          }
          line.room.clear();
          line.sentTo.clear();
          if (line.batches.isEmpty()) {
            linesBySender.values().remove(line);
          } else {
            reserve(line);
          }
        });
  }

  boolean isWaiting() {
    return !linesBySender.isEmpty();
  }

  /** Refuses what has waited too long. Its link keeps it, and sends it again. */
  void refuseOverdue() {
    if (isWaiting()) {
      linesBySender.values().removeIf(line -> line.untilMs <= office.nowMs && refuseAll(line));
    }
  }

  private boolean refuseAll(Line line) {
    line.batches.forEach(batch -> answer(batch, 0));
    line.batches.clear();
    return true;
  }

  void abandon() {
    linesBySender.values().forEach(line -> line.batches.forEach(batch -> batch.publish.release()));
  }
}
