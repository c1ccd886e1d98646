package dev.warren.cluster.raft;

import dev.warren.broker.shard.ReplicaLog;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up. */
final class RatisSettings {
  private RatisSettings() {}

  static RaftProperties of(Path directory) {
    RaftProperties settings = new RaftProperties();
    RaftConfigKeys.Rpc.setType(settings, new Transport());
    RaftServerConfigKeys.setStorageDir(settings, List.of(directory.toFile()));

    // Shorter timeouts depose leaders on busy cores. Elections sees to a leader that has died.
    Rpc.setTimeoutMin(settings, millis(800));
    Rpc.setTimeoutMax(settings, millis(1_300));
    Rpc.setFirstElectionTimeoutMin(settings, millis(400));
    Rpc.setFirstElectionTimeoutMax(settings, millis(900));
    // A leader that has lost its majority, or a node that was paused, may stand again soon.
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(settings, millis(2_000));
    RaftServerConfigKeys.setCloseThreshold(settings, TimeDuration.valueOf(365, TimeUnit.DAYS));
    RaftServerConfigKeys.setStagingCatchupGap(settings, 64);
    RaftServerConfigKeys.setStagingTimeout(settings, millis(15_000));

    // Commit marks would double the syncs, and entries carry their own numbers against repeats.
    Log.setLogMetadataEnabled(settings, false);
    RaftServerConfigKeys.RetryCache.setExpiryTime(settings, millis(1_000));

    Log.Appender.setBufferByteLimit(settings, SizeInBytes.valueOf(Consensus.LARGEST_ENTRY_BYTES));
    Log.setWriteBufferSize(settings, SizeInBytes.valueOf(Consensus.LARGEST_ENTRY_BYTES + 1024));
    Log.Appender.setInstallSnapshotEnabled(settings, false);
    // PeerCalls lines a leader's batches up. On two cores, Ratis would start a thread for each.
    Log.setAppendEntriesComposeEnabled(settings, false);
    Log.setSegmentSizeMax(settings, SizeInBytes.valueOf(ReplicaLog.FILE_BYTES));
    // Zeros that are synced before they are overwritten double the work of the disk.
    Log.setPreallocatedSize(settings, SizeInBytes.valueOf("64KB"));
    Log.setSegmentCacheNumMax(settings, 1);
    Log.setSegmentCacheSizeMax(settings, SizeInBytes.valueOf("24MB"));
    Log.setPurgeGap(settings, 1);

    // A replica bounds what it proposes. Ratis must not refuse part of one large group.
    RaftServerConfigKeys.Write.setElementLimit(settings, 1 << 20);
    RaftServerConfigKeys.Write.setByteLimit(settings, SizeInBytes.valueOf("1GB"));
    RaftServerConfigKeys.Snapshot.setTriggerWhenStopEnabled(settings, false);
    return settings;
  }

  private static TimeDuration millis(long duration) {
    return TimeDuration.valueOf(duration, TimeUnit.MILLISECONDS);
  }
}
