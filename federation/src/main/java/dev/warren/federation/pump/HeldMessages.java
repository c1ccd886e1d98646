package dev.warren.federation.pump;

import dev.warren.broker.pressure.MemoryShares;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The messages that one pump holds, oldest first, and how much memory it may take for them. */
final class HeldMessages {
  private static final long ALL_PUMPS_BYTES = Math.min(256 << 20, MemoryShares.DIRECT_BYTES / 8);
  private static final long PUMP_BYTES = ALL_PUMPS_BYTES / 4;

  /** What each pump may hold while all together are above their limit. */
  private static final long REDUCED_PUMP_BYTES = 1 << 20;

  private static final AtomicLong HELD_BY_ALL = new AtomicLong();

  private final Deque<HeldMessage> all = new ArrayDeque<>();
  private long bytes;

  void add(HeldMessage held) {
    held.message.retain();
    all.add(held);
    bytes += held.bytes;
    HELD_BY_ALL.addAndGet(held.bytes);
  }

  boolean isFirstDone() {
    return !all.isEmpty() && all.getFirst().done;
  }

  List<HeldMessage> pending() {
    return all.stream().filter(held -> !held.done).toList();
  }

  /** Whether it holds the delivery of this tag, or an earlier one. */
  boolean holdsUpTo(long deliveryTag) {
    return !all.isEmpty() && all.getFirst().message.deliveryTag() <= deliveryTag;
  }

  HeldMessage removeFirst() {
    HeldMessage held = all.removeFirst();
    held.message.release();
    bytes -= held.bytes;
    HELD_BY_ALL.addAndGet(-held.bytes);
    return held;
  }

  void clear() {
    while (!all.isEmpty()) {
      removeFirst();
    }
  }

  int size() {
    return all.size();
  }

  private static long allowedBytes() {
    return HELD_BY_ALL.get() > ALL_PUMPS_BYTES ? REDUCED_PUMP_BYTES : PUMP_BYTES;
  }

  boolean hasRoom() {
    return bytes < allowedBytes();
  }

  /** How many messages of this size fit with room to spare. */
  static int windowFor(long messageBytes) {
    return (int) Math.max(1, allowedBytes() / 2 / messageBytes);
  }

  long meanBytes() {
    return bytes / all.size();
  }
}
