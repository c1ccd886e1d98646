package dev.warren.queues.state;

import dev.warren.queues.trail.ErasedKey;
import dev.warren.queues.trail.TrailPages;
import dev.warren.storage.Journal;
import io.netty.buffer.ByteBuf;
import java.util.List;

/**
 * Applies the trail's commands, and knows which queues may hold a message that the trail follows.
 * Only those need marks, so the others pay nothing.
 */
final class TrailState {
  // The kinds of TRAIL command, with their fields. These are stored, so never reuse one.

  /** The time of the last row, and rows. */
  static final byte ROWS = 1;

  /** The number of the first page to keep. */
  static final byte DROP = 2;

  /** A key, and then its plain tag. */
  static final byte ERASE = 3;

  /** Begins the trail's part of a checkpoint, which one without a trail does not have. */
  private static final byte SECTION = 'T';

  private static final int MIN_PAGE_BYTES = 2 << 10;

  final TrailPages pages;
  private final ShardState state;

  TrailState(ShardState state, Journal journal, int residentEntries) {
    this.state = state;
    // An open page takes a tenth of the heap that the index of messages may.
    this.pages = new TrailPages(journal, Math.max(MIN_PAGE_BYTES, residentEntries * 4));
  }

  void apply(ByteBuf in) {
    switch (in.readByte()) {
      case ROWS -> pages.add(in.skipBytes(Long.BYTES), in.getLong(1), this::follow);
      case DROP -> {
        pages.dropBelow(in.readLong());
        if (pages.usage().entries() == 0) {
          state.queues().forEach(queue -> queue.trailed = false);
        }
      }
      case ERASE -> {
        ErasedKey key = ErasedKey.read(in);
        state.erasures().add(~key.tag());
        pages.erase(key, state.erasures().count());
      }
      default -> throw new IllegalStateException("unknown command of the trail");
    }
  }

  private void follow(long queueId) {
    if (state.has(queueId) && state.queue(queueId).messages() > 0) {
      state.queue(queueId).trailed = true;
    }
  }

  void write(ByteBuf out) {
    pages.scrubbedUpTo(state.erasures().scrubbed());
    if (pages.lastMs() > 0) {
      pages.write(out.writeByte(SECTION));
      List<QueueState> followed = state.queues().stream().filter(queue -> queue.trailed).toList();
      out.writeInt(followed.size());
      followed.forEach(queue -> out.writeLong(queue.id));
    }
  }

  void read(ByteBuf in) {
    if (in.isReadable() && in.getByte(in.readerIndex()) == SECTION) {
      pages.read(in.skipBytes(1));
      for (int left = in.readInt(); left > 0; left--) {
        follow(in.readLong());
      }
    }
  }
}
