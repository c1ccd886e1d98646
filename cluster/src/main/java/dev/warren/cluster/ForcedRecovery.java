package dev.warren.cluster;

import dev.warren.broker.node.SingleNode;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.MasterKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;

/**
 * Turns a stopped member's data into a cluster of one, after the majority is lost for good. Its
 * former peers can join only with empty data directories.
 */
public final class ForcedRecovery {
  private ForcedRecovery() {}

  /** Returns the node's name. If this is cut short, it can be run again. */
  public static String run(Path data, MasterKeys keys) throws IOException {
    if (!Files.exists(data.resolve(SingleNode.CLUSTER_DIRECTORY))) {
      throw new IOException(data + " does not belong to a member of a cluster");
    }
    try (DataDirectory directory = DataDirectory.open(data, keys)) {
      NodeIdentity identity = Objects.requireNonNull(NodeIdentity.read(data, directory));
      NodeIdentity.Stored stored = identity.stored();
      ClusterOrigin was = Objects.requireNonNull(stored.origin());
      // Change the cluster's id first, so that former peers never see the votes that are forged
      // below.
      identity.setAlone(
          new ClusterOrigin(UUID.randomUUID().toString(), was.founders(), was.seeder()), true);
      for (GroupFiles.Definition group : stored.groups()) {
        identity
            .filesOf(group)
            .keepAlone(
                identity.peerId(), Replicas.segmentBytes(group.name(), ShardSizes.REPLICATED));
      }
      return stored.name();
    } catch (DamagedJournalException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
