package dev.warren.cluster.forward;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client of a visiting node, as the shard's own node stands in for it. */
final class Guest implements Mailbox {
  // Far from the tickets of clients and routes.
  private static final long UNSUBSCRIBED = Long.MIN_VALUE;
  private static final long ALL_HEARD = Long.MIN_VALUE + 1;
  private static final long NO_QUEUE = 0;

  private final ShardPort shard;
  private final Executor loop;
  private final Consumer<List<Event>> reply;
  private final @Nullable Ledger ledger;
  private @Nullable Runnable silenced;

  /**
   * Asks nothing yet.
   *
   * @param ledger null for a client of this node, which the shard cannot lose
   */
  Guest(ShardPort shard, Executor loop, @Nullable Ledger ledger, Consumer<List<Event>> reply) {
    this.shard = shard;
    this.loop = loop;
    this.ledger = ledger;
    this.reply = reply;
  }

  void ask(List<Request> requests) {
    if (ledger != null) {
      requests.forEach(ledger::asked);
    }
    shard.send(this, requests);
  }

  @Override
  public void post(List<Event> events) {
    loop.execute(() -> hear(events));
  }

  @Override
  public boolean reportsArrivals() {
    return true;
  }

  private void hear(List<Event> events) {
    if (ledger != null) {
      events.forEach(event -> ledger.heard(event, arrival -> {}));
    }
    if (silenced == null) {
      reply.accept(events);
      return;
    }
    events.forEach(Event::release);
    if (events.stream()
        .anyMatch(event -> event instanceof Event.Answer answer && answer.ticket() == ALL_HEARD)) {
      silenced.run();
    }
  }

  /** Ends its consumers, and says when no delivery can be on its way. */
  void silence(Runnable then) {
    silenced = then;
    List<Request> requests =
        new ArrayList<>(ledger == null ? List.of() : ledger.unsubscribes(UNSUBSCRIBED));
    requests.add(new Request.Inspect(ALL_HEARD, NO_QUEUE, false));
    shard.send(this, requests);
  }

  /** Gives back what it held, except what its client has reported on coming back. */
  void returnAllBut(List<Request> restores) {
    if (ledger != null) {
      shard.send(this, ledger.returnAllBut(restores));
    }
  }

  boolean holdsFrom(long queueId) {
    return ledger != null && ledger.holdsFrom(queueId);
  }

  void detach() {
    List<Request> last = new ArrayList<>(ledger == null ? List.of() : ledger.keepAll());
    last.add(new Request.Detach());
    shard.send(this, last);
  }
}
