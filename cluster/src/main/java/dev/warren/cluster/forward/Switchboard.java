package dev.warren.cluster.forward;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import dev.warren.broker.port.UntilStopped;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Link;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.NetworkListener;
import dev.warren.cluster.topology.TopologyGroup;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Joins this node's routes to the leaders of shards, and other nodes' routes to the shards that
 * this one leads. Any thread may call it; its work is done on the network's thread.
 */
public final class Switchboard implements NetworkListener, NetworkListener.Receiver {
  private final ScheduledExecutorService loop;
  private final TopologyGroup topology;
  private final Reception reception;
  private final Map<String, ShardRoute> routes = new ConcurrentHashMap<>();
  private final Map<Link, RemoteLine> lines = new HashMap<>();
  private int lastVisit;

  public Switchboard(Network network, TopologyGroup topology) {
    this.loop = network.loop();
    this.topology = topology;
    this.reception = new Reception(loop);
    later(() -> reception.connected(new Inlet(null)));
    network.addListener(this);
    network.receiveWith(this);
  }

  public ShardPort port(String shard) {
    return route(shard);
  }

  private ShardRoute route(String shard) {
    return routes.computeIfAbsent(
        shard, name -> new ShardRoute(name, this::later, () -> ++lastVisit));
  }

  /**
   * Serves a shard to all nodes.
   *
   * @param resume runs, perhaps twice, once they have said what their consumers hold
   */
  public void open(String shard, long term, ShardPort port, Runnable resume) {
    later(() -> reception.open(shard, term, port, resume));
  }

  public void close(String shard) {
    later(() -> reception.close(shard));
  }

  /** Answers what waits for a shard that nobody serves, if {@code isGone} says that none will. */
  public void answerForLostShards(Predicate<String> isGone) {
    later(
        () ->
            routes.forEach(
                (shard, route) -> {
                  if (route.isStranded() && isGone.test(shard)) {
                    route.answerInItsPlace();
                  }
                }));
  }

  /** Whether every request has been answered. */
  public boolean isIdle() {
    return CompletableFuture.supplyAsync(
            () -> routes.values().stream().allMatch(ShardRoute::isIdle), loop)
        .join();
  }

  private void later(Runnable task) {
    new UntilStopped(loop).execute(task);
  }

  @Override
  public void opened(Link link) {
    if (link.lane() == Lane.DATA) {
      RemoteLine line = new RemoteLine(link, topology, this::later, Inlet::new);
      lines.put(link, line);
      if (!link.isOutbound()) {
        reception.connected(line);
      }
    }
  }

  @Override
  public void closed(Link link) {
    RemoteLine line = lines.remove(link);
    if (line != null) {
      line.closed();
      reception.disconnected(line);
      routes.values().forEach(route -> route.withdrawn(line));
    }
  }

  @Override
  public void received(Link link, ByteBuf message) {
    RemoteLine line = lines.get(link);
    if (line == null) {
      message.release();
    } else {
      line.received(message);
    }
  }

  /** Takes in what one node says. This node's own inlet is also the line that answers it. */
  private final class Inlet implements Line {
    private final Line back;

    Inlet(@Nullable Line back) {
      this.back = back == null ? this : back;
    }

    @Override
    public void signal(Signal signal) {
      if (signal instanceof Signal.Offer offer) {
        route(offer.shard()).offered(back, offer.term());
      } else if (signal instanceof Signal.Withdraw withdraw) {
        route(withdraw.shard()).withdrawn(back);
      } else if (signal instanceof Signal.Arrive arrive) {
        reception.arrive(back, arrive);
      } else if (signal instanceof Signal.Restored restored) {
        reception.restored(back, restored.visit());
      } else if (signal instanceof Signal.Leave leave) {
        reception.leave(back, leave.visit());
      }
    }

    @Override
    public void requests(int visit, int client, List<Request> requests) {
      reception.requests(back, visit, client, requests);
    }

    @Override
    public void events(int visit, int client, List<Event> events) {
      for (ShardRoute route : routes.values()) {
        if (route.isVisiting(visit)) {
          route.heard(client, events);
          return;
        }
      }
      events.forEach(Event::release);
    }
  }
}
