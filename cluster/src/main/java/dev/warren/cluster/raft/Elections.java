package dev.warren.cluster.raft;

import dev.warren.broker.port.RecordCodec;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.NetworkListener;
import dev.warren.cluster.net.Service;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.util.ProtoUtils;

/**
 * Shortens a failover. Election timeouts are long, so that a busy node is not deposed; but when a
 * leader's port refuses connections, there is no need to wait for one. The survivors compare their
 * logs, and the one with the longest stands at once, alone, so the vote is not split.
 */
public final class Elections implements NetworkListener {
  private static final long TIMEOUT_MS = 300;

  public record Question(String group, String leader) {}

  public record Standing(String node, long term, long index, boolean reachesLeader) {}

  private static final Comparator<Standing> BETTER =
      Comparator.comparingLong(Standing::term)
          .thenComparingLong(Standing::index)
          .thenComparing(Standing::node);

  private final Consensus consensus;
  private final Network network;

  Elections(Consensus consensus, Network network) {
    this.consensus = consensus;
    this.network = network;
    network.offer(
        Service.STANDING,
        in ->
            Calls.on(
                consensus.workers,
                () -> RecordCodec.toBytes(standing(RecordCodec.fromBytes(in, Question.class)))));
  }

  @Override
  public void refused(String node) {
    for (Group group : consensus.groups()) {
      if (node.equals(group.leader())) {
        var unused =
            Calls.on(consensus.workers, () -> standIfBest(new Question(group.name(), node)));
      }
    }
  }

  private RaftServer.Division division(Question question) throws IOException {
    return consensus.server().getDivision(Group.idOf(question.group));
  }

  private Standing standing(Question question) throws IOException {
    RaftServer.Division division = division(question);
    TermIndex last = division.getRaftLog().getLastEntryTermIndex();
    return new Standing(
        Member.nameOf(division.getId().toString()),
        last == null ? -1 : last.getTerm(),
        last == null ? -1 : last.getIndex(),
        network.reaches(question.leader));
  }

  private boolean standIfBest(Question question) throws IOException {
    RaftServer.Division division = division(question);
    Standing own = standing(question);
    List<CompletableFuture<byte[]>> answers = new ArrayList<>();
    for (RaftPeer peer : division.getRaftConf().getCurrentPeers()) {
      String node = Member.nameOf(peer.getId().toString());
      if (network.reaches(node)) {
        answers.add(
            network.call(node, Lane.CONSENSUS, Service.STANDING, RecordCodec.toBytes(question)));
      }
    }
    for (CompletableFuture<byte[]> answer : answers) {
      Standing other = RecordCodec.fromBytes(Calls.await(answer, TIMEOUT_MS), Standing.class);
      if (other.reachesLeader || BETTER.compare(other, own) > 0) {
        return false;
      }
    }
    RaftPeerId leader = division.getInfo().getLeaderId();
    // A forced election raises the term, which would disturb the majority if this is not it.
    boolean majority = 2 * (answers.size() + 1) > division.getRaftConf().getCurrentPeers().size();
    if (!majority || leader == null || !Member.nameOf(leader.toString()).equals(question.leader)) {
      return false;
    }
    RaftRpcRequestProto.Builder header =
        RaftRpcRequestProto.newBuilder()
            .setRequestorId(leader.toByteString())
            .setReplyId(division.getId().toByteString())
            .setRaftGroupId(ProtoUtils.toRaftGroupIdProtoBuilder(Group.idOf(question.group)));
    return consensus
        .server()
        .startLeaderElection(
            StartLeaderElectionRequestProto.newBuilder()
                .setServerRequest(header)
                .setLeaderLastEntry(TermIndex.valueOf(own.term, own.index).toProto())
                .build())
        .getServerReply()
        .getSuccess();
  }
}
