package dev.warren.broker.shard;

import dev.warren.queues.Sample;
import dev.warren.queues.definition.Overflow;
import dev.warren.queues.definition.QueueSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongSupplier;

/** What a queue should do, said with sorted sets and no storage. */
final class ModelQueue {
  static final class Item {
    Sample sample;
    long arrival;
    int priority;
    long deadlineMs;
    String death;
    boolean delivered;

    /** A crash may flag a message that nobody has seen. */
    boolean crashed;
  }

  private static final Comparator<Item> FIRST_DELIVERED =
      Comparator.<Item>comparingInt(item -> -item.priority).thenComparingLong(item -> item.arrival);
  private static final Comparator<Item> FIRST_DROPPED =
      Comparator.<Item>comparingInt(item -> item.priority).thenComparingLong(item -> item.arrival);

  final NavigableSet<Item> ready = new TreeSet<>(FIRST_DELIVERED);
  final Map<Integer, Item> held = new HashMap<>();

  /** How many more each consumer may be given. */
  final Map<Integer, Integer> room = new TreeMap<>();

  /** Left the queue for a client, and not yet compared with what the client got. */
  final List<Item> sent = new ArrayList<>();

  private final QueueSettings settings;
  private final ModelQueue deadLetters;
  private final LongSupplier clock;
  private long arrivals;
  private long readyBytes;

  ModelQueue(QueueSettings settings, ModelQueue deadLetters, LongSupplier clock) {
    this.settings = settings;
    this.deadLetters = deadLetters;
    this.clock = clock;
  }

  /** Returns whether the queue takes the message. */
  boolean offer(Sample sample, String death) {
    if (settings.overflow() != Overflow.DROP_HEAD && !fits(sample)) {
      dispatch();
      if (!fits(sample)) {
        if (settings.overflow() == Overflow.REJECT_PUBLISH_DLX) {
          deadLetter(sample, "maxlen");
        }
        return false;
      }
    }
    Item item = new Item();
    item.sample = sample;
    item.arrival = arrivals++;
    item.priority = Math.min(sample.priority(), settings.maxPriority());
    boolean ownTtl = death == null && sample.ttlMs() != null;
    long ttlMs = Math.min(settings.messageTtlMs(), ownTtl ? sample.ttlMs() : Integer.MAX_VALUE);
    item.deadlineMs = clock.getAsLong() + ttlMs;
    item.death = death;
    makeReady(item);
    return true;
  }

  private boolean fits(Sample sample) {
    return ready.size() < settings.maxLength() && readyBytes + sample.size() <= settings.maxBytes();
  }

  /** In its last millisecond a message may be delivered, but not delivered again. */
  void requeue(Item item) {
    if (item.deadlineMs == clock.getAsLong()) {
      deadLetter(item.sample, "expired");
    } else {
      makeReady(item);
    }
  }

  private void makeReady(Item item) {
    ready.add(item);
    readyBytes += item.sample.size();
  }

  private Item take(Item item) {
    ready.remove(item);
    readyBytes -= item.sample.size();
    return item;
  }

  /** Consumers come first, then the length limit, then expiry. */
  void react() {
    dispatch();
    while (settings.overflow() == Overflow.DROP_HEAD
        && (ready.size() > settings.maxLength() || readyBytes > settings.maxBytes())) {
      deadLetter(take(ready.stream().min(FIRST_DROPPED).orElseThrow()).sample, "maxlen");
    }
    expire();
  }

  private void dispatch() {
    int capacity = room.values().stream().mapToInt(Integer::intValue).sum();
    while (!room.isEmpty() && !ready.isEmpty()) {
      if (ready.first().deadlineMs < clock.getAsLong()) {
        deadLetter(take(ready.first()).sample, "expired");
      } else if (sent.size() < capacity) {
        get();
      } else {
        break;
      }
    }
  }

  void get() {
    if (!ready.isEmpty()) {
      sent.add(take(ready.first()));
    }
  }

  void expire() {
    ready.stream()
        .filter(item -> item.deadlineMs <= clock.getAsLong())
        .sorted(Comparator.<Item>comparingLong(i -> i.deadlineMs).thenComparing(FIRST_DROPPED))
        .toList()
        .forEach(item -> deadLetter(take(item).sample, "expired"));
  }

  void deadLetter(Sample sample, String reason) {
    if (deadLetters != null) {
      deadLetters.offer(sample, reason);
    }
  }

  void purge() {
    List.copyOf(ready).forEach(this::take);
  }

  void restart(boolean crashed) {
    held.values().forEach(this::makeReady);
    held.clear();
    room.clear();
    ready.stream().filter(item -> !item.sample.persistent()).toList().forEach(this::take);
    ready.forEach(item -> item.crashed |= crashed);
  }
}
