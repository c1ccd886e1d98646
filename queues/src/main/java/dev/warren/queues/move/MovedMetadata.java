package dev.warren.queues.move;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.IfRefused;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;

/**
 * What a moving queue has beside its messages, as letters for its new shard: a stream's bookmarks
 * and next offset, and remembered message ids. Taking one twice does no harm.
 */
final class MovedMetadata {
  /** In the note of a moved letter. These are stored: never change one. */
  static final String PART = "part";

  static final String BOOKMARKS_VERSION_1 = "bookmarks";
  static final String BOOKMARKS = "bookmarks-2";
  static final String IDS = "ids";
  private static final String NEXT_OFFSET = "next-offset";
  private static final int LETTER_BYTES = 256 << 10;

  private final long nowMs;
  private final Outboxes outboxes;
  private final LiveQueue queue;
  private final ByteBuf body = Unpooled.buffer();

  MovedMetadata(Outboxes outboxes, LiveQueue queue, long nowMs) {
    this.nowMs = nowMs;
    this.outboxes = outboxes;
    this.queue = queue;
  }

  static boolean any(LiveQueue queue) {
    return queue.isStream() || queue.state.remembersIds();
  }

  /** Goes ahead of the messages. */
  void sendFirst() {
    if (queue.isStream()) {
      for (Octets name : queue.state.stream().bookmarks().keySet()) {
        name.writeShort(StreamCursor.currentBookmark(queue, name).write(body));
        send(BOOKMARKS, LETTER_BYTES);
      }
      send(BOOKMARKS, 1);
    }
    queue
        .state
        .recentIds()
        .forEach(
            (id, timeMs) -> {
              id.write(body).writeLong(timeMs);
              send(IDS, LETTER_BYTES);
            });
    send(IDS, 1);
  }

  /** Keeps the offsets of records that are gone from being used again. */
  void sendNextOffset(long offset) {
    body.writeLong(offset);
    send(NEXT_OFFSET, 1);
  }

  private void send(String part, int leastBytes) {
    if (body.readableBytes() >= leastBytes) {

      FieldValue note = FieldValue.of(FieldTable.builder().put(PART, part).build());
      outboxes.add(
          queue.definition.shard(),
          Letter.internal(body, nowMs).noting(Notes.MOVED, note),
          List.of(queue.id()),
          IfRefused.TELL);
      body.clear();
    }
  }
}
