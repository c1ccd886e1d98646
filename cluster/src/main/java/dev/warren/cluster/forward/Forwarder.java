package dev.warren.cluster.forward;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Link;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.topology.TopologyGroup;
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
 * One shard's lane. It joins this node's route to whoever leads the shard, and all nodes' routes to
 * the shard while this node leads it. All of its work is done on the lane's loop.
 */
public final class Forwarder implements Lane.Listener {
  public final Lane lane;
  final ShardRoute route;
  private final Network network;
  private final TopologyGroup topology;
  private final InstantSource clock;
  private final Map<Link, RemoteLine> lines = new HashMap<>();
  private final Set<Line> visitors = new LinkedHashSet<>();
  private @Nullable Reception reception;

  Forwarder(Lane lane, Network network, TopologyGroup topology, long sender, InstantSource clock) {
    this.lane = lane;
    this.network = network;
    this.topology = topology;
    this.clock = clock;
    route = new ShardRoute(lane.loop(), sender, clock);
    visitors.add(new Inlet(null, null));
  }

  /** Serves a shard of this node alone, which has a thread of its own. Any thread may call this. */
  public void serveLocal(ShardPort port) {
    lane.loop().execute(() -> serve(new Reception.Served(0, port, lane.loop(), () -> {})));
  }

  /**
   * Serves a replicated shard, which runs on the lane's loop, to all nodes.
   *
   * @param resume runs, perhaps twice, once they have said what their consumers hold
   */
  public void serve(long term, ShardPort port, Runnable resume) {
    serve(new Reception.Served(term, port, Runnable::run, resume));
  }

  private void serve(Reception.Served served) {
    if (reception == null) {
      reception = new Reception(served, visitors, lane.loop(), network, clock);
      visitors.forEach(reception::offer);
    }
  }

  public void withdraw() {
    if (reception != null) {
      reception.close();
      reception = null;
      visitors.forEach(line -> line.signal(new Signal.Withdraw()));
    }
  }

  @Override
  public void opened(Link link) {
    RemoteLine line =
        new RemoteLine(link, topology, lane.loop(), back -> new Inlet(back, link.peer().name()));
    lines.put(link, line);
    if (!link.isOutbound()) {
      visitors.add(line);
      if (reception != null) {
        reception.offer(line);
      }
    }
  }

  @Override
  public void closed(Link link) {
    RemoteLine line = Objects.requireNonNull(lines.remove(link));
    line.closed();
    visitors.remove(line);
    if (reception != null) {
      reception.disconnected(line, link.peer().name());
    }
    route.withdrawn(line);
  }

  @Override
  public void received(Link link, Link.Topic topic, ByteBuf frame) {
    if (topic == Link.Topic.FORWARDING) {
      Objects.requireNonNull(lines.get(link)).received(frame.retain());
    }
  }

  /** Takes in what one node says. This node's own inlet is also the line that answers it. */
  private final class Inlet implements Line {
    private final Line back;
    private final @Nullable String node;

    Inlet(@Nullable Line back, @Nullable String node) {
      this.back = back == null ? this : back;
      this.node = node;
    }

    @Override
    public void signal(Signal signal) {
      if (signal instanceof Signal.Offer offer) {
        route.offered(back, offer.term());
      } else if (signal instanceof Signal.Withdraw) {
        route.withdrawn(back);
      } else if (reception == null) {
        return;
      } else if (signal instanceof Signal.Arrive arrive) {
        reception.arrive(back, node, arrive);
      } else if (signal instanceof Signal.Restored restored) {
        reception.restored(back, restored.visit());
      } else {
        reception.leave(back);
      }
    }

    @Override
    public void requests(int visit, int client, List<Request> requests) {
      if (reception == null) {
        requests.forEach(Request::release);
      } else {
        reception.requests(back, visit, client, requests);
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
