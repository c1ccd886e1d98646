package dev.warren.federation.mesh;

import dev.warren.queues.report.Count;
import dev.warren.queues.report.Meter;
import dev.warren.queues.report.Throughput;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** This node's connections with one mesh peer, and the counts of events that outlast them. */
final class PeerTraffic {
  /** This node's end of a connection. Any thread may call it. */
  interface Connection {
    /** Null until both sites have said what they want. */
    PeerReport.@Nullable Link report();

    /** Completes once the bindings made so far, at both sites, are in effect at the other. */
    CompletableFuture<Void> settled();

    void sendProbe(String id);

    CompletableFuture<byte[]> ask(String service, byte[] question);

    /** Ends the connection, because the peer has made too many newer ones. */
    void displace();
  }

  /**
   * Connections are limited, since each holds the peer's subscriptions. But both sites may dial,
   * and a lost connection may linger beside the next.
   */
  private static final int MAX_CONNECTIONS = 4;

  private final Queue<Connection> connections = new ConcurrentLinkedQueue<>();
  private final Meter meter = new Meter(Count.OF_A_QUEUE);
  final Map<String, CompletableFuture<Void>> probes = new ConcurrentHashMap<>();
  private long nextNumber;

  PeerTraffic() {}

  synchronized void connected(Connection connection) {
    connections.add(connection);
    Connection oldest = connections.size() > MAX_CONNECTIONS ? connections.poll() : null;
    if (oldest != null) {
      oldest.displace();
    }
  }

  void disconnected(Connection connection) {
    connections.remove(connection);
  }

  synchronized void sent(long nowMs) {
    meter.add(Count.DELIVER, 1, nowMs);
  }

  /** Counts an event, unless it is a repeat after a lost connection. */
  synchronized void received(long number, long nowMs) {
    if (number >= nextNumber) {
      nextNumber = number + 1;
      meter.add(Count.PUBLISH, 1, nowMs);
    }
  }

  void probeReturned(String id) {
    CompletableFuture<Void> probe = probes.get(id);
    if (probe != null) {
      probe.complete(null);
    }
  }

  synchronized Throughput throughput(long nowMs) {
    return meter.read(nowMs);
  }

  Optional<Connection> newest() {
    return connections.stream()
        .filter(connection -> connection.report() != null)
        .max(Comparator.comparingLong(PeerTraffic::sinceMs));
  }

  private static long sinceMs(Connection connection) {
    PeerReport.Link link = connection.report();
    return link == null ? 0 : link.sinceMs();
  }
}
