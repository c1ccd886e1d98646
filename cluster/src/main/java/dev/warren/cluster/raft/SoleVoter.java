package dev.warren.cluster.raft;

import dev.warren.broker.shard.LogPlace;
import dev.warren.storage.PrivateFiles;
import dev.warren.storage.Snapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.zip.CRC32C;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.RaftPeer;

/**
 * Ends a stopped group's log with an entry that makes one peer its only voter. Ratis has no way to
 * do that without a majority.
 */
public final class SoleVoter {
  private SoleVoter() {}

  public static void impose(GroupFiles files, String group, String peerId) throws IOException {
    Path log = files.log(group);
    long lastIndex = LogPlace.atEndOf(Snapshots.state(files.journal(group))).index();
    List<LogCheck.Segment> segments = LogCheck.recover(log, files.disk());
    boolean allInCheckpoint = true;
    for (LogCheck.Segment segment : segments) {
      allInCheckpoint &= segment.lastIndex() <= lastIndex;
    }
    for (LogCheck.Segment segment : segments) {
      if (allInCheckpoint || segment.entries() == 0) {
        Files.delete(segment.file());
      } else {
        lastIndex = Math.max(lastIndex, segment.lastIndex());
        Files.move(
            segment.file(), log.resolve("log_" + segment.firstIndex() + "-" + segment.lastIndex()));
      }
    }
    var voters =
        RaftConfigurationProto.newBuilder()
            .addPeers(RaftPeer.newBuilder().setId(peerId).build().getRaftPeerProto());
    LogEntryProto entry =
        LogEntryProto.newBuilder()
            .setTerm(currentTerm(log))
            .setIndex(lastIndex + 1)
            .setConfigurationEntry(voters)
            .build();
    Path file = log.resolve(LogCheck.OPEN_PREFIX + entry.getIndex());
    try (FileChannel channel = PrivateFiles.create(file)) {
      channel.write(ByteBuffer.wrap(segmentOf(entry)));
      files.disk().force(file, channel);
    }
    files.disk().forceDirectory(log);
  }

  private static long currentTerm(Path log) throws IOException {
    Properties votes = new Properties();
    try (InputStream in = Files.newInputStream(log.resolve(LogCheck.VOTES))) {
      votes.load(in);
    }
    return Long.parseLong(votes.getProperty("term"));
  }

  private static byte[] segmentOf(LogEntryProto entry) throws IOException {
    ByteArrayOutputStream framed = new ByteArrayOutputStream();
    entry.writeDelimitedTo(framed);
    CRC32C crc = new CRC32C();
    crc.update(framed.toByteArray());
    return ByteBuffer.allocate(LogCheck.HEADER.length() + framed.size() + Integer.BYTES)
        .put(LogCheck.HEADER.getBytes(StandardCharsets.US_ASCII))
        .put(framed.toByteArray())
        .putInt((int) crc.getValue())
        .array();
  }
}
