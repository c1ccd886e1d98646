package dev.warren.cluster.forward;

import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Sends this node's requests to whichever node leads a shard. It keeps each request until it is
 * answered and numbers the publishes, so that a new leader can be sent them again and drop the
 * duplicates. Clients see a failover only as a pause.
 */
final class ShardRoute implements ShardPort {
  private static final class Client {
    final int id;
    final Mailbox mailbox;
    final ClientState state;
    boolean leaving;

    Client(int id, Mailbox mailbox, ClientState state) {
      this.state = state;
      this.id = id;
      this.mailbox = mailbox;
    }
  }

  private record Ticket(Client client, long number) {}

  private final Executor loop;
  private final long sender;
  private final InstantSource clock;
  private final Map<Mailbox, Client> byMailbox = new HashMap<>();
  private final Map<Integer, Client> byId = new LinkedHashMap<>();

  /** Kept in the order sent, across all clients, since that is the order of their numbers. */
  private final Map<Ticket, Request> unanswered = new LinkedHashMap<>();

  private final Set<Long> unansweredNumbers = new LinkedHashSet<>();
  private final Map<NodeChannel, Long> offeredTerms = new LinkedHashMap<>();
  private @Nullable NodeChannel leader;
  private int sessionId;
  private int lastClient;
  private volatile boolean waitingForLeader;
  private long nextNumber;

  /** Acks and other settlements are confirmed too, under negative tickets that no client uses. */
  private long lastOwnTicket;

  ShardRoute(Executor loop, long sender, InstantSource clock) {
    this.loop = loop;
    this.sender = sender;
    this.clock = clock;
  }

  @Override
  public void send(Mailbox from, List<Request> requests) {
    loop.execute(() -> forward(clientOf(from), requests));
  }

  private Client clientOf(Mailbox mailbox) {
    Client client = byMailbox.get(mailbox);
    if (client == null) {
      client = new Client(++lastClient, mailbox, new ClientState(clock));
      byMailbox.put(mailbox, client);
      byId.put(client.id, client);
    }
    return client;
  }

  private void forward(Client client, List<Request> requests) {
    List<Request> out = new ArrayList<>(requests.size());
    List<Request.Settle> settles = new ArrayList<>();
    for (Request request : requests) {
      client.leaving = request instanceof Request.Detach;
      if (request instanceof Request.Settle settle) {
        settles.add(settle);
      } else if (!client.leaving) {
        settles = wrap(client, settles, out);
        out.add(keep(client, numbered(request)));
      }
    }
    wrap(client, settles, out);
    transmit(client, out);
    dropIfGone(client);
  }

  /**
   * Adds the settlements to {@code out} as one request, and returns an empty list for the next run.
   */
  private List<Request.Settle> wrap(
      Client client, List<Request.Settle> settles, List<Request> out) {
    if (settles.isEmpty()) {
      return settles;
    }
    out.add(keep(client, wrapped(settles)));
    return new ArrayList<>();
  }

  private Request wrapped(List<Request.Settle> settles) {
    return new Request.Publish(--lastOwnTicket, new PublishBatch(0), settles, false, null);
  }

  private Request numbered(Request request) {
    if (request instanceof Request.Publish publish) {
      return numbered(publish);
    }
    return request instanceof Request.Edit edit ? new Request.Once(takeNumbers(1), edit) : request;
  }

  private Request.Numbering takeNumbers(int count) {
    unansweredNumbers.add(nextNumber);
    var numbering = new Request.Numbering(sender, nextNumber, unansweredNumbers.iterator().next());
    nextNumber += count;
    return numbering;
  }

  private Request numbered(Request.Publish publish) {
    if (publish.numbering() != null || publish.numbers() == 0) {
      return publish;
    }
    Request.Numbering numbering = takeNumbers(publish.numbers());
    return new Request.Publish(
        publish.ticket(),
        publish.batch(),
        publish.settles(),
        publish.confirmed(),
        numbering,
        publish.transaction());
  }

  private Request keep(Client client, Request request) {
    client.state.onRequest(request);
    if (request instanceof Request.Publish publish) {
      unanswered.put(new Ticket(client, publish.ticket()), request);
    } else if (request instanceof Request.ToQueue toQueue) {
      unanswered.put(new Ticket(client, toQueue.ticket()), request);
    }
    return request;
  }

  private void transmit(Client client, List<Request> requests) {
    if (leader != null && !requests.isEmpty()) {
      for (Request request : requests) {
        if (request instanceof Request.Publish publish) {
          publish.batch().retain();
        }
      }
      leader.requests(sessionId, client.id, requests);
    }
  }

  private void dropIfGone(Client client) {
    if (client.leaving && !client.state.awaitsAnswers()) {
      transmit(client, List.of(new Request.Detach()));
      byMailbox.remove(client.mailbox);
      byId.remove(client.id);
    }
    updateWaitingForLeader();
  }

  boolean isCurrentSession(int number) {
    return leader != null && sessionId == number;
  }

  void receive(int clientId, List<Event> events) {
    Client client = byId.get(clientId);
    if (client == null) {
      events.forEach(Event::release);
      return;
    }
    List<Event> passed = new ArrayList<>(events.size());
    List<Request.Settle> arrivals = new ArrayList<>(0);
    for (Event event : events) {
      Request request = client.state.onEvent(event, arrivals::add);
      if (request != null) {
        finish(new Ticket(client, ((Event.Answer) event).ticket()), request);
      }
      if (!(event instanceof Event.Receipt receipt && receipt.ticket() < 0)) {
        passed.add(event);
      }
    }
    if (!arrivals.isEmpty()) {
      transmit(client, List.of(keep(client, wrapped(arrivals))));
    }
    if (!passed.isEmpty()) {
      client.mailbox.post(passed);
    }
    dropIfGone(client);
  }

  private void finish(Ticket ticket, Request request) {
    unanswered.remove(ticket);
    request.release();
    Request.Numbering numbering =
        request instanceof Request.Publish publish
            ? publish.numbering()
            : request instanceof Request.Once once ? once.numbering() : null;
    if (numbering != null && numbering.sender() == sender) {
      unansweredNumbers.remove(numbering.first());
    }
  }

  void offered(NodeChannel by, long term) {
    offeredTerms.put(by, term);
    followNewestLeader();
    updateWaitingForLeader();
  }

  void withdrawn(NodeChannel by) {
    offeredTerms.remove(by);
    leader = by.equals(leader) ? null : leader;
    followNewestLeader();
    updateWaitingForLeader();
  }

  private void updateWaitingForLeader() {
    waitingForLeader = leader == null && !byId.isEmpty();
  }

  /**
   * Switches to the leader with the highest term. An older one may not know yet that it is deposed.
   */
  private void followNewestLeader() {
    var newest = offeredTerms.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(null);
    if (newest == null || newest.getKey().equals(leader)) {
      return;
    } else if (leader != null) {
      leader.control(new ControlMessage.Leave());
    }
    NodeChannel next = newest.getKey();
    leader = next;
    sessionId++;
    next.control(new ControlMessage.Join(sessionId, newest.getValue(), sender));
    byId.values().forEach(client -> transmit(client, client.state.restores()));
    next.control(new ControlMessage.Restored(sessionId));
    unanswered.forEach((ticket, request) -> transmit(ticket.client, List.of(request)));
  }

  boolean isIdle() {
    return unanswered.isEmpty();
  }

  /** Returns whether it has clients and no leader. Any thread may ask. */
  boolean isWaitingForLeader() {
    return waitingForLeader;
  }

  /** Answers all clients in place of a shard that is gone with all its queues. */
  void answerForLostShard() {
    List.copyOf(byId.values())
        .forEach(client -> receive(client.id, client.state.answersOfAnEmptyShard()));
  }
}
