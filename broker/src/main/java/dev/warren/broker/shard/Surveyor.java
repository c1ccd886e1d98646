package dev.warren.broker.shard;

import dev.warren.broker.counting.Flow;
import dev.warren.broker.insight.Depth;
import dev.warren.broker.insight.QueueReport;
import dev.warren.broker.insight.VhostReport;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.QueueState;
import dev.warren.broker.queue.StreamState;
import dev.warren.broker.topology.QueueDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reports on a leader's queues. Looking changes nothing, and does not put off their expiry. */
final class Surveyor {
  private final Office office;

  // The last routine answer, and the shard's state when it was given.
  private List<VhostReport> sampled = List.of();
  private long sampledTicket = -1;
  private long sampledChanges;

  Surveyor(Office office) {
    this.office = office;
  }

  Event.Surveyed survey(Request.Survey request) {
    if (request.routine()) {
      return new Event.Surveyed(request.ticket(), office.shard, sample(), List.of());
    }
    List<LiveQueue> queues = chosen(request.queueId(), request.vhosts());
    return new Event.Surveyed(
        request.ticket(),
        office.shard,
        byVhost(queues),
        request.eachQueue() ? queues.stream().map(this::report).toList() : List.of());
  }

  /** An idle shard does not look at its queues again. */
  private List<VhostReport> sample() {
    if (sampledTicket != office.commands.ticket() || sampledChanges != office.changes) {
      sampledTicket = office.commands.ticket();
      sampledChanges = office.changes;
      sampled = byVhost(chosen(0, null));
    }
    return sampled;
  }

  Event.Active whoIsActive(Peer peer, Request.WhoIsActive request) {
    LiveQueue queue = office.queues.get(request.queueId());
    Consumer active = queue == null ? null : queue.consumers.active();
    return new Event.Active(
        request.ticket(),
        active != null && active.peer == peer ? active.spec.id() : Delivery.NO_CONSUMER);
  }

  private List<LiveQueue> chosen(long queueId, @Nullable List<String> vhosts) {
    Set<String> wanted = vhosts == null ? null : Set.copyOf(vhosts);
    return (queueId == 0
            ? office.queues.values().stream()
            : Stream.ofNullable(office.queues.get(queueId)))
        .filter(queue -> queueId != 0 || queue.definition.role() == QueueDefinition.Role.ORDINARY)
        .filter(queue -> wanted == null || wanted.contains(queue.definition.vhost()))
        .toList();
  }

  private static List<VhostReport> byVhost(List<LiveQueue> queues) {
    Map<String, Depth> sums = new HashMap<>();
    queues.forEach(queue -> sums.merge(queue.definition.vhost(), backlog(queue), Depth::plus));
    return sums.entrySet().stream()
        .map(sum -> new VhostReport(sum.getKey(), Flow.NONE, sum.getValue()))
        .toList();
  }

  private QueueReport report(LiveQueue queue) {
    QueueCounter counter = queue.state.messages() > 0 ? queue.counter() : queue.counter;
    return new QueueReport(
        queue.id(),
        queue.leaving,
        depth(queue),
        counter == null || queue.isStream() ? null : counter.oldest(queue.state),
        counter == null ? Flow.NONE : counter.meter.read(office.nowMs),
        queue.isStream() ? lags(queue) : List.of(),
        queue.obstruction == null ? null : queue.obstruction.report(office.nowMs));
  }

  private static List<QueueReport.Lag> lags(LiveQueue queue) {
    StreamState stream = queue.state.stream();
    long first = stream.firstOffset();
    return stream.bookmarks().entrySet().stream()
        .map(
            named ->
                new QueueReport.Lag(
                    named.getKey().text(),
                    stream.nextOffset() - Math.max(first, named.getValue().next()),
                    Reader.currentBookmark(queue, named.getKey()).missed().total()))
        .toList();
  }

  /** A stream's records wait for nobody, and in a total they would hide the messages that do. */
  private static Depth backlog(LiveQueue queue) {
    Depth depth = depth(queue);
    return queue.isStream() ? new Depth(depth.queues(), 0, 0, 0, 0, depth.consumers(), 0) : depth;
  }

  private static Depth depth(LiveQueue queue) {
    QueueState state = queue.state;
    return new Depth(
        queue.leaving ? 0 : 1,
        state.readyMessages(),
        queue.unacked(),
        state.readyBytes(),
        state.bytes() - state.readyBytes() - Placeholders.bytes(queue),
        queue.consumers.size(),
        queue.definition.name().equals(Policies.PARKED_QUEUE) ? queue.messages() : 0);
  }
}
