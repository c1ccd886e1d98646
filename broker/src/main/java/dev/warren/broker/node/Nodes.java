package dev.warren.broker.node;

import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.request.ShardPort;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lists and manages a cluster's members, and calls services on them. A single node is a cluster of
 * one.
 */
public interface Nodes {
  /**
   * One member.
   *
   * @param address of its cluster port; empty for a single node
   * @param retiring whether its queues are being moved away, so that it can leave
   */
  record Status(
      String name,
      String address,
      boolean running,
      boolean draining,
      boolean retiring,
      @Nullable String alarm) {}

  /**
   * One node's copy of a shard, as the leader sees it.
   *
   * @param online whether it answers and counts towards the majority
   * @param lagEntries how many committed entries of the log it lacks
   */
  record Copy(String node, boolean online, long lagEntries) {}

  /** A replicated shard's copies, the leader's first. */
  record Mirrors(String shard, List<Copy> copies) {}

  String self();

  List<Status> all();

  /** Asks a service of any node, this one included. It fails if that node cannot be reached. */
  CompletableFuture<byte[]> call(String node, String service, byte[] request);

  /** Answers a service's calls. The function must not block. */
  void serve(String service, Function<byte[], CompletableFuture<byte[]>> answer);

  /** The members that keep a shard, its preferred leader first. */
  List<String> holders(String shard);

  /** Returns the copies of each replicated shard that this node leads. */
  List<Mirrors> mirrors();

  /** The shards that this node leads. One that it stops leading drops what it was asked. */
  List<ShardPort> led();

  /** The replicated shards with a copy on this node that, as far as it knows, nobody leads. */
  Set<String> leaderless();

  /** Whether this node is part of a majority, without which it changes and routes nothing. */
  boolean hasMajority();

  /** Returns the scrubbing progress of every shard that this node has a copy of. */
  List<ScrubProgress> scrubbed();

  /** Connects to a new node, which joins once it runs with this cluster's secret. */
  void invite(String node, InetSocketAddress address);

  /** Starts to move a node's queues to the others, after which it is no longer a member. */
  CompletableFuture<Void> remove(String node);

  boolean isDraining();

  /** A drained node closes its clients and leads nothing, until it is revived or restarted. */
  void setDraining(boolean draining);
}
