package dev.warren.cluster.raft;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Comparator;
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
 * Feeds one follower, a batch at a time. Ratis's own appender for custom transports can only push a
 * snapshot's bytes; this one tells the follower to fetch it.
 */
final class Appender extends LogAppenderBase {
  private static final long RETRY_MS = 50;

  private final Semaphore news = new Semaphore(0);
  private final Group group;
  private long toldCommit = RaftLog.INVALID_LOG_INDEX;
  private long lastWanted = RaftLog.INVALID_LOG_INDEX;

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
    group.followers.add(getFollower());
    try {
      while (isRunning()) {
        news.drainPermits();
        boolean commitIsNews =
            group.spreadsCommitsAtOnce() && getRaftLog().getLastCommittedIndex() > toldCommit;
        if (!shouldSendAppendEntries() && !commitIsNews) {
          news.tryAcquire(getHeartbeatWaitTimeMs(), TimeUnit.MILLISECONDS);
        } else if (!advance()) {
          TimeUnit.MILLISECONDS.sleep(RETRY_MS);
        }
        getLeaderState().checkHealth(getFollower());
      }
    } finally {
      group.followers.remove(getFollower());
    }
  }

  /** Returns false if it should wait a little before the next try. */
  private boolean advance() throws IOException {
    try {
      TermIndex firstInLog = shouldNotifyToInstallSnapshot();
      return firstInLog == null ? append() : askToFetchSnapshot(firstInLog);
    } catch (InterruptedIOException | RaftLogIOException fatal) {
      throw fatal;
    } catch (IOException unreachable) {
      return false;
    }
  }

  private boolean append() throws IOException {
    AppendEntriesRequestProto request =
        newAppendEntriesRequest(CallId.getAndIncrement(), !hasAppendEntries());
    if (request == null) {
      return false;
    }
    int count = request.getEntriesCount();
    FollowerInfo follower = getFollower();
    resetHeartbeatTrigger();
    Timestamp sent = Timestamp.currentTime();
    follower.updateLastRpcSendTime(count == 0);
    AppendEntriesReplyProto reply = getServerRpc().appendEntries(request);
    follower.updateLastRpcResponseTime();
    follower.updateLastRespondedAppendEntriesSendTime(sent);
    getLeaderState().onFollowerCommitIndex(follower, reply.getFollowerCommit());
    toldCommit = request.getLeaderCommit();

    long first = count == 0 ? RaftLog.INVALID_LOG_INDEX : request.getEntries(0).getIndex();
    switch (reply.getResult()) {
      case SUCCESS -> {
        if (count > 0) {
          follower.updateMatchIndex(first + count - 1);
          follower.increaseNextIndex(first + count);
          getLeaderState().onFollowerSuccessAppendEntries(follower);
        }
      }
      case INCONSISTENCY -> {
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
