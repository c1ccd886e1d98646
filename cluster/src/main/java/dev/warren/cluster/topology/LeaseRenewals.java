package dev.warren.cluster.topology;

import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Service;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Renews this node's lease to route messages, and grants the other nodes' leases, on the topology's
 * loop. The first lease after a start goes through the Raft log, which proves that the node is up
 * to date. Later ones write nothing, unless too few members grant them.
 */
final class LeaseRenewals {
  private final String self;
  private final TopologyGroup group;
  private final Leases leases;

  LeaseRenewals(String self, TopologyGroup group) {
    this.self = self;
    this.group = group;
    leases = group.leases;
    group.linkSet.offer(Service.RENEW_LEASE, this::grant);
  }

  /**
   * Grants a lease, and answers with the topology index that the other node must reach before using
   * it.
   */
  private CompletableFuture<byte[]> grant(byte[] request) {
    Proposal asked = RecordCodec.fromBytes(request, Proposal.class);
    if (!leases.hasHeldOwn() || group.roster().recording(asked) == null) {
      return CompletableFuture.failedFuture(new IOException("this node cannot grant that lease"));
    }
    leases.granted(Member.nameOf(asked.peerId()), Objects.requireNonNull(asked.lease()));
    return CompletableFuture.completedFuture(
        ByteBuffer.allocate(Long.BYTES).putLong(group.visibleIndex()).array());
  }

  /** A node that does not grant it is asked again with the next renewal. */
  void ask(Proposal proposal) {
    Proposal.Lease lease = Objects.requireNonNull(proposal.lease());
    byte[] request = RecordCodec.toBytes(proposal);
    List<Member> members = group.roster().members();
    AtomicInteger lacking = new AtomicInteger(members.size() / 2 + 1);
    Runnable count =
        () -> {
          if (lacking.decrementAndGet() == 0) {
            leases.beginOwn(lease);
          }
        };
    for (Member member : members) {
      if (member.name().equals(self)) {
        leases.granted(self, lease);
        count.run();
      } else {
        Futures.logExpectedFailure(
            group
                .linkSet
                .call(member.name(), Service.RENEW_LEASE, request)
                .thenCompose(version -> group.reached(ByteBuffer.wrap(version).getLong()))
                .thenRun(count),
            "renew the lease");
      }
    }
  }
}
