package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * Records how far a shard has come with each sender that numbers its messages, so that it can skip
 * repeats.
 */
public final class SenderSequences {
  /**
   * No sender says when it is gone for good, so beyond this the one silent for longest is evicted.
   */
  static final int MAX_SENDERS = 100_000;

  private static final class Sender {
    long next;
    final NavigableSet<Long> refused = new TreeSet<>();
  }

  /**
   * Ordered by when each last advanced. A checkpoint keeps the order, so all replicas evict the
   * same one.
   */
  private final Map<Long, Sender> byId = new LinkedHashMap<>();

  SenderSequences() {}

  /** Returns the sender's next number. All below it have been taken or refused. */
  public long next(long sender) {
    Sender known = byId.get(sender);
    return known == null ? 0 : known.next;
  }

  public boolean wasRefused(long sender, long number) {
    Sender known = byId.get(sender);
    return known != null && known.refused.contains(number);
  }

  Set<Long> ids() {
    return byId.keySet();
  }

  void advance(long sender, long next, long seenBelow) {
    Sender known = Objects.requireNonNullElseGet(byId.remove(sender), Sender::new);
    byId.put(sender, known);
    if (byId.size() > MAX_SENDERS) {
      byId.remove(byId.keySet().iterator().next());
    }
    known.next = next;
    known.refused.headSet(seenBelow).clear();
  }

  void refuse(long sender, long number) {
    byId.computeIfAbsent(sender, id -> new Sender()).refused.add(number);
  }

  void write(ByteBuf out) {
    out.writeInt(byId.size());
    byId.forEach(
        (id, sender) -> {
          out.writeLong(id).writeLong(sender.next).writeInt(sender.refused.size());
          sender.refused.forEach(out::writeLong);
        });
  }

  void read(ByteBuf in) {
    for (int left = in.readInt(); left > 0; left--) {
      long id = in.readLong();
      advance(id, in.readLong(), 0);
      for (int refusals = in.readInt(); refusals > 0; refusals--) {
        refuse(id, in.readLong());
      }
    }
  }
}
