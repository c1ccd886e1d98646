package dev.warren.management.messages;

import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.backlog.Destination;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.queues.request.Event;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends the messages of a move, copy or redrive to their destinations in order. It waits while a
 * full target's consumers make room, and gives that target up when none has come for a while.
 */
final class JobSender {
  private static final long MAX_WAIT_FOR_ROOM_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long RETRY_MS = 20;

  /** Messages that go the same way. */
  private record Group(Destination.Queues to, List<Long> ids) {}

  private final Job job;

  private final Backlog backlog;

  private final List<Group> groups = new ArrayList<>();
  private final Map<Destination.Queues, Integer> lastGroupTo = new HashMap<>();
  private final Map<Queue, Integer> lastGroupInto = new HashMap<>();
  private final Set<List<Queue>> givenUp = new HashSet<>();
  private @Nullable Long fullSinceNanos;

  JobSender(Job job, Backlog backlog) {
    this.job = job;

    this.backlog = backlog;
  }

  /** A message joins an earlier group only if it overtakes nothing in any of its queues by that. */
  void add(Destination.Queues to, long messageId) {
    Integer last = lastGroupTo.get(to);
    if (last == null
        || !to.queues().stream().allMatch(queue -> last.equals(lastGroupInto.get(queue)))) {
      lastGroupTo.put(to, groups.size());
      to.queues().forEach(queue -> lastGroupInto.put(queue, groups.size()));
      groups.add(new Group(to, new ArrayList<>(List.of(messageId))));
    } else {
      groups.get(last).ids.add(messageId);
    }
  }

  /** Sends what has been added, and forgets it. */
  CompletableFuture<Void> sendAll() {
    CompletableFuture<Void> sent = CompletableFuture.completedFuture(null);
    for (Group group : groups) {
      long[] ids = group.ids.stream().mapToLong(Long::longValue).toArray();
      sent = sent.thenComposeAsync(earlier -> send(group.to, ids), backlog.executor());
    }
    groups.clear();
    lastGroupTo.clear();
    lastGroupInto.clear();
    return sent;
  }

  private CompletableFuture<Void> send(Destination.Queues to, long[] ids) {
    if (givenUp.contains(to.queues())) {
      job.skipped(SkipReason.FULL, ids.length);
    } else if (ids.length > 0 && !job.isCancelled()) {
      return backlog.transfer(to, ids).thenCompose(part -> transferred(to, ids, part));
    }
    return CompletableFuture.completedFuture(null);
  }

  private CompletableFuture<Void> transferred(
      Destination.Queues to, long[] ids, Event.Transferred part) {
    job.done(part.done());
    job.skipped(SkipReason.HELD, part.held());
    job.skipped(SkipReason.GONE, part.gone());
    job.skipped(SkipReason.TOO_LARGE, part.tooLarge());
    long[] rest = Arrays.copyOfRange(ids, part.tried(), ids.length);
    String names =
        to.queues().stream().map(Queue::name).collect(Collectors.joining("' or '", "queue '", "'"));
    if (part.obstacle() == Event.Obstacle.TARGET_GONE) {
      throw Refusals.precondition(names + " has been deleted");
    }
    boolean stuck = part.obstacle() != null && part.done() == 0;
    boolean full = stuck && part.obstacle() == Event.Obstacle.FULL;
    long now = System.nanoTime();
    long since = Objects.requireNonNullElse(fullSinceNanos, now);
    boolean waits = full && now - since < MAX_WAIT_FOR_ROOM_NANOS;
    fullSinceNanos = waits ? since : null;
    job.waitingFor(waits ? "room in " + names : null);
    if (full && !waits) {
      givenUp.add(to.queues());
    }
    return CompletableFuture.completedFuture(rest)
        .thenComposeAsync(
            left -> send(to, left),
            stuck
                ? CompletableFuture.delayedExecutor(
                    RETRY_MS, TimeUnit.MILLISECONDS, backlog.executor())
                : backlog.executor());
  }
}
