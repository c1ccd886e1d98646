package dev.warren.broker.shard;

import io.netty.buffer.ByteBuf;

/**
 * How far a replica has come in its group's log. Its checkpoint ends with this.
 *
 * @param nextNumber what the next entry of this term's leader must be numbered
 * @param topologyIndex the newest topology that any leader so far had seen
 * @param erasedAt the index of the last entry with an erasure
 */
public record LogPlace(long term, long index, long nextNumber, long topologyIndex, long erasedAt) {
  public static final LogPlace START = new LogPlace(0, -1, 0, -1, -1);
  public static final int BYTES = 40;

  public static LogPlace atEndOf(ByteBuf state) {
    if (!state.isReadable()) {
      return START;
    }
    ByteBuf in = state.slice(state.writerIndex() - BYTES, BYTES);
    return new LogPlace(in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }

  public ByteBuf appendTo(ByteBuf state) {
    return state
        .writeLong(term)
        .writeLong(index)
        .writeLong(nextNumber)
        .writeLong(topologyIndex)
        .writeLong(erasedAt);
  }
}
