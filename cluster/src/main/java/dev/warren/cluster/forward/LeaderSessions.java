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
  private static final class Break {
    final NodeSession holder;

    Break(NodeSession holder) {
      this.holder = holder;
    }
  }

  /** The shard, and the thread on which its events are passed on. */
  record Served(long term, ShardPort port, Executor replies, Runnable resume) {}

  private final Served served;
  private final Loop loop;
  private final Network network;
  private final InstantSource clock;
  private final Set<NodeChannel> awaited;
  private final Map<NodeChannel, NodeSession> visits = new LinkedHashMap<>();
  private final Map<String, Break> breaks = new HashMap<>();

  LeaderSessions(
      Served served,
      Collection<NodeChannel> lines,
      Loop loop,
      Network network,
      InstantSource clock) {
    this.served = served;
    this.loop = loop;
    this.network = network;
    this.clock = clock;
    awaited = new HashSet<>(lines);
    loop.schedule(RESTORE_WAIT_MS, served.resume);
  }

  void offer(NodeChannel channel) {
    channel.signal(new ControlMessage.Offer(served.term));
  }

  /** Opens a session. A null {@code node} means this node. */
  void arrive(NodeChannel channel, @Nullable String node, ControlMessage.Arrive arrive) {
    if (arrive.term() != served.term) {
      return;
    }
    Break broken = breaks.remove(node);
    NodeSession former = broken == null ? null : broken.holder;
    if (former != null && former.arrival.sender() != arrive.sender()) {
      former.end();
      former = null;
    }
    visits.put(
        channel,
        new NodeSession(
            arrive,
            former,
            client ->
                new RemoteClient(
                    served.port,
                    served.replies,
                    node == null ? null : new ClientState(clock),
                    events -> channel.events(arrive.visit(), client, events))));
  }

  void restored(NodeChannel channel, int number) {
    NodeSession session = find(channel, number);
    if (session != null) {
      session.restored();
      stopAwaiting(channel);
    }
  }

  private void stopAwaiting(NodeChannel channel) {
    if (awaited.remove(channel) && awaited.isEmpty()) {
      served.resume.run();
    }
  }

  void requests(NodeChannel channel, int number, int client, List<Request> requests) {
    NodeSession session = find(channel, number);
    if (session == null) {
      // Its node is about to hear that the shard was withdrawn, and will ask the next leader.
      requests.forEach(Request::release);
    } else {
      if (!breaks.isEmpty()) {
        requests.forEach(this::endBreaksOvertakenBy);
      }
      session.ask(client, requests);
    }
  }

  /**
   * Ends the grace period for a queue that gets a new consumer. That may be the lost client
   * reconnecting, which must get its requeued messages first.
   */
  private void endBreaksOvertakenBy(Request request) {
    if (request instanceof Request.Subscribe || request instanceof Request.Get) {
      long queueId = ((Request.ToQueue) request).queueId();
      List<Break> overtaken =
          breaks.values().stream().filter(broken -> broken.holder.holdsFrom(queueId)).toList();
      breaks.values().removeAll(overtaken);
      overtaken.forEach(broken -> broken.holder.end());
    }
  }

  private @Nullable NodeSession find(NodeChannel channel, int number) {
    NodeSession session = visits.get(channel);
    return session != null && session.arrival.visit() == number ? session : null;
  }

  void leave(NodeChannel channel) {
    NodeSession session = visits.remove(channel);
    if (session != null) {
      session.interrupt().end();
    }
  }

  void disconnected(NodeChannel channel, String node) {
    NodeSession session = visits.remove(channel);
    if (session != null) {
      Break broken = new Break(session.interrupt());
      Runnable giveUp =
          () -> {
            if (breaks.remove(node, broken)) {
              broken.holder.end();
            }
          };
      breaks.put(node, broken);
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
    visits.values().forEach(NodeSession::abandon);
    breaks.clear();
  }
}
