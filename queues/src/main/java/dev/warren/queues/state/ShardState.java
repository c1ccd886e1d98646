package dev.warren.queues.state;

import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.message.Message;
import dev.warren.queues.trail.TrailPages;
import dev.warren.storage.Blocks;
import dev.warren.storage.Journal;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;

/**
 * A shard's state machine: the stored state of all its queues. The leader, recovery and followers
 * all change it through {@link #apply}, so the same commands give the same queues.
 */
public final class ShardState {
  private static final long[] NO_CHUNKS = {};

  final Pages pages;
  final Bodies bodies;

  /** The feeds to standbys, which only a leader has. */
  final List<FeedSource> feeds = new ArrayList<>(0);

  private final LongObjectMap<QueueState> queues = new LongObjectHashMap<>();
  private final SenderSequences senders = new SenderSequences();
  private final StoredAnswers answers = new StoredAnswers();
  private final Erasures erasures = new Erasures();
  private final Sweeps sweeps = new Sweeps(erasures);
  private final KeyMemory keyMemory = new KeyMemory();
  private final TrailState trail;
  private long identity;

  // The message that the last CHUNK and MESSAGE commands stored. It is never needed across a
  // checkpoint.
  private long[] pendingChunks = NO_CHUNKS;
  private long[] messageChunks = NO_CHUNKS;
  private long messagePosition;
  private int messageBlockSize;
  private int messageBodySize;

  ShardState(Journal journal, int residentEntries) {
    this.pages = new Pages(journal, residentEntries);
    this.bodies = new Bodies(journal.segments());
    this.trail = new TrailState(this, journal, residentEntries);
  }

  /**
   * Rebuilds the state from the journal's checkpoint and later commands.
   *
   * @param residentEntries how much of the index may stay on the heap
   * @param mayWrite whether the disk has room for one more index page
   */
  public static ShardState recover(Journal journal, int residentEntries, BooleanSupplier mayWrite) {
    ShardState state = new ShardState(journal, residentEntries);
    journal.restore(
        state::read,
        (bytes, start, end, base) -> {
          state.apply(bytes, start, end, base);
          state.spill(mayWrite);
        });
    journal.endGroup();
    return state;
  }

  public QueueState queue(long id) {
    QueueState queue = queues.get(id);
    if (queue == null) {
      queue = new QueueState(id, pages, keyMemory);
      queues.put(id, queue);
    }
    return queue;
  }

  boolean has(long queueId) {
    return queues.containsKey(queueId);
  }

  /** Takes a queue out of the shard without removing its messages. */
  QueueState detach(long queueId) {
    QueueState queue = queue(queueId);
    queues.remove(queueId);
    return queue;
  }

  /** Keeps the chunks so far from becoming part of the next message. */
  void dropPendingChunks() {
    pendingChunks = NO_CHUNKS;
  }

  public Collection<QueueState> queues() {
    return List.copyOf(queues.values());
  }

  public Timers timers() {
    return pages.timers;
  }

  public SenderSequences senders() {
    return senders;
  }

  public StoredAnswers answers() {
    return answers;
  }

  public Erasures erasures() {
    return erasures;
  }

  public TrailPages trail() {
    return trail.pages;
  }

  public Sweeps sweeps() {
    return sweeps;
  }

  public KeyMemory keyMemory() {
    return keyMemory;
  }

  /**
   * Returns the id under which this shard numbers its letters, or zero until it first sends one.
   */
  public long identity() {
    return identity;
  }

  /** Reads and verifies a message. The caller releases its large body. */
  public Message message(Entry entry) {
    return bodies.read(entry);
  }

  /** Keeps the message last stored in memory, and reads it from there. */
  void keepInMemory(Message message) {
    bodies.resident.add(messagePosition, message);
  }

  /** Frees the memory of the removed messages that were kept there. Call it after each step. */
  public void releaseRemovedBodies() {
    bodies.resident.releaseRemoved();
  }

  /** Whether a message is stored in chunks, and so takes long to verify or copy. */
  public boolean hasLargeBodies() {
    return bodies.anyLarge();
  }

  public void releaseAllBodies() {
    bodies.resident.releaseAll();
  }

  /** Moves index pages to the journal until the rest fit their share of the heap. */
  public void spill(BooleanSupplier mayWrite) {
    while (pages.overLimit() && mayWrite.getAsBoolean()) {
      pages.spillOldest();
    }
    trail.pages.spill(mayWrite);
  }

  /**
   * Applies the commands that lie in this range of a buffer that begins at position {@code base}.
   */
  public void apply(ByteBuf bytes, int start, int end, long base) {
    for (int at = start; at < end; ) {
      at = applyOne(bytes, bytes.getByte(at), at + 1, base);
    }
  }

  private int applyOne(ByteBuf in, byte op, int at, long base) {
    return switch (op) {
      case Opcode.MESSAGE -> beginMessage(in, at, base);
      case Opcode.ENQUEUE -> enqueue(in, at);
      case Opcode.REMOVE -> {
        remove(queue(in.getLong(at)), in.getLong(at + 8), in.getInt(at + 16));
        yield at + 20;
      }
      case Opcode.APPEND -> append(in, at);
      default ->
          op > Opcode.APPEND && op <= Opcode.CONSUMER_OFFSET
              ? applyKeyed(in, op, at)
              : applyRare(in, op, at, base);
    };
  }

  private int applyRare(ByteBuf in, byte op, int at, long base) {
    switch (op) {
      case Opcode.CHUNK -> {
        pendingChunks = Arrays.copyOf(pendingChunks, pendingChunks.length + 1);
        pendingChunks[pendingChunks.length - 1] = base + at;
        return at + Blocks.size(in, at);
      }
      case Opcode.FAILED -> {
        Entry entry = queue(in.getLong(at)).find(in.getLong(at + 8));
        if (entry != null) {
          entry.page.set(entry.index, Page.FAILURES, in.getLong(at + 16));
          entry.page.set(entry.index, Page.NOT_BEFORE, in.getLong(at + 24));
        }
        return at + 32;
      }
      case Opcode.REPLACE -> {
        Entry entry = queue(in.getLong(at)).find(in.getLong(at + 8));
        if (entry != null) {
          bodies.release(entry);
          entry.replace(messagePosition, messageBlockSize);
          bodies.retain(messagePosition, messageBlockSize, messageBodySize, messageChunks);
        }
        return at + 16;
      }
      case Opcode.DELIVERED_MARK -> {
        queue(in.getLong(at)).subqueue(in.getUnsignedByte(at + 8)).deliveredMark =
            in.getLong(at + 9);
        return at + 17;
      }
      case Opcode.DELETE_QUEUE -> {
        queue(in.getLong(at)).discardKeys();
        queue(in.getLong(at)).forEach(this::remove);
        queues.remove(in.getLong(at));
        return at + 8;
      }
      case Opcode.DROP_TRANSIENT -> {
        queues.values().forEach(this::dropTransient);
        return at;
      }
      case Opcode.SENDER_ADVANCED -> {
        senders.advance(in.getLong(at), in.getLong(at + 8), in.getLong(at + 16));
        return at + 24;
      }
      case Opcode.SENDER_REFUSED -> {
        senders.refuse(in.getLong(at), in.getLong(at + 8));
        return at + 16;
      }
      case Opcode.CLAIM -> {
        Claim claim = queue(in.getLong(at)).openClaim(in.getLong(at + 8));
        claim.sender = in.getLong(at + 16);
        claim.add(in.getLong(at + 24), in.getLong(at + 32));
        return at + 40;
      }
      case Opcode.UNCLAIM -> {
        queue(in.getLong(at)).closeClaim(in.getLong(at + 8));
        return at + 16;
      }
      case Opcode.UNCLAIM_MESSAGE -> {
        Claim claim = queue(in.getLong(at)).claim(in.getLong(at + 8));
        if (claim != null) {
          claim.numbers.remove(in.getLong(at + 16));
        }
        return at + 24;
      }
      case Opcode.ANSWER -> {
        int end = Opcode.end(in, at - 1, in.capacity());
        answers.add(in.slice(at + 8, end - at - 8), in.getLong(at));
        return end;
      }
      case Opcode.ORIGIN, Opcode.ADOPT, Opcode.ADVANCE, Opcode.RETAIN_EXACTLY -> {
        return Staging.apply(this, in, op, at);
      }
      case Opcode.TRAIL -> {
        trail.apply(in.slice(at + 4, in.getInt(at)));
        return at + 4 + in.getInt(at);
      }
      case Opcode.SWEPT -> {
        int size = in.getInt(at);
        sweeps.add(
            RecordCodec.read(in.slice(at + 5, size - 1), Sweeps.Sweep.class),
            in.getBoolean(at + 4));
        return at + 4 + size;
      }
      case Opcode.REINDEX -> {
        queue(in.getLong(at)).stream().reindex();
        return at + 8;
      }
      case Opcode.IDENTITY -> {
        identity = in.getLong(at);
        return at + 8;
      }
      default -> throw new IllegalStateException("unknown command " + op + " at " + (base + at));
    }
  }

  /** Applies the commands of streams, erasures and de-duplication. */
  private int applyKeyed(ByteBuf bytes, byte op, int at) {
    ByteBuf in = bytes.slice(at, bytes.capacity() - at);
    switch (op) {
      case Opcode.SKIP -> queue(in.readLong()).subqueue(0).skipTo(in.readLong());
      case Opcode.RETAIN -> queue(in.readLong()).stream().retainFrom(in.readLong(), this::remove);
      case Opcode.CONSUMER_OFFSET -> {
        StreamState stream = queue(in.readLong()).stream();
        ByteBuf rest = in.readSlice(in.readInt());
        stream.setConsumerOffset(
            StreamState.readName(rest), rest.isReadable() ? ConsumerOffset.read(rest) : null);
      }
      case Opcode.CONSUMER_OFFSET_VERSION_1 -> {
        StreamState stream = queue(in.readLong()).stream();
        boolean set = in.readBoolean();
        ConsumerOffset consumerOffset = ConsumerOffset.readVersion1(in);
        stream.setConsumerOffset(StreamState.readName(in), set ? consumerOffset : null);
      }
      case Opcode.TAGGED -> erasures.tag();
      case Opcode.ERASE -> erasures.add(in.readLong());
      case Opcode.REMEMBER -> {
        RecentIds ids = queue(in.readLong()).recentIds();
        long timeMs = in.readLong();
        boolean newGeneration = in.readBoolean();
        ids.add(KeyHash.read(in), timeMs, newGeneration);
      }
      case Opcode.FORGET -> queue(in.readLong()).recentIds().forgetBefore(in.readLong());
      default -> throw new IllegalStateException("unknown command " + op);
    }
    return at + in.readerIndex();
  }

  private int append(ByteBuf in, int at) {
    QueueState queue = queue(in.getLong(at));
    KeyHash key = in.getBoolean(at + 16) ? KeyHash.at(in, at + 17) : null;
    queue.append(0, messagePosition, messageBlockSize, messageBodySize, true, Entry.NEVER);
    bodies.retain(messagePosition, messageBlockSize, messageBodySize, messageChunks);
    Entry record = queue.newest(0);
    record.describeRecord(in.getLong(at + 8), key);
    Entry outdated = queue.stream().appended(record);
    if (outdated != null) {
      remove(outdated);
    }
    return at + 17 + (key == null ? 0 : KeyHash.BYTES);
  }

  private int beginMessage(ByteBuf in, int at, long base) {
    messagePosition = base + at;
    messageBlockSize = Blocks.size(in, at);
    messageBodySize = Message.bodySize(in, at);
    messageChunks = pendingChunks;
    pendingChunks = NO_CHUNKS;
    return at + messageBlockSize;
  }

  private int enqueue(ByteBuf in, int at) {
    int flags = in.getByte(at + 9);
    boolean expires = (flags & Opcode.DEADLINE_FLAG) != 0;
    queue(in.getLong(at))
        .append(
            in.getUnsignedByte(at + 8),
            messagePosition,
            messageBlockSize,
            messageBodySize,
            (flags & Opcode.PERSISTENT_FLAG) != 0,
            expires ? in.getLong(at + 10) : Entry.NEVER);
    bodies.retain(messagePosition, messageBlockSize, messageBodySize, messageChunks);
    return at + (expires ? 18 : 10);
  }

  private void remove(QueueState queue, long firstId, int count) {
    for (long id = firstId; id < firstId + count; id++) {
      Entry entry = queue.find(id);
      if (entry != null) {
        remove(entry);
      }
    }
  }

  void remove(Entry entry) {
    for (int i = 0; i < feeds.size(); i++) {
      feeds.get(i).noteRemoval(entry);
    }
    bodies.release(entry);
    entry.page.subqueue.queue.remove(entry);
  }

  void dropTransient(QueueState queue) {
    queue.forEach(
        page -> page.liveTransient > 0,
        entry -> {
          if (!entry.persistent()) {
            remove(entry);
          }
        });
  }

  /** The state as a checkpoint holds it. */
  public ByteBuf snapshot() {
    ByteBuf out = Unpooled.buffer();
    List<QueueState> used = queues.values().stream().filter(QueueState::isUsed).toList();
    out.writeLong(identity).writeInt(used.size());
    used.forEach(queue -> queue.write(out.writeLong(queue.id)));
    bodies.write(out);
    senders.write(out);
    erasures.write(out);
    answers.write(out);
    sweeps.write(out);
    trail.write(out);
    List<QueueState> followed = used.stream().filter(queue -> queue.origin != null).toList();
    out.writeInt(followed.size());
    followed.forEach(queue -> Objects.requireNonNull(queue.origin).write(out.writeLong(queue.id)));
    return out;
  }

  void read(ByteBuf in) {
    identity = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      queue(in.readLong()).read(in);
    }
    bodies.read(in);
    senders.read(in);
    erasures.read(in);
    answers.read(in);
    sweeps.read(in);
    trail.read(in);
    for (int left = in.isReadable() ? in.readInt() : 0; left > 0; left--) {
      queue(in.readLong()).origin = Origin.read(in);
    }
  }
}
