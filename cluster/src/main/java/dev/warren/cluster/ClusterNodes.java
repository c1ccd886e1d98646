package dev.warren.cluster;

import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeServices;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.Refusals;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Service;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.RosterChange;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.Octets;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.request.ShardPort;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Lets operators list, call, add, remove and drain the cluster's nodes. */
final class ClusterNodes implements Nodes {
  private static final long CALL_SECONDS = 10;

  private final String self;
  private final NodeResources resources;
  private final Network network;
  private final LinkSet linkSet;
  private final TopologyGroup topology;
  private final Proposer proposer;
  private final ClusterShards shards;
  private final NodeServices services = new NodeServices();
  private volatile boolean draining;

  ClusterNodes(
      String self,
      NodeResources resources,
      Network network,
      LinkSet linkSet,
      TopologyGroup topology,
      Proposer proposer,
      ClusterShards shards) {
    this.self = self;
    this.resources = resources;
    this.network = network;
    this.topology = topology;
    this.proposer = proposer;
    this.shards = shards;
    this.linkSet = linkSet;
    linkSet.offer(
        Service.OPERATE,
        bytes -> {
          ByteBuf in = Unpooled.wrappedBuffer(bytes);
          String service =
              in.readCharSequence(in.readUnsignedByte(), StandardCharsets.UTF_8).toString();
          return services.call(service, ByteBufUtil.getBytes(in));
        });
  }

  @Override
  public String self() {
    return self;
  }

  @Override
  public List<Status> all() {
    return topology.roster().entries().stream().map(this::statusOf).toList();
  }

  private Status statusOf(Roster.Entry entry) {
    Member member = entry.member();
    String name = member.name();
    String address = member.host() + ":" + member.port();
    return name.equals(self)
        ? new Status(name, address, true, draining, entry.retiring(), resources.alarm().get())
        : new Status(
            name,
            address,
            network.reaches(member),
            topology.leases.isDraining(name),
            entry.retiring(),
            topology.leases.alarmOf(name));
  }

  @Override
  public CompletableFuture<byte[]> call(String node, String service, byte[] request) {
    if (node.equals(self)) {
      return services.call(service, request);
    }
    ByteBuf out = Unpooled.buffer();
    Octets.of(service).writeShort(out);
    return linkSet
        .call(node, Service.OPERATE, ByteBufUtil.getBytes(out.writeBytes(request)))
        .orTimeout(CALL_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public void serve(String service, Function<byte[], CompletableFuture<byte[]>> answer) {
    services.serve(service, answer);
  }

  @Override
  public List<String> holders(String shard) {
    if (ShardNames.isBare(shard)) {
      return List.of(self);
    }
    return topology.roster().members(ShardNames.nodes(shard)).stream().map(Member::name).toList();
  }

  @Override
  public List<Mirrors> mirrors() {
    List<Mirrors> all = new ArrayList<>();
    for (ShardGroup group : shards.groups()) {
      if (group.led != null && !group.copies.isEmpty()) {
        List<Copy> copies =
            group.copies.stream()
                .map(
                    copy ->
                        copy.node().equals(self) || network.reaches(copy.node())
                            ? copy
                            : new Copy(copy.node(), false, copy.lagEntries()))
                .toList();
        all.add(new Mirrors(group.name(), copies));
      }
    }
    return all;
  }

  @Override
  public List<ShardPort> led() {
    return shards.led();
  }

  @Override
  public Set<String> leaderless() {
    return shards.groups().stream()
        .filter(group -> group.led == null && !isLedElsewhere(group))
        .map(ShardGroup::name)
        .collect(Collectors.toSet());
  }

  private boolean isLedElsewhere(ShardGroup group) {
    Replica.Leader leader = group.replica.leader();
    return leader != null && network.reaches(leader.node());
  }

  /** The lease lapses when peers go silent, and counting connections detects dead peers at once. */
  @Override
  public boolean hasMajority() {
    List<Status> all = all();
    return topology.leases.holdsOwn()
        && all.stream().filter(Status::running).count() * 2 > all.size();
  }

  @Override
  public List<ScrubProgress> scrubbed() {
    return shards.scrubbed();
  }

  @Override
  public void invite(String node, InetSocketAddress address) {
    if (topology.roster().entry(node) == null) {
      network.dial(node, address);
    }
  }

  @Override
  public CompletableFuture<Void> remove(String node) {
    if (topology.roster().staying().equals(List.of(node))) {
      throw Refusals.precondition("the last node cannot be removed");
    }
    return proposer.commitOrGiveUp(List.of(new RosterChange.Retire(node)), List.of());
  }

  @Override
  public boolean isDraining() {
    return draining;
  }

  @Override
  public void setDraining(boolean wanted) {
    draining = wanted;
    proposer.renewSoon();
    resources.onClosed().run();
  }
}
