package dev.warren.queues.state;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import dev.warren.storage.Journal;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes the commands that change a shard's state. Each is appended to the journal and applied at
 * once, so the leader's next decision sees it. Clients hear of it only once its {@link #ticket} is
 * committed.
 */
public final class Commands {
  /** The maximum size of a command, apart from a block. */
  private static final int SMALL_BYTES = 40;

  private static final long[] NO_TAGS = {};

  private final Journal journal;
  private final ShardState state;
  private final Blocks blocks = new Blocks();
  private final TrailRecorder trail;
  private int start;
  private long ticket;
  private long lastStore;

  public Commands(Journal journal, ShardState state) {
    this.journal = journal;
    this.state = state;
    this.trail = new TrailRecorder(this, state.trail());
  }

  public TrailRecorder trail() {
    return trail;
  }

  void trail(byte kind, int maxBytes, Consumer<ByteBuf> fields) {
    ByteBuf out = begin(Opcode.TRAIL, SMALL_BYTES + maxBytes).writeInt(0);
    int rest = out.writerIndex();
    fields.accept(out.writeByte(kind));
    apply(out.setInt(rest - Integer.BYTES, out.writerIndex() - rest));
  }

  /** Returns the journal sequence that, once committed, covers every command so far. */
  public long ticket() {
    return ticket;
  }

  /** The journal sequence of the last record with any part of a message. */
  public long lastStore() {
    return lastStore;
  }

  /** Stores a message, which no queue holds until {@link #enqueue} follows. */
  public void store(Message message) {
    storeChunks(message, NO_TAGS);
    int size = message.blockSize();
    apply(begin(Opcode.MESSAGE, size).writeBytes(message.bytes(), message.start(), size));
  }

  /**
   * Stores a transient message without writing its body, if that is worth it and memory allows, and
   * returns whether it did. An {@link #enqueue} must follow.
   */
  public boolean storeInMemory(Message message) {
    if (!state.bodies.resident.takes(message, false)) {
      return false;
    }
    int size = message.storedSize() - message.bodySize();
    ByteBuf out = begin(Opcode.MESSAGE, size);
    int block = Blocks.begin(out);
    out.writeBytes(
        message.bytes(), message.start() + Blocks.HEADER_BYTES, size - Blocks.HEADER_BYTES);
    endBlock(out, block, NO_TAGS);
    state.keepInMemory(message);
    return true;
  }

  /**
   * Also keeps the message last stored in memory, if that is worth it and memory allows, so that
   * its delivery need not read the journal. An {@link #enqueue} must follow.
   */
  public void keepInMemory(Message message) {
    if (state.bodies.resident.takes(message, true)) {
      state.keepInMemory(message);
    }
  }

  /** As {@link #store(Message)}. Every block ends with these tags, and so does any later copy. */
  public void store(Message message, long[] tags) {
    if (tags.length == 0) {
      store(message);
      return;
    }
    tag();
    storeChunks(message, tags);
    int size = message.blockSize();
    ByteBuf out = begin(Opcode.MESSAGE, size + Integer.BYTES + tags.length * Long.BYTES);
    int block = Blocks.begin(out);
    out.writeBytes(
        message.bytes(), message.start() + Blocks.HEADER_BYTES, size - Blocks.HEADER_BYTES);
    if (!message.hasNotes()) {
      FieldTable.EMPTY.write(out);
    }
    endBlock(out, block, tags);
  }

  /** Stores a CHUNK or MESSAGE of another journal as it is, tags included. */
  void copy(byte op, ByteBuf bytes, int block) {
    int size = Blocks.size(bytes, block);
    apply(begin(op, size).writeBytes(bytes, block, size));
  }

  private void storeChunks(Message message, long[] tags) {
    ByteBuf largeBody = message.largeBody();
    for (int at = 0; largeBody != null && at < message.bodySize(); at += Message.CHUNK_BYTES) {
      int length = Math.min(Message.CHUNK_BYTES, message.bodySize() - at);
      ByteBuf out = begin(Opcode.CHUNK, Blocks.HEADER_BYTES + length + tags.length * Long.BYTES);
      int block = Blocks.begin(out);
      endBlock(out.writeBytes(largeBody, at, length), block, tags);
    }
  }

  private void endBlock(ByteBuf out, int block, long[] tags) {
    for (long tag : tags) {
      out.writeLong(tag);
    }
    blocks.end(out, block);
    apply(out);
  }

  /** Adds the message last stored to a queue. */
  public void enqueue(long queueId, int priority, boolean persistent, long deadlineMs) {
    boolean expires = deadlineMs != Entry.NEVER;
    ByteBuf out = begin(Opcode.ENQUEUE, SMALL_BYTES).writeLong(queueId).writeByte(priority);
    out.writeByte((persistent ? Opcode.PERSISTENT_FLAG : 0) | (expires ? Opcode.DEADLINE_FLAG : 0));
    apply(expires ? out.writeLong(deadlineMs) : out);
  }

  /** Puts the message last stored in an entry's place. It must have the same body. */
  public void replace(Entry entry) {
    apply(begin(Opcode.REPLACE, SMALL_BYTES).writeLong(entry.queueId()).writeLong(entry.id()));
  }

  public void remove(long queueId, long firstId, int count) {
    apply(begin(Opcode.REMOVE, SMALL_BYTES).writeLong(queueId).writeLong(firstId).writeInt(count));
  }

  public void remove(Entry entry) {
    remove(entry.queueId(), entry.id(), 1);
  }

  /** Removes these messages, with one command for each run of consecutive ids. */
  public void remove(long queueId, long[] ids) {
    for (int first = 0, end; first < ids.length; first = end) {
      end = first + 1;
      while (end < ids.length && ids[end] == ids[end - 1] + 1) {
        end++;
      }
      remove(queueId, ids[first], end - first);
    }
  }

  /** Removes every message that no consumer holds. */
  public void removeReady(QueueState queue) {
    for (Entry first = queue.nextToDrop(); first != null; first = queue.nextToDrop()) {
      int end = first.index + 1;
      while (end < first.page.count && !PageBits.get(first.page.held, end)) {
        end++;
      }
      remove(queue.id, first.id(), end - first.index);
    }
  }

  /** Says that a message is going on to other queues, before it is removed. A standby must know. */
  public void passingOn(Entry entry) {
    QueueState queue = entry.subqueue().queue;
    if (!queue.isStream()) {
      if (queue.origin != null && !queue.origin.passesOn()) {
        setOrigin(queue.id, queue.origin.passingOn());
      }
      for (int i = 0; i < state.feeds.size(); i++) {
        state.feeds.get(i).notePassing(entry);
      }
    }
  }

  /** Says that a letter goes on because a queue has refused it. A standby must know. */
  public void relaying() {
    state.feeds.forEach(FeedSource::noteRelay);
  }

  /** Tells standbys that a queue has moved here with this history, and has not lost its data. */
  public void movedFrom(long queueId, long history) {
    setOrigin(queueId, Origin.renewed(history));
  }

  public void failed(Entry entry, Failures failures, long notBeforeMs) {
    ByteBuf out =
        begin(Opcode.FAILED, SMALL_BYTES).writeLong(entry.queueId()).writeLong(entry.id());
    apply(out.writeLong(failures.pack()).writeLong(notBeforeMs));
  }

  public void markDelivered(Subqueue subqueue, long sequence) {
    ByteBuf out = begin(Opcode.DELIVERED_MARK, SMALL_BYTES).writeLong(subqueue.queue.id);
    apply(out.writeByte(subqueue.priority).writeLong(sequence));
  }

  public void deleteQueue(long queueId) {
    apply(begin(Opcode.DELETE_QUEUE, SMALL_BYTES).writeLong(queueId));
  }

  public void dropTransient() {
    apply(begin(Opcode.DROP_TRANSIENT, SMALL_BYTES));
  }

  public void advanceSender(long sender, long next, long seenBelow) {
    ByteBuf out = begin(Opcode.SENDER_ADVANCED, SMALL_BYTES).writeLong(sender);
    apply(out.writeLong(next).writeLong(seenBelow));
  }

  public void refuse(long sender, long number) {
    apply(begin(Opcode.SENDER_REFUSED, SMALL_BYTES).writeLong(sender).writeLong(number));
  }

  /** Records what went wrong with a transaction, as a refused number under the transaction's id. */
  public void noteTransactionFault(long transaction, int fault) {
    if (!state.senders().wasRefused(transaction, fault)) {
      // Advance it first, since only a sender that has advanced is ever evicted.
      advanceSender(transaction, state.senders().next(transaction), 0);
      refuse(transaction, fault);
    }
  }

  /** Keeps the answer to a numbered request, and forgets those that its sender has seen. */
  public void answer(long sender, long number, long seenBelow, byte[] answer) {
    ByteBuf out = begin(Opcode.ANSWER, SMALL_BYTES + answer.length).writeLong(seenBelow);
    apply(StoredAnswers.write(out, sender, number, answer));
  }

  public void claim(Entry entry, long link, long sender, long number) {
    ByteBuf out = begin(Opcode.CLAIM, SMALL_BYTES).writeLong(entry.queueId()).writeLong(link);
    apply(out.writeLong(sender).writeLong(entry.id()).writeLong(number));
  }

  public void unclaim(long queueId, long link) {
    apply(begin(Opcode.UNCLAIM, SMALL_BYTES).writeLong(queueId).writeLong(link));
  }

  public void unclaim(Entry entry, long link) {
    ByteBuf out = begin(Opcode.UNCLAIM_MESSAGE, SMALL_BYTES).writeLong(entry.queueId());
    apply(out.writeLong(link).writeLong(entry.id()));
  }

  public void identify(long identity) {
    apply(begin(Opcode.IDENTITY, SMALL_BYTES).writeLong(identity));
  }

  /** Adds the message last stored to a stream. */
  public void append(long queueId, long timeMs, @Nullable KeyHash key) {
    ByteBuf out = begin(Opcode.APPEND, SMALL_BYTES).writeLong(queueId).writeLong(timeMs);
    out.writeBoolean(key != null);
    apply(key == null ? out : key.write(out));
  }

  public void skip(long queueId, long nextOffset) {
    apply(begin(Opcode.SKIP, SMALL_BYTES).writeLong(queueId).writeLong(nextOffset));
  }

  public void retain(long queueId, long fromOffset) {
    apply(begin(Opcode.RETAIN, SMALL_BYTES).writeLong(queueId).writeLong(fromOffset));
  }

  /** Stores a named consumer's offset or, given null, forgets the name. */
  public void setConsumerOffset(
      long queueId, Octets name, @Nullable ConsumerOffset consumerOffset) {
    int max =
        SMALL_BYTES + name.length() + (consumerOffset == null ? 0 : consumerOffset.maxBytes());
    ByteBuf out = begin(Opcode.CONSUMER_OFFSET, max).writeLong(queueId).writeInt(0);
    int rest = out.writerIndex();
    name.writeShort(out);
    if (consumerOffset != null) {
      consumerOffset.write(out);
    }
    apply(out.setInt(rest - Integer.BYTES, out.writerIndex() - rest));
  }

  public void erase(KeyHash key) {
    apply(begin(Opcode.ERASE, SMALL_BYTES).writeLong(key.high()));
  }

  /** Adds to what a sweep has found. Once it has finished, every replica scrubs its files. */
  public void swept(Erasure erasure, List<Sweeps.Found> found, boolean finished) {
    byte[] sweep = RecordCodec.toBytes(Sweeps.Sweep.begun(erasure, found));
    ByteBuf out = begin(Opcode.SWEPT, SMALL_BYTES + sweep.length).writeInt(1 + sweep.length);
    apply(out.writeBoolean(finished).writeBytes(sweep));
  }

  /** Must follow the removal of a key's newest record from a stream that keeps an older one. */
  public void reindex(long queueId) {
    apply(begin(Opcode.REINDEX, SMALL_BYTES).writeLong(queueId));
  }

  public void remember(long queueId, KeyHash messageId, long timeMs, boolean newGeneration) {
    ByteBuf out = begin(Opcode.REMEMBER, SMALL_BYTES).writeLong(queueId).writeLong(timeMs);
    apply(messageId.write(out.writeBoolean(newGeneration)));
  }

  public void forget(long queueId, long beforeMs) {
    apply(begin(Opcode.FORGET, SMALL_BYTES).writeLong(queueId).writeLong(beforeMs));
  }

  /** Says that tagged blocks follow, unless that has been said. */
  void tag() {
    if (!state.erasures().isTagged()) {
      apply(begin(Opcode.TAGGED, SMALL_BYTES));
    }
  }

  void setOrigin(long queueId, Origin origin) {
    ByteBuf out = begin(Opcode.ORIGIN, SMALL_BYTES + origin.bytes());
    apply(origin.write(out.writeLong(queueId).writeInt(origin.bytes())));
  }

  void adopt(long queueId, long replacedId, boolean replace, boolean isStream) {
    apply(
        begin(Opcode.ADOPT, SMALL_BYTES)
            .writeLong(queueId)
            .writeLong(replacedId)
            .writeBoolean(replace)
            .writeBoolean(isStream));
  }

  void advance(long queueId, long nextId) {
    apply(begin(Opcode.ADVANCE, SMALL_BYTES).writeLong(queueId).writeLong(nextId));
  }

  void retainExactly(long queueId, long fromOffset) {
    apply(begin(Opcode.RETAIN_EXACTLY, SMALL_BYTES).writeLong(queueId).writeLong(fromOffset));
  }

  private ByteBuf begin(byte op, int bytes) {
    ByteBuf out = journal.append(RecordKind.COMMANDS, 1 + bytes);
    start = out.writerIndex();
    if (op == Opcode.MESSAGE || op == Opcode.CHUNK) {
      lastStore = journal.appendSequence();
    }
    return out.writeByte(op);
  }

  private void apply(ByteBuf out) {
    ticket = journal.appendSequence();
    for (int i = 0; i < state.feeds.size(); i++) {
      state.feeds.get(i).note(out, start);
    }
    state.apply(out, start, out.writerIndex(), journal.appendBase());
  }
}
