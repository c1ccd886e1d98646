package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.US;

import dev.warren.cluster.net.Connection;
import dev.warren.cluster.net.Loop;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Connections that behave as TCP's do. Each keeps its order, and a cut holds its frames back. Only
 * a reset loses any.
 */
final class SimulatedNetwork {
  private static final long CONNECT_TIMEOUT_NS = 1_500 * MS;

  /** The way from one node to another, which says nothing of the way back. */
  static final class Route {
    long cutUntilNs;
    long slowUntilNs;
    long refusingUntilNs;
  }

  private record Port(
      SimulatedProcess process, Loop loop, Supplier<Connection.Listener> listeners) {}

  private final Scheduler scheduler;
  private final Map<List<String>, Route> routes = new HashMap<>();
  private final Map<String, Port> ports = new HashMap<>();
  private final Set<String> poweredOff = new HashSet<>();
  private final List<End> ends = new ArrayList<>();

  /** Of the frame that is being handled, and of those that their receivers have kept. */
  private final IdentityHashMap<ByteBuf, Long> origins = new IdentityHashMap<>();

  SimulatedNetwork(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  Route route(String from, String to) {
    return routes.computeIfAbsent(List.of(from, to), first -> new Route());
  }

  void cut(String one, String other, long untilNs) {
    route(one, other).cutUntilNs = untilNs;
    route(other, one).cutUntilNs = untilNs;
  }

  /** When this frame left its first sender. For any other buffer, the present. */
  long originNs(ByteBuf bytes) {
    return origins.getOrDefault(bytes, scheduler.nowNs());
  }

  private long latencyNs(Route route) {
    return scheduler.nowNs() < route.slowUntilNs
        ? scheduler.between(10 * MS, 600 * MS)
        : scheduler.between(50 * US, scheduler.oneIn(100) ? 30 * MS : MS);
  }

  void listen(SimulatedProcess process, Loop loop, Supplier<Connection.Listener> listeners) {
    poweredOff.remove(process.name);
    ports.put(process.name, new Port(process, loop, listeners));
  }

  void connect(SimulatedProcess from, String to, Loop loop, Connection.Listener listener) {
    Route out = route(from.name, to);
    Route back = route(to, from.name);
    scheduler.after(
        latencyNs(out) + latencyNs(back),
        () -> {
          long nowNs = scheduler.nowNs();
          Port port = ports.get(to);
          if (from.isDead()) {
            return;
          } else if (nowNs < Math.max(out.cutUntilNs, back.cutUntilNs) || poweredOff.contains(to)) {
            scheduler.after(CONNECT_TIMEOUT_NS, () -> loop.execute(() -> listener.closed(true)));
          } else if (port == null || nowNs < out.refusingUntilNs) {
            loop.execute(() -> listener.closed(false));
          } else {
            End dialling = new End(from, out, loop, listener);
            End accepting = new End(port.process, back, port.loop, port.listeners.get());
            dialling.other = accepting;
            accepting.other = dialling;
            ends.removeIf(end -> end.closed);
            for (End end : List.of(dialling, accepting)) {
              ends.add(end);
              end.onLoop(() -> end.listener.opened(end));
            }
          }
        });
  }

  /** Breaks all connections between two nodes, or each with a chance of one in this many. */
  void reset(String one, String another, int chances) {
    for (End end : ends) {
      if (end.process.name.equals(one)
          && end.other.process.name.equals(another)
          && scheduler.oneIn(chances)) {
        end.reset();
        end.other.reset();
      }
    }
  }

  /** Breaks all of a node's connections with another, which is not told. */
  void resetAt(String one, String another) {
    for (End end : ends) {
      if (end.process.name.equals(one) && end.other.process.name.equals(another)) {
        end.hangUp();
      }
    }
  }

  /** The peers of a machine that has lost its power hear nothing until it is back. */
  void died(SimulatedProcess process, boolean powerLost) {
    ports.remove(process.name);
    if (powerLost) {
      poweredOff.add(process.name);
    }
    for (End end : ends) {
      if (end.process == process) {
        if (powerLost) {
          end.closed = true;
          end.underWay.clear();
        } else {
          end.close();
        }
      }
    }
  }

  private final class End implements Connection {
    private final SimulatedProcess process;
    private final Route route;
    private final Connection.Listener listener;

    /** What is to happen at the other end. */
    private final Deque<Runnable> underWay = new ArrayDeque<>();

    private End other;
    private Loop loop;
    private boolean closed;
    private long receivedBytes;

    End(SimulatedProcess process, Route route, Loop loop, Connection.Listener listener) {
      this.process = process;
      this.route = route;
      this.loop = loop;
      this.listener = listener;
    }

    private void onLoop(Runnable task) {
      Loop asked = loop;
      asked.execute(() -> (asked == loop ? task : (Runnable) () -> onLoop(task)).run());
    }

    @Override
    public void send(ByteBuf frame) {
      boolean relayed = origins.containsKey(frame);
      long sentNs = originNs(frame);
      byte[] bytes = ByteBufUtil.getBytes(frame);
      frame.release();
      scheduler.note(bytes.length);
      if (!closed && !process.isDead()) {
        if (!relayed) {
          process.sent(loop, listener, bytes);
        }
        transmit(() -> other.arrive(bytes, sentNs));
      }
    }

    /** Whichever is due first carries the oldest, so that the order holds. */
    private void transmit(Runnable arrival) {
      underWay.add(arrival);
      scheduler.after(latencyNs(route), this::passOldest);
    }

    private void passOldest() {
      if (scheduler.nowNs() < route.cutUntilNs) {
        scheduler.after(route.cutUntilNs - scheduler.nowNs() + latencyNs(route), this::passOldest);
      } else if (!underWay.isEmpty()) {
        underWay.remove().run();
      }
    }

    private void arrive(byte[] bytes, long sentNs) {
      if (process.isDead() && !poweredOff.contains(process.name)) {
        transmit(other::hangUp);
      }
      onLoop(
          () -> {
            if (!closed) {
              receivedBytes += bytes.length;
              ByteBuf frame = Unpooled.directBuffer(bytes.length).writeBytes(bytes);
              origins.put(frame, sentNs);
              try {
                listener.received(frame);
              } finally {
                if (frame.release()) {
                  origins.remove(frame);
                }
              }
            }
          });
    }

    private void reset() {
      underWay.clear();
      transmit(other::hangUp);
    }

    private void hangUp() {
      onLoop(this::end);
    }

    private void end() {
      if (!closed) {
        closed = true;
        onLoop(() -> listener.closed(false));
      }
    }

    @Override
    public void close() {
      if (!closed) {
        end();
        transmit(other::hangUp);
      }
    }

    @Override
    public long receivedBytes() {
      return receivedBytes;
    }

    @Override
    public void moveTo(Loop target, Runnable then) {
      loop = target;
      onLoop(then);
    }
  }
}
