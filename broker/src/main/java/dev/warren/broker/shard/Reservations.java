package dev.warren.broker.shard;

import dev.warren.broker.policy.Overflow;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Room;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sets a queue's free room aside for jobs and links, which can then send from any shard without
 * being refused. Publishers do not look at it, so it costs them nothing and never nacks them.
 */
final class Reservations {
  /** A link asks through shards that do not stay attached, so only time shows that it has gone. */
  private static final long LINK_MS = 30_000;

  /** A job's last step may still be on its way when its session has gone. */
  private static final long AFTER_JOB_MS = 2_000;

  /** The {@code job} is the session of one, or null for a link. */
  private record Reservation(
      long queueId, long holder, Room room, long sinceMs, @Nullable Peer job) {
    boolean hasEnded(long nowMs) {
      return job == null ? nowMs - LINK_MS >= sinceMs : nowMs - AFTER_JOB_MS >= job.detachedAtMs;
    }
  }

  private final Office office;
  private final List<Reservation> held = new ArrayList<>();

  Reservations(Office office) {
    this.office = office;
  }

  Event.Reserved reserve(Peer peer, LiveQueue queue, Request.Reserve request) {
    held.removeIf(
        each ->
            each.hasEnded(office.nowMs)
                || (each.holder == request.holder() && each.queueId == queue.id()));
    Room free = freeIn(queue, request.mayDropHead());
    if (free.equals(Room.UNLIMITED)) {
      return new Event.Reserved(request.ticket(), free);
    }
    for (Reservation other : held) {
      free = other.queueId == queue.id() ? free.minus(other.room) : free;
    }
    Room granted = free.min(request.wanted());
    if (granted.messages() > 0) {
      // Bytes that nothing limits are not set aside, or one holder would keep them from all others.
      Room kept =
          queue.settings.maxBytes() == QueueSettings.UNLIMITED
              ? new Room(granted.messages(), 0)
              : granted;
      Peer job = request.mayDropHead() ? null : peer;
      held.add(new Reservation(queue.id(), request.holder(), kept, office.nowMs, job));
    }
    return new Event.Reserved(request.ticket(), granted);
  }

  private Room freeIn(LiveQueue queue, boolean mayDropHead) {
    QueueSettings settings = queue.settings;
    boolean usesKeyRoom =
        settings.dedupWindowMs() > 0 || (queue.isStream() && settings.keyHeader() != null);
    Room limit = new Room(settings.maxLength(), settings.maxBytes());
    if (usesKeyRoom && office.state.keyRoom().isFull()) {
      return Room.NONE;
    } else if (queue.isStream()
        || limit.equals(Room.UNLIMITED)
        || (mayDropHead && settings.overflow() == Overflow.DROP_HEAD)) {
      return Room.UNLIMITED;
    }
    // Part of a moving queue is in another shard, so its length is not known here.
    return queue.leaving || queue.isArriving()
        ? Room.NONE
        : limit.minus(new Room(queue.state.readyMessages(), queue.state.readyBytes()));
  }
}
