package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a queue that are reserved for one link (a shovel, federation or mesh consumer),
 * with the number that each was delivered under. They stay reserved and keep their numbers until
 * they are settled, across reconnects and failovers.
 *
 * <p>A transaction that another shard will decide claims the messages that it settles in the same
 * way.
 */
public final class Claim {
  /**
   * The link id under which a move claims its placeholders, each numbered with its id in the old
   * shard.
   */
  public static final long MOVE = 0;

  final long link;

  /** Maps message ids to numbers, in order of number. */
  final Map<Long, Long> numbers = new LinkedHashMap<>();

  long sender;
  long next;

  Claim(long link) {
    this.link = link;
  }

  public long link() {
    return link;
  }

  /** Transaction ids are above one. A link's id is negative, or one for the mesh. */
  public boolean isForTransaction() {
    return link > 1;
  }

  public boolean isForLink() {
    return link != MOVE && !isForTransaction();
  }

  /** Returns the sender id under which the receiver tracks these numbers. */
  public long sender() {
    return sender;
  }

  /** Returns a number above every one given so far. */
  public long next() {
    return next;
  }

  public int size() {
    return numbers.size();
  }

  public List<Long> messageIds() {
    return List.copyOf(numbers.keySet());
  }

  public @Nullable Long numberOf(long messageId) {
    return numbers.get(messageId);
  }

  public boolean isSettledBelow(long number) {
    return numbers.isEmpty() || numbers.values().iterator().next() >= number;
  }

  void add(long messageId, long number) {
    numbers.put(messageId, number);
    next = number + 1;
  }

  void write(ByteBuf out) {
    out.writeLong(sender).writeLong(next).writeInt(numbers.size());
    numbers.forEach((id, number) -> out.writeLong(id).writeLong(number));
  }

  void read(ByteBuf in) {
    sender = in.readLong();
    next = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      numbers.put(in.readLong(), in.readLong());
    }
  }
}
