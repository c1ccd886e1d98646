package dev.warren.broker.trail;

import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import dev.warren.queues.trail.Trail;
import dev.warren.queues.trail.TrailQuery;
import dev.warren.queues.trail.TrailUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Gathers a key's trail from every shard of this site. Each node asks the shards that it leads,
 * since a shard keeps the trail of queues that it no longer has.
 */
public final class SiteTrail {
  private static final String FIND = "trail.find";
  private static final long SHARD_WAIT_MS = 2_000;
  private static final long NODE_WAIT_MS = 2_500;

  private final Topology topology;
  private final Nodes nodes;

  /** What the shards that one node leads have answered. */
  record Answers(List<Event.TrailFound> shards, boolean complete) {}

  /** Starts to answer other nodes. */
  public SiteTrail(Topology topology, Nodes nodes) {
    this.topology = topology;
    this.nodes = nodes;
    nodes.serve(
        FIND,
        query ->
            findHere(RecordCodec.fromBytes(query, TrailQuery.class))
                .thenApply(RecordCodec::toBytes));
  }

  /** Completes on any thread, but never on a shard's. */
  public CompletableFuture<Trail> find(TrailQuery query) {
    CompletableFuture<List<Answers>> others =
        ClusterCalls.fromOthers(
            nodes,
            NODE_WAIT_MS,
            node ->
                nodes
                    .call(node, FIND, RecordCodec.toBytes(query))
                    .thenApplyAsync(bytes -> List.of(RecordCodec.fromBytes(bytes, Answers.class))));
    return ClusterCalls.all(List.of(findHere(query).thenApply(List::of), others))
        .thenApplyAsync(byNode -> join(query, byNode));
  }

  private Trail join(TrailQuery query, List<Answers> byNode) {
    // A shard whose leader has just changed may have answered twice.
    Map<String, Trail> byShard = new TreeMap<>();
    byNode.forEach(node -> node.shards.forEach(its -> byShard.put(its.shard(), its.trail())));
    boolean complete =
        byNode.stream().allMatch(Answers::complete)
            && topology.queues().stream()
                .map(Queue::definition)
                .filter(queue -> queue.vhost().equals(query.vhost()) && queue.outlivesRestart())
                .allMatch(queue -> byShard.keySet().containsAll(queue.shards()));
    Trail joined = Trail.join(List.copyOf(byShard.values()), query.limit());
    return new Trail(joined.events(), joined.cutOff(), joined.partial() || !complete);
  }

  private CompletableFuture<Answers> findHere(TrailQuery query) {
    List<ShardPort> led = nodes.led();
    return ask(led, new Request.FindTrail(1, query), Event.TrailFound.class)
        .thenApplyAsync(
            found ->
                new Answers(found, found.size() == led.size() && nodes.leaderless().isEmpty()));
  }

  /** Completes with how much trail the shards hold that this node leads. */
  public static CompletableFuture<TrailUsage> usageHere(Nodes nodes) {
    return ask(nodes.led(), new Request.MeasureTrail(1), Event.TrailMeasured.class)
        .thenApply(
            all ->
                all.stream()
                    .map(Event.TrailMeasured::usage)
                    .reduce(TrailUsage.NONE, TrailUsage::plus));
  }

  private static <A> CompletableFuture<List<A>> ask(
      List<ShardPort> shards, Request request, Class<A> type) {
    List<CompletableFuture<List<A>>> answers = new ArrayList<>();
    for (ShardPort shard : shards) {
      CompletableFuture<List<A>> answer = new CompletableFuture<>();
      shard.send(
          events ->
              answer.complete(events.stream().filter(type::isInstance).map(type::cast).toList()),
          List.of(request, new Request.Detach()));
      answers.add(answer.completeOnTimeout(List.of(), SHARD_WAIT_MS, TimeUnit.MILLISECONDS));
    }
    return ClusterCalls.all(answers);
  }
}
