package dev.warren.queues.admission;

import dev.warren.queues.definition.Overflow;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.ShardState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reserves a queue's free capacity for links and for operators' jobs, which can then send from any
 * shard without being refused. Publishers ignore reservations, so these cost them nothing and never
 * cause a nack.
 */
public final class Reservations {
  /**
   * A link's reservation expires after this. It asks through shards that do not stay attached, so
   * only time shows that it has gone.
   */
  private static final long LINK_MS = 30_000;

  /** A job's last step may still be on its way when its session has gone. */
  private static final long AFTER_JOB_MS = 2_000;

  /** {@code job} is the session that runs the job, or null for a link. */
  private record Reservation(
      long queueId, long holder, Capacity capacity, long sinceMs, @Nullable ShardClient job) {
    boolean hasEnded(long nowMs) {
      return job == null ? nowMs - LINK_MS >= sinceMs : nowMs - AFTER_JOB_MS >= job.detachedAtMs;
    }
  }

  private final StepClock clock;
  private final ShardState state;

  private final List<Reservation> held = new ArrayList<>();

  public Reservations(StepClock clock, ShardState state) {
    this.clock = clock;
    this.state = state;
  }

  public Event.Reserved reserve(ShardClient client, LiveQueue queue, Request.Reserve request) {
    held.removeIf(
        each ->
            each.hasEnded(clock.nowMs())
                || (each.holder == request.holder() && each.queueId == queue.id()));
    Capacity free = freeIn(queue, request.mayDropHead());
    if (free.equals(Capacity.UNLIMITED)) {
      return new Event.Reserved(request.ticket(), free);
    }
    for (Reservation other : held) {
      free = other.queueId == queue.id() ? free.minus(other.capacity) : free;
    }
    Capacity granted = free.min(request.wanted());
    if (granted.messages() > 0) {
      // Reserve no bytes if the queue has no byte limit, or one holder would keep them from all
      // others.
      Capacity kept =
          queue.settings.maxBytes() == QueueSettings.UNLIMITED
              ? new Capacity(granted.messages(), 0)
              : granted;
      ShardClient job = request.mayDropHead() ? null : client;
      held.add(new Reservation(queue.id(), request.holder(), kept, clock.nowMs(), job));
    }
    return new Event.Reserved(request.ticket(), granted);
  }

  private Capacity freeIn(LiveQueue queue, boolean mayDropHead) {
    QueueSettings settings = queue.settings;
    boolean usesKeyMemory =
        settings.dedupWindowMs() > 0 || (queue.isStream() && settings.keyHeader() != null);
    Capacity limit = new Capacity(settings.maxLength(), settings.maxBytes());
    if (usesKeyMemory && state.keyMemory().isFull()) {
      return Capacity.NONE;
    } else if (queue.isStream()
        || limit.equals(Capacity.UNLIMITED)
        || (mayDropHead && settings.overflow() == Overflow.DROP_HEAD)) {
      return Capacity.UNLIMITED;
    }
    // Part of a moving queue is in another shard, so its length is not known here.
    return queue.leaving || queue.isArriving()
        ? Capacity.NONE
        : limit.minus(new Capacity(queue.state.readyMessages(), queue.state.readyBytes()));
  }
}
