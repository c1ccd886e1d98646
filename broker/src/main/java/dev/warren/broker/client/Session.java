package dev.warren.broker.client;

import dev.warren.broker.access.User;
import dev.warren.broker.counting.Count;
import dev.warren.broker.counting.Tallies;
import dev.warren.broker.insight.Endpoint;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.UntilStopped;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.storage.Blocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One user's stay in one virtual host, used by one thread. What its channels are asked to do
 * gathers until {@link #flush}, and reaches each shard as one batch. Futures complete on that same
 * thread.
 */
public final class Session {
  final Services services;
  final Sessions registry;
  final VirtualHost vhost;
  final Access access;
  final ScheduledExecutorService loop;

  /** Runs a task on the session's thread, and then lets the listener catch up. */
  final Executor inTurn = this::runInTurn;

  final String id = Names.random("");
  final Blocks blocks = new Blocks();

  /** Not one of Netty's maps, where removing one of many consecutive keys visits them all. */
  final Map<Integer, Subscription> subscriptions = new HashMap<>();

  final Set<Long> exclusiveQueues = new HashSet<>();
  final Set<Long> linkSenders = new HashSet<>(0);
  final Set<Channel> channels = new LinkedHashSet<>();
  final SessionListener listener;
  final Tallies tallies;
  final Tallies.Tally tally;
  final long openedAtMs;

  /** Null for a session of the broker's own, which operators do not see. */
  final @Nullable String connectionName;

  private final String user;
  private final Queues queues;
  private final Exchanges exchanges;
  private final MeshGate mesh;

  private final List<ShardLink> links = new ArrayList<>(1);

  private final List<Confirms> toAdvance = new ArrayList<>();
  private final Map<Long, QueueDefinition> caughtUpWith = new HashMap<>(0);
  private @Nullable CompletableFuture<Void> closed;
  private int unconfirmedCommits;
  private int lastId;
  private long inFlightBytes;
  private boolean awaitingRelief;
  private long nowMs;

  Session(
      Services services,
      Sessions registry,
      String user,
      VirtualHost vhost,
      ScheduledExecutorService loop,
      SessionListener listener) {
    this.services = services;
    this.registry = registry;
    this.user = user;
    this.vhost = vhost;
    this.loop = loop;
    this.listener = listener;
    this.tallies = new Tallies(services.counters(), vhost, services.clock());
    this.tally = tallies.open();
    this.openedAtMs = services.clock().millis();
    Endpoint endpoint = listener.endpoint();
    this.connectionName = endpoint == null ? null : endpoint.name();
    countChurn(Count.CONNECTION_CREATED);
    this.access = new Access(services.topology(), vhost, user);
    this.queues = new Queues(this);
    this.exchanges = new Exchanges(this, queues);
    this.mesh = new MeshGate(this);
  }

  public Queues queues() {
    return queues;
  }

  public Exchanges exchanges() {
    return exchanges;
  }

  public MeshGate mesh() {
    return mesh;
  }

  public String user() {
    return user;
  }

  /**
   * Opens a channel, or throws if the user has too many.
   *
   * @param number what error texts call it
   */
  public Channel openChannel(int number, ChannelListener channelListener) {
    User known = services.topology().user(user);
    if (known != null) {
      registry.channelOpened(known);
    } else if (!access.isOperator()) {
      throw Refusals.notAllowed("user '" + user + "' is deleted");
    }
    Channel channel = new Channel(this, number, channelListener);
    channels.add(channel);
    countChurn(Count.CHANNEL_CREATED);
    return channel;
  }

  void closed(Channel channel) {
    channels.remove(channel);
    registry.channelClosed(user);
    countChurn(Count.CHANNEL_CLOSED);
  }

  private void countChurn(Count count) {
    if (connectionName != null) {
      tally.add(count, 1);
    }
    tallies.flush();
  }

  /** Counts the bytes that its connection has read and written since the last call. */
  public void transferred(long received, long sent) {
    if (received > 0 || sent > 0) {
      tally.add(Count.RECEIVED_BYTES, received);
      tally.add(Count.SENT_BYTES, sent);
      tallies.flush();
    }
  }

  /** Why publishers are blocked, or null. */
  public @Nullable String alarm() {
    String own = services.alarms().reason();
    return own != null ? own : services.backbone().obstacle();
  }

  /** If not, hold the publish back: {@link SessionListener#caughtUp} comes when that may change. */
  public boolean mayPublish() {
    if (services.inFlight().admits(inFlightBytes)) {
      return alarm() == null;
    }
    if (inFlightBytes == 0 && !awaitingRelief) {
      awaitingRelief = true;
      services.inFlight().whenRelieved(() -> runInTurn(() -> awaitingRelief = false));
    }
    return false;
  }

  /** Sends the shards what has gathered. */
  public void flush() {
    for (int i = 0; i < links.size(); i++) {
      links.get(i).flush();
    }
    for (int i = 0; i < toAdvance.size(); i++) {
      toAdvance.get(i).advance();
    }
    toAdvance.clear();
    tallies.flush();
    nowMs = 0;
  }

  /** Says that the deliveries so far have left the broker's memory, so that more may come. */
  public void deliveriesSent() {
    for (int i = 0; i < links.size(); i++) {
      links.get(i).returnCredit();
    }
  }

  /**
   * Closes every channel and deletes the session's exclusive queues.
   *
   * @param shutdown whether the broker is stopping, which is no consumer's fault
   */
  public CompletableFuture<Void> close(boolean shutdown) {
    if (closed == null) {
      registry.closed(this);
      mesh.close();
      countChurn(Count.CONNECTION_CLOSED);
      closed =
          all(List.copyOf(channels).stream().map(channel -> channel.close(shutdown)).toList())
              .thenCompose(done -> all(links.stream().map(ShardLink::answered).toList()))
              .thenCompose(done -> deleteExclusiveQueues())
              .whenComplete((done, failure) -> links.forEach(ShardLink::detach));
      flush();
    }
    return closed;
  }

  private CompletableFuture<Void> deleteExclusiveQueues() {
    // A queue that is missing may also be one whose declaration is still under way.
    if (unconfirmedCommits == 0) {
      forgetDeletedQueues();
    }
    return exclusiveQueues.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : commit(exclusiveQueues.stream().<Change>map(Change.RemoveQueue::new).toList());
  }

  /** Remembers a queue to delete at the close, and forgets those that have gone by themselves. */
  void own(long queueId) {
    if (Integer.bitCount(exclusiveQueues.size()) == 1) {
      forgetDeletedQueues();
    }
    exclusiveQueues.add(queueId);
  }

  private void forgetDeletedQueues() {
    exclusiveQueues.removeIf(id -> services.topology().queue(id) == null);
  }

  boolean isClosed() {
    return closed != null;
  }

  static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  CompletableFuture<Void> commit(List<Change> changes) {
    // Publishes that came before a change must reach their shards before it does.
    flush();
    unconfirmedCommits++;
    return services
        .topologyLog()
        .commitOrGiveUp(changes)
        .whenCompleteAsync(
            (done, failure) -> unconfirmedCommits -= failure == null ? 1 : 0, inTurn);
  }

  /** Completes once every node sees what this one does, which may be another client's doing. */
  CompletableFuture<Void> seenEverywhere() {
    CompletableFuture<Void> seen = services.topologyLog().seenEverywhere();
    return seen.isDone() ? seen : seen.whenCompleteAsync((done, e) -> {}, inTurn);
  }

  CompletableFuture<Event.Answer> ask(Queue queue, LongFunction<Request.ToQueue> request) {
    return link(queue).ask(request);
  }

  /** Asks a moving queue's old shard first, and adds up the ready messages of both answers. */
  CompletableFuture<Event.Answer> askWhole(Queue queue, LongFunction<Request.ToQueue> request) {
    QueueDefinition.Move move = queue.definition().move();
    if (move == null || !move.draining()) {
      return ask(queue, request);
    }
    return link(move.from())
        .ask(request)
        .thenCompose(old -> ask(queue, request).thenApply(answer -> sum(old, answer)));
  }

  private static Event.Answer sum(Event.Answer old, Event.Answer answer) {
    return old instanceof Event.Status a && answer instanceof Event.Status b
        ? new Event.Status(
            b.ticket(), a.ready() + b.ready(), a.unacked() + b.unacked(), b.consumers())
        : answer;
  }

  /** The link to a queue's shard, which waits for what this session sent to its former ones. */
  ShardLink link(Queue queue) {
    QueueDefinition now = queue.definition();
    ShardLink link = link(now.shard());
    if (!now.isDraining()) {
      catchUp(queue, now, link);
    }
    return link;
  }

  /** While a moving queue's old shard still has a backlog, new messages line up behind that. */
  ShardLink publishLink(Queue queue) {
    QueueDefinition now = queue.definition();
    ShardLink link = link(now.intakeShard());
    catchUp(queue, now, link);
    return link;
  }

  /**
   * Holds a link back, once for each step of a move. A node that was cut off may have missed whole
   * moves, so its publishes can be on their way to any shard that the queue has had.
   */
  @SuppressWarnings("ReferenceEquality") // A queue that has moved back has an equal definition.
  private void catchUp(Queue queue, QueueDefinition now, ShardLink link) {
    QueueDefinition.Move move = now.move();
    if ((move == null && queue.formerShards().isEmpty()) || caughtUpWith.get(now.id()) == now) {
      return;
    } else if (Integer.bitCount(caughtUpWith.size()) == 1) {
      caughtUpWith.keySet().removeIf(id -> services.topology().queue(id) == null);
    }
    caughtUpWith.put(now.id(), now);
    List<CompletableFuture<?>> gates = new ArrayList<>();
    if (move != null && !move.draining()) {
      gates.add(link(move.from()).ask(ticket -> new Request.Barrier(ticket, now.id())));
    }
    for (ShardLink former : links) {
      if (former != link && queue.formerShards().contains(former.shard)) {
        gates.add(former.receipted());
      }
    }
    CompletableFuture<Void> gate = all(gates);
    if (!gate.isDone()) {
      link.holdUntil(gate);
    }
  }

  ShardLink link(String shard) {
    for (ShardLink link : links) {
      if (link.shard.equals(shard)) {
        return link;
      }
    }
    ShardLink link = new ShardLink(this, shard, services.shards().port(shard));
    links.add(link);
    return link;
  }

  /** For channels and consumers; never zero. */
  int nextId() {
    lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
    return lastId;
  }

  /** Read once between two flushes. */
  long nowMs() {
    if (nowMs == 0) {
      nowMs = services.clock().millis();
    }
    return nowMs;
  }

  void advanceAtFlush(Confirms confirms) {
    toAdvance.add(confirms);
  }

  void sent(long bytes) {
    inFlightBytes += bytes;
    services.inFlight().add(bytes);
  }

  void received(long bytes) {
    inFlightBytes -= bytes;
    services.inFlight().remove(bytes);
  }

  void wake() {
    runInTurn(() -> {});
  }

  void accessChanged() {
    runInTurn(
        () -> {
          String closure = services.backbone().closedBecause();
          AmqpException revoked =
              closure == null
                  ? access.revocation()
                  : new AmqpException(ReplyCode.CONNECTION_FORCED, closure);
          if (revoked == null) {
            List.copyOf(channels).forEach(Channel::recheckAccess);
          } else if (!isClosed()) {
            listener.forcedClose(revoked);
          }
        });
  }

  private void runInTurn(Runnable task) {
    new UntilStopped(loop)
        .execute(
            () -> {
              task.run();
              listener.caughtUp();
            });
  }
}
