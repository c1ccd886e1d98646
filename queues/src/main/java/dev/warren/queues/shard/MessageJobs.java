package dev.warren.queues.shard;

import dev.warren.queues.deadletter.DeathHeaders;
import dev.warren.queues.deadletter.Parking;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.DeliveredMarks;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.Request.TransferMode;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.trail.TrailStep;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The shard's side of an operator's jobs: browsing a queue, and redriving, moving, copying or
 * deleting single messages.
 */
final class MessageJobs {
  private static final long PAGE_BYTES = 1 << 20;

  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final DropCounts drops;
  private final LiveQueues liveQueues;
  private final DeliveredMarks marks;
  private final LetterSender letters;

  MessageJobs(
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      DropCounts drops,
      LiveQueues liveQueues,
      DeliveredMarks marks,
      LetterSender letters) {
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.drops = drops;
    this.liveQueues = liveQueues;
    this.marks = marks;
    this.letters = letters;
  }

  void browse(ShardClient client, LiveQueue queue, Request.Browse request) {
    long[] ends = request.ends().length == 0 ? queue.state.ends() : request.ends();
    List<Delivery> found = new ArrayList<>();
    List<Event.MessageState> states = new ArrayList<>();
    List<ByteBuf> pins = new ArrayList<>();
    long bytes = 0;
    Entry entry = queue.state.after(request.afterId(), ends);
    while (entry != null && found.size() < request.limit() && bytes < PAGE_BYTES) {
      Message message = state.message(entry);
      message.pin(pins);
      bytes += message.storedSize();
      Failures failures = queue.isStream() ? Failures.NONE : entry.failures();
      boolean redelivered =
          marks.of(queue, entry.subqueue()).wasDelivered(entry) || !failures.equals(Failures.NONE);
      found.add(
          new Delivery(
              Delivery.NO_CONSUMER,
              entry.id(),
              redelivered,
              failures.count(),
              failures.released(),
              message));
      states.add(queue.isStream() ? Event.MessageState.READY : stateOf(entry));
      entry = queue.state.after(entry.id(), ends);
    }
    var deliveries = new Event.Deliveries(found, pins, bytes);
    client.tell(
        new Event.Browsed(
            request.ticket(),
            deliveries,
            states,
            ends,
            queue.state.messages(),
            queue.state.readyMessages(),
            entry != null),
        queue.isStream() ? commits.awaitCommit() : 0);
  }

  private Event.MessageState stateOf(Entry entry) {
    if (entry.isHeld()) {
      return Event.MessageState.UNACKED;
    }
    return entry.notBeforeMs() > clock.nowMs()
        ? Event.MessageState.WAITING
        : Event.MessageState.READY;
  }

  /**
   * Transfers messages, each leaving and arriving in one group of commands. One that does not fit
   * stays.
   */
  Event.Transferred transfer(LiveQueue queue, Request.Transfer request) {
    List<DeclaredQueue> targets =
        request.targetIds().stream().map(catalog::queue).filter(Objects::nonNull).toList();
    Event.Obstacle obstacle =
        targets.size() < request.targetIds().size() ? Event.Obstacle.TARGET_GONE : null;
    Capacity capacity = request.capacity();
    int done = 0;
    int held = 0;
    int gone = 0;
    int tooLarge = 0;
    for (int i = 0; i < request.messageIds().length && obstacle == null; i++) {
      Entry entry = queue.state.find(request.messageIds()[i]);
      if (entry == null) {
        gone++;
      } else if (entry.isHeld()) {
        held++;
      } else {
        obstacle = handle(entry, targets, capacity, request);
        if (obstacle == null) {
          capacity = capacity.minus(Capacity.forOne(entry.bodySize()));
          done++;
          if (request.how() != TransferMode.COPY) {
            commands.remove(entry);
            boolean deleted = request.how() == TransferMode.DELETE;
            commands
                .trail()
                .left(
                    queue.state,
                    entry.id(),
                    deleted ? TrailStep.DROPPED : TrailStep.TRANSFERRED,
                    deleted ? DropReason.PURGED : null);
          }
        } else if (obstacle == Event.Obstacle.TOO_LARGE) {
          tooLarge++;
          obstacle = null;
        }
      }
    }
    liveQueues.changed(queue);
    return new Event.Transferred(request.ticket(), done, held, gone, tooLarge, obstacle);
  }

  private Event.@Nullable Obstacle handle(
      Entry entry, List<DeclaredQueue> targets, Capacity capacity, Request.Transfer request) {
    return switch (request.how()) {
      case DELETE -> {
        drops.add(DropReason.PURGED, 1);
        yield null;
      }
      case REDRIVE ->
          letters.copy(
              entry, targets, capacity, letter -> DeathHeaders.restoreAddress(letter.resent()));
      // It has never entered these queues, so their de-duplication applies.
      case REROUTE ->
          letters.copy(
              entry, targets, capacity, letter -> Parking.unparked(letter, request.notes()));
      case MOVE, COPY -> letters.copy(entry, targets, capacity, Letter::resent);
    };
  }
}
