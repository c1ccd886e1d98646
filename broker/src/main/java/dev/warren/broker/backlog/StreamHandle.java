package dev.warren.broker.backlog;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.access.Action;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.report.ScrubReport;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.Octets;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.ReplayFilter;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.KeyHash;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets a user inspect or replay one stream, manage its named consumers, or erase a key from it. */
public final class StreamHandle {
  private final SessionContext session;
  private final Queues queues;
  private final Queue queue;

  public StreamHandle(SessionContext session, Queues queues, Queue queue) {
    this.session = session;
    this.queues = queues;
    this.queue = queue;
  }

  /** Completes with its state, and the offsets that these times stand for. */
  public CompletableFuture<Event.Stream> inspect(List<Long> timesMs) {
    return ask(ticket -> new Request.InspectStream(ticket, queue.id(), timesMs))
        .thenApply(Event.Stream.class::cast);
  }

  /**
   * Completes with what {@code reader} makes of a key's present record, if it has one. The record
   * is valid during the call, and its id is its offset.
   */
  public <T> CompletableFuture<Optional<T>> lookUp(String key, Function<Delivery, T> reader) {
    KeyHash hash = hashOf(key);
    return ask(
        ticket -> new Request.LookUp(ticket, queue.id(), hash),
        answer -> ((Event.Browsed) answer).deliveries().list().stream().findAny().map(reader));
  }

  /**
   * Sets a named consumer's offset, and completes with whether it was known.
   *
   * @param offset null to forget it
   */
  public CompletableFuture<Boolean> reposition(String consumer, @Nullable Long offset) {
    if (!StreamReadSpec.isConsumerName(consumer) || (offset != null && offset < 0)) {
      throw precondition("a consumer's name has 1 to 255 bytes, and an offset is not negative");
    }
    return ask(ticket ->
            new Request.Reposition(
                ticket,
                queue.id(),
                consumer,
                offset,
                session.access.isAdministrator() ? null : session.principal().id()))
        .thenApply(answer -> ((Event.Status) answer).ready() > 0);
  }

  /** Gives a consumer's name to a user, and completes with whether the name was known. */
  public CompletableFuture<Boolean> reassign(String consumer, String user) {
    if (!session.access.isAdministrator()) {
      throw Refusals.accessRefused("only an administrator can reassign a consumer's name");
    }
    return ask(ticket -> new Request.Reassign(ticket, queue.id(), consumer, user))
        .thenApply(answer -> ((Event.Status) answer).ready() > 0);
  }

  /**
   * Says which records a replay takes.
   *
   * @param routingKey a topic pattern
   */
  public ReplayFilter select(
      @Nullable String routingKey, @Nullable String key, boolean currentOnly) {
    if (currentOnly) {
      checkKeyed();
    }
    if (routingKey != null && !Octets.fitsShortString(routingKey)) {
      throw precondition("a routing key has at most 255 bytes");
    }
    return new ReplayFilter(routingKey, key == null ? null : hashOf(key), currentOnly);
  }

  /**
   * Copies the next part of a range into a queue, and completes once that is committed.
   *
   * @param until the first offset that is left out, no higher than the stream's next
   */
  public CompletableFuture<Event.Replayed> replay(
      long from, long until, ReplayFilter filter, String to) {
    Queue target = queues.writable(to);
    if (target == queue) {
      throw precondition("a stream cannot be replayed into itself");
    }
    return CapacityReservation.around(
            session,
            List.of(target),
            Request.Replay.MAX_RECORDS,
            capacity ->
                ask(
                    ticket ->
                        new Request.Replay(
                            ticket, queue.id(), from, until, filter, target.id(), capacity)))
        .thenApply(Event.Replayed.class::cast);
  }

  /**
   * Completes once the key's records are gone from the files of every node that answers.
   *
   * @param progress asks every node how far it has come with its erasures
   */
  public CompletableFuture<StreamErasure.Result> erase(
      String key, Supplier<CompletableFuture<List<ScrubReport>>> progress) {
    session.access.checkQueue(Action.CONFIGURE, queue.name());
    return new StreamErasure(session, queues, queue, hashOf(key), progress).start();
  }

  private KeyHash hashOf(String key) {
    checkKeyed();
    return KeyHash.of(queue.id(), Octets.of(key));
  }

  private void checkKeyed() {
    if (queue.settings().keyHeader() == null) {
      throw precondition(queue.definition().describe() + " has no x-key-header, and so no keys");
    }
  }

  private CompletableFuture<Event.Answer> ask(LongFunction<Request.ToQueue> request) {
    return ask(request, answer -> answer);
  }

  /** Runs {@code reader} as soon as the answer comes, before its buffers are released. */
  private <T> CompletableFuture<T> ask(
      LongFunction<Request.ToQueue> request, Function<Event.Answer, T> reader) {
    return queues
        .arrived(queue)
        .thenCompose(
            done ->
                session
                    .shards
                    .ask(queue, request)
                    .thenApply(
                        answer -> reader.apply(Queues.accepted(answer, queue.definition()))));
  }
}
