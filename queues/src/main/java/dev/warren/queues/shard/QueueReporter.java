package dev.warren.queues.shard;

import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.delivery.LinkConsumers;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.Placeholders;
import dev.warren.queues.live.QueueCounter;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.QueueReport;
import dev.warren.queues.report.Throughput;
import dev.warren.queues.report.VhostReport;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.StreamState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reports on a shard's queues. This changes nothing, and does not postpone their expiry. */
final class QueueReporter {
  private final String ownShard;
  private final StepClock clock;
  private final Commands commands;
  private final LiveQueues liveQueues;

  // The last routine answer, and the shard's state when it was given.
  private List<VhostReport> sampled = List.of();
  private long sampledTicket = -1;
  private long sampledChanges;

  QueueReporter(String ownShard, StepClock clock, Commands commands, LiveQueues liveQueues) {
    this.ownShard = ownShard;
    this.clock = clock;

    this.commands = commands;
    this.liveQueues = liveQueues;
  }

  Event.Surveyed survey(Request.Survey request) {
    if (request.routine()) {
      return new Event.Surveyed(request.ticket(), ownShard, sample(), List.of());
    }
    List<LiveQueue> queues = chosen(request.queueId(), request.vhosts());
    return new Event.Surveyed(
        request.ticket(),
        ownShard,
        byVhost(queues),
        request.eachQueue() ? queues.stream().map(this::report).toList() : List.of());
  }

  /**
   * Returns the sums by virtual host. They are cached, so an idle shard does not visit its queues.
   */
  private List<VhostReport> sample() {
    if (sampledTicket != commands.ticket() || sampledChanges != liveQueues.version()) {
      sampledTicket = commands.ticket();
      sampledChanges = liveQueues.version();
      sampled = byVhost(chosen(0, null));
    }
    return sampled;
  }

  Event.ActiveConsumer findActiveConsumer(ShardClient client, Request.FindActiveConsumer request) {
    LiveQueue queue = liveQueues.get(request.queueId());
    Consumer active = queue == null ? null : queue.consumers.active();
    return new Event.ActiveConsumer(
        request.ticket(),
        active != null && active.client == client ? active.spec.id() : Delivery.NO_CONSUMER);
  }

  private List<LiveQueue> chosen(long queueId, @Nullable List<String> vhosts) {
    Set<String> wanted = vhosts == null ? null : Set.copyOf(vhosts);
    return (queueId == 0 ? liveQueues.all().stream() : Stream.ofNullable(liveQueues.get(queueId)))
        .filter(queue -> queueId != 0 || queue.definition.role() == QueueDefinition.Role.ORDINARY)
        .filter(queue -> wanted == null || wanted.contains(queue.definition.vhost()))
        .toList();
  }

  private static List<VhostReport> byVhost(List<LiveQueue> queues) {
    Map<String, QueueDepth> sums = new HashMap<>();
    queues.forEach(queue -> sums.merge(queue.definition.vhost(), backlog(queue), QueueDepth::plus));
    return sums.entrySet().stream()
        .map(sum -> new VhostReport(sum.getKey(), Throughput.NONE, sum.getValue()))
        .toList();
  }

  private QueueReport report(LiveQueue queue) {
    QueueCounter counter = queue.state.messages() > 0 ? queue.counter() : queue.counter;
    double capacity = counter == null ? 1 : counter.capacity.share(clock.nowMs());
    return new QueueReport(
        queue.id(),
        queue.leaving,
        depth(queue),
        counter == null || queue.isStream() ? null : counter.oldest(queue.state),
        counter == null ? Throughput.NONE : counter.meter.read(clock.nowMs()),
        queue.isStream() ? lags(queue) : List.of(),
        queue.stall == null ? null : queue.stall.report(clock.nowMs()),
        Math.max(queue.lastUsedMs, counter == null ? 0 : counter.countedMs),
        queue.consumers.size() == 0 ? 0 : (int) Math.round(capacity * 1e3),
        queue.state.indexBytes(),
        LinkConsumers.reserved(queue));
  }

  private static List<QueueReport.Lag> lags(LiveQueue queue) {
    StreamState stream = queue.state.stream();
    long first = stream.firstOffset();
    return stream.consumerOffsets().entrySet().stream()
        .map(
            named ->
                new QueueReport.Lag(
                    named.getKey().text(),
                    stream.nextOffset() - Math.max(first, named.getValue().next()),
                    StreamCursor.currentOffset(queue, named.getKey()).missed().total()))
        .toList();
  }

  /**
   * Returns a queue's share of the totals. Streams count no messages, which would hide the real
   * backlog.
   */
  private static QueueDepth backlog(LiveQueue queue) {
    QueueDepth depth = depth(queue);
    return queue.isStream()
        ? new QueueDepth(depth.queues(), 0, 0, 0, 0, depth.consumers(), 0)
        : depth;
  }

  private static QueueDepth depth(LiveQueue queue) {
    QueueState state = queue.state;
    return new QueueDepth(
        queue.leaving ? 0 : 1,
        state.readyMessages(),
        queue.unacked(),
        state.readyBytes(),
        state.bytes() - state.readyBytes() - Placeholders.bytes(queue),
        queue.consumers.size(),
        queue.definition.name().equals(QueueDefinition.PARKED_QUEUE) ? queue.messages() : 0);
  }
}
