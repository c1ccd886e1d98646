package dev.warren.queues.live;

import dev.warren.queues.state.Claim;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.QueueState;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the order of a moving queue. For each message that a consumer still holds at the old shard,
 * the new shard stores a hidden copy, the placeholder, under a {@link Claim}. It becomes the
 * message if that is requeued, and is otherwise removed when the move ends.
 */
public final class Placeholders {
  private final QueueState queue;

  /** Maps a message's id in the old shard to its placeholder's id here. */
  private final Map<Long, Long> ids = new HashMap<>(0);

  private long bytes;

  private Placeholders(QueueState queue) {
    this.queue = queue;
    Claim claim = queue.claim(Claim.MOVE);
    if (claim != null) {
      for (long id : claim.messageIds()) {
        note(Objects.requireNonNull(queue.find(id)), Objects.requireNonNull(claim.numberOf(id)));
      }
    }
  }

  /** Null if the queue has none. */
  static @Nullable Placeholders of(LiveQueue queue) {
    if (queue.placeholders == null && queue.state.claim(Claim.MOVE) != null) {
      queue.placeholders = new Placeholders(queue.state);
    }
    return queue.placeholders;
  }

  static long count(LiveQueue queue) {
    Placeholders all = of(queue);
    return all == null ? 0 : all.ids.size();
  }

  public static long bytes(LiveQueue queue) {
    Placeholders all = of(queue);
    return all == null ? 0 : all.bytes;
  }

  public static boolean has(LiveQueue queue, long formerId) {
    Placeholders all = of(queue);
    return all != null && all.ids.containsKey(formerId);
  }

  /** Must follow the removal of messages that may have been placeholders. */
  public static void recount(LiveQueue queue) {
    queue.placeholders = null;
  }

  /** Whether a move into this shard is under way. */
  public static boolean areKeptBy(LiveQueue queue) {
    return !queue.leaving && queue.definition.move() != null;
  }

  public static void add(Commands commands, LiveQueue queue, Entry copy, long formerId) {
    if (of(queue) == null) {
      queue.placeholders = new Placeholders(queue.state);
    }
    commands.claim(copy, Claim.MOVE, 0, formerId);
    copy.hold();
    Objects.requireNonNull(queue.placeholders).note(copy, formerId);
  }

  private void note(Entry copy, long formerId) {
    ids.put(formerId, copy.id());
    bytes += copy.bodySize();
  }

  /** Turns a message's placeholder, if it has one, into an ordinary message that is still held. */
  public static @Nullable Entry take(Commands commands, LiveQueue queue, long formerId) {
    Placeholders all = of(queue);
    Long id = all == null ? null : all.ids.remove(formerId);
    if (all == null || id == null) {
      return null;
    }
    Entry copy = Objects.requireNonNull(all.queue.find(id));
    all.bytes -= copy.bodySize();
    commands.unclaim(copy, Claim.MOVE);
    return copy;
  }

  /**
   * Removes the placeholders after a move. It ends only once all that was held is settled, so none
   * is needed.
   */
  public static void removeIfMoveEnded(Commands commands, LiveQueue queue) {
    Claim claim = queue.state.claim(Claim.MOVE);
    if (claim != null && !areKeptBy(queue)) {
      commands.remove(queue.id(), claim.messageIds().stream().mapToLong(Long::longValue).toArray());
      commands.unclaim(queue.id(), Claim.MOVE);
      queue.placeholders = null;
    }
  }
}
