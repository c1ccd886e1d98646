package dev.warren.cluster.topology;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.UnconfirmedChange;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.Service;
import dev.warren.cluster.raft.Replica;
import dev.warren.codec.record.RecordCodec;
import dev.warren.concurrent.Futures;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Commits this node's changes to the topology's Raft log, each once and in order, whoever leads.
 * One proposal is in flight at a time, and later changes are batched into the next. It also renews
 * the node's lease.
 */
public final class Proposer implements TopologyLog {
  private static final long TICK_MS = 250;
  private static final long RENEWAL_NS = TimeUnit.SECONDS.toNanos(1);

  /** A lease with less than this left has missed a renewal. */
  private static final long LAST_CHANCE_NS = TimeUnit.MILLISECONDS.toNanos(1_700);

  private static final long RETRY_MS = 20;

  /**
   * The next proposal waits up to this long for the last to propagate, and so batches more changes.
   */
  private static final long BATCHING_MS = 5;

  private static final long GIVE_UP_NS = TimeUnit.SECONDS.toNanos(10);

  @SuppressWarnings("ArrayRecordComponent") // Never shared or compared.
  private record Asked(List<RosterChange> roster, byte[] changes, CompletableFuture<Void> done) {}

  private final String peerId;
  private final long boot;
  private final TopologyGroup group;
  private final Platform platform;
  private final Loop loop;
  private final Propagation propagation;
  private final LongFunction<Proposal.Lease> report;

  /** For each commit that a client waits for, a task that fails it. */
  private final Set<Runnable> timeouts = ConcurrentHashMap.newKeySet();

  private final ProposalSender changeSender = new ProposalSender();
  private final ProposalSender leaseSender = new ProposalSender();
  private final LeaseRenewals renewals;

  private volatile Runnable onProgress = () -> {};
  private List<Asked> queued = new ArrayList<>();
  private List<Asked> underWay = List.of();
  private byte[] proposal = {};
  private long number;
  private boolean propagating;
  private boolean batching;
  private long proposedAtNs;
  private long renewedAtNs;

  /**
   * Proposes nothing until it is started.
   *
   * @param report gives this node's state for a lease request made at the given time
   */
  public Proposer(
      String peerId,
      long boot,
      TopologyGroup group,
      Platform platform,
      LongFunction<Proposal.Lease> report) {
    this.peerId = peerId;
    this.boot = boot;
    this.group = group;
    this.platform = platform;
    this.report = report;
    loop = group.linkSet.loop();
    propagation = new Propagation(Member.nameOf(peerId), group, platform);
    renewals = new LeaseRenewals(Member.nameOf(peerId), group);
    group.linkSet.offer(Service.PROPOSE, this::append);
  }

  public void start() {
    group.onProgress(
        () -> {
          advance();
          onProgress.run();
        });
    loop.repeat(TICK_MS, this::tick);
  }

  private CompletableFuture<byte[]> append(byte[] bytes) {
    return group.append(bytes)
        ? CompletableFuture.completedFuture(new byte[0])
        : CompletableFuture.failedFuture(new IOException("this node does not lead"));
  }

  /** Runs after each change of topology or roster, and must not block. */
  public void onProgress(Runnable listener) {
    onProgress = listener;
  }

  @Override
  public CompletableFuture<Void> commit(List<Change> wanted) {
    return commit(List.of(), wanted);
  }

  public CompletableFuture<Void> commit(List<RosterChange> roster, List<Change> wanted) {
    ByteBuf encoded = Unpooled.buffer();
    wanted.forEach(change -> RecordCodec.write(encoded, change));
    Asked asked = new Asked(roster, ByteBufUtil.getBytes(encoded), new CompletableFuture<>());
    loop.execute(
        () -> {
          queued.add(asked);
          advance();
        });
    return asked.done;
  }

  @Override
  public CompletableFuture<Void> commitOrGiveUp(List<Change> wanted) {
    return commitOrGiveUp(List.of(), wanted);
  }

  public CompletableFuture<Void> commitOrGiveUp(List<RosterChange> roster, List<Change> wanted) {
    CompletableFuture<Void> made = commit(roster, wanted);
    CompletableFuture<Void> answer = made.copy();
    Runnable giveUp = () -> answer.completeExceptionally(new UnconfirmedChange(made));
    timeouts.add(giveUp);
    return answer.whenComplete((none, failure) -> timeouts.remove(giveUp));
  }

  @Override
  public CompletableFuture<Void> seenEverywhere() {
    return propagation.to(group.visibleIndex());
  }

  /** Renews the lease now, so that the other nodes learn of a change in this node's state. */
  public void renewSoon() {
    loop.execute(this::renew);
  }

  private void tick() {
    long nowNs = platform.nanoTime();
    if (!group.leases.holdsOwn() || nowNs - renewedAtNs >= RENEWAL_NS) {
      renew();
    }
    if (group.leases.lapsedForNs() > GIVE_UP_NS
        || (!underWay.isEmpty() && nowNs - proposedAtNs > GIVE_UP_NS + Leases.DURATION_NS)) {
      timeouts.forEach(Runnable::run);
    }
  }

  private void renew() {
    renewedAtNs = platform.nanoTime();
    Proposal renewal = new Proposal(peerId, boot, 0, report.apply(renewedAtNs), List.of());
    if (group.leases.hasHeldOwn()) {
      renewals.ask(renewal);
    }
    // New members cannot grant leases yet, so the log may have a majority when the grants do not.
    if (group.leases.lapsedForNs() > -LAST_CHANCE_NS) {
      leaseSender.send(RecordCodec.toBytes(renewal));
    }
  }

  private void advance() {
    if (!group.leases.hasHeldOwn() && leaseSender.mustRepeat()) {
      renew();
    }
    Roster.Entry own = group.roster().entry(Member.nameOf(peerId));
    if (!underWay.isEmpty() && own != null && own.boot() == boot && own.number() == number) {
      List<Asked> applied = underWay;
      underWay = List.of();
      proposal = new byte[0];
      propagating = true;
      batching = false;
      long propagatingNumber = number;
      Futures.logFailure(
          seenEverywhere()
              .thenRun(
                  () -> {
                    applied.forEach(asked -> asked.done.complete(null));
                    stopBatching(propagatingNumber);
                  }),
          "answer a change of the topology");
    }
    if (propagating && !queued.isEmpty() && !batching) {
      batching = true;
      long propagatingNumber = number;
      loop.schedule(BATCHING_MS, () -> stopBatching(propagatingNumber));
    }
    if (underWay.isEmpty() && !queued.isEmpty() && !propagating) {
      underWay = queued;
      proposedAtNs = platform.nanoTime();
      queued = new ArrayList<>();
      List<RosterChange> roster =
          underWay.stream().flatMap(asked -> asked.roster.stream()).toList();
      ByteBuf out = Unpooled.buffer();
      RecordCodec.write(out, new Proposal(peerId, boot, ++number, null, roster));
      underWay.forEach(asked -> out.writeBytes(asked.changes));
      proposal = ByteBufUtil.getBytes(out);
      changeSender.send(proposal);
    } else if (!underWay.isEmpty() && changeSender.mustRepeat()) {
      changeSender.send(proposal);
    }
  }

  private void stopBatching(long propagatingNumber) {
    if (propagating && number == propagatingNumber) {
      propagating = false;
      advance();
    }
  }

  /**
   * Sends proposals to the leader. One that the leader has accepted is lost only if the leader
   * changes.
   */
  private final class ProposalSender {
    private Replica.@Nullable Leader sentTo;
    private long sends;
    private boolean failed;

    void send(byte[] bytes) {
      Replica.Leader leader = group.replica.leader();
      long send = ++sends;
      sentTo = leader;
      failed = false;
      if (leader != null) {
        var sent =
            leader.node().equals(Member.nameOf(peerId))
                ? append(bytes)
                : group.linkSet.call(leader.node(), Service.PROPOSE, bytes);
        Futures.onFailure(
            sent,
            failure -> {
              loop.schedule(
                  RETRY_MS,
                  () -> {
                    failed |= send == sends;
                    advance();
                  });
            });
      }
    }

    boolean mustRepeat() {
      return failed || !Objects.equals(sentTo, group.replica.leader());
    }
  }
}
