package dev.warren.broker.session;

import dev.warren.broker.counting.SessionCounts;
import dev.warren.broker.events.ClientEvents;
import dev.warren.broker.login.Principal;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.UnconfirmedChange;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.UntilStopped;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DropReason;
import dev.warren.storage.Blocks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/**
 * The state that a session's channels share: its user, virtual host and thread, and its links to
 * the shards. Only that thread uses it.
 */
public final class SessionContext {
  private static final long MAX_IN_FLIGHT_FOR_OWN_BYTES = 32 << 20;

  public final Services services;
  public final VirtualHost vhost;
  public final Access access;
  public final SessionListener listener;
  public final ScheduledExecutorService loop;

  /** Runs a task on the session's thread, and then calls {@link SessionListener#caughtUp}. */
  public final Executor executor = this::runOnLoop;

  public final String id = Names.random("");
  public final ShardLinks shards = new ShardLinks(this);
  public final Blocks blocks = new Blocks();
  public final SessionCounts counts;
  public final SessionCounts.Tally tally;
  public final ClientEvents events;

  /**
   * The consumers by id. Netty's maps are avoided, since removing one of many consecutive keys
   * visits them all.
   */
  public final Map<Integer, ConsumerEvents> consumers = new HashMap<>();

  /** How many consumers it has on each queue, by the queue's id. Any thread may read it. */
  public final Map<Long, Integer> consumersByQueue = new ConcurrentHashMap<>();

  /** The senders that it has numbered publishes for. */
  final Set<Long> linkSenders = new HashSet<>(0);

  /** Set once another site has completed the mesh's handshake on this session. */
  public @Nullable MeshEndpoint mesh;

  private final Set<Long> exclusiveQueues = new HashSet<>();
  private final List<Confirms> toAdvance = new ArrayList<>();
  private boolean closed;
  private int unconfirmedCommits;
  private int lastId;
  private long inFlightBytes;
  private boolean awaitingRelief;
  private long nowMs;

  public SessionContext(
      Services services,
      Principal user,
      VirtualHost vhost,
      ScheduledExecutorService loop,
      SessionListener listener) {
    this.services = services;

    this.vhost = vhost;
    this.loop = loop;
    this.listener = listener;
    ConnectionInfo info = listener.info();
    this.counts =
        new SessionCounts(
            services.counters(), vhost, services.clock(), info != null && info.speaksAmqp10());
    this.tally = counts.open();
    this.events = new ClientEvents(services.events(), user.name(), vhost.name(), listener::info);
    this.access = new Access(services.topology(), vhost, user);
  }

  public Principal principal() {
    return access.principal();
  }

  public String user() {
    return principal().name();
  }

  /**
   * Whether memory allows another publish. If not, {@link SessionListener#caughtUp} is called once
   * it may.
   */
  public boolean hasRoomToPublish() {
    if (services.inFlight().admits(inFlightBytes)) {
      return true;
    }
    if (inFlightBytes == 0 && !awaitingRelief) {
      awaitingRelief = true;
      services.inFlight().whenRelieved(() -> runOnLoop(() -> awaitingRelief = false));
    }
    return false;
  }

  /**
   * Sends the buffered requests to the shards, and confirms the publishes that they have answered.
   */
  public void flush() {
    shards.flush();
    for (int i = 0; i < toAdvance.size(); i++) {
      toAdvance.get(i).advance();
    }
    toAdvance.clear();
    counts.flush();
    nowMs = 0;
  }

  /**
   * Sends an event or a trace. Nobody can be made to wait for those, so without room it is dropped.
   */
  void publishIfRoom(List<Queue> queues, Address address, Content content, long publishedMs) {
    if (inFlightBytes < MAX_IN_FLIGHT_FOR_OWN_BYTES && services.inFlight().admits(0)) {
      shards.publish(queues, address, content, publishedMs);
    } else {
      services.drops().add(DropReason.OVERLOAD, queues.size());
    }
  }

  public void markClosed() {
    closed = true;
  }

  public boolean isClosed() {
    return closed;
  }

  public CompletableFuture<Void> deleteExclusiveQueues() {
    // A queue that is missing may also be one whose declaration is still under way.
    if (unconfirmedCommits == 0) {
      forgetDeletedQueues();
    }
    return exclusiveQueues.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : commit(exclusiveQueues.stream().<Change>map(Change.RemoveQueue::new).toList())
            // Without a majority the deletion stays proposed, and nobody needs to wait for it.
            .exceptionallyCompose(
                failure ->
                    Futures.cause(failure) instanceof UnconfirmedChange
                        ? CompletableFuture.completedFuture(null)
                        : CompletableFuture.failedFuture(failure));
  }

  /**
   * Remembers an exclusive queue to delete at the close, and forgets those that are already gone.
   */
  public void own(long queueId) {
    if (Integer.bitCount(exclusiveQueues.size()) == 1) {
      forgetDeletedQueues();
    }
    exclusiveQueues.add(queueId);
  }

  private void forgetDeletedQueues() {
    exclusiveQueues.removeIf(id -> services.topology().queue(id) == null);
  }

  public CompletableFuture<Void> commit(List<Change> changes) {
    // Publishes that came before a change must reach their shards before it does.
    flush();
    unconfirmedCommits++;
    return services
        .commitAs(user(), changes)
        .whenCompleteAsync(
            (done, failure) -> unconfirmedCommits -= failure == null ? 1 : 0, executor);
  }

  /** Completes once every node sees what this one does, which may be another client's doing. */
  public CompletableFuture<Void> seenEverywhere() {
    CompletableFuture<Void> seen = services.topologyLog().seenEverywhere();
    return seen.isDone() ? seen : seen.whenCompleteAsync((done, e) -> {}, executor);
  }

  /** Returns an id for a channel or consumer, which is never zero. */
  public int nextId() {
    lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
    return lastId;
  }

  /** Returns the time, which is read only once between two flushes. */
  public long nowMs() {
    if (nowMs == 0) {
      nowMs = services.clock().millis();
    }
    return nowMs;
  }

  void advanceAtFlush(Confirms confirms) {
    toAdvance.add(confirms);
  }

  public void sent(long bytes) {
    inFlightBytes += bytes;
    services.inFlight().add(bytes);
  }

  public void received(long bytes) {
    inFlightBytes -= bytes;
    services.inFlight().remove(bytes);
  }

  private void runOnLoop(Runnable task) {
    new UntilStopped(loop)
        .execute(
            () -> {
              task.run();
              listener.caughtUp();
            });
  }
}
