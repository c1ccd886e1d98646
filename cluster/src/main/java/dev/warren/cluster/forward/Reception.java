package dev.warren.cluster.forward;

import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The shards that this node leads, and the visits that nodes pay them. */
final class Reception {
  /** How long deliveries wait for a node that may be gone to say what its consumers hold. */
  private static final long RESTORE_WAIT_MS = 500;

  private record Hosted(
      String shard, long term, ShardPort port, Runnable resume, Set<Line> awaited) {}

  private record Visit(Hosted host, Map<Integer, Guest> guests) {}

  private final ScheduledExecutorService loop;
  private final Map<String, Hosted> hosted = new HashMap<>();
  private final Map<Line, IntObjectMap<Visit>> visitors = new HashMap<>();

  Reception(ScheduledExecutorService loop) {
    this.loop = loop;
  }

  void open(String shard, long term, ShardPort port, Runnable resume) {
    if (!hosted.containsKey(shard)) {
      hosted.put(shard, new Hosted(shard, term, port, resume, new HashSet<>(visitors.keySet())));
      visitors.keySet().forEach(line -> line.signal(new Signal.Offer(shard, term)));
      var unused = loop.schedule(resume, RESTORE_WAIT_MS, TimeUnit.MILLISECONDS);
    }
  }

  void close(String shard) {
    if (hosted.remove(shard) != null) {
      visitors
          .values()
          .forEach(visits -> visits.values().removeIf(visit -> visit.host.shard.equals(shard)));
      visitors.keySet().forEach(line -> line.signal(new Signal.Withdraw(shard)));
    }
  }

  void connected(Line line) {
    visitors.put(line, new IntObjectHashMap<>());
    hosted.values().forEach(host -> line.signal(new Signal.Offer(host.shard, host.term)));
  }

  void disconnected(Line line) {
    IntObjectMap<Visit> visits = visitors.remove(line);
    if (visits != null) {
      visits.values().forEach(Reception::end);
      hosted.values().forEach(host -> stopAwaiting(host, line));
    }
  }

  void arrive(Line line, Signal.Arrive arrive) {
    Hosted host = hosted.get(arrive.shard());
    if (host != null && host.term == arrive.term()) {
      visitsOf(line).put(arrive.visit(), new Visit(host, new HashMap<>()));
    }
  }

  void restored(Line line, int number) {
    Visit visit = visitsOf(line).get(number);
    if (visit != null) {
      stopAwaiting(visit.host, line);
    }
  }

  private static void stopAwaiting(Hosted host, Line line) {
    if (host.awaited.remove(line) && host.awaited.isEmpty()) {
      host.resume.run();
    }
  }

  void leave(Line line, int number) {
    Visit visit = visitsOf(line).remove(number);
    if (visit != null) {
      end(visit);
    }
  }

  private static void end(Visit visit) {
    visit.guests.values().forEach(Guest::evict);
  }

  void requests(Line line, int number, int client, List<Request> requests) {
    Visit visit = visitsOf(line).get(number);
    if (visit == null) {
      // Its node is about to hear that the shard was withdrawn, and will ask the next leader.
      requests.forEach(Request::release);
      return;
    }
    Guest guest = visit.guests.get(client);
    if (guest == null) {
      guest = new Guest(visit.host.port, loop, events -> line.events(number, client, events));
      visit.guests.put(client, guest);
    }
    if (requests.get(requests.size() - 1) instanceof Request.Detach) {
      visit.guests.remove(client);
    }
    guest.ask(requests);
  }

  private IntObjectMap<Visit> visitsOf(Line line) {
    return Objects.requireNonNull(visitors.get(line));
  }
}
