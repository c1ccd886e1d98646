package dev.warren.cluster.forward;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for one client of a node at the shard's leader: it passes the client's requests to the
 * shard, and the shard's events back.
 */
final class RemoteClient implements Mailbox {
  // These tickets are far from those that clients and routes use.
  private static final long UNSUBSCRIBED = Long.MIN_VALUE;
  private static final long LAST_ANSWER = Long.MIN_VALUE + 1;
  private static final long NO_QUEUE = 0;

  private final ShardPort shard;
  private final Executor loop;
  private final Consumer<List<Event>> reply;
  private final @Nullable ClientState state;
  private @Nullable Runnable onStopped;

  /**
   * Sends nothing to the shard yet.
   *
   * @param state null for a client of this node, which the shard cannot lose
   */
  RemoteClient(
      ShardPort shard, Executor loop, @Nullable ClientState state, Consumer<List<Event>> reply) {
    this.shard = shard;
    this.loop = loop;
    this.state = state;
    this.reply = reply;
  }

  void send(List<Request> requests) {
    if (state != null) {
      requests.forEach(state::onRequest);
    }
    shard.send(this, requests, loop);
  }

  @Override
  public void post(List<Event> events) {
    loop.execute(() -> receive(events));
  }

  @Override
  public boolean reportsArrivals() {
    return true;
  }

  private void receive(List<Event> events) {
    if (state != null) {
      events.forEach(event -> state.onEvent(event, arrival -> {}));
    }
    if (onStopped == null) {
      reply.accept(events);
      return;
    }
    events.forEach(Event::release);
    if (events.stream()
        .anyMatch(
            event -> event instanceof Event.Answer answer && answer.ticket() == LAST_ANSWER)) {
      onStopped.run();
    }
  }

  /** Cancels the consumers, and runs {@code then} once no delivery can be in transit. */
  void stopDeliveries(Runnable then) {
    onStopped = then;
    List<Request> requests =
        new ArrayList<>(state == null ? List.of() : state.unsubscribes(UNSUBSCRIBED));
    requests.add(new Request.Inspect(LAST_ANSWER, NO_QUEUE, false));
    shard.send(this, requests);
  }

  /** Requeues the held deliveries, except those that the client claimed when it reconnected. */
  void returnAllBut(List<Request> restores) {
    if (state != null) {
      shard.send(this, state.returnAllBut(restores));
    }
  }

  boolean holdsFrom(long queueId) {
    return state != null && state.holdsFrom(queueId);
  }

  void detach() {
    List<Request> last = new ArrayList<>(state == null ? List.of() : state.keepAll());
    last.add(new Request.Detach());
    shard.send(this, last);
  }
}
