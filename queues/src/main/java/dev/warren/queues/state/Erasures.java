package dev.warren.queues.state;

import dev.warren.storage.TagSearch;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/**
 * Counts a shard's erasures, and lists those that this replica has not yet scrubbed from its files.
 * One of a stream's key is listed by that key's hash, and a sweep as {@link #SWEEP}.
 */
public final class Erasures {
  /** A standby, which is told only this of a sweep, takes it to mean every segment. */
  static final long SWEEP = ~TagSearch.ANY;

  private final List<Long> unscrubbed = new ArrayList<>();
  private long count;
  private boolean tagged;

  Erasures() {}

  /** The count is the same on every replica, so it also numbers the erasures. */
  public long count() {
    return count;
  }

  /** Returns how many erasures, from the first on, this replica has scrubbed. */
  public long scrubbed() {
    return count - unscrubbed.size();
  }

  /** Whether a keyed record has ever been stored here, if only on its way to another shard. */
  public boolean isTagged() {
    return tagged;
  }

  /** Returns the tags of the keys that are listed beside this many sweeps. */
  public long[] unscrubbedTags(int sweeps) {
    List<Long> keys = new ArrayList<>(unscrubbed);
    for (int left = sweeps; left > 0; left--) {
      keys.remove(Long.valueOf(SWEEP));
    }
    return keys.stream().mapToLong(high -> new KeyHash(high, 0).tag()).toArray();
  }

  /** Records progress in memory only. After a crash, the scrubbing is merely done again. */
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
