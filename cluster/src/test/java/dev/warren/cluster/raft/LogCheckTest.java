package dev.warren.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.broker.shard.ReplicaLog;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Disk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ratis's own writer leaves each file as a kill would, and its own reader must then take it. */
class LogCheckTest {
  private static final RaftProperties SETTINGS = RatisSettings.of(Path.of("unused"));
  private static final int LARGE = ReplicaLog.PART_BYTES;

  @TempDir Path running;
  @TempDir Path killed;

  @BeforeEach
  void vote() throws IOException {
    Files.writeString(killed.resolve(LogCheck.VOTES), "term=1\n");
  }

  @Test
  void aLogOpensWhateverRoomRatisHadSetAsideBehindIt() throws IOException {
    for (List<Integer> sizes :
        List.of(List.of(9), List.of(LARGE), List.of(LARGE, LARGE), List.of(LARGE, LARGE, 9))) {
      assertThat(entriesAfterKill(fileWith(sizes))).as("%s", sizes).isEqualTo(sizes.size());
    }
  }

  @Test
  void aWriteThatWasCutShortCostsOnlyItsOwnEntry() throws IOException {
    byte[] whole = fileWith(List.of(LARGE, LARGE));
    for (int written : new int[] {LARGE + 4096, LARGE + LARGE / 2, 2 * LARGE}) {
      byte[] zerosBehind = whole.clone();
      Arrays.fill(zerosBehind, written, whole.length, (byte) 0);

      assertThat(entriesAfterKill(zerosBehind)).isEqualTo(1);
      assertThat(entriesAfterKill(Arrays.copyOf(whole, written))).isEqualTo(1);
    }
  }

  @Test
  void aDamagedLengthNeverPassesForAWriteThatWasCutShort() throws IOException {
    List<Integer> sizes = List.of(60, 300, 20_000, 300);
    byte[] whole = fileWith(sizes);
    var in = CodedInputStream.newInstance(whole);
    in.skipRawBytes(LogCheck.HEADER.length());
    for (int entry = 0; entry < sizes.size(); entry++) {
      int start = in.getTotalBytesRead();
      int length = in.readRawVarint32();
      for (int bit = 8 * start; bit < 8 * in.getTotalBytesRead(); bit++) {
        byte[] damaged = whole.clone();
        damaged[bit / 8] ^= (byte) (1 << bit % 8);

        assertThatThrownBy(() -> entriesAfterKill(damaged), "bit %d", bit)
            .isInstanceOf(DamagedJournalException.class);
      }
      in.skipRawBytes(length + Integer.BYTES);
    }
  }

  @Test
  void aWriteMayBeCutShortAnywhereInItsLengths() throws IOException {
    byte[] whole = fileWith(List.of(LARGE));
    for (int written = 0; written < 64; written++) {
      assertThat(entriesAfterKill(Arrays.copyOf(whole, LogCheck.HEADER.length() + written)))
          .isZero();
    }
  }

  @Test
  void theOpenSegmentIsWrittenAgainBeforeItIsTrusted() throws IOException {
    Path file = Files.write(killed.resolve(LogCheck.OPEN_PREFIX + 0), fileWith(List.of(9, LARGE)));
    List<String> calls = new ArrayList<>();
    Disk disk =
        new Disk() {
          @Override
          public void makeRoom(long bytes) {}

          @Override
          public boolean hasRoomFor(long bytes) {
            return true;
          }

          @Override
          public void rewrite(Path path, FileChannel channel, long from, long to) {
            calls.add("rewrite " + from + " to " + to);
          }

          @Override
          public void force(Path path, FileChannel channel) {
            calls.add("force");
          }
        };
    assertThat(LogCheck.recover(killed, disk).get(0).entries()).isEqualTo(2);
    assertThat(calls).containsExactly("rewrite 0 to " + Files.size(file), "force");
  }

  private byte[] fileWith(List<Integer> sizes) throws IOException {
    Path file = running.resolve("log");
    try (var log =
        new SegmentedRaftLogOutputStream(
            file.toFile(),
            false,
            Log.segmentSizeMax(SETTINGS).getSize(),
            Log.preallocatedSize(SETTINGS).getSize(),
            ByteBuffer.allocate(Log.writeBufferSize(SETTINGS).getSizeInt()))) {
      for (int index = 0; index < sizes.size(); index++) {
        var data =
            StateMachineLogEntryProto.newBuilder()
                .setLogData(ByteString.copyFromUtf8("x".repeat(sizes.get(index))));
        var entry = LogEntryProto.newBuilder().setTerm(1).setIndex(index);
        log.write(entry.setStateMachineLogEntry(data).build());
      }
      log.flush();
      return Files.readAllBytes(file);
    }
  }

  private int entriesAfterKill(byte[] left) throws IOException {
    Path file = Files.write(killed.resolve(LogCheck.OPEN_PREFIX + 0), left);
    LogCheck.recover(killed, Disk.UNWATCHED);
    return LogSegment.readSegmentFile(
        file.toFile(),
        LogSegmentPath.matchLogSegment(file).getStartEnd(),
        Log.Appender.bufferByteLimit(SETTINGS),
        Log.corruptionPolicy(SETTINGS),
        null,
        null);
  }
}
