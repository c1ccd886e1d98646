package dev.warren.queues.state;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/**
 * Counts a feed's batches in which messages left their queues as letters for queues outside the
 * feed. Every batch begins with it. A standby puts off those removals until it has the receiving
 * queues as they were afterwards, or a promotion could find a message in neither.
 *
 * @param sent how many such batches there have been, this one included
 * @param arrived of how many the letters have reached their queues at the primary
 */
public record Passings(long sent, long arrived) {
  static final Passings NONE = new Passings(0, 0);

  public static Passings of(Octets batch) {
    return read(batch.asBuffer().skipBytes(1));
  }

  /** Returns a batch that has a standby carry out the removals of this many. */
  public static Octets release(long count) {
    ByteBuf out = NONE.write(Unpooled.buffer().writeBoolean(false));
    out.writeByte(FeedOp.RELEASE).writeLong(count);
    return Octets.copyOf(out, 0, out.writerIndex());
  }

  static Passings read(ByteBuf in) {
    return new Passings(in.readLong(), in.readLong());
  }

  ByteBuf write(ByteBuf out) {
    return out.writeLong(sent).writeLong(arrived);
  }
}
