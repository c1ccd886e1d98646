package dev.warren.queues.live;

import dev.warren.queues.state.Entry;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.OldestMessages;
import dev.warren.queues.state.QueueState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a queue's messages in order by key, by giving each key to one consumer at a time. A key
 * belongs to whoever holds one of its messages. A message that cannot go yet is set aside, so that
 * other keys get past it.
 */
public final class KeyOrder {
  /**
   * With this many messages set aside, the queue waits for the consumers that hold its busiest
   * keys.
   */
  private static final int MAX_ASIDE = 100_000;

  /** The state of a key that has messages unacknowledged or set aside. */
  public static final class KeyState {
    final KeyHash key;
    final NavigableSet<Long> aside = new TreeSet<>();

    /** Null if its messages went to a get. Then nobody gets more until they are settled. */
    public @Nullable Consumer holder;

    public int held;

    KeyState(KeyHash key) {
      this.key = key;
    }
  }

  private final QueueState queue;
  private final String header;
  private final Map<KeyHash, KeyState> byKey = new HashMap<>();
  private final Map<Long, KeyState> byHeldId = new HashMap<>();

  /** The keys that wait only for their consumer to have room. */
  private final Map<Consumer, Set<KeyState>> stalled = new LinkedHashMap<>();

  private int aside;

  KeyOrder(QueueState queue, String header) {
    this.queue = queue;
    this.header = header;
  }

  /** Returns null for a message without a key, which is not ordered. */
  public @Nullable KeyState keyStateOf(Entry entry) {
    KeyHash key = KeyHash.of(queue.id(), OldestMessages.withoutLargeBody(entry), header);
    if (key == null) {
      return null;
    }
    KeyState known = byKey.get(key);
    return known != null ? known : new KeyState(key);
  }

  public boolean isBehindAnother(KeyState keyState, Entry entry) {
    Entry first = firstAside(keyState);
    return first != null && first.id() < entry.id();
  }

  /**
   * Returns who must get a key's next message, given a consumer that has room. No-ack consumers
   * never hold a key, so a hash assigns each key to the same one of them.
   */
  public static @Nullable Consumer takerOf(KeyState keyState, Consumer free) {
    if (keyState.held > 0) {
      return keyState.holder;
    } else if (!free.spec.noAck()) {
      return free;
    }
    return free.queue.settings.singleActiveConsumer()
        ? free
        : free.queue.consumers.all().stream()
            .filter(each -> each.spec.noAck())
            .max(
                Comparator.comparingLong(
                    each -> new SplittableRandom(keyState.key.high() ^ each.hashCode()).nextLong()))
            .orElse(free);
  }

  /**
   * Sets a message aside, or returns false if too many are already.
   *
   * @param awaited the consumer whose room it waits for, if that is all
   */
  public boolean setAside(KeyState keyState, Entry entry, @Nullable Consumer awaited, long nowMs) {
    if (aside >= MAX_ASIDE
        && !keyState.aside.contains(entry.id())
        && !precedesAnother(keyState, entry)) {
      return false;
    }
    byKey.put(keyState.key, keyState);
    aside += keyState.aside.add(entry.id()) ? 1 : 0;
    if (entry.notBeforeMs() > nowMs) {
      entry.startWaiting();
    } else {
      entry.standAside();
    }
    if (awaited != null) {
      stalled.computeIfAbsent(awaited, each -> new LinkedHashSet<>()).add(keyState);
    }
    return true;
  }

  private static boolean precedesAnother(KeyState keyState, Entry entry) {
    return keyState.aside.higher(entry.id()) != null;
  }

  /** Brings back one message for each consumer that has room again, or has gone. */
  public void wakeStalled() {
    if (!stalled.isEmpty()) {
      stalled.entrySet().removeIf(each -> wake(each.getKey(), each.getValue().iterator()));
    }
  }

  private boolean wake(Consumer consumer, Iterator<KeyState> waiting) {
    boolean woken = false;
    while (waiting.hasNext() && (consumer.cancelled || (!woken && consumer.hasRoomOrWaits()))) {
      woken = wake(waiting.next());
      waiting.remove();
    }
    return !waiting.hasNext();
  }

  private boolean wake(KeyState keyState) {
    Entry first = firstAside(keyState);
    if (first != null) {
      first.stopWaiting();
    } else if (keyState.held == 0) {
      byKey.remove(keyState.key, keyState);
    }
    return first != null;
  }

  private @Nullable Entry firstAside(KeyState keyState) {
    while (!keyState.aside.isEmpty()) {
      Entry first = queue.find(keyState.aside.first());
      if (first != null) {
        return first;
      }
      keyState.aside.pollFirst();
      aside--;
    }
    return null;
  }

  /** Records that a message is about to be delivered. Unless that settles it, it holds its key. */
  public void given(KeyState keyState, Entry entry, @Nullable Consumer to, boolean settled) {
    aside -= keyState.aside.remove(entry.id()) ? 1 : 0;
    keyState.holder = to;
    if (!settled && byHeldId.put(entry.id(), keyState) == null) {
      keyState.held++;
      byKey.put(keyState.key, keyState);
    }
    wake(keyState);
  }

  /**
   * Records the holder of a message that was delivered earlier: before a failover, or to a link.
   */
  public void heldBy(Entry entry, @Nullable Consumer holder) {
    KeyState keyState = keyStateOf(entry);
    if (keyState != null) {
      given(keyState, entry, holder, false);
    }
  }

  /** Frees the keys of those of these messages that are no longer held. */
  public void settled(long[] ids) {
    for (long id : ids) {
      Entry entry = queue.find(id);
      KeyState keyState = entry != null && entry.isHeld() ? null : byHeldId.remove(id);
      if (keyState != null && --keyState.held == 0) {
        keyState.holder = null;
        wake(keyState);
      }
    }
  }

  public boolean hasAside() {
    return aside > 0;
  }

  /** Frees the keys whose messages have left some other way: expired, purged or given up. */
  public void sweep(long nowMs) {
    settled(byHeldId.keySet().stream().mapToLong(Long::longValue).toArray());
    for (KeyState keyState : List.copyOf(byKey.values())) {
      Entry first = firstAside(keyState);
      if (first == null || first.notBeforeMs() <= nowMs) {
        wake(keyState);
      }
    }
    stalled.values().forEach(waiting -> waiting.removeIf(keyState -> keyState.aside.isEmpty()));
  }
}
