package dev.warren.federation.mesh;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.warren.broker.Broker;
import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.broker.topology.Topology;
import dev.warren.concurrent.Futures;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * This site's part in the event mesh: it accepts peers' connections, and reports on and probes them
 * on all nodes. Any thread may use it.
 */
public final class Mesh {
  private static final long PROBE_WAIT_MS = 5_000;
  private static final long NODE_WAIT_MS = 3_000;
  private static final long REFRESH_MS = 500;
  private static final String REPORT = "mesh.report";
  private static final String PROBE = "mesh.probe";

  private final Topology topology;
  private final Nodes nodes;
  private final InstantSource clock;
  private final Site site;
  private final Map<MeshPeer, PeerTraffic> traffic = new ConcurrentHashMap<>();
  final Map<String, MeshService> services = new ConcurrentHashMap<>();
  private final PeerQuestions questions;
  private final AtomicLong refreshedAtMs = new AtomicLong();
  private volatile List<PeerReport> lastOfOthers = List.of();

  public Mesh(Broker broker) {
    this.topology = broker.topology();
    this.nodes = broker.nodes();
    this.clock = broker.services().clock();
    this.site = new Site(topology);
    this.questions = new PeerQuestions(nodes, traffic, this::report);
    nodes.serve(
        REPORT, request -> CompletableFuture.supplyAsync(() -> ReportCodec.pack(reportHere())));
    nodes.serve(PROBE, request -> probeHere().thenApplyAsync(ReportCodec::pack));
    broker.acceptMeshLinks(session -> new MeshHandshake(this, session)::receive);
  }

  public Site site() {
    return site;
  }

  /**
   * Answers the peers' calls of a service. Its name crosses between versions, so never change it.
   */
  public void serve(String name, MeshService service) {
    services.put(name, service);
  }

  /**
   * Asks a service of a peer, through whichever node has the link. Without a link or an answer
   * within seconds, it fails with an {@link IOException} that says why.
   */
  public CompletableFuture<byte[]> ask(String vhost, String peer, String service, byte[] question) {
    return questions.ask(new PeerQuestions.Question(vhost, peer, service, question));
  }

  PeerTraffic trafficWith(MeshPeer peer) {
    return traffic.computeIfAbsent(peer, first -> new PeerTraffic());
  }

  /** Gathers {@link #reportHere} from each node that answers. */
  public CompletableFuture<List<PeerReport>> report() {
    return reportsOfOthers().thenApply(this::withOwn);
  }

  /** The sites with which a virtual host has a link. */
  List<String> linkedSites(String vhost) {
    return recent().stream()
        .filter(report -> report.link() != null && report.vhost().equals(vhost))
        .map(PeerReport::site)
        .distinct()
        .sorted()
        .toList();
  }

  /** The sites with which a virtual host's peers have links. */
  public List<String> seenByPeers(String vhost) {
    return recent().stream()
        .filter(report -> report.vhost().equals(vhost))
        .flatMap(report -> Stream.ofNullable(report.link()))
        .flatMap(link -> link.sees().stream())
        .toList();
  }

  /** Whether there is a link that this peer has dialled. */
  boolean isDialledBy(String vhost, String peer) {
    return recent().stream()
        .filter(report -> report.isOf(vhost, peer))
        .anyMatch(report -> report.link() != null && !report.link().dialled());
  }

  /** Returns reports without waiting, so those of other nodes may be a moment old. */
  private List<PeerReport> recent() {
    long nowMs = clock.millis();
    long lastMs = refreshedAtMs.get();
    if (Math.abs(nowMs - lastMs) > REFRESH_MS && refreshedAtMs.compareAndSet(lastMs, nowMs)) {
      Futures.logFailure(reportsOfOthers(), "ask other nodes about the mesh");
    }
    return withOwn(lastOfOthers);
  }

  /** Sends an event over each link and back, through the queues that all events wait in. */
  public CompletableFuture<List<ProbeResult>> probe() {
    return ClusterCalls.all(
        List.of(probeHere(), askOthers(PROBE, ProbeResult[].class, PROBE_WAIT_MS + NODE_WAIT_MS)));
  }

  private CompletableFuture<List<PeerReport>> reportsOfOthers() {
    return askOthers(REPORT, PeerReport[].class, NODE_WAIT_MS)
        .thenApply(
            reports -> {
              lastOfOthers = reports;
              return reports;
            });
  }

  private List<PeerReport> withOwn(List<PeerReport> others) {
    return Stream.concat(reportHere().stream(), others.stream()).toList();
  }

  /** Returns a report for each peer that this node has had a link with. */
  public List<PeerReport> reportHere() {
    forgetRemoved();
    List<PeerReport> reports = new ArrayList<>();
    traffic.forEach(
        (peer, with) ->
            reports.add(
                new PeerReport(
                    peer.queue().definition().vhost(),
                    peer.site(),
                    with.newest().map(PeerTraffic.Connection::report).orElse(null),
                    with.throughput(clock.millis()))));
    return reports;
  }

  private void forgetRemoved() {
    traffic.keySet().removeIf(peer -> topology.queue(peer.queue().id()) == null);
  }

  private CompletableFuture<List<ProbeResult>> probeHere() {
    forgetRemoved();
    List<CompletableFuture<List<ProbeResult>>> results = new ArrayList<>();
    traffic.forEach(
        (peer, with) ->
            with.newest()
                .ifPresent(
                    connection -> results.add(probe(peer, with, connection).thenApply(List::of))));
    return ClusterCalls.all(results);
  }

  private static CompletableFuture<ProbeResult> probe(
      MeshPeer peer, PeerTraffic with, PeerTraffic.Connection connection) {
    String id = UUID.randomUUID().toString();
    CompletableFuture<Void> returned = new CompletableFuture<>();
    with.probes.put(id, returned);
    String vhost = peer.queue().definition().vhost();
    return connection
        .settled()
        .thenCompose(
            settled -> {
              long sentNs = System.nanoTime();
              connection.sendProbe(id);
              return returned.thenApply(
                  back -> NANOSECONDS.toMicros(System.nanoTime() - sentNs) / 1e3);
            })
        .orTimeout(PROBE_WAIT_MS, MILLISECONDS)
        .handle(
            (tookMs, failure) -> {
              with.probes.remove(id);
              return failure == null
                  ? new ProbeResult(vhost, peer.site(), tookMs, null)
                  : new ProbeResult(vhost, peer.site(), 0, explain(failure));
            });
  }

  private static String explain(Throwable failure) {
    return failure instanceof TimeoutException
        ? "the probe did not come back within " + PROBE_WAIT_MS / 1000 + " s"
        : "the link closed during the probe";
  }

  private <A> CompletableFuture<List<A>> askOthers(String service, Class<A[]> type, long waitMs) {
    return ClusterCalls.fromOthers(
        nodes,
        waitMs,
        node ->
            nodes
                .call(node, service, new byte[0])
                .thenApplyAsync(bytes -> List.of(ReportCodec.unpack(bytes, type))));
  }
}
