package dev.warren.broker.publishing;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.contract.Contract;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.BindingTarget;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Routing;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends the messages that a recent-history exchange has kept along one new binding. */
public final class RecentHistory {
  private static final int PAGE_MESSAGES = 256;

  private final SessionContext session;
  private final Queue history;
  private final BindingTarget destination;

  private RecentHistory(SessionContext session, Queue history, BindingTarget destination) {
    this.session = session;
    this.history = history;
    this.destination = destination;
  }

  /** Completes once the messages are in their queues, or at once if the source keeps none. */
  public static CompletableFuture<Void> replay(SessionContext session, Binding binding) {
    Exchange source = session.vhost.exchange(binding.source());
    Queue history = source == null ? null : source.historyQueue();
    BindingTarget destination = session.vhost.destinationOf(binding);
    return history == null || destination == null
        ? completedFuture(null)
        : new RecentHistory(session, history, destination)
            .sendAfter(Request.Browse.FROM_THE_START, new long[0]);
  }

  private CompletableFuture<Void> sendAfter(long afterId, long[] ends) {
    return session.isClosed()
        ? completedFuture(null)
        : session
            .shards
            .ask(
                history,
                ticket -> new Request.Browse(ticket, history.id(), afterId, PAGE_MESSAGES, ends))
            .thenCompose(
                answer ->
                    answer instanceof Event.Browsed page && !session.isClosed()
                        ? send(page)
                        : completedFuture(null));
  }

  /** Reads the next page only once this one has arrived, which bounds the memory. */
  private CompletableFuture<Void> send(Event.Browsed page) {
    List<Delivery> kept = page.deliveries().list();
    kept.forEach(each -> send(each.message()));
    CompletableFuture<Void> arrived = session.shards.receipted();
    if (!page.more()) {
      return arrived;
    }
    long lastId = kept.get(kept.size() - 1).messageId();
    return arrived.thenCompose(done -> sendAfter(lastId, page.ends()));
  }

  private void send(Message message) {
    Address address = message.address();
    Content content = message.content();
    List<String> keys = Notes.routingKeys(address, content.properties(), message.notes());
    Routing routing = Routing.to(destination, session.vhost, keys, content.properties());
    List<Contract> contracts = routing.contracts();
    if (contracts.isEmpty()
        || Contract.inspect(contracts, address, content, session.nowMs()) == null) {
      session.shards.publish(routing.queues(), address, content, message.publishedMs());
    }
  }
}
