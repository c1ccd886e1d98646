package dev.warren.cluster.raft;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.util.Timestamp;

/**
 * Feeds one follower. While that syncs one batch, the next is on its way. Ratis's own appender for
 * custom transports can only push a snapshot's bytes; this one tells the follower to fetch it.
 */
final class Appender extends LogAppenderBase {
  private static final long RETRY_MS = 50;

  /** More would only make the batches smaller, and each has its cost. */
  private static final int MOST_UNANSWERED = 3;

  /** A request, and the follower's next index before it. */
  private record Sent(long first, int count, Timestamp at, CompletableFuture<byte[]> reply) {}

  private final Deque<Sent> unanswered = new ArrayDeque<>();
  private final Semaphore news = new Semaphore(0);
  private final Group group;
  private long toldCommit = RaftLog.INVALID_LOG_INDEX;
  private long lastWanted = RaftLog.INVALID_LOG_INDEX;

  /** Whether the follower took the last request, and so will most likely take the next. */
  private boolean inStep;

  /** The log must keep this entry. The follower's next index runs ahead of it. */
  volatile long firstNeeded;

  Appender(RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
    super(division, leader, follower);
    this.group = (Group) division.getStateMachine();
  }

  @Override
  public void notifyLogAppender() {
    news.release();
  }

  @Override
  public void run() throws InterruptedException, IOException {
    // A new follower needs a snapshot only if the log no longer reaches back far enough.
    getFollower().setAttemptedToInstallSnapshot();
    group.appenders.add(this);
    try {
      while (isRunning()) {
        news.drainPermits();
        firstNeeded =
            unanswered.isEmpty() ? getFollower().getNextIndex() : unanswered.getFirst().first;
        if (!advance()) {
          startOver();
          TimeUnit.MILLISECONDS.sleep(RETRY_MS);
        }
        getLeaderState().checkHealth(getFollower());
      }
    } finally {
      startOver();
      group.appenders.remove(this);
    }
  }

  /** Takes one step, or waits for news. Returns false if it should pause before the next try. */
  private boolean advance() throws InterruptedException, IOException {
    Sent oldest = unanswered.peekFirst();
    try {
      if (oldest != null && oldest.reply.isDone()) {
        return take(oldest, AppendEntriesReplyProto.parseFrom(Calls.await(oldest.reply, 0)));
      } else if (oldest != null && oldest.at.elapsedTimeMs() > PeerCalls.TIMEOUT_MS) {
        return false;
      } else if (hasSomethingToSend()) {
        TermIndex firstInLog = shouldNotifyToInstallSnapshot();
        return firstInLog == null ? send() : oldest == null && askToFetchSnapshot(firstInLog);
      }
    } catch (InterruptedIOException | RaftLogIOException fatal) {
      throw fatal;
    } catch (IOException unreachable) {
      return false;
    }
    news.tryAcquire(oldest == null ? getHeartbeatWaitTimeMs() : RETRY_MS, TimeUnit.MILLISECONDS);
    return true;
  }

  private boolean hasSomethingToSend() {
    if (!unanswered.isEmpty()) {
      return inStep && unanswered.size() < MOST_UNANSWERED && hasAppendEntries();
    }
    return shouldSendAppendEntries()
        || (group.spreadsCommitsAtOnce() && getRaftLog().getLastCommittedIndex() > toldCommit);
  }

  private boolean send() throws IOException {
    FollowerInfo follower = getFollower();
    long first = follower.getNextIndex();
    AppendEntriesRequestProto request =
        newAppendEntriesRequest(CallId.getAndIncrement(), !hasAppendEntries());
    if (request == null) {
      return false;
    }
    int count = request.getEntriesCount();
    resetHeartbeatTrigger();
    follower.updateLastRpcSendTime(count == 0);
    Timestamp now = Timestamp.currentTime();
    CompletableFuture<byte[]> reply = ((PeerCalls) getServerRpc()).startAppending(request);
    unanswered.add(new Sent(first, count, now, reply));
    follower.increaseNextIndex(first + count);
    toldCommit = request.getLeaderCommit();
    var unused = reply.whenComplete((answer, failure) -> news.release());
    return true;
  }

  private boolean take(Sent sent, AppendEntriesReplyProto reply) {
    FollowerInfo follower = getFollower();
    follower.updateLastRpcResponseTime();
    follower.updateLastRespondedAppendEntriesSendTime(sent.at);
    getLeaderState().onFollowerCommitIndex(follower, reply.getFollowerCommit());
    switch (reply.getResult()) {
      case SUCCESS -> {
        unanswered.removeFirst();
        inStep = true;
        if (sent.count > 0) {
          follower.updateMatchIndex(sent.first + sent.count - 1);
          getLeaderState().onFollowerSuccessAppendEntries(follower);
        }
      }
      case INCONSISTENCY -> {
        startOver();
        long first = sent.count == 0 ? RaftLog.INVALID_LOG_INDEX : sent.first;
        follower.setNextIndex(getNextIndexForInconsistency(first, reply.getNextIndex()));
        if (reply.getNextIndex() == lastWanted) {
          // It is still copying an earlier leader's snapshot.
          return false;
        }
        lastWanted = reply.getNextIndex();
      }
      default -> {
        onFollowerTerm(reply.getTerm());
        return false;
      }
    }
    getLeaderState().onAppendEntriesReply(this, reply);
    return true;
  }

  /** Gives up what is unanswered, so that it is sent again. */
  private void startOver() {
    if (!unanswered.isEmpty()) {
      getFollower().setNextIndex(unanswered.getFirst().first);
      unanswered.forEach(sent -> sent.reply.cancel(false));
      unanswered.clear();
      toldCommit = RaftLog.INVALID_LOG_INDEX;
    }
    inStep = false;
  }

  private boolean askToFetchSnapshot(TermIndex firstInLog) throws IOException {
    FollowerInfo follower = getFollower();
    follower.updateLastRpcSendTime(false);
    InstallSnapshotReplyProto reply =
        getServerRpc().installSnapshot(newInstallSnapshotNotificationRequest(firstInLog));
    follower.updateLastRpcResponseTime();
    switch (reply.getResult()) {
      case SNAPSHOT_INSTALLED, ALREADY_INSTALLED -> {
        follower.setSnapshotIndex(reply.getSnapshotIndex());
        getLeaderState().onFollowerCommitIndex(follower, reply.getSnapshotIndex());
        return true;
      }
      case NOT_LEADER -> onFollowerTerm(reply.getTerm());
      default -> {}
    }
    return false;
  }

  @Override
  public long getCallId() {
    return CallId.get();
  }

  @Override
  public Comparator<Long> getCallIdComparator() {
    return CallId.getComparator();
  }
}
