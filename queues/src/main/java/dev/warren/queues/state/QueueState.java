package dev.warren.queues.state;

import dev.warren.queues.trail.TrailContext;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One queue's stored state: an index of its messages' positions in the journal, with its claims and
 * de-duplication ids.
 */
public final class QueueState {
  /** The id of a shard's hidden queue of messages to park. Lower ids are those of its outboxes. */
  public static final long PARKING_ID = -1;

  final long id;
  final Pages pages;

  /** Set once a standby has followed it, or it has followed a primary's. */
  @Nullable Origin origin;

  /** Highest priority first. */
  private final List<Subqueue> subqueues = new ArrayList<>(1);

  private final KeyMemory keyMemory;
  private List<Claim> claims = List.of();
  private @Nullable StreamState stream;
  private @Nullable RecentIds recentIds;

  /** Whether it may hold a message that the trail follows. */
  boolean trailed;

  /** What the trail last noted of this queue, which its next arrival will likely share. */
  @Nullable TrailContext trailContext;

  private long messages;
  private long bytes;
  private long heldMessages;
  private long heldBytes;

  QueueState(long id, Pages pages, KeyMemory keyMemory) {
    this.keyMemory = keyMemory;
    this.id = id;
    this.pages = pages;
  }

  public long id() {
    return id;
  }

  /** Returns its {@link Origin}'s history, or zero if it has had nothing to do with a standby. */
  public long history() {
    return origin == null ? 0 : origin.history();
  }

  public long messages() {
    return messages;
  }

  public long readyMessages() {
    return messages - heldMessages;
  }

  /** Returns the size of the bodies alone, as length limits count it. */
  public long bytes() {
    return bytes;
  }

  /** Returns how much of the heap its index takes. Bodies are in the journal. */
  public long indexBytes() {
    return subqueues.stream()
        .flatMap(subqueue -> subqueue.pages().stream())
        .mapToLong(Page::heapBytes)
        .sum();
  }

  public long readyBytes() {
    return bytes - heldBytes;
  }

  /** Highest priority first. */
  public List<Subqueue> subqueues() {
    return Collections.unmodifiableList(subqueues);
  }

  public @Nullable Entry find(long messageId) {
    int priority = MessageId.priority(messageId);
    for (int i = 0; i < subqueues.size(); i++) {
      if (subqueues.get(i).priority == priority) {
        return subqueues.get(i).find(MessageId.sequence(messageId));
      }
    }
    return null;
  }

  public @Nullable Entry firstDeliverable(boolean lowestPriorityFirst) {
    for (int i = 0; i < subqueues.size(); i++) {
      Entry entry =
          subqueues.get(lowestPriorityFirst ? subqueues.size() - 1 - i : i).firstDeliverable();
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  /** The first in order of delivery that no consumer holds, whether or not it is waiting. */
  public @Nullable Entry firstReady() {
    return subqueues.stream()
        .map(Subqueue::firstReady)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Call this only for a queue that is a stream. */
  public StreamState stream() {
    if (stream == null) {
      stream = new StreamState(subqueue(0), keyMemory);
    }
    return stream;
  }

  boolean isStream() {
    return stream != null;
  }

  public RecentIds recentIds() {
    if (recentIds == null) {
      recentIds = new RecentIds(keyMemory);
    }
    return recentIds;
  }

  public boolean remembersIds() {
    return recentIds != null && !recentIds.isEmpty();
  }

  /** Whether a checkpoint must include it. */
  boolean isUsed() {
    return !subqueues.isEmpty() || remembersIds() || origin != null;
  }

  void discardKeys() {
    if (stream != null) {
      stream.discard();
      stream = null;
    }
    recentIds().forgetBefore(Long.MAX_VALUE);
  }

  public List<Claim> claims() {
    return claims;
  }

  public @Nullable Claim claim(long link) {
    for (int i = 0; i < claims.size(); i++) {
      if (claims.get(i).link == link) {
        return claims.get(i);
      }
    }
    return null;
  }

  Claim openClaim(long link) {
    Claim claim = claim(link);
    if (claim == null) {
      claim = new Claim(link);
      claims = Stream.concat(claims.stream(), Stream.of(claim)).toList();
    }
    return claim;
  }

  void closeClaim(long link) {
    claims = claims.stream().filter(claim -> claim.link != link).toList();
  }

  public boolean isClaimed(long messageId) {
    return !claims.isEmpty()
        && claims.stream().anyMatch(claim -> claim.numbers.containsKey(messageId));
  }

  /** For each priority, the id that the next message will get. */
  public long[] ends() {
    return subqueues.stream()
        .mapToLong(subqueue -> MessageId.of(subqueue.priority, subqueue.nextSequence()))
        .toArray();
  }

  /** As {@link #ends}, without the priorities that have never had a message. */
  List<Long> usedEnds() {
    return Arrays.stream(ends()).filter(end -> MessageId.sequence(end) > 0).boxed().toList();
  }

  /** Whether it has taken no message since it was last exported or imported whole. */
  boolean endsAsItsOriginSays() {
    return origin != null && origin.ends().equals(usedEnds());
  }

  /** Makes a queue whose messages have gone count from zero again. */
  void startOver() {
    messages = 0;
    bytes = 0;
    subqueues.clear();
    claims = List.of();
  }

  /** Appends another queue's messages, whose ids must lie beyond its own. None of them is held. */
  void takePagesOf(QueueState other) {
    other.subqueues.forEach(each -> subqueue(each.priority).takePagesOf(each));
    messages += other.messages;
    bytes += other.bytes;
  }

  /** Keeps all its messages from expiring, also after a restart. None may be held. */
  void stopTimers() {
    for (Subqueue subqueue : subqueues) {
      for (Page page : subqueue.pages()) {
        pages.timers.cancel(page);
        page.held = null;
      }
    }
  }

  /** Forgets what is held or waiting, as a restart does. */
  public void releaseAll() {
    forEach(
        page -> page.held != null || page.waiting != null,
        entry -> {
          entry.release();
          entry.stopWaiting();
        });
  }

  /** The message that follows this id in order of delivery and lies before these ends. */
  public @Nullable Entry after(long id, long[] ends) {
    for (long end : ends) {
      int priority = MessageId.priority(end);
      if (id < 0 || priority <= MessageId.priority(id)) {
        boolean samePriority = id >= 0 && priority == MessageId.priority(id);
        Entry entry = subqueue(priority).firstFrom(samePriority ? MessageId.sequence(id) + 1 : 0);
        if (entry != null && entry.id() < end) {
          return entry;
        }
      }
    }
    return null;
  }

  /** The message that was just enqueued with this priority. */
  public Entry newest(int priority) {
    Subqueue subqueue = subqueue(priority);
    return Objects.requireNonNull(subqueue.find(subqueue.nextSequence() - 1));
  }

  public long everEnqueued() {
    return subqueues.stream().mapToLong(Subqueue::nextSequence).sum();
  }

  /** What a length limit drops first: the oldest ready message of the lowest priority. */
  public @Nullable Entry nextToDrop() {
    for (int i = subqueues.size() - 1; i >= 0; i--) {
      Entry entry = subqueues.get(i).firstReady();
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  /**
   * Visits every message, in order of delivery. The visitor may remove the one that it is given.
   */
  public void forEach(Consumer<Entry> visitor) {
    forEach(page -> true, visitor);
  }

  void forEach(Predicate<Page> pageFilter, Consumer<Entry> visitor) {
    for (Subqueue subqueue : subqueues) {
      for (Page page : subqueue.pages().stream().filter(pageFilter).toList()) {
        for (int i = 0; i < page.count; i++) {
          if (!PageBits.get(page.removed, i)) {
            visitor.accept(new Entry(page, i));
          }
        }
      }
    }
  }

  Subqueue subqueue(int priority) {
    int at = 0;
    while (at < subqueues.size() && subqueues.get(at).priority > priority) {
      at++;
    }
    if (at == subqueues.size() || subqueues.get(at).priority != priority) {
      subqueues.add(at, new Subqueue(this, priority));
    }
    return subqueues.get(at);
  }

  void append(
      int priority, long position, int blockSize, int bodySize, boolean persistent, long deadline) {
    Page page =
        subqueue(priority).append(position, Entry.sizes(blockSize, bodySize, persistent), deadline);
    page.liveTransient += persistent ? 0 : 1;
    pages.timers.wakeBy(page, deadline);
    messages++;
    bytes += bodySize;
  }

  void remove(Entry entry) {
    Page page = entry.page;
    entry.unhold();
    if (stream != null) {
      stream.removing(entry);
    }
    for (int i = 0; i < claims.size(); i++) {
      claims.get(i).numbers.remove(entry.id());
    }
    messages--;
    bytes -= entry.bodySize();
    page.liveTransient -= entry.persistent() ? 0 : 1;
    page.removed = PageBits.set(page.removed, entry.index);
    if (--page.live == 0) {
      page.subqueue.discard(page);
    } else if (stream != null && page.isMostlyHoles()) {
      // It will be spilled again without the holes.
      page.load();
    }
  }

  void heldChanged(int messageChange, int byteChange) {
    heldMessages += messageChange;
    heldBytes += byteChange;
  }

  void write(ByteBuf out) {
    out.writeLong(messages).writeLong(bytes).writeShort(subqueues.size());
    for (Subqueue subqueue : subqueues) {
      subqueue.write(out.writeByte(subqueue.priority));
    }
    out.writeInt(claims.size());
    claims.forEach(claim -> claim.write(out.writeLong(claim.link)));
    out.writeBoolean(stream != null).writeBoolean(recentIds != null);
    if (stream != null) {
      stream.write(out);
    }
    if (recentIds != null) {
      recentIds.write(out);
    }
  }

  void read(ByteBuf in) {
    messages = in.readLong();
    bytes = in.readLong();
    for (int left = in.readShort(); left > 0; left--) {
      subqueue(in.readUnsignedByte()).read(in);
    }
    for (int left = in.readInt(); left > 0; left--) {
      openClaim(in.readLong()).read(in);
    }
    boolean isStream = in.readBoolean();
    boolean hasIds = in.readBoolean();
    if (isStream) {
      stream().read(in);
    }
    if (hasIds) {
      recentIds().read(in);
    }
  }
}
