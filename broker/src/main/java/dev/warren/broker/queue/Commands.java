package dev.warren.broker.queue;

import dev.warren.broker.message.Message;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.storage.Blocks;
import dev.warren.storage.Journal;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Records a leader's decisions. Each is written to the journal and applied from there at once, so
 * the next decision sees it; whatever the outside world learns of it waits for {@link #ticket}.
 */
public final class Commands {
  /** The most that a command takes, apart from a block. */
  private static final int SMALL_BYTES = 40;

  private static final long[] NO_TAGS = {};

  private final Journal journal;
  private final ShardState state;
  private final Blocks blocks = new Blocks();
  private int start;
  private long ticket;
  private long lastStore;

  public Commands(Journal journal, ShardState state) {
    this.journal = journal;
    this.state = state;
  }

  /** The journal sequence that must be committed for every command so far to be. */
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
    apply(begin(Op.MESSAGE, size).writeBytes(message.bytes(), message.start(), size));
  }

  /** As {@link #store(Message)}. Every block ends with these tags, and so does any later copy. */
  public void store(Message message, long[] tags) {
    if (tags.length == 0) {
      store(message);
      return;
    } else if (!state.erasures().isTagged()) {
      apply(begin(Op.TAGGED, SMALL_BYTES));
    }
    storeChunks(message, tags);
    int size = message.blockSize();
    ByteBuf out = begin(Op.MESSAGE, size + Integer.BYTES + tags.length * Long.BYTES);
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
      ByteBuf out = begin(Op.CHUNK, Blocks.HEADER_BYTES + length + tags.length * Long.BYTES);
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
    ByteBuf out = begin(Op.ENQUEUE, SMALL_BYTES).writeLong(queueId).writeByte(priority);
    out.writeByte((persistent ? Op.PERSISTENT_FLAG : 0) | (expires ? Op.DEADLINE_FLAG : 0));
    apply(expires ? out.writeLong(deadlineMs) : out);
  }

  public void remove(long queueId, long firstId, int count) {
    apply(begin(Op.REMOVE, SMALL_BYTES).writeLong(queueId).writeLong(firstId).writeInt(count));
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
    for (Entry first = queue.leastWanted(); first != null; first = queue.leastWanted()) {
      int end = first.index + 1;
      while (end < first.page.count && !PageBits.get(first.page.held, end)) {
        end++;
      }
      remove(queue.id, first.id(), end - first.index);
    }
  }

  public void failed(Entry entry, Failures failures, long notBeforeMs) {
    ByteBuf out = begin(Op.FAILED, SMALL_BYTES).writeLong(entry.queueId()).writeLong(entry.id());
    apply(out.writeLong(failures.pack()).writeLong(notBeforeMs));
  }

  public void markDelivered(Lane lane, long sequence) {
    ByteBuf out = begin(Op.DELIVERED_MARK, SMALL_BYTES).writeLong(lane.queue.id);
    apply(out.writeByte(lane.priority).writeLong(sequence));
  }

  public void deleteQueue(long queueId) {
    apply(begin(Op.DELETE_QUEUE, SMALL_BYTES).writeLong(queueId));
  }

  public void dropTransient() {
    apply(begin(Op.DROP_TRANSIENT, SMALL_BYTES));
  }

  public void advanceSender(long sender, long next, long seenBelow) {
    ByteBuf out = begin(Op.SENDER_ADVANCED, SMALL_BYTES).writeLong(sender);
    apply(out.writeLong(next).writeLong(seenBelow));
  }

  public void refuse(long sender, long number) {
    apply(begin(Op.SENDER_REFUSED, SMALL_BYTES).writeLong(sender).writeLong(number));
  }

  /** Keeps the answer to a numbered request, and forgets those that its sender has seen. */
  public void answer(long sender, long number, long seenBelow, byte[] answer) {
    ByteBuf out = begin(Op.ANSWER, SMALL_BYTES + answer.length).writeLong(seenBelow);
    apply(Answers.write(out, sender, number, answer));
  }

  public void claim(Entry entry, long link, long sender, long number) {
    ByteBuf out = begin(Op.CLAIM, SMALL_BYTES).writeLong(entry.queueId()).writeLong(link);
    apply(out.writeLong(sender).writeLong(entry.id()).writeLong(number));
  }

  public void unclaim(long queueId, long link) {
    apply(begin(Op.UNCLAIM, SMALL_BYTES).writeLong(queueId).writeLong(link));
  }

  public void unclaim(Entry entry, long link) {
    ByteBuf out = begin(Op.UNCLAIM_MESSAGE, SMALL_BYTES).writeLong(entry.queueId());
    apply(out.writeLong(link).writeLong(entry.id()));
  }

  public void identify(long identity) {
    apply(begin(Op.IDENTITY, SMALL_BYTES).writeLong(identity));
  }

  /** Adds the message last stored to a stream. */
  public void append(long queueId, long timeMs, @Nullable KeyHash key) {
    ByteBuf out = begin(Op.APPEND, SMALL_BYTES).writeLong(queueId).writeLong(timeMs);
    out.writeBoolean(key != null);
    apply(key == null ? out : key.write(out));
  }

  public void skip(long queueId, long nextOffset) {
    apply(begin(Op.SKIP, SMALL_BYTES).writeLong(queueId).writeLong(nextOffset));
  }

  public void retain(long queueId, long fromOffset) {
    apply(begin(Op.RETAIN, SMALL_BYTES).writeLong(queueId).writeLong(fromOffset));
  }

  /** Sets a named consumer's place or, given none, forgets the name. */
  public void bookmark(long queueId, Octets name, @Nullable Bookmark bookmark) {
    int most = SMALL_BYTES + name.length() + (bookmark == null ? 0 : bookmark.mostBytes());
    ByteBuf out = begin(Op.BOOKMARK, most).writeLong(queueId).writeInt(0);
    int rest = out.writerIndex();
    name.writeShort(out);
    if (bookmark != null) {
      bookmark.write(out);
    }
    apply(out.setInt(rest - Integer.BYTES, out.writerIndex() - rest));
  }

  public void erase(KeyHash key) {
    apply(begin(Op.ERASE, SMALL_BYTES).writeLong(key.high()));
  }

  public void remember(long queueId, KeyHash messageId, long timeMs, boolean newGeneration) {
    ByteBuf out = begin(Op.REMEMBER, SMALL_BYTES).writeLong(queueId).writeLong(timeMs);
    apply(messageId.write(out.writeBoolean(newGeneration)));
  }

  public void forget(long queueId, long beforeMs) {
    apply(begin(Op.FORGET, SMALL_BYTES).writeLong(queueId).writeLong(beforeMs));
  }

  private ByteBuf begin(byte op, int bytes) {
    ByteBuf out = journal.append(RecordKind.COMMANDS, 1 + bytes);
    start = out.writerIndex();
    if (op == Op.MESSAGE || op == Op.CHUNK) {
      lastStore = journal.appendSequence();
    }
    return out.writeByte(op);
  }

  private void apply(ByteBuf out) {
    ticket = journal.appendSequence();
    state.apply(out, start, out.writerIndex(), journal.appendBase());
  }
}
