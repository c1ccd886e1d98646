package dev.warren.cluster.upgrade;

import dev.warren.cluster.raft.EntryId;
import dev.warren.cluster.raft.EntryTrailer;
import dev.warren.cluster.raft.GroupMembers;
import dev.warren.codec.record.RecordCodec;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.stream.Stream;

/**
 * Converts the entries of a format version 1 log to the present form. A checkpoint lies between two
 * groups of commands, so nodes that start from different checkpoints still give an index the same
 * meaning.
 */
final class EntryConverter {
  // An old entry ends a group of commands, a record (1), or nothing if its record continues.
  private static final byte GROUP = 0;
  private static final byte NOTHING = 2;

  private final boolean ofTopology;
  private final ByteBuf partialRecord = Unpooled.buffer();
  private EntryId last;
  private List<String> voters;
  private long committed;
  private long lastChange;
  private long topologyIndex;
  private long nextNumber;
  private int nextPart;
  private boolean withinGroup;

  EntryConverter(boolean ofTopology, OldCheckpoint checkpoint, List<String> voters) {
    this.ofTopology = ofTopology;
    this.voters = voters;
    last = checkpoint.applied();
    committed = last.index();
    lastChange = committed;
    nextNumber = checkpoint.nextNumber();
    topologyIndex = checkpoint.topologyIndex();
  }

  EntryId last() {
    return last;
  }

  ByteBuf convert(RatisLog.Entry entry) {
    EntryId id = entry.id();
    boolean beginsTerm = id.term() != last.term();
    if (beginsTerm) {
      partialRecord.clear();
      nextNumber = 0;
      nextPart = 0;
      withinGroup = false;
    }
    ByteBuf out = Unpooled.buffer();
    ByteBuf data = entry.data();
    RatisLog.Voters named = entry.voters();
    EntryTrailer.Kind kind;
    // Each leader began its term by repeating the voters, which is no change.
    if (named != null && !(beginsTerm && named.union().equals(voters))) {
      kind = EntryTrailer.Kind.MEMBERS;
      RecordCodec.write(out, changeTo(named.union(), id.index()));
    } else {
      boolean counts = data != null && (ofTopology ? part(data, out) : commands(data, id, out));
      kind = counts || withinGroup ? EntryTrailer.Kind.COMMANDS : EntryTrailer.Kind.EMPTY;
    }
    boolean continues = withinGroup && kind == EntryTrailer.Kind.COMMANDS;
    boolean storesMessages = !ofTopology && kind == EntryTrailer.Kind.COMMANDS;
    new EntryTrailer(
            id.index(),
            id.term(),
            last.term(),
            committed,
            topologyIndex,
            kind,
            continues,
            storesMessages)
        .write(out);
    last = id;
    return out;
  }

  /** A change of the voters was only ever made once the one before it was committed. */
  private GroupMembers.Change changeTo(List<String> next, long index) {
    List<String> before = voters;
    String peer =
        Stream.of(without(before, next), without(next, before), next)
            .flatMap(List::stream)
            .findFirst()
            .orElseThrow();
    committed = lastChange;
    lastChange = index;
    voters = next;
    return new GroupMembers.Change(next, next, peer, !next.contains(peer));
  }

  private static List<String> without(List<String> peers, List<String> others) {
    return peers.stream().filter(peer -> !others.contains(peer)).toList();
  }

  /**
   * Reads {@code term, number, topology index, what it ends, commands}, which counts only if it
   * directly follows its leader's last. An entry now holds whole commands, so a record that was
   * split goes into the entry of its last piece.
   */
  private boolean commands(ByteBuf in, EntryId id, ByteBuf out) {
    if (in.readLong() != id.term() || in.readLong() != nextNumber) {
      return false;
    }
    nextNumber++;
    topologyIndex = Math.max(topologyIndex, in.readLong() + RatisLog.INDEX_SHIFT);
    byte ends = in.readByte();
    withinGroup = ends != GROUP;
    partialRecord.writeBytes(in);
    if (ends != NOTHING) {
      out.writeBytes(partialRecord);
      partialRecord.clear();
    }
    return true;
  }

  /**
   * Reads {@code part, last, bytes}. An empty part drops those of a proposal that was broken off.
   */
  private boolean part(ByteBuf in, ByteBuf out) {
    int part = in.readInt();
    boolean isLast = in.readBoolean();
    if (part != nextPart && withinGroup) {
      out.writeInt(0).writeBoolean(false);
    }
    boolean counts = part == nextPart || part == 0;
    if (counts) {
      out.writeInt(in.readableBytes()).writeBoolean(isLast).writeBytes(in);
    }
    withinGroup = counts && !isLast;
    nextPart = withinGroup ? part + 1 : 0;
    return out.isReadable();
  }
}
