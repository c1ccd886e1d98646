package dev.warren.cluster.raft;

import dev.warren.broker.counting.Latency;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.NodeLink;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.Service;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs this node's replica of one Raft group. One thread, the loop of the group's link set, reads
 * the connections, runs Raft and the state machine, and writes the journal.
 *
 * <p>A leader's state may be ahead of what is committed, so it reopens its journal when it stops
 * leading.
 */
public final class Replica implements LinkSet.Listener {
  private static final long EXPEDITE_AFTER_DEATH_MS = 600;
  private static final long EXPEDITE_NEW_GROUP_MS = 2_000;
  private static final long LOAD_WINDOW_NS = TimeUnit.SECONDS.toNanos(1);
  private static final long RECONCILE_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(50);

  /** The node that leads, as far as this one knows. */
  public record Leader(String node, int term) {}

  private final Group group;
  private final ReplicatedState machine;
  private final Latency commits;
  private final RaftTransport transport;
  private final Platform platform;
  private final JournalThreads threads;
  private final SnapshotFetcher fetcher;
  private final Elections elections;
  private final AtomicBoolean stepAsked = new AtomicBoolean();
  private Consumer<OpenReplica> reconciler = open -> {};

  private @Nullable OpenReplica open;
  private @Nullable LogRepair repair;
  private @Nullable Long timerDueNs;
  private long reconciledAtNs;

  private long busyNs;

  // Other threads read these.
  private volatile @Nullable Leader leader;
  private volatile boolean votes;
  private volatile boolean needed;
  private volatile int loadPercent;
  private volatile long loadSinceNs;

  public Replica(
      Group group,
      ReplicatedState machine,
      SnapshotTransfer snapshots,
      Latency commits,
      Consumer<Throwable> onFailure) {
    this.group = group;
    this.machine = machine;
    this.commits = commits;

    platform = group.platform();
    threads = new JournalThreads(group, this::wake, onFailure);
    fetcher = new SnapshotFetcher(group, snapshots, this::install, this::discardJournal);
    elections = new Elections(group, snapshots.startedAtNs());
    transport = new RaftTransport(group, elections, fetcher, () -> repair);
    reconciledAtNs = platform.nanoTime();
    loadSinceNs = reconciledAtNs;
  }

  /**
   * Checks its files and starts.
   *
   * @param whileLeading runs now and then for as long as it leads
   */
  public void start(Consumer<OpenReplica> whileLeading) {
    run(
        () -> {
          reconciler = whileLeading;
          group.files().check();
          open();
          group.linkSet().listen(this);
          group
              .linkSet()
              .offer(
                  Service.READ_ENTRIES,
                  request ->
                      CompletableFuture.completedFuture(LogRepair.serve(request, open, repair)));
        });
  }

  private interface Task {
    void run() throws IOException;
  }

  private void run(Task task) {
    group.linkSet().loop().execute(() -> now(task));
  }

  private static void now(Task task) {
    try {
      task.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void open() throws IOException {
    RaftLog log = group.files().openLog(threads.forNewJournal());
    if (repair == null && group.files().isDamaged()) {
      repair = new LogRepair(group);
    }
    transport.journalOpened();
    OpenReplica opened = new OpenReplica(group, log, machine, commits, transport::send);
    open = opened;
    if (opened.raft.term() == 0) {
      elections.startNewGroup();
      opened.raft.timers.expediteElection(0, 0, EXPEDITE_NEW_GROUP_MS);
    }
    wake();
  }

  private void close() throws IOException {
    OpenReplica closing = open;
    if (closing != null) {
      open = null;
      leader = null;
      // This comes first, since a leader's last entry takes its trailer from the state machine.
      closing.log.journal.endGroup();
      machine.close();
      threads.retire();
      closing.log.close();
    }
  }

  private void reopen() throws IOException {
    close();
    open();
  }

  /** Completes once its journal is synced and closed. */
  public CompletableFuture<Void> stop() {
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    run(
        () -> {
          group.linkSet().ignore(this);
          fetcher.stop();
          close();
          if (repair != null) {
            repair.close();
          }
          stopped.complete(null);
        });
    return stopped;
  }

  /** Schedules a step. Any thread may call this. */
  public void wake() {
    if (stepAsked.compareAndSet(false, true)) {
      run(
          () -> {
            stepAsked.set(false);
            step();
          });
    }
  }

  private void step() throws IOException {
    OpenReplica current = open;
    if (current == null) {
      return;
    }
    long startNs = platform.nanoTime();
    boolean quiescent = advanceClock(current);
    // A damaged replica has no timers, so it cannot even elect itself in a group of one.
    current.raft.run(repair == null && !quiescent);
    boolean goesOn = current.followRaft();
    String elected = current.raft.leader();
    leader = elected == null ? null : new Leader(Member.nameOf(elected), current.raft.term());
    transport.send(current);
    long waitNs = goesOn ? current.step() : -1;
    if (waitNs < 0 || (repair != null && repairLog(current, repair))) {
      reopen();
      return;
    }
    if (repair == null) {
      fetcher.reached(current.appliedIndex());
    }
    long nowNs = platform.nanoTime();
    if (nowNs - reconciledAtNs >= RECONCILE_INTERVAL_NS) {
      reconciledAtNs = nowNs;
      current.members().all().forEach(peer -> group.linkSet().dial(Member.nameOf(peer)));
      if (current.leads()) {
        reconciler.accept(current);
      }
    }
    updateStatus(current, startNs, nowNs);
    if (repair != null) {
      waitNs = Math.min(waitNs, LogRepair.INTERVAL_NS);
    } else if (!current.isQuiescent()) {
      waitNs = Math.min(waitNs, current.raft.timers.nanosUntilDue());
    }
    stepIn(current.raft.hasWork() ? 0 : waitNs, nowNs);
  }

  private void stepIn(long waitNs, long nowNs) {
    if (waitNs <= 0) {
      wake();
    } else if (waitNs != Long.MAX_VALUE && (timerDueNs == null || timerDueNs - nowNs > waitNs)) {
      long dueNs = nowNs + waitNs;
      timerDueNs = dueNs;
      group
          .linkSet()
          .loop()
          .schedule(
              TimeUnit.NANOSECONDS.toMillis(waitNs) + 1,
              () -> {
                if (Objects.equals(timerDueNs, dueNs)) {
                  timerDueNs = null;
                  now(this::step);
                }
              });
    }
  }

  private void updateStatus(OpenReplica current, long startNs, long nowNs) {

    GroupMembers members = current.members();
    boolean isVoter = members.voters().contains(group.self()) && !current.raft.hasEnded();

    votes =
        isVoter && repair == null && leader != null && members.index() <= current.raft.committed();
    needed = isVoter && members.voters().size() > 1;
    busyNs += nowNs - startNs;
    if (nowNs - loadSinceNs > LOAD_WINDOW_NS) {
      loadPercent = (int) (100 * busyNs / (nowNs - loadSinceNs));
      busyNs = 0;
      loadSinceNs = nowNs;
    }
  }

  /** Returns true if the group is quiescent, so that no time has passed for Raft. */
  private boolean advanceClock(OpenReplica current) {
    if (current.isQuiescent()) {
      current.raft.timers.skipElapsedTime();
      return true;
    }
    Leader known = leader;
    boolean peersRun = known != null && group.network().hearsFrom(known.node);
    if (current.shipper != null) {
      int running = 1;
      for (String voter : current.members().voters()) {
        running += group.network().hearsFrom(Member.nameOf(voter)) ? 1 : 0;
      }
      peersRun = running >= current.members().majority();
    }
    current.raft.timers.advance(peersRun);
    if (current.raft.leader() != null && !elections.isLeaderDead(current.raft.leader())) {
      current.raft.timers.stopExpediting();
    }
    return false;
  }

  @Override
  public void received(NodeLink link, NodeLink.Topic topic, ByteBuf frame) {
    OpenReplica current = open;
    if (topic == NodeLink.Topic.RAFT && current != null && !current.raft.hasEnded()) {
      advanceClock(current);
      now(
          () -> {
            transport.receive(current, link, frame);
            step();
          });
    }
  }

  @Override
  public void silent(String node) {
    wake();
  }

  @Override
  public void opened(NodeLink link) {
    if (open != null && open.shipper != null && link.isOutbound()) {
      open.shipper.linkOpened(link.peer().peerId());
    }
    wake();
  }

  @Override
  public void closed(NodeLink link) {
    if (open != null && open.shipper != null && link.isOutbound()) {
      open.shipper.linkClosed(link.peer().peerId());
    }
    refused(link.peer().name());
    wake();
  }

  /** Hastens an election if the leader's port refuses and its link has closed. */
  @Override
  public void refused(String node) {
    // A leader has last heard from its predecessor, whose death is no reason to step down.
    if (open != null && open.shipper == null && elections.leaderHasDied(node)) {
      List<String> others =
          open.members().voters().stream()
              .filter(voter -> !Member.nameOf(voter).equals(node))
              .toList();
      open.raft.timers.expediteElection(
          elections.promiseLeftNs(),
          Math.max(0, others.indexOf(group.self())),
          EXPEDITE_AFTER_DEATH_MS);
      wake();
    }
  }

  /** Continues the repair of a damaged log. Returns whether the journal must be reopened. */
  private boolean repairLog(OpenReplica current, LogRepair logRepair) throws IOException {
    boolean leaderless = !elections.hasHeardLately();
    if (leaderless && logRepair.lacksCheckpoint()) {
      fetcher.start(null, current.members(), current.appliedIndex() + 1, false);
    }
    boolean rewritten =
        leaderless && logRepair.tryRebuild(current.log, current.applier.seen(), current.members());
    if (rewritten) {
      current.log.journal.syncNow();
    }
    if (current.log.last().reaches(logRepair.formerEnd())) {
      logRepair.close();
      repair = null;
      group.files().markRepaired();
    }
    return rewritten;
  }

  /**
   * Installs a snapshot, unless the log has reached its end meanwhile and would lose what follows.
   */
  private void install(EntryId end) {
    now(
        () -> {
          if (open != null && open.applier.seen() < end.index() && !open.log.has(end)) {
            close();
            group.files().installCopy();
            open();
          }
        });
  }

  /**
   * Deletes the journal to make room for a snapshot. The replica counts as damaged until that is
   * installed.
   */
  private void discardJournal() {
    now(
        () -> {
          if (open != null) {
            EntryId end = open.log.last();
            close();
            if (repair != null) {
              end = end.reaches(repair.formerEnd()) ? end : repair.formerEnd();
              repair.close();
              repair = null;
            }
            group.files().discardJournal(end);
            open();
          }
        });
  }

  public @Nullable Leader leader() {
    return leader;
  }

  public boolean isLeader() {
    Leader known = leader;
    return known != null && known.node.equals(Member.nameOf(group.self()));
  }

  /** Returns whether this copy counts towards the group's majority. */
  public boolean votes() {
    return votes;
  }

  /** Returns whether other nodes count on this one for the group's majority. */
  public boolean isNeeded() {
    return needed;
  }

  /** Returns the share of the last second that the replica spent working. */
  public int loadPercent() {
    // A group that has gone idle takes no steps, which would measure it again.
    return platform.nanoTime() - loadSinceNs > 2 * LOAD_WINDOW_NS ? 0 : loadPercent;
  }
}
