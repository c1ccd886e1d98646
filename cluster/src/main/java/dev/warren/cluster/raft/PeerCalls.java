package dev.warren.cluster.raft;

import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Link;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Service;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto.NotificationProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;

/** Raft's calls between servers, as calls on the network. */
final class PeerCalls implements RaftServerRpc {
  static final long TIMEOUT_MS = 10_000;

  record Factory(Network network, Executor workers, Function<RaftGroupId, @Nullable Group> open)
      implements ServerFactory {
    @Override
    public RpcType getRpcType() {
      return new Transport();
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
      return new PeerCalls(this, server);
    }

    @Override
    public LogAppender newLogAppender(
        RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
      return new Appender(division, leader, follower);
    }
  }

  private interface Handler<R> {
    MessageLite handle(R request) throws IOException;
  }

  private final Network network;
  private final Executor workers;
  private final Function<RaftGroupId, @Nullable Group> open;
  private final RaftServer server;

  private PeerCalls(Factory factory, RaftServer server) {
    this.network = factory.network;
    this.workers = factory.workers;
    this.open = factory.open;
    this.server = server;
  }

  @Override
  public void start() {
    network.offer(Service.APPEND_ENTRIES, this::takeEntries);
    offer(
        Service.REQUEST_VOTE,
        RequestVoteRequestProto.parser(),
        RequestVoteRequestProto::getServerRequest,
        server::requestVote);
    offer(
        Service.INSTALL_SNAPSHOT,
        InstallSnapshotRequestProto.parser(),
        InstallSnapshotRequestProto::getServerRequest,
        this::takeSnapshotNotice);
    offer(
        Service.START_ELECTION,
        StartLeaderElectionRequestProto.parser(),
        StartLeaderElectionRequestProto::getServerRequest,
        server::startLeaderElection);
  }

  private CompletableFuture<byte[]> takeEntries(byte[] bytes) {
    try {
      var request = AppendEntriesRequestProto.parseFrom(Bytes.lend(bytes));
      Group group = checkOpen(request.getServerRequest());
      return group
          .appends
          .take(
              Objects.requireNonNull(group.division()).getRaftLog(),
              request.getEntriesList(),
              () -> {
                finishInstalling(request);
                return server.appendEntriesAsync(request);
              })
          .thenApply(MessageLite::toByteArray);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private <R> void offer(
      Service service,
      Parser<R> parser,
      Function<R, RaftRpcRequestProto> header,
      Handler<R> handler) {
    network.offer(
        service,
        bytes ->
            Calls.on(
                workers,
                () -> {
                  R request = parser.parseFrom(bytes);
                  checkOpen(header.apply(request));
                  return handler.handle(request).toByteArray();
                }));
  }

  private Group checkOpen(RaftRpcRequestProto header) throws IOException {
    Group group = open.apply(ProtoUtils.toRaftGroupId(header.getRaftGroupId()));
    if (group == null) {
      throw new IOException("that group has not started on " + server.getId());
    }
    return group;
  }

  /**
   * Once Ratis has asked for a snapshot, it takes no entries until a leader's next notice finds
   * that installed. A new leader whose log reaches further back sends none, so one is made up.
   */
  private void finishInstalling(AppendEntriesRequestProto request) throws IOException {
    TermIndex installing = checkOpen(request.getServerRequest()).installing();
    if (installing != null) {
      server.installSnapshot(
          InstallSnapshotRequestProto.newBuilder()
              .setServerRequest(request.getServerRequest())
              .setLeaderTerm(request.getLeaderTerm())
              .setNotification(notice(installing))
              .build());
    }
  }

  /** Ratis rejects the notices of a new leader whose log begins earlier than the last one's. */
  private InstallSnapshotReplyProto takeSnapshotNotice(InstallSnapshotRequestProto request)
      throws IOException {
    TermIndex installing = checkOpen(request.getServerRequest()).installing();
    return server.installSnapshot(
        installing == null
            ? request
            : request.toBuilder().setNotification(notice(installing)).build());
  }

  private static NotificationProto notice(TermIndex firstInLog) {
    return NotificationProto.newBuilder().setFirstAvailableTermIndex(firstInLog.toProto()).build();
  }

  private byte[] call(Service service, RaftRpcRequestProto header, MessageLite request)
      throws IOException {
    return Calls.await(startCall(service, header, request), TIMEOUT_MS);
  }

  /** A node that has lost its data must never answer for the one that it was. */
  private CompletableFuture<byte[]> startCall(
      Service service, RaftRpcRequestProto header, MessageLite request) throws IOException {
    checkOpen(header);
    String peerId = header.getReplyId().toStringUtf8();
    Link link = network.to(Member.nameOf(peerId), Lane.CONSENSUS);
    if (link == null || !link.peer().peerId().equals(peerId)) {
      throw new IOException(peerId + " cannot be reached");
    }
    return link.call(service, request.getSerializedSize(), out -> write(request, out));
  }

  private static void write(MessageLite message, ByteBuf out) {
    int size = message.getSerializedSize();
    try {
      CodedOutputStream coded =
          CodedOutputStream.newInstance(out.nioBuffer(out.writerIndex(), size));
      message.writeTo(coded);
      coded.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.writerIndex(out.writerIndex() + size);
  }

  /** Completes with an {@link AppendEntriesReplyProto}. */
  CompletableFuture<byte[]> startAppending(AppendEntriesRequestProto request) throws IOException {
    return startCall(Service.APPEND_ENTRIES, request.getServerRequest(), request);
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
      throws IOException {
    return AppendEntriesReplyProto.parseFrom(Calls.await(startAppending(request), TIMEOUT_MS));
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    return RequestVoteReplyProto.parseFrom(
        call(Service.REQUEST_VOTE, request.getServerRequest(), request));
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    return InstallSnapshotReplyProto.parseFrom(
        call(Service.INSTALL_SNAPSHOT, request.getServerRequest(), request));
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    return StartLeaderElectionReplyProto.parseFrom(
        call(Service.START_ELECTION, request.getServerRequest(), request));
  }

  @Override
  public RpcType getRpcType() {
    return new Transport();
  }

  // Addresses and connections are the network's business.

  @Override
  public InetSocketAddress getInetSocketAddress() {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  }

  @Override
  public void addRaftPeers(Collection<RaftPeer> peers) {}

  @Override
  public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

  @Override
  public void close() {}
}
