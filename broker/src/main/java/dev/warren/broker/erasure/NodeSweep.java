package dev.warren.broker.erasure;

import dev.warren.broker.session.Services;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.Queue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Erasure;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.Sweeps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Has every shard with a copy on this node swept for some erasures, and watches those copies being
 * scrubbed. Only one thread uses it.
 */
final class NodeSweep {
  final List<Erasure> erasures;
  private final List<Long> exceptQueues;
  private final Services services;
  private final Executor thread;
  private final Set<String> asked = new HashSet<>();
  private final Map<String, List<Sweeps.Sweep>> answers = new HashMap<>();

  NodeSweep(List<Erasure> erasures, List<Long> exceptQueues, Services services, Executor thread) {
    this.exceptQueues = exceptQueues;
    this.erasures = erasures;
    this.services = services;
    this.thread = thread;
  }

  /** Asks the shards that it has not asked yet, and returns whether all have answered. */
  boolean isSwept(List<ScrubProgress> copies) {
    for (ScrubProgress copy : copies) {
      if (asked.add(copy.shard())) {
        ask(copy.shard());
      }
    }
    return copies.stream().allMatch(copy -> answers.containsKey(copy.shard()));
  }

  /** The port repeats the request after a failover. A shard that is gone refuses it. */
  private void ask(String shard) {
    Mailbox mailbox =
        events ->
            thread.execute(
                () ->
                    answers.put(
                        shard,
                        events.get(0) instanceof Event.Swept swept ? swept.sweeps() : List.of()));
    services
        .shards()
        .port(shard)
        .send(mailbox, List.of(new Request.Sweep(0, erasures, exceptQueues), new Request.Detach()));
  }

  /** Call it once all these copies' shards are swept. */
  boolean isScrubbed(List<ScrubProgress> copies) {
    return copies.stream()
        .allMatch(
            copy ->
                answers.getOrDefault(copy.shard(), List.of()).stream()
                    .allMatch(sweep -> sweep.number() <= copy.upTo()));
  }

  List<ErasureRecord.Count> countsOf(Erasure erasure) {
    List<ErasureRecord.Count> counts = new ArrayList<>();
    answers.forEach(
        (shard, sweeps) ->
            sweeps.stream()
                .filter(sweep -> sweep.erasure().id() == erasure.id())
                .flatMap(sweep -> sweep.found().stream())
                .filter(found -> found.messages() > 0)
                .forEach(found -> counts.add(countOf(shard, found))));
    return counts;
  }

  private ErasureRecord.Count countOf(String shard, Sweeps.Found found) {
    Queue queue = services.topology().queue(found.queueId());
    String source = shard + " " + found.queueId();
    if (queue != null) {
      return new ErasureRecord.Count(
          source, kindOf(queue.definition()), queue.name(), found.messages());
    } else if (found.queueId() == QueueState.PARKING_ID) {
      return new ErasureRecord.Count(
          source, "queue", QueueDefinition.PARKED_QUEUE, found.messages());
    }
    return new ErasureRecord.Count(
        source,
        found.queueId() == Sweeps.TRAIL ? ErasureRecord.Count.TRAIL : "deleted-queue",
        "",
        found.messages());
  }

  private static String kindOf(QueueDefinition queue) {
    return switch (queue.role()) {
      case DELAY -> "delayed-exchange";
      case HISTORY -> "recent-history-exchange";
      default -> queue.type() == QueueType.STREAM ? "stream" : "queue";
    };
  }
}
