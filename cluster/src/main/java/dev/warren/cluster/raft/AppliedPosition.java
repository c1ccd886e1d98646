package dev.warren.cluster.raft;

import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import io.netty.buffer.ByteBuf;
import java.util.List;

/**
 * Records how far a replica has applied its Raft log. Each checkpoint ends with this record and
 * then its length.
 *
 * @param topologyIndex the newest topology that any leader so far had seen
 * @param logStart the position in this journal of the first entry that is still kept
 */
@Tag("LogPlace")
public record AppliedPosition(
    @Tag("applied") EntryId applied,
    @Tag("topologyIndex") long topologyIndex,
    @Tag("members") GroupMembers members,
    @Tag("logStart") long logStart) {
  /** Every replica starts with this entry as committed, so any two logs share an entry. */
  public static final EntryId INITIAL = new EntryId(1, 0);

  static AppliedPosition initial(List<String> founders) {
    return new AppliedPosition(
        INITIAL, 0, new GroupMembers(INITIAL.index(), founders, founders), 0);
  }

  public static AppliedPosition atEndOf(ByteBuf state) {
    return RecordCodec.read(
        state.duplicate().skipBytes(stateMachinePart(state).readableBytes()),
        AppliedPosition.class);
  }

  /** Returns the state machine's part of a checkpoint, which is empty before its first one. */
  public static ByteBuf stateMachinePart(ByteBuf state) {
    int length = state.getInt(state.writerIndex() - Integer.BYTES);
    return state.slice(state.readerIndex(), state.readableBytes() - Integer.BYTES - length);
  }

  public ByteBuf appendTo(ByteBuf state) {
    byte[] bytes = RecordCodec.toBytes(this);
    return state.writeBytes(bytes).writeInt(bytes.length);
  }

  AppliedPosition withLogStart(long position) {
    return new AppliedPosition(applied, topologyIndex, members, position);
  }
}
