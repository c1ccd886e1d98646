package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The stored offset at which a named consumer of a stream resumes.
 *
 * @param snapshotEnd below this offset it gets only the newest record of each key
 * @param base what a link adds to an offset to get its number, or zero
 * @param owner the user whose name it is, or null until one attaches
 */
public record ConsumerOffset(
    long next, long snapshotEnd, long base, @Nullable String owner, Missed missed) {
  /** The size of format version 1, which has neither owner nor missed records. */
  static final int VERSION_1_BYTES = 24;

  /**
   * Counts the records that retention removed before the consumer had read them.
   *
   * @param unreported how many of them no acknowledged delivery has told it of
   * @param countedBelow what lay below this offset is counted, or was never its to read
   */
  public record Missed(long total, long unreported, long countedBelow) {
    public static final Missed NONE = new Missed(0, 0, 0);

    public Missed plus(long records, long nowCountedBelow) {
      return new Missed(total + records, unreported + records, nowCountedBelow);
    }

    public Missed withUnreported(long records) {
      return new Missed(total, records, countedBelow);
    }
  }

  public ConsumerOffset at(long offset) {
    return new ConsumerOffset(offset, snapshotEnd, base, owner, missed);
  }

  public ConsumerOffset ownedBy(String user) {
    return new ConsumerOffset(next, snapshotEnd, base, user, missed);
  }

  public ConsumerOffset with(Missed changed) {
    return new ConsumerOffset(next, snapshotEnd, base, owner, changed);
  }

  public static ConsumerOffset readVersion1(ByteBuf in) {
    return new ConsumerOffset(in.readLong(), in.readLong(), in.readLong(), null, Missed.NONE);
  }

  public static ConsumerOffset read(ByteBuf in) {
    ConsumerOffset unowned =
        readVersion1(in).with(new Missed(in.readLong(), in.readLong(), in.readLong()));
    return in.readBoolean()
        ? unowned.ownedBy(in.readCharSequence(in.readInt(), StandardCharsets.UTF_8).toString())
        : unowned;
  }

  public ByteBuf write(ByteBuf out) {

    out.writeLong(next).writeLong(snapshotEnd).writeLong(base);
    out.writeLong(missed.total).writeLong(missed.unreported).writeLong(missed.countedBelow);
    out.writeBoolean(owner != null);
    if (owner != null) {
      ByteBufUtil.writeUtf8(out.writeInt(ByteBufUtil.utf8Bytes(owner)), owner);
    }
    return out;
  }

  /** Returns an upper bound on what {@link #write} writes. */
  int maxBytes() {
    return 6 * Long.BYTES
        + 1
        + (owner == null ? 0 : Integer.BYTES + ByteBufUtil.utf8MaxBytes(owner));
  }
}
