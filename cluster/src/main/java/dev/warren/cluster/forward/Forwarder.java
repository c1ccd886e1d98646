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
  private final Map<NodeLink, RemoteNodeChannel> lines = new HashMap<>();
  private final Set<NodeChannel> visitors = new LinkedHashSet<>();
  private @Nullable LeaderSessions sessions;

  Forwarder(
      LinkSet linkSet, Network network, TopologyGroup topology, long sender, InstantSource clock) {
    this.linkSet = linkSet;
    this.network = network;
    this.topology = topology;
    this.clock = clock;
    route = new ShardRoute(linkSet.loop(), sender, clock);
    visitors.add(new Inlet(null, null));
  }

  /** Serves an unreplicated shard, which has its own thread. Any thread may call this. */
  public void serveLocal(ShardPort port) {
    linkSet
        .loop()
        .execute(() -> serve(new LeaderSessions.Served(0, port, linkSet.loop(), () -> {})));
  }

  /**
   * Serves a replicated shard, which runs on the link set's loop, to all nodes.
   *
   * @param resume runs, perhaps twice, once the nodes have restored their consumers
   */
  public void serve(long term, ShardPort port, Runnable resume) {
    serve(new LeaderSessions.Served(term, port, Runnable::run, resume));
  }

  private void serve(LeaderSessions.Served served) {
    if (sessions == null) {
      sessions = new LeaderSessions(served, visitors, linkSet.loop(), network, clock);
      visitors.forEach(sessions::offer);
    }
  }

  public void withdraw() {
    if (sessions != null) {
      sessions.close();
      sessions = null;
      visitors.forEach(channel -> channel.signal(new ControlMessage.Withdraw()));
    }
  }

  @Override
  public void opened(NodeLink link) {
    RemoteNodeChannel line =
        new RemoteNodeChannel(
            link, topology, linkSet.loop(), back -> new Inlet(back, link.peer().name()));
    lines.put(link, line);
    if (!link.isOutbound()) {
      visitors.add(line);
      if (sessions != null) {
        sessions.offer(line);
      }
    }
  }

  @Override
  public void closed(NodeLink link) {
    RemoteNodeChannel line = Objects.requireNonNull(lines.remove(link));
    line.closed();
    visitors.remove(line);
    if (sessions != null) {
      sessions.disconnected(line, link.peer().name());
    }
    route.withdrawn(line);
  }

  @Override
  public void received(NodeLink link, NodeLink.Topic topic, ByteBuf frame) {
    if (topic == NodeLink.Topic.FORWARDING) {
      Objects.requireNonNull(lines.get(link)).received(frame.retain());
    }
  }

  /**
   * Receives one node's messages. The receiver for this node also serves as its own reply channel.
   */
  private final class Inlet implements NodeChannel {
    private final NodeChannel back;
    private final @Nullable String node;

    Inlet(@Nullable NodeChannel back, @Nullable String node) {
      this.back = back == null ? this : back;
      this.node = node;
    }

    @Override
    public void signal(ControlMessage signal) {
      if (signal instanceof ControlMessage.Offer offer) {
        route.offered(back, offer.term());
      } else if (signal instanceof ControlMessage.Withdraw) {
        route.withdrawn(back);
      } else if (sessions == null) {
        return;
      } else if (signal instanceof ControlMessage.Arrive arrive) {
        sessions.arrive(back, node, arrive);
      } else if (signal instanceof ControlMessage.Restored restored) {
        sessions.restored(back, restored.visit());
      } else {
        sessions.leave(back);
      }
    }

    @Override
    public void requests(int visit, int client, List<Request> requests) {
      if (sessions == null) {
        requests.forEach(Request::release);
      } else {
        sessions.requests(back, visit, client, requests);
      }
    }

    @Override
    public void events(int visit, int client, List<Event> events) {
      if (route.isVisiting(visit)) {
        route.heard(client, events);
      } else {
        events.forEach(Event::release);
      }
    }
  }
}
