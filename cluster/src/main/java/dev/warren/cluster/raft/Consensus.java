package dev.warren.cluster.raft;

import dev.warren.broker.shard.ReplicaLog;
import dev.warren.cluster.net.Network;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.common.base.Throwables;
import org.apache.ratis.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** This node's Ratis server, and the groups that it takes part in. */
public final class Consensus implements Closeable {
  /**
   * Also the most that goes to a follower at once. Smaller batches cost more in syncs than they
   * gain.
   */
  static final int LARGEST_ENTRY_BYTES = ReplicaLog.PART_BYTES + (16 << 10);

  /** A follower that was heard from this recently keeps the log that it still needs. */
  private static final long AWAITED_MS = 15_000;

  private static final long AWAITED_FOR_ERASURE_MS = 3_000;

  final GroupFiles files;
  final Executor workers;
  final Transfers transfers;

  private final RaftServer server;
  private final Consumer<Throwable> onFailure;
  private final Map<RaftGroupId, Group> groups = new ConcurrentHashMap<>();
  private final Map<Group, Long> purgeable = new ConcurrentHashMap<>();
  private volatile boolean closing;
  private volatile boolean leaving;

  public Consensus(
      String peerId,
      GroupFiles files,
      Network network,
      Executor workers,
      Consumer<Throwable> onFailure)
      throws IOException {
    this.files = files;
    this.workers = workers;
    this.onFailure = onFailure;
    this.transfers = new Transfers(network, files, workers);
    Parameters parameters = new Parameters();
    parameters.put(
        Transport.FACTORY, new PeerCalls.Factory(network, workers, this::open), RpcFactory.class);
    // Ratis would start the groups that it finds, without their first voters. So it is shown the
    // real directory only once it has looked.
    RaftProperties settings = RatisSettings.of(files.raft().resolve("none"));
    this.server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(peerId))
            .setProperties(settings)
            .setParameters(parameters)
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setStateMachineRegistry(id -> Objects.requireNonNull(groups.get(id)))
            .build();
    RaftServerConfigKeys.setStorageDir(settings, List.of(files.raft().toFile()));
    server.start();
    network.addListener(new Elections(this, network));
  }

  RaftServer server() {
    return server;
  }

  public Collection<Group> groups() {
    return groups.values();
  }

  /** A group neither votes nor asks for votes until the loss of its files would be noticed. */
  private @Nullable Group open(RaftGroupId id) {
    Group group = groups.get(id);
    return group != null && group.division() != null ? group : null;
  }

  /**
   * Starts a group, from its files if it has run here before.
   *
   * @param founders its first voters, as peer ids. A node that is not among them waits to be added.
   */
  public void start(Group group, List<String> founders) throws IOException {
    RaftGroupId id = Group.idOf(group.name());
    groups.put(id, group);
    boolean isNew = !files.hasLog(group.name());
    List<RaftPeer> voters =
        founders.contains(server.getId().toString()) ? peers(founders) : List.of();
    try {
      add(RaftGroup.valueOf(id, voters), isNew);
    } catch (IOException wrapped) {
      throw new IOException(
          "cannot start group " + group.name() + ": " + Throwables.getRootCause(wrapped), wrapped);
    }
    if (isNew) {
      files.created(group.name(), founders);
    }
    group.attach(server.getDivision(id));
  }

  private void add(RaftGroup group, boolean isNew) throws IOException {
    RaftClientReply reply =
        server.groupManagement(
            GroupManagementRequest.newAdd(ClientId.randomId(), server.getId(), 0, group, isNew));
    if (!reply.isSuccess()) {
      throw reply.getException();
    }
  }

  static List<RaftPeer> peers(List<String> peerIds) {
    return peerIds.stream().map(id -> RaftPeer.newBuilder().setId(id).build()).toList();
  }

  /**
   * Drops the log that checkpoints had covered at the last call. Calls some seconds apart thus
   * leave enough for a node that was briefly away, whoever leads when it returns.
   */
  public void purgeLogs() throws IOException {
    for (Group group : groups.values()) {
      RaftServer.Division division = group.division();
      SnapshotInfo checkpoint = group.getLatestSnapshot();
      Long covered = checkpoint == null ? null : purgeable.put(group, checkpoint.getIndex());
      if (division != null && !division.getInfo().isAlive()) {
        // After some failures of its own, Ratis closes a group and tells nobody.
        groupStopped(group.name());
      } else if (division != null && covered != null) {
        purgeAside(group, division.getRaftLog(), purgeableUpTo(group, covered, AWAITED_MS));
      }
    }
    transfers.unpinAbandoned();
  }

  /**
   * Ratis deletes files on the thread that syncs the log, and freeing a file's blocks takes as long
   * as several syncs. They are freed only when the file is last closed, so that is done elsewhere.
   */
  private void purgeAside(Group group, RaftLog log, long upTo) throws IOException {
    List<FileChannel> held = files.openLogUpTo(group.name(), upTo);
    var unused =
        log.purge(upTo)
            .copy()
            .orTimeout(AWAITED_MS, TimeUnit.MILLISECONDS)
            .whenCompleteAsync(
                (purged, failure) -> held.forEach(file -> IOUtils.cleanup(null, file)), workers);
  }

  /** Returns whether no file on this node has that entry or an earlier one any more. */
  boolean purgeAtOnce(Group group, long index) throws IOException {
    RaftServer.Division division = group.division();
    SnapshotInfo checkpoint = group.getLatestSnapshot();
    if (division != null && checkpoint != null) {
      division
          .getRaftLog()
          .purge(purgeableUpTo(group, checkpoint.getIndex(), AWAITED_FOR_ERASURE_MS))
          .join();
    }
    return files.firstInLog(group.name()) > index && !transfers.isOffering(group.name());
  }

  private static long purgeableUpTo(Group group, long covered, long awaitedMs) {
    long upTo = covered - 1;
    for (Appender appender : group.appenders) {
      if (appender.getFollower().getLastRpcResponseTime().elapsedTimeMs() < awaitedMs) {
        upTo = Math.min(upTo, appender.firstNeeded - 2);
      }
    }
    return upTo;
  }

  void fail(Throwable failure) {
    if (!closing) {
      onFailure.accept(failure);
    }
  }

  /** Expects the groups to drop this node, and returns whether all have. */
  public boolean leave() {
    leaving = true;
    return groups.values().stream().noneMatch(Group::isNeeded);
  }

  void groupStopped(String group) {
    if (!leaving) {
      fail(
          new IOException("group " + group + " has stopped: this node was removed, or has failed"));
    }
  }

  @Override
  public void close() throws IOException {
    closing = true;
    server.close();
  }
}
