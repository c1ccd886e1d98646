package dev.warren.cluster.forward;

import dev.warren.queues.request.ConsumerSpec;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks one client's consumers, unacknowledged deliveries and unanswered requests at one shard, by
 * watching its requests and events. The client's node uses it to restore them on a new leader, and
 * the leader to requeue them if it loses that node.
 */
final class ClientState {
  private record Holder(long queueId, int consumerId) {}

  private record Subscribed(long queueId, ConsumerSpec spec, long sinceMs) {

    Subscribed reading(StreamReadSpec reading) {
      return with(spec.withReadSpec(reading));
    }

    Subscribed with(ConsumerSpec changed) {
      return new Subscribed(queueId, changed, sinceMs);
    }

    /** Makes a stream's consumer resume after this offset. */
    Subscribed past(long offset) {
      StreamReadSpec was = spec.readSpec();
      return was == null || offset < was.value()
          ? this
          : reading(was.resumed(offset + 1, was.snapshotEnd()));
    }
  }

  private final Map<Integer, Subscribed> consumers = new LinkedHashMap<>();
  private final Map<Holder, IdSet> held = new LinkedHashMap<>();
  private final Map<Long, Request> unanswered = new LinkedHashMap<>();

  private final InstantSource clock;

  ClientState(InstantSource clock) {
    this.clock = clock;
  }

  boolean holdsFrom(long queueId) {
    return held.keySet().stream().anyMatch(holder -> holder.queueId == queueId);
  }

  boolean awaitsAnswers() {
    return !unanswered.isEmpty();
  }

  void onRequest(Request request) {
    if (request instanceof Request.Publish publish) {
      unanswered.put(publish.ticket(), request);
      publish.settles().forEach(this::forget);
    } else if (request instanceof Request.ToQueue toQueue) {
      unanswered.put(toQueue.ticket(), request);
    } else if (request instanceof Request.Grant grant) {
      consumers.computeIfPresent(
          grant.consumerId(), (id, was) -> was.with(was.spec.withQuotaLimit(grant.limit())));
    } else if (request instanceof Request.Limit limit) {
      consumers.replaceAll(
          (id, was) ->
              was.spec.channelId() == limit.channelId()
                  ? new Subscribed(
                      was.queueId, was.spec.withChannelPrefetch(limit.prefetch()), was.sinceMs)
                  : was);
    } else if (request instanceof Request.Restore restore) {
      ConsumerSpec spec = restore.consumer();
      if (spec != null) {
        consumers.put(spec.id(), new Subscribed(restore.queueId(), spec, clock.millis()));
      }
      heldBy(restore.queueId(), restore.consumerId()).add(restore.held());
    }
  }

  private void forget(Request.Settle settle) {
    Holder holder = new Holder(settle.queueId(), settle.consumerId());
    IdSet ids = held.get(holder);
    if (ids != null) {
      ids.remove(settle.messageIds());
      if (ids.isEmpty()) {
        held.remove(holder);
      }
    }
  }

  /**
   * Returns the request that this event answers, if any.
   *
   * @param arrivals takes a settlement for the no-ack deliveries, which the shard holds until they
   *     arrive
   */
  @Nullable Request onEvent(Event event, Consumer<Request.Settle> arrivals) {
    if (event instanceof Event.Deliveries deliveries) {
      hold(deliveries.list(), arrivals);
    } else if (event instanceof Event.Positioned placed) {
      consumers.computeIfPresent(placed.consumerId(), (id, was) -> was.reading(placed.readSpec()));
    } else if (event instanceof Event.Cancelled cancelled) {
      consumers.remove(cancelled.consumerId());
    } else if (event instanceof Event.Moved moved) {
      consumers.remove(moved.consumerId());
    } else if (event instanceof Event.Answer answer) {
      Request request = unanswered.remove(answer.ticket());
      if (request instanceof Request.Subscribe subscribe && answer instanceof Event.Status) {
        consumers.put(
            subscribe.consumer().id(),
            new Subscribed(subscribe.queueId(), subscribe.consumer(), clock.millis()));
      } else if (request instanceof Request.Unsubscribe unsubscribe) {
        consumers.remove(unsubscribe.consumerId());
      } else if (request instanceof Request.Get get
          && answer instanceof Event.Got got
          && !got.deliveries().list().isEmpty()) {
        long[] ids = idsOf(got.deliveries().list());
        hold(new Holder(get.queueId(), Delivery.NO_CONSUMER), ids, get.noAck(), arrivals);
      }
      return request;
    }
    return null;
  }

  private void hold(Holder holder, long[] ids, boolean noAck, Consumer<Request.Settle> arrivals) {
    heldBy(holder.queueId, holder.consumerId).add(ids);
    if (noAck) {
      arrivals.accept(new Request.Settle(holder.queueId, holder.consumerId, Outcome.RECEIVED, ids));
    }
  }

  private void hold(List<Delivery> deliveries, Consumer<Request.Settle> arrivals) {
    for (int first = 0, end; first < deliveries.size(); first = end) {
      int consumerId = deliveries.get(first).consumerId();
      Subscribed consumer = consumers.get(consumerId);
      end = first + 1;
      while (end < deliveries.size() && deliveries.get(end).consumerId() == consumerId) {
        end++;
      }
      if (consumer != null) {
        long[] ids = idsOf(deliveries.subList(first, end));
        if (!consumer.spec.noAck() || consumer.spec.readSpec() == null) {
          hold(new Holder(consumer.queueId, consumerId), ids, consumer.spec.noAck(), arrivals);
        }
        if (consumer.spec.quota() != null) {
          consumer = consumer.with(consumer.spec.afterDeliveries(ids.length));
          consumers.put(consumerId, consumer);
        }
        if (consumer.spec.readSpec() != null) {
          consumers.put(consumerId, consumer.past(Arrays.stream(ids).max().orElseThrow()));
        }
      }
    }
  }

  private static long[] idsOf(List<Delivery> deliveries) {
    long[] ids = new long[deliveries.size()];
    Arrays.setAll(ids, i -> deliveries.get(i).messageId());
    return ids;
  }

  private IdSet heldBy(long queueId, int consumerId) {
    return held.computeIfAbsent(new Holder(queueId, consumerId), holder -> new IdSet());
  }

  /**
   * Returns the requests that restore this state on a new leader. A delivery whose settlement will
   * be resent counts as held.
   */
  List<Request> restores() {
    Map<Holder, List<Long>> all = new LinkedHashMap<>();
    consumers.forEach(
        (id, consumer) -> all.put(new Holder(consumer.queueId, id), new ArrayList<>()));
    held.forEach(
        (holder, ids) ->
            Arrays.stream(ids.toArray())
                .forEach(all.computeIfAbsent(holder, h -> new ArrayList<>())::add));
    for (Request request : unanswered.values()) {
      if (request instanceof Request.Publish publish) {
        for (Request.Settle settle : publish.settles()) {
          Holder holder = new Holder(settle.queueId(), settle.consumerId());
          Arrays.stream(settle.messageIds())
              .forEach(all.computeIfAbsent(holder, h -> new ArrayList<>())::add);
        }
      }
    }
    List<Request> restores = new ArrayList<>();
    all.forEach(
        (holder, ids) -> {
          Subscribed consumer = consumers.get(holder.consumerId);
          restores.add(
              new Request.Restore(
                  holder.queueId,
                  holder.consumerId,
                  consumer == null ? null : consumer.spec,
                  consumer == null ? 0 : consumer.sinceMs,
                  toArray(ids)));
        });
    return restores;
  }

  /** Returns requests that cancel every consumer, including those not yet confirmed. */
  List<Request> unsubscribes(long ticket) {
    Stream<Subscribed> pending =
        unanswered.values().stream()
            .filter(Request.Subscribe.class::isInstance)
            .map(Request.Subscribe.class::cast)
            .map(subscribe -> new Subscribed(subscribe.queueId(), subscribe.consumer(), 0));
    return Stream.concat(consumers.values().stream(), pending)
        .<Request>map(
            each ->
                new Request.Unsubscribe(
                    ticket, each.queueId, each.spec.id(), Request.UnsubscribeReason.SHUTDOWN))
        .toList();
  }

  /**
   * Returns requests that requeue the held deliveries, except those that {@code restores} claim.
   */
  List<Request> returnAllBut(List<Request> restores) {
    List<Request> returns = new ArrayList<>();
    held.forEach(
        (holder, ids) -> {
          IdSet lost = new IdSet();
          lost.add(ids.toArray());
          for (Request request : restores) {
            if (request instanceof Request.Restore kept
                && holder.equals(new Holder(kept.queueId(), kept.consumerId()))) {
              lost.remove(kept.held());
            }
          }
          returns.add(
              new Request.Settle(
                  holder.queueId, holder.consumerId, Outcome.RETURNED, lost.toArray()));
          ids.remove(lost.toArray());
        });
    return returns;
  }

  /** Returns requests that detach the held deliveries from this client without requeueing them. */
  List<Request> keepAll() {
    List<Request> kept = new ArrayList<>();
    held.forEach(
        (holder, ids) ->
            kept.add(
                new Request.Settle(
                    holder.queueId, holder.consumerId, Outcome.KEPT, ids.toArray())));
    return kept;
  }

  /** Returns the events that a shard without any of the queues would send. */
  List<Event> answersOfAnEmptyShard() {
    List<Event> events = new ArrayList<>();
    consumers.keySet().forEach(id -> events.add(new Event.Cancelled(id)));
    unanswered.forEach(
        (ticket, request) ->
            events.add(
                request instanceof Request.Publish
                    ? new Event.Receipt(ticket, List.of())
                    : new Event.Refused(ticket, Event.Refusal.GONE)));
    return events;
  }

  private static long[] toArray(Collection<Long> ids) {
    return ids.stream().mapToLong(Long::longValue).toArray();
  }
}
