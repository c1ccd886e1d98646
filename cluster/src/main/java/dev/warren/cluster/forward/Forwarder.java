package dev.warren.cluster.forward;

import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.NodeLink;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import io.netty.buffer.ByteBuf;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Handles one shard's traffic between nodes. It connects this node's {@link ShardRoute} to the
 * shard's leader and, while this node leads, all nodes' routes to the shard. It runs on the loop of
 * its link set.
 */
public final class Forwarder implements LinkSet.Listener {
  public final LinkSet linkSet;
  final ShardRoute route;
  private final Network network;
  private final TopologyGroup topology;
  private final InstantSource clock;
  private final Map<NodeLink, RemoteNodeChannel> channels = new HashMap<>();
  private final Set<NodeChannel> inbound = new LinkedHashSet<>();
  private @Nullable LeaderSessions sessions;

  Forwarder(
      LinkSet linkSet, Network network, TopologyGroup topology, long sender, InstantSource clock) {
    this.linkSet = linkSet;
    this.network = network;
    this.topology = topology;
    this.clock = clock;
    route = new ShardRoute(linkSet.loop(), sender, clock);
    inbound.add(new Receiver(null, null));
  }

  /** Serves an unreplicated shard, which has its own thread. Any thread may call this. */
  public void serveLocal(ShardPort port) {
    linkSet
        .loop()
        .execute(() -> serve(new LeaderSessions.LedShard(0, port, linkSet.loop(), () -> {})));
  }

  /**
   * Serves a replicated shard, which runs on the link set's loop, to all nodes.
   *
   * @param resume runs, perhaps twice, once the nodes have restored their consumers
   */
  public void serve(long term, ShardPort port, Runnable resume) {
    serve(new LeaderSessions.LedShard(term, port, Runnable::run, resume));
  }

  private void serve(LeaderSessions.LedShard served) {
    if (sessions == null) {
      sessions = new LeaderSessions(served, inbound, linkSet.loop(), network, clock);
      inbound.forEach(sessions::offer);
    }
  }

  public void withdraw() {
    if (sessions != null) {
      sessions.close();
      sessions = null;
      inbound.forEach(channel -> channel.control(new ControlMessage.Withdraw()));
    }
  }

  @Override
  public void opened(NodeLink link) {
    RemoteNodeChannel channel =
        new RemoteNodeChannel(
            link, topology, linkSet.loop(), replies -> new Receiver(replies, link.peer().name()));
    channels.put(link, channel);
    if (!link.isOutbound()) {
      inbound.add(channel);
      if (sessions != null) {
        sessions.offer(channel);
      }
    }
  }

  @Override
  public void closed(NodeLink link) {
    RemoteNodeChannel channel = Objects.requireNonNull(channels.remove(link));
    channel.closed();
    inbound.remove(channel);
    if (sessions != null) {
      sessions.disconnected(channel, link.peer().name());
    }
    route.withdrawn(channel);
  }

  @Override
  public void received(NodeLink link, NodeLink.Topic topic, ByteBuf frame) {
    if (topic == NodeLink.Topic.FORWARDING) {
      Objects.requireNonNull(channels.get(link)).received(frame.retain());
    }
  }

  /**
   * Receives one node's messages. The receiver for this node also serves as its own reply channel.
   */
  private final class Receiver implements NodeChannel {
    private final NodeChannel replies;
    private final @Nullable String node;

    Receiver(@Nullable NodeChannel replies, @Nullable String node) {
      this.replies = replies == null ? this : replies;
      this.node = node;
    }

    @Override
    public void control(ControlMessage message) {
      if (message instanceof ControlMessage.Offer offer) {
        route.offered(replies, offer.term());
      } else if (message instanceof ControlMessage.Withdraw) {
        route.withdrawn(replies);
      } else if (sessions == null) {
        return;
      } else if (message instanceof ControlMessage.Join join) {
        sessions.join(replies, node, join);
      } else if (message instanceof ControlMessage.Restored restored) {
        sessions.restored(replies, restored.sessionId());
      } else {
        sessions.leave(replies);
      }
    }

    @Override
    public void requests(int sessionId, int client, List<Request> requests) {
      if (sessions == null) {
        requests.forEach(Request::release);
      } else {
        sessions.requests(replies, sessionId, client, requests);
      }
    }

    @Override
    public void events(int sessionId, int client, List<Event> events) {
      if (route.isCurrentSession(sessionId)) {
        route.receive(client, events);
      } else {
        events.forEach(Event::release);
      }
    }
  }
}
