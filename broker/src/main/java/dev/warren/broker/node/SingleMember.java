package dev.warren.broker.node;

import dev.warren.broker.topology.Refusals;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.request.ShardPort;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Presents a single node as a cluster of one. */
final class SingleMember implements Nodes {
  private final NodeResources resources;
  private final LocalShards shards;
  private final NodeServices services = new NodeServices();
  private volatile boolean draining;

  SingleMember(NodeResources resources, LocalShards shards) {
    this.resources = resources;
    this.shards = shards;
  }

  @Override
  public String self() {
    return resources.nodeName();
  }

  @Override
  public List<Status> all() {
    return List.of(new Status(self(), "", true, draining, false, resources.alarm().get()));
  }

  @Override
  public CompletableFuture<byte[]> call(String node, String service, byte[] request) {
    return node.equals(self())
        ? services.call(service, request)
        : CompletableFuture.failedFuture(new IOException("there is no node " + node));
  }

  @Override
  public void serve(String service, Function<byte[], CompletableFuture<byte[]>> answer) {
    services.serve(service, answer);
  }

  @Override
  public List<String> holders(String shard) {
    return List.of(self());
  }

  @Override
  public List<Mirrors> mirrors() {
    return List.of();
  }

  @Override
  public List<ShardPort> led() {
    return shards.running().stream().map(shards::port).toList();
  }

  @Override
  public Set<String> leaderless() {
    return Set.of();
  }

  @Override
  public boolean hasMajority() {
    return true;
  }

  @Override
  public List<ScrubProgress> scrubbed() {
    return shards.scrubbed();
  }

  @Override
  public void invite(String node, InetSocketAddress address) {
    throw Refusals.precondition(
        "this node is in no cluster: start it with cluster.nodes settings first");
  }

  @Override
  public CompletableFuture<Void> remove(String node) {
    throw Refusals.precondition("the only node cannot be removed");
  }

  @Override
  public boolean isDraining() {
    return draining;
  }

  @Override
  public void setDraining(boolean wanted) {
    draining = wanted;
    resources.onClosed().run();
  }
}
