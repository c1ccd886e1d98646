package dev.warren.cluster.forward;

import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Network;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The leader's side of forwarding: the sessions that nodes have with one shard during one term. It
 * keeps a disconnected node's deliveries for a grace period before it requeues them.
 */
final class LeaderSessions {
  /**
   * How long a new leader holds deliveries back for nodes that have not restored their consumers.
   */
  private static final long RESTORE_WAIT_MS = 500;

  // A disconnected node keeps its deliveries this long: the shorter time if its port refuses.
  private static final long REFUSING_GRACE_MS = 1_000;
  private static final long GRACE_MS = 3_000;

  /** Has its own identity, so that the timer of one disconnection cannot end a later one. */
  private static final class Disconnection {
    final NodeSession holder;

    Disconnection(NodeSession holder) {
      this.holder = holder;
    }
  }

  /** The shard, and the thread on which its events are passed on. */
  record LedShard(long term, ShardPort port, Executor replies, Runnable resume) {}

  private final LedShard shard;
  private final Loop loop;
  private final Network network;
  private final InstantSource clock;
  private final Set<NodeChannel> awaited;
  private final Map<NodeChannel, NodeSession> sessions = new LinkedHashMap<>();
  private final Map<String, Disconnection> disconnections = new HashMap<>();

  LeaderSessions(
      LedShard shard,
      Collection<NodeChannel> channels,
      Loop loop,
      Network network,
      InstantSource clock) {
    this.shard = shard;
    this.loop = loop;
    this.network = network;
    this.clock = clock;
    awaited = new HashSet<>(channels);
    loop.schedule(RESTORE_WAIT_MS, shard.resume);
  }

  void offer(NodeChannel channel) {
    channel.control(new ControlMessage.Offer(shard.term));
  }

  /** Opens a session. A null {@code node} means this node. */
  void join(NodeChannel channel, @Nullable String node, ControlMessage.Join join) {
    if (join.term() != shard.term) {
      return;
    }
    Disconnection disconnection = disconnections.remove(node);
    NodeSession former = disconnection == null ? null : disconnection.holder;
    if (former != null && former.join.sender() != join.sender()) {
      former.end();
      former = null;
    }
    sessions.put(
        channel,
        new NodeSession(
            join,
            former,
            client ->
                new RemoteClient(
                    shard.port,
                    shard.replies,
                    node == null ? null : new ClientState(clock),
                    events -> channel.events(join.sessionId(), client, events))));
  }

  void restored(NodeChannel channel, int sessionId) {
    NodeSession session = find(channel, sessionId);
    if (session != null) {
      session.restored();
      stopAwaiting(channel);
    }
  }

  private void stopAwaiting(NodeChannel channel) {
    if (awaited.remove(channel) && awaited.isEmpty()) {
      shard.resume.run();
    }
  }

  void requests(NodeChannel channel, int sessionId, int client, List<Request> requests) {
    NodeSession session = find(channel, sessionId);
    if (session == null) {
      // Its node is about to hear that the shard was withdrawn, and will ask the next leader.
      requests.forEach(Request::release);
    } else {
      if (!disconnections.isEmpty()) {
        requests.forEach(this::endGraceForQueueOf);
      }
      session.send(client, requests);
    }
  }

  /**
   * Ends the grace period for a queue that gets a new consumer. That may be the lost client
   * reconnecting, which must get its requeued messages first.
   */
  private void endGraceForQueueOf(Request request) {
    if (request instanceof Request.Subscribe || request instanceof Request.Get) {
      long queueId = ((Request.ToQueue) request).queueId();
      List<Disconnection> overtaken =
          disconnections.values().stream()
              .filter(disconnection -> disconnection.holder.holdsFrom(queueId))
              .toList();
      disconnections.values().removeAll(overtaken);
      overtaken.forEach(disconnection -> disconnection.holder.end());
    }
  }

  private @Nullable NodeSession find(NodeChannel channel, int sessionId) {
    NodeSession session = sessions.get(channel);
    return session != null && session.join.sessionId() == sessionId ? session : null;
  }

  void leave(NodeChannel channel) {
    NodeSession session = sessions.remove(channel);
    if (session != null) {
      session.interrupt().end();
    }
  }

  void disconnected(NodeChannel channel, String node) {
    NodeSession session = sessions.remove(channel);
    if (session != null) {
      Disconnection disconnection = new Disconnection(session.interrupt());
      Runnable giveUp =
          () -> {
            if (disconnections.remove(node, disconnection)) {
              disconnection.holder.end();
            }
          };
      disconnections.put(node, disconnection);
      loop.schedule(GRACE_MS, giveUp);
      loop.schedule(
          REFUSING_GRACE_MS,
          () -> {
            if (network.isRefusing(node)) {
              giveUp.run();
            }
          });
    }
    stopAwaiting(channel);
  }

  void close() {
    sessions.values().forEach(NodeSession::abandon);
    disconnections.clear();
  }
}
