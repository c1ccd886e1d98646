package dev.warren.cluster.raft;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/** The requests that this node makes of one of its own groups. */
public final class Leadership {
  private static final long TRANSFER_TIMEOUT_MS = 2_000;
  private static final long RESPONSIVE_MS = 1_000;
  private static final long CAUGHT_UP_ENTRIES = 64;

  private interface Step {
    CompletableFuture<RaftClientReply> start() throws IOException;
  }

  private final Consensus consensus;
  private final ClientId client = ClientId.randomId();
  private final AtomicLong lastCall = new AtomicLong();
  private final AtomicBoolean reconfiguring = new AtomicBoolean();
  private final AtomicBoolean transferring = new AtomicBoolean();

  Leadership(Consensus consensus) {
    this.consensus = consensus;
  }

  /** Straight to the division, which keeps one thread's entries in order and saves a hop. */
  CompletableFuture<Void> submit(RaftServer.@Nullable Division division, byte[] entry) {
    if (division == null) {
      return CompletableFuture.failedFuture(new IOException("the group has not started"));
    }
    RaftClientRequest request =
        RaftClientRequest.newBuilder()
            .setClientId(client)
            .setServerId(division.getId())
            .setGroupId(division.getMemberId().getGroupId())
            .setCallId(lastCall.incrementAndGet())
            .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(entry)))
            .setType(RaftClientRequest.writeRequestType())
            .build();
    return run(() -> ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request));
  }

  private static CompletableFuture<Void> run(Step step) {
    try {
      return step.start()
          .thenCompose(
              reply ->
                  reply.isSuccess()
                      ? CompletableFuture.completedFuture(null)
                      : CompletableFuture.failedFuture(new IOException(reply.getException())));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** One at a time. A failure needs no answer: the caller looks again, and asks again. */
  private static void runAlone(AtomicBoolean busy, Step step) {
    if (busy.compareAndSet(false, true)) {
      var unused = run(step).whenComplete((done, failure) -> busy.set(false));
    }
  }

  /** What a leader can do. Peers are named by their peer ids. */
  public final class Powers {
    private final RaftServer.Division division;
    private final Collection<Appender> appenders;

    Powers(RaftServer.Division division, Collection<Appender> appenders) {
      this.division = division;
      this.appenders = appenders;
    }

    public long term() {
      return division.getInfo().getCurrentTerm();
    }

    public Set<String> voters() {
      return division.getRaftConf().getCurrentPeers().stream()
          .map(peer -> peer.getId().toString())
          .collect(Collectors.toSet());
    }

    /** Ratis lets a new peer catch up, without a vote, before it changes the voters. */
    public void changeVoters(Collection<String> peerIds) {
      runAlone(
          reconfiguring,
          () ->
              consensus
                  .server()
                  .setConfigurationAsync(
                      new SetConfigurationRequest(
                          client,
                          division.getId(),
                          division.getMemberId().getGroupId(),
                          lastCall.incrementAndGet(),
                          Consensus.peers(List.copyOf(peerIds)))));
    }

    public boolean isCaughtUp(String peerId) {
      return hearsFromVoter(peerId) && lagOf(peerId) <= CAUGHT_UP_ENTRIES;
    }

    public boolean hearsFromVoter(String peerId) {
      return voters().contains(peerId)
          && follower(peerId)
              .anyMatch(
                  follower ->
                      follower.getMatchIndex() >= 0
                          && follower.getLastRpcResponseTime().elapsedTimeMs() < RESPONSIVE_MS);
    }

    /** How many committed entries a peer is not known to have. */
    public long lagOf(String peerId) {
      long matched = follower(peerId).mapToLong(FollowerInfo::getMatchIndex).max().orElse(-1);
      return Math.max(0, division.getRaftLog().getLastCommittedIndex() - matched);
    }

    private Stream<FollowerInfo> follower(String peerId) {
      return appenders.stream()
          .map(Appender::getFollower)
          .filter(follower -> follower.getId().toString().equals(peerId));
    }

    /** Hands over to this peer or, given none, to whoever is elected. */
    public void handOver(@Nullable String peerId) {
      runAlone(
          transferring,
          () ->
              consensus
                  .server()
                  .transferLeadershipAsync(
                      new TransferLeadershipRequest(
                          client,
                          division.getId(),
                          division.getMemberId().getGroupId(),
                          lastCall.incrementAndGet(),
                          peerId == null ? null : RaftPeerId.valueOf(peerId),
                          TRANSFER_TIMEOUT_MS)));
    }
  }
}
