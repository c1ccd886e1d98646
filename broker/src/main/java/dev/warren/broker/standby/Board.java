package dev.warren.broker.standby;

import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.SiteRole;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import dev.warren.queues.journal.ScrubProgress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.stream.Stream;

/**
 * What this node knows of the standbys and of its own site's other nodes. Only the node that has a
 * connection hears of a standby, so the nodes keep asking each other.
 */
final class Board {
  /** A standby that has not been heard of for this long is down. */
  static final long SILENCE_MS = 3_000;

  private static final String SERVICE = "standby.report";
  private static final long ASK_INTERVAL_MS = 200;
  private static final long ANSWER_WAIT_MS = 1_000;

  /** The revision of the role is read first, so its connections were counted under that role. */
  record NodeReport(
      String node,
      long revision,
      int connections,
      List<ScrubProgress> scrubbed,
      List<Progress> heard) {}

  private record Heard(Progress progress, long atMs, String byNode) {}

  private final Site site;
  private final IntSupplier connections;
  private final long startedMs;
  private final Map<String, Heard> heard = new ConcurrentHashMap<>();
  private List<NodeReport> reports = List.of();
  private boolean allAnswered;
  private boolean asking;
  private long askedMs;

  Board(Site site, IntSupplier connections) {
    this.site = site;
    this.connections = connections;
    startedMs = site.nowMs();
    site.nodes()
        .serve(
            SERVICE,
            request -> CompletableFuture.completedFuture(RecordCodec.toBytes(ownReport())));
  }

  private NodeReport ownReport() {
    String self = site.nodes().self();
    List<Progress> own =
        heard.values().stream()
            .filter(each -> each.byNode.equals(self) && site.nowMs() - each.atMs < SILENCE_MS)
            .map(each -> of(each.progress.name()))
            .toList();
    return new NodeReport(
        self, site.role().revision(), connections.getAsInt(), site.nodes().scrubbed(), own);
  }

  void askOthersIfDue() {
    if (asking || Math.abs(site.nowMs() - askedMs) < ASK_INTERVAL_MS) {
      return;
    }
    asking = true;
    askedMs = site.nowMs();
    Futures.whenDoneOn(
        site.thread(),
        ClusterCalls.fromOthers(
            site.nodes(),
            ANSWER_WAIT_MS,
            node ->
                site.nodes()
                    .call(node, SERVICE, new byte[0])
                    .thenApply(bytes -> List.of(RecordCodec.fromBytes(bytes, NodeReport.class)))),
        (others, failure) -> {
          asking = false;
          others.forEach(
              report -> report.heard.forEach(progress -> hearsay(progress, report.node)));
          reports = Stream.concat(others.stream(), Stream.of(ownReport())).toList();
          allAnswered =
              reports.size() >= site.nodes().all().stream().filter(Nodes.Status::running).count();
        });
  }

  private void hearsay(Progress progress, String node) {
    // A node whose connection has ended must not outvote the one that has taken over.
    if (progress.state() != Progress.State.DOWN
        || of(progress.name()).state() == Progress.State.DOWN
        || node.equals(nodeOf(progress.name()))) {
      // It may be as old as the question, and the lag must never seem less than it is.
      heard.put(progress.name(), new Heard(progress, askedMs, node));
    }
  }

  void put(Progress progress) {
    heard.put(progress.name(), new Heard(progress, site.nowMs(), site.nodes().self()));
  }

  void down(String name, String why) {
    put(of(name).down(why));
  }

  /** Forgets what it has heard, which held only for a former role. */
  void clear() {
    heard.clear();
  }

  /** Any thread may call this. */
  Progress of(String name) {
    Heard last = heard.get(name);
    long nowMs = site.nowMs();
    if (last == null) {
      SiteRole own = site.role();
      long sinceMs = own.isStandby() && own.sinceMs() != 0 ? own.sinceMs() : startedMs;
      return new Progress(
          name,
          Progress.State.DOWN,
          Math.max(0, nowMs - sinceMs),
          0,
          "the sites are not connected");
    }
    Progress aged = last.progress.aged(Math.max(0, nowMs - last.atMs));
    return nowMs - last.atMs < SILENCE_MS || aged.state() == Progress.State.DOWN
        ? aged
        : aged.down("the other site is silent");
  }

  /** Returns the node that last had a connection for this standby. */
  String nodeOf(String name) {
    Heard last = heard.get(name);
    return last == null ? site.nodes().self() : last.byNode;
  }

  /** Whether no node of this site is away or silent. */
  boolean knowsAllShards() {
    return reports.size() >= site.nodes().all().size();
  }

  /** Returns the shards of the nodes that have answered. */
  List<String> shards() {
    return reports.stream()
        .flatMap(report -> report.scrubbed.stream())
        .map(ScrubProgress::shard)
        .distinct()
        .toList();
  }

  /** Whether every running node has this revision of the role, and no client. */
  boolean hasNoClientsSince(long revision) {
    return allAnswered
        && reports.stream()
            .allMatch(report -> report.revision >= revision && report.connections == 0);
  }

  /**
   * Whether every copy of these shards, on a running node or not, has scrubbed so many erasures.
   */
  boolean hasScrubbed(Map<String, Long> erasures) {
    return erasures.entrySet().stream()
        .allMatch(
            shard ->
                reports.stream()
                        .flatMap(report -> report.scrubbed.stream())
                        .filter(
                            copy ->
                                copy.shard().equals(shard.getKey())
                                    && copy.upTo() >= shard.getValue())
                        .count()
                    >= site.nodes().holders(shard.getKey()).stream()
                        .filter(
                            holder ->
                                site.nodes().all().stream()
                                    .anyMatch(node -> node.name().equals(holder)))
                        .count());
  }
}
