package dev.warren.queues.stream;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.message.Message;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.ReplayFilter;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.OldestMessages;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.StreamState;
import dev.warren.routing.Destination;
import dev.warren.routing.ExchangeType;
import dev.warren.routing.Router;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Serves the requests about a stream other than consuming: inspecting it, looking up a key,
 * changing a named consumer, and replaying.
 */
public final class StreamRequests {
  private static final long BYTES_PER_REPLAY = 1 << 20;

  /** The one destination of a router that only tells whether a key matches a pattern. */
  private record Match(String hashName) implements Destination {}

  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final LetterSender letters;

  public StreamRequests(
      QueueCatalog catalog, ShardState state, Commands commands, LetterSender letters) {
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.letters = letters;
  }

  public Event.Answer answer(LiveQueue queue, Request.ToStream request) {
    if (queue.leaving) {
      return new Event.Refused(request.ticket(), Event.Refusal.MOVED);
    } else if (request instanceof Request.InspectStream inspect) {
      return inspect(queue, inspect);
    } else if (request instanceof Request.LookUp lookUp) {
      return lookUp(queue, lookUp);
    } else if (request instanceof Request.Reposition reposition) {
      return reposition(queue, reposition);
    } else if (request instanceof Request.Reassign reassign) {
      return reassign(queue, reassign);
    }
    return replay(queue, (Request.Replay) request);
  }

  private static Event.Answer inspect(LiveQueue queue, Request.InspectStream request) {
    StreamState stream = queue.state.stream();
    Entry first = stream.from(0);
    List<Event.NamedConsumer> consumers = new ArrayList<>();
    for (Octets name : stream.consumerOffsets().keySet()) {
      ConsumerOffset kept = StreamCursor.currentOffset(queue, name);
      consumers.add(
          new Event.NamedConsumer(
              name.text(),
              kept.next(),
              queue.stream().named.containsKey(name),
              kept.owner(),
              kept.missed().total()));
    }
    return new Event.Stream(
        request.ticket(),
        stream.firstOffset(),
        stream.nextOffset(),
        stream.retainedFrom(),
        queue.state.messages(),
        stream.keys(),
        first == null ? 0 : first.timeMs(),
        stream.lastTimeMs(),
        consumers,
        request.timesMs().stream().map(stream::seek).toList());
  }

  private Event.Answer lookUp(LiveQueue queue, Request.LookUp request) {
    Entry entry = queue.state.stream().newestOf(request.key());
    List<Delivery> found = new ArrayList<>(1);
    List<ByteBuf> pins = new ArrayList<>(2);
    if (entry != null && entry.bodySize() > 0) {
      Message message = state.message(entry);
      message.pin(pins);
      found.add(new Delivery(Delivery.NO_CONSUMER, entry.id(), false, 0, 0, message));
    }
    var deliveries = new Event.Deliveries(found, pins, entry == null ? 0 : entry.storedSize());
    return new Event.Browsed(
        request.ticket(), deliveries, List.of(), new long[0], found.size(), found.size(), false);
  }

  private Event.Answer reposition(LiveQueue queue, Request.Reposition request) {
    StreamState stream = queue.state.stream();
    Octets name = Octets.of(request.name());
    Long offset = request.offset();
    ConsumerOffset kept =
        stream.consumerOffsets().containsKey(name) ? StreamCursor.currentOffset(queue, name) : null;
    String owner = kept == null ? request.user() : kept.owner();
    if (request.user() != null && owner != null && !owner.equals(request.user())) {
      return new Event.Refused(request.ticket(), Event.Refusal.NAME_OF_ANOTHER);
    } else if (queue.stream().named.containsKey(name)) {
      return new Event.Refused(request.ticket(), Event.Refusal.IN_USE);
    } else if (offset != null && !StreamDelivery.hasRoomFor(queue, name)) {
      return new Event.Refused(request.ticket(), Event.Refusal.TOO_MANY_NAMES);
    }
    var missed =
        new ConsumerOffset.Missed(
            kept == null ? 0 : kept.missed().total(), 0, stream.retainedFrom());
    commands.setConsumerOffset(
        queue.id(),
        name,
        offset == null
            ? null
            : new ConsumerOffset(Math.min(offset, stream.nextOffset()), 0, 0, owner, missed));
    queue.stream().rebased.remove(name);
    return new Event.Status(request.ticket(), kept == null ? 0 : 1, 0, 0);
  }

  private Event.Answer reassign(LiveQueue queue, Request.Reassign request) {
    Octets name = Octets.of(request.name());
    ConsumerOffset kept = queue.state.stream().consumerOffsets().get(name);
    if (kept != null) {
      commands.setConsumerOffset(queue.id(), name, kept.ownedBy(request.user()));
      for (Consumer consumer : List.copyOf(queue.consumers.all())) {
        StreamReadSpec readSpec = Objects.requireNonNull(consumer.readSpec);
        if (request.name().equals(readSpec.name()) && !StreamDelivery.mayAttach(queue, readSpec)) {
          consumer.cancelAndNotify();
        }
      }
    }
    return new Event.Status(request.ticket(), kept == null ? 0 : 1, 0, 0);
  }

  private Event.Replayed replay(LiveQueue queue, Request.Replay request) {
    StreamState stream = queue.state.stream();
    DeclaredQueue target = catalog.queue(request.targetId());
    if (target == null) {
      return new Event.Replayed(request.ticket(), request.from(), 0, Event.Obstacle.TARGET_GONE);
    }
    Predicate<Entry> wanted = selector(stream, request.filter());
    Event.Obstacle obstacle = null;
    long next = request.from();
    Capacity capacity = request.capacity();
    long copied = 0;
    long bytes = 0;
    for (int done = 0;
        done < Request.Replay.MAX_RECORDS && bytes < BYTES_PER_REPLAY && obstacle == null;
        done++) {
      Entry entry = stream.from(next);
      if (entry == null || entry.sequence() >= request.until()) {
        next = request.until();
        break;
      } else if (wanted.test(entry)) {
        obstacle = letters.copy(entry, List.of(target), capacity, Letter::resent);
        capacity = capacity.minus(Capacity.forOne(entry.bodySize()));
        bytes += entry.storedSize();
        copied += obstacle == null ? 1 : 0;
      }
      next = entry.sequence() + (obstacle == null ? 1 : 0);
    }
    return new Event.Replayed(request.ticket(), next, copied, obstacle);
  }

  private static Predicate<Entry> selector(StreamState stream, ReplayFilter filter) {
    Predicate<Entry> wanted =
        entry ->
            (filter.key() == null || filter.key().equals(entry.key()))
                && (!filter.currentOnly() || stream.isCurrent(entry));
    if (filter.routingKey() == null) {
      return wanted;
    }
    Router<Match> pattern = ExchangeType.TOPIC.newRouter(FieldTable.EMPTY);
    pattern.bind(filter.routingKey(), FieldTable.EMPTY, new Match(""));
    return wanted.and(
        entry -> {
          Message message = OldestMessages.withoutLargeBody(entry);
          List<Match> matches = new ArrayList<>(1);
          pattern.route(message.address().routingKey().text(), message.properties(), matches::add);
          return !matches.isEmpty();
        });
  }
}
