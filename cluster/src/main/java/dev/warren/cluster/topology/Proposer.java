package dev.warren.cluster.topology;

import dev.warren.broker.port.RecordCodec;
import dev.warren.broker.port.UntilStopped;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.UnconfirmedChange;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Service;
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
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gets this node's changes into the topology's log, each once and in order, whoever leads. One
 * proposal is under way at a time, and what is asked meanwhile goes together in the next. It also
 * keeps the node's lease.
 */
public final class Proposer implements TopologyLog, AutoCloseable {
  private static final long TICK_MS = 25;
  private static final long PATIENCE_NS = TimeUnit.SECONDS.toNanos(10);

  @SuppressWarnings("ArrayRecordComponent") // Never shared or compared.
  private record Asked(List<RosterChange> roster, byte[] changes, CompletableFuture<Void> done) {}

  private final String peerId;
  private final long boot;
  private final TopologyGroup group;
  private final Network network;
  private final Spread spread;
  private final Supplier<@Nullable String> alarm;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "warren-topology"));

  /** What gives up on each commit that a client waits for. */
  private final Set<Runnable> impatient = ConcurrentHashMap.newKeySet();

  private final Courier changes = new Courier();
  private final Courier renewals = new Courier();
  private volatile boolean draining;
  private volatile boolean released;
  private volatile Runnable onProgress = () -> {};
  private List<Asked> queued = new ArrayList<>();
  private List<Asked> underWay = List.of();
  private byte[] proposal = {};
  private long number;
  private Proposal.Lease lease =
      new Proposal.Lease(System.nanoTime() - Leases.RENEWAL_NS, null, false, false);

  public Proposer(
      String peerId,
      long boot,
      TopologyGroup group,
      Network network,
      Supplier<@Nullable String> alarm) {
    this.peerId = peerId;
    this.boot = boot;
    this.group = group;
    this.network = network;
    this.alarm = alarm;
    this.spread = new Spread(Member.nameOf(peerId), group, network);
    network.offer(
        Service.PROPOSE,
        bytes ->
            CompletableFuture.completedFuture(bytes)
                .thenComposeAsync(group::append, thread)
                .thenApply(done -> new byte[0]));
    group.onProgress(
        () -> {
          later(this::advance);
          onProgress.run();
        });
    var unused = thread.scheduleWithFixedDelay(this::tick, 0, TICK_MS, TimeUnit.MILLISECONDS);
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
    later(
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
    impatient.add(giveUp);
    return answer.whenComplete((none, failure) -> impatient.remove(giveUp));
  }

  @Override
  public CompletableFuture<Void> seenEverywhere() {
    return spread.to(group.visibleIndex());
  }

  public void setDraining(boolean wanted) {
    draining = wanted;
  }

  /** Tells the others that they need not wait for this node any more. */
  public void release() {
    released = true;
  }

  private void later(Runnable task) {
    new UntilStopped(thread).execute(task);
  }

  private void tick() {
    long nowNs = System.nanoTime();
    var wanted = new Proposal.Lease(lease.askedAtNs(), alarm.get(), draining, released);
    if (!wanted.equals(lease)
        || nowNs - lease.askedAtNs() >= Leases.RENEWAL_NS
        || renewals.mustRepeat()) {
      lease = new Proposal.Lease(nowNs, wanted.alarm(), wanted.draining(), wanted.released());
      renewals.send(RecordCodec.toBytes(new Proposal(peerId, boot, 0, lease, List.of())));
    }
    if (!underWay.isEmpty() && changes.mustRepeat()) {
      changes.send(proposal);
    }
    if (group.leases.lapsedForNs() > PATIENCE_NS) {
      impatient.forEach(Runnable::run);
    }
  }

  private void advance() {
    Roster.Seat own = group.roster().seat(Member.nameOf(peerId));
    if (!underWay.isEmpty() && own != null && own.boot() == boot && own.number() == number) {
      List<Asked> applied = underWay;
      underWay = List.of();
      proposal = new byte[0];
      var unused =
          seenEverywhere().thenRun(() -> applied.forEach(asked -> asked.done.complete(null)));
    }
    if (underWay.isEmpty() && !queued.isEmpty()) {
      underWay = queued;
      queued = new ArrayList<>();
      List<RosterChange> roster =
          underWay.stream().flatMap(asked -> asked.roster.stream()).toList();
      ByteBuf out = Unpooled.buffer();
      RecordCodec.write(out, new Proposal(peerId, boot, ++number, null, roster));
      underWay.forEach(asked -> out.writeBytes(asked.changes));
      proposal = ByteBufUtil.getBytes(out);
      changes.send(proposal);
    }
  }

  /** Takes proposals to the leader, and knows when the last one may not have arrived. */
  private final class Courier {
    private @Nullable String sentTo;
    private CompletableFuture<?> sent = CompletableFuture.completedFuture(null);

    void send(byte[] bytes) {
      sentTo = group.leader();
      if (sentTo == null) {
        sent = CompletableFuture.failedFuture(new IOException("there is no leader"));
      } else if (sentTo.equals(Member.nameOf(peerId))) {
        sent = group.append(bytes);
      } else {
        sent = network.call(sentTo, Lane.CONSENSUS, Service.PROPOSE, bytes);
      }
    }

    boolean mustRepeat() {
      return sent.isCompletedExceptionally()
          || (!sent.isDone() && !Objects.equals(sentTo, group.leader()));
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
