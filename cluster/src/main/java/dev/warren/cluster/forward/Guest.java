package dev.warren.cluster.forward;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** One client of a visiting node, as the shard's own node stands in for it. */
final class Guest implements Mailbox {
  // Far from the tickets of clients and routes.
  private static final long UNSUBSCRIBED = Long.MIN_VALUE;
  private static final long ALL_HEARD = Long.MIN_VALUE + 1;
  private static final long NO_QUEUE = 0;

  private final ShardPort shard;
  private final Executor loop;
  private final Consumer<List<Event>> reply;
  private final Ledger ledger = new Ledger();
  private boolean evicted;

  Guest(ShardPort shard, Executor loop, Consumer<List<Event>> reply) {
    this.shard = shard;
    this.loop = loop;
    this.reply = reply;
  }

  void ask(List<Request> requests) {
    requests.forEach(ledger::asked);
    shard.send(this, requests);
  }

  @Override
  public void post(List<Event> events) {
    loop.execute(() -> hear(events));
  }

  private void hear(List<Event> events) {
    events.forEach(ledger::heard);
    if (!evicted) {
      reply.accept(events);
      return;
    }
    for (Event event : events) {
      event.release();
      if (event instanceof Event.Answer answer && answer.ticket() == ALL_HEARD) {
        List<Request> last = new ArrayList<>(ledger.returns());
        last.add(new Request.Detach());
        shard.send(this, last);
      }
    }
  }

  /** Ends its consumers and then, when no delivery can be on its way, gives back what it held. */
  void evict() {
    evicted = true;
    List<Request> requests = new ArrayList<>(ledger.unsubscribes(UNSUBSCRIBED));
    requests.add(new Request.Inspect(ALL_HEARD, NO_QUEUE, false));
    shard.send(this, requests);
  }
}
