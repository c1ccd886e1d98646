package dev.warren.cluster.upgrade;

import dev.warren.cluster.raft.AppliedPosition;
import dev.warren.cluster.raft.EntryId;
import dev.warren.storage.DamagedJournalException;
import dev.warren.storage.Encryption;
import dev.warren.storage.JournalCopy;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * A Raft group's checkpoint in format version 1, with its indexes converted to today's numbering.
 *
 * @param segments the size up to which it covers each segment, by the name of its directory
 * @param nextNumber what the next entry of the same term must be numbered
 */
record OldCheckpoint(
    Map<String, Integer> segments,
    ByteBuf stateMachinePart,
    EntryId applied,
    long nextNumber,
    long topologyIndex) {
  static final String FILE = "checkpoint";

  /** The state ends with term, index, next number, topology index and the last erasure. */
  private static final int POSITION_BYTES = 5 * Long.BYTES;

  /** Magic, version, length, checksum, stamp and sequence come before the list of segments. */
  private static final int SEGMENTS_AT = 28;

  static OldCheckpoint read(Path directory, Encryption encryption) throws IOException {
    Path file = directory.resolve(FILE);
    if (!Files.exists(file)) {
      throw new DamagedJournalException(file, 0, "it is missing");
    }
    ByteBuf state = Snapshots.state(directory, encryption);
    ByteBuf in =
        Unpooled.wrappedBuffer(JournalCopy.manifestOf(directory, encryption))
            .skipBytes(SEGMENTS_AT);
    Map<String, Integer> segments = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      String name = String.format(Locale.ROOT, "%010d", in.readInt());
      segments.put(name, in.skipBytes(Long.BYTES).readInt());
      in.skipBytes(Long.BYTES);
    }
    if (!state.isReadable()) {
      return new OldCheckpoint(segments, state, AppliedPosition.INITIAL, 0, 0);
    }
    ByteBuf stateMachinePart = state.readSlice(state.readableBytes() - POSITION_BYTES);
    int term = (int) state.readLong();
    EntryId applied = new EntryId(state.readLong() + RatisLog.INDEX_SHIFT, term);
    return new OldCheckpoint(
        segments,
        stateMachinePart,
        applied,
        state.readLong(),
        state.readLong() + RatisLog.INDEX_SHIFT);
  }
}
