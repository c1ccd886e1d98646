package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/** The erasures that a shard has been told of, and those whose bytes this copy may still have. */
public final class Erasures {
  private final List<Long> unscrubbed = new ArrayList<>();
  private long count;
  private boolean tagged;

  Erasures() {}

  /** The same on every replica, so it numbers them. */
  public long count() {
    return count;
  }

  /** How many of the first ones this copy is done with. */
  public long scrubbed() {
    return count - unscrubbed.size();
  }

  /** Whether a keyed record has ever been stored here, if only on its way to another shard. */
  public boolean isTagged() {
    return tagged;
  }

  public long[] unscrubbedTags() {
    return unscrubbed.stream().mapToLong(high -> new KeyHash(high, 0).tag()).toArray();
  }

  /** No command records this: after a crash, the work is merely done again. */
  public void scrubbedUpTo(long number) {
    unscrubbed.subList(0, (int) (number - scrubbed())).clear();
  }

  void tag() {
    tagged = true;
  }

  void add(long high) {
    unscrubbed.add(high);
    count++;
  }

  void write(ByteBuf out) {
    out.writeBoolean(tagged).writeLong(count).writeInt(unscrubbed.size());
    unscrubbed.forEach(out::writeLong);
  }

  void read(ByteBuf in) {
    tagged = in.readBoolean();
    count = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      unscrubbed.add(in.readLong());
    }
  }
}
