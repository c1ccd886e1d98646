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
 * Sends a moving queue's metadata to its new shard as letters: a stream's consumer offsets and next
 * offset, the ids remembered for de-duplication, and the history that standbys know it by.
 * Receiving one twice is harmless.
 */
final class MovedMetadata {
  /**
   * The key and values that name the kind of metadata in a letter's notes. They are stored, so
   * never change one.
   */
  static final String PART = "part";

  static final String CONSUMER_OFFSETS_VERSION_1 = "bookmarks";
  static final String CONSUMER_OFFSETS = "bookmarks-2";
  static final String IDS = "ids";
  static final String HISTORY = "history";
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

  /** Sends the consumer offsets and message ids, which must arrive before the messages. */
  void sendFirst() {
    if (queue.isStream()) {
      for (Octets name : queue.state.stream().consumerOffsets().keySet()) {
        name.writeShort(StreamCursor.currentOffset(queue, name).write(body));
        send(CONSUMER_OFFSETS, LETTER_BYTES);
      }
      send(CONSUMER_OFFSETS, 1);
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
    if (queue.state.history() != 0) {
      body.writeLong(queue.state.history());
      send(HISTORY, 1);
    }
  }

  /** Sends a stream's next offset, so that the offsets of removed records are not used again. */
  void sendNextOffset(long offset) {
    body.writeLong(offset);
    send(NEXT_OFFSET, 1);
  }

  private void send(String part, int minBytes) {
    if (body.readableBytes() >= minBytes) {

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
