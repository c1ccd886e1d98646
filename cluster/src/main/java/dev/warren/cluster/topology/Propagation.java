package dev.warren.cluster.topology;

import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.Service;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Waits until every other node has either applied a topology change or lost its lease, so that none
 * routes without the change.
 */
final class Propagation {
  private static final long RECHECK_MS = 100;

  /** How long a node may still route, by what the node that answers has granted it. */
  record Left(String node, long nanos) {}

  /** What a node answers once it has the version. */
  record Answer(List<Left> leases) {}

  private final String self;
  private final TopologyGroup group;
  private final Platform platform;
  private final Loop loop;
  private final AtomicLong everywhere = new AtomicLong(-1);

  Propagation(String self, TopologyGroup group, Platform platform) {
    this.self = self;
    this.group = group;
    this.platform = platform;
    loop = group.linkSet.loop();
    group.linkSet.offer(
        Service.AWAIT_TOPOLOGY,
        index ->
            group
                .reached(ByteBuffer.wrap(index).getLong())
                .thenApply(done -> RecordCodec.toBytes(answer())));
  }

  private Answer answer() {
    List<Left> leases = new ArrayList<>();
    for (Roster.Entry entry : group.roster().entries()) {
      leases.add(new Left(entry.member().name(), group.leases.leftNs(entry.member().name())));
    }
    return new Answer(leases);
  }

  CompletableFuture<Void> to(long index) {
    if (everywhere.get() >= index) {
      return CompletableFuture.completedFuture(null);
    }
    Wait wait = new Wait(index);
    loop.execute(wait::start);
    return wait.done;
  }

  private final class Wait {
    final CompletableFuture<Void> done = new CompletableFuture<>();
    private final long index;

    /** The nodes that have not answered, and until when they may route without this version. */
    private final Map<String, Long> awaited = new TreeMap<>();

    private final Set<String> asked = new HashSet<>();
    private int members;

    Wait(long index) {
      this.index = index;
    }

    void start() {
      Answer own = answer();
      members = own.leases.size();
      for (Left left : own.leases) {
        if (group.leases.knows(left.node)) {
          awaited.put(left.node, platform.nanoTime());
        }
      }
      heard(self, own);
      askAgain();
    }

    /** A call that fails is made again. */
    private void askAgain() {
      if (done.isDone()) {
        return;
      }
      byte[] request = ByteBuffer.allocate(Long.BYTES).putLong(index).array();
      for (String node : awaited.keySet()) {
        if (asked.add(node)) {
          Futures.whenDone(
              group.linkSet.call(node, Service.AWAIT_TOPOLOGY, request),
              (reply, failure) -> {
                if (failure == null) {
                  heard(node, RecordCodec.fromBytes(reply, Answer.class));
                } else {
                  asked.remove(node);
                }
              });
        }
      }
      loop.schedule(
          RECHECK_MS,
          () -> {
            endIfDue();
            askAgain();
          });
    }

    private void heard(String node, Answer answer) {
      long nowNs = platform.nanoTime();
      awaited.remove(node);
      for (Left left : answer.leases) {
        awaited.computeIfPresent(
            left.node, (same, untilNs) -> nowNs + Math.max(untilNs - nowNs, left.nanos));
      }
      endIfDue();
    }

    /** Unless the silent nodes are a majority, a lease of theirs needs one that has answered. */
    private void endIfDue() {
      // A node that has left the cluster meanwhile will never answer.
      if (awaited.keySet().removeIf(node -> group.roster().entry(node) == null)) {
        members = group.roster().entries().size();
      }
      long nowNs = platform.nanoTime();
      if (2 * awaited.size() <= members
          && awaited.values().stream().allMatch(untilNs -> nowNs - untilNs >= 0)) {
        everywhere.accumulateAndGet(index, Math::max);
        done.complete(null);
      }
    }
  }
}
