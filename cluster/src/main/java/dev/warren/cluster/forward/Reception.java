package dev.warren.cluster.forward;

import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Network;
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

/** A shard for as long as this node leads it in one term, and the visits that nodes pay it. */
final class Reception {
  /** How long deliveries wait for a node that may be gone to say what its consumers hold. */
  private static final long RESTORE_WAIT_MS = 500;

  // How long a node whose link has broken keeps its deliveries: if its port refuses, and otherwise.
  private static final long REFUSING_GRACE_MS = 1_000;
  private static final long GRACE_MS = 3_000;

  /** Tells one break of a visit from the next. */
  private static final class Break {
    final Visit holder;

    Break(Visit holder) {
      this.holder = holder;
    }
  }

  /** The shard, and the thread on which its events are passed on. */
  record Served(long term, ShardPort port, Executor replies, Runnable resume) {}

  private final Served served;
  private final Loop loop;
  private final Network network;
  private final InstantSource clock;
  private final Set<Line> awaited;
  private final Map<Line, Visit> visits = new LinkedHashMap<>();
  private final Map<String, Break> breaks = new HashMap<>();

  Reception(
      Served served, Collection<Line> lines, Loop loop, Network network, InstantSource clock) {
    this.served = served;
    this.loop = loop;
    this.network = network;
    this.clock = clock;
    awaited = new HashSet<>(lines);
    loop.schedule(RESTORE_WAIT_MS, served.resume);
  }

  void offer(Line line) {
    line.signal(new Signal.Offer(served.term));
  }

  /** Takes a null node for this one. */
  void arrive(Line line, @Nullable String node, Signal.Arrive arrive) {
    if (arrive.term() != served.term) {
      return;
    }
    Break broken = breaks.remove(node);
    Visit former = broken == null ? null : broken.holder;
    if (former != null && former.arrival.sender() != arrive.sender()) {
      former.end();
      former = null;
    }
    visits.put(
        line,
        new Visit(
            arrive,
            former,
            client ->
                new Guest(
                    served.port,
                    served.replies,
                    node == null ? null : new Ledger(clock),
                    events -> line.events(arrive.visit(), client, events))));
  }

  void restored(Line line, int number) {
    Visit visit = find(line, number);
    if (visit != null) {
      visit.restored();
      stopAwaiting(line);
    }
  }

  private void stopAwaiting(Line line) {
    if (awaited.remove(line) && awaited.isEmpty()) {
      served.resume.run();
    }
  }

  void requests(Line line, int number, int client, List<Request> requests) {
    Visit visit = find(line, number);
    if (visit == null) {
      // Its node is about to hear that the shard was withdrawn, and will ask the next leader.
      requests.forEach(Request::release);
    } else {
      if (!breaks.isEmpty()) {
        requests.forEach(this::endBreaksOvertakenBy);
      }
      visit.ask(client, requests);
    }
  }

  /** A new consumer may be the lost one's successor, which must get what that held first. */
  private void endBreaksOvertakenBy(Request request) {
    if (request instanceof Request.Subscribe || request instanceof Request.Get) {
      long queueId = ((Request.ToQueue) request).queueId();
      List<Break> overtaken =
          breaks.values().stream().filter(broken -> broken.holder.holdsFrom(queueId)).toList();
      breaks.values().removeAll(overtaken);
      overtaken.forEach(broken -> broken.holder.end());
    }
  }

  private @Nullable Visit find(Line line, int number) {
    Visit visit = visits.get(line);
    return visit != null && visit.arrival.visit() == number ? visit : null;
  }

  void leave(Line line) {
    Visit visit = visits.remove(line);
    if (visit != null) {
      visit.interrupt().end();
    }
  }

  void disconnected(Line line, String node) {
    Visit visit = visits.remove(line);
    if (visit != null) {
      Break broken = new Break(visit.interrupt());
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
    stopAwaiting(line);
  }

  void close() {
    visits.values().forEach(Visit::abandon);
    breaks.clear();
  }
}
