package dev.warren.broker.node;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.LocalTopologyLog;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Directories;
import dev.warren.storage.Inspection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The runtime of a broker that is in no cluster, and commits only to its own disk. */
public final class SingleNode implements NodeRuntime {
  // These names are relative to the data directory.
  public static final String TOPOLOGY_DIRECTORY = "topology";
  public static final String SHARDS_DIRECTORY = "shards";
  public static final String CLUSTER_DIRECTORY = "cluster";

  public static final String UNFINISHED_SALVAGE = "salvage.unfinished";

  public static final String UNFINISHED_RESTORE = "restore.unfinished";

  private final LocalTopologyLog log;
  private final LocalShards shards;
  private final Nodes nodes;

  public SingleNode(NodeResources resources) throws IOException {
    Path data = resources.data();
    if (Files.exists(data.resolve(CLUSTER_DIRECTORY))) {
      throw new IOException(
          data + " belongs to a member of a cluster: start it with its cluster.nodes settings");
    }
    checkTopologyPresent(data);
    log =
        LocalTopologyLog.open(
            data.resolve(TOPOLOGY_DIRECTORY),
            resources.disk(),
            resources.topology(),
            resources.onFailure());
    log.commit(new Change.DropTransient()).join();
    shards =
        new LocalShards(
            data.resolve(SHARDS_DIRECTORY), "", resources.shards(), resources.onFailure());
    shards.checkPresent(resources.topology());
    shards.recover(resources.topology(), resources.environment(log, shards));
    log.beforeAdding(queue -> shards.ensureRunning(queue.shard()));
    nodes = new SingleMember(resources, shards);
  }

  /** Refuses a directory that a command has only begun to make. */
  public static void requireFinished(Path data) throws IOException {
    if (Files.exists(data.resolve(UNFINISHED_SALVAGE))) {
      throw new IOException(data + " is a salvage that was cut short: empty it and salvage again");
    }
    if (Files.exists(data.resolve(UNFINISHED_RESTORE))) {
      throw new IOException(data + " is a restore that was cut short: empty it and restore again");
    }
  }

  /**
   * Refuses to start without a topology, since every stored queue would pass for a deleted one and
   * be emptied.
   */
  private static void checkTopologyPresent(Path data) throws IOException {
    Path topology = data.resolve(TOPOLOGY_DIRECTORY);
    for (Path shard : Directories.list(data.resolve(SHARDS_DIRECTORY))) {
      if (!Inspection.hasFiles(topology) && Inspection.hasFiles(shard)) {
        throw new DamagedJournalException(topology, 0, "it is missing, and queues are stored");
      }
    }
  }

  @Override
  public TopologyLog topologyLog() {
    return log;
  }

  @Override
  public ShardDirectory shards() {
    return shards;
  }

  @Override
  public @Nullable String blockReason() {
    return null;
  }

  @Override
  public Nodes nodes() {
    return nodes;
  }

  @Override
  public void close() {
    shards.stop();
    log.close();
  }
}
