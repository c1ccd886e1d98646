package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import dev.warren.queues.message.DropReason;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of the trail's two kinds of rows. Each begins with {@code size, kind, step,
 * reason, time} in one long, and then the hash by which it is looked up.
 *
 * <ul>
 *   <li>An <em>arrival</em> says that an event has reached a queue. Its hash is the key's tag, and
 *       then come {@code context, the message's id in the queue, event}.
 *   <li>A <em>mark</em> gives the next step of a run of messages, so it needs no key and no message
 *       is read for it. Its hash stands for a queue and a range of ids, and then come {@code first,
 *       last} within that range.
 * </ul>
 */
final class Row {
  static final int HASH = 8;
  static final int CONTEXT = 16;
  static final int MESSAGE_ID = 18;
  static final int EVENT = 26;
  static final int PUBLISHED = EVENT + Long.BYTES;
  static final int FIRST = 16;
  static final int LAST = 18;
  static final int MARK_BYTES = 20;

  private static final int RANGE_BITS = 10;
  private static final long ARRIVAL = 1L << 53;
  private static final long TIME_MASK = (1L << 44) - 1;
  private static final TrailStep[] STEPS = TrailStep.values();

  /** The place in this list is stored, so add reasons only at the end. */
  private static final List<DropReason> REASONS =
      List.of(
          DropReason.UNROUTABLE,
          DropReason.EXPIRED,
          DropReason.MAXLEN,
          DropReason.REJECTED,
          DropReason.DELIVERY_LIMIT,
          DropReason.TOO_LARGE,
          DropReason.PURGED,
          DropReason.QUEUE_DELETED,
          DropReason.DUPLICATE,
          DropReason.TOO_MANY_KEYS,
          DropReason.ERASED,
          DropReason.RETENTION);

  private Row() {}

  static long header(
      int size, boolean arrival, TrailStep step, @Nullable DropReason reason, long timeMs) {
    return (long) size << 54
        | (arrival ? ARRIVAL : 0)
        | (long) step.ordinal() << 49
        | (reason == null ? 0 : REASONS.indexOf(reason) + 1L) << 44
        | (timeMs & TIME_MASK);
  }

  static int size(long header) {
    return (int) (header >>> 54);
  }

  static boolean isArrival(long header) {
    return (header & ARRIVAL) != 0;
  }

  static TrailStep step(long header) {
    return STEPS[(int) (header >>> 49) & 0xF];
  }

  static @Nullable DropReason reason(long header) {
    int place = (int) (header >>> 44) & 0x1F;
    return place == 0 ? null : REASONS.get(place - 1);
  }

  static long timeMs(long header) {
    return header & TIME_MASK;
  }

  /** Returns when an arrival was published at the latest, though its site's clock may be ahead. */
  static long publishedByMs(ByteBuf rows, int at) {
    return Math.min(rows.getLong(at + PUBLISHED), timeMs(rows.getLong(at)));
  }

  /**
   * Returns the hash of the marks that concern a message.
   *
   * @param reader a named consumer of a stream, each of which has marks of its own
   */
  static long markHash(long queueId, @Nullable Octets reader, long messageId) {
    long owner = mix(queueId);
    if (reader != null) {
      for (byte each : reader.toByteArray()) {
        owner = mix(owner + each);
      }
    }
    return mix(owner + (messageId >>> RANGE_BITS));
  }

  /** The last step of SplitMix64, after which each bit depends on all. */
  private static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94d049bb133111ebL;
    return mixed ^ (mixed >>> 31);
  }

  static int placeInRange(long messageId) {
    return (int) messageId & ((1 << RANGE_BITS) - 1);
  }
}
