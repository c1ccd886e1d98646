package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.queue.Bookmark;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.StreamState;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;

/**
 * What a moving queue has beside its messages, as letters for its new shard: a stream's bookmarks
 * and next offset, and remembered message ids. Taking one twice does no harm.
 */
final class Belongings {
  /** In the note of a moved letter. These are stored: never change one. */
  static final String PART = "part";

  private static final String BOOKMARKS_VERSION_1 = "bookmarks";
  private static final String BOOKMARKS = "bookmarks-2";
  private static final String IDS = "ids";
  private static final String NEXT_OFFSET = "next-offset";
  private static final int LETTER_BYTES = 256 << 10;

  private final Office office;
  private final Outboxes outboxes;
  private final LiveQueue queue;
  private final ByteBuf body = Unpooled.buffer();

  Belongings(Office office, Outboxes outboxes, LiveQueue queue) {
    this.office = office;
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
        name.writeShort(Reader.currentBookmark(queue, name).write(body));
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
          Letter.internal(body, office.nowMs).noting(Notes.MOVED, note),
          List.of(queue.id()),
          IfRefused.TELL);
      body.clear();
    }
  }

  static void take(
      Office office, Admission admission, LiveQueue queue, String part, Message letter) {
    ByteBuf in = letter.body().slice(letter.bodyOffset(), letter.bodySize());
    while (in.isReadable()) {
      switch (part) {
        case BOOKMARKS, BOOKMARKS_VERSION_1 -> {
          Bookmark bookmark =
              part.equals(BOOKMARKS) ? Bookmark.read(in) : Bookmark.readVersion1(in);
          office.commands.bookmark(queue.id(), StreamState.readName(in), bookmark);
        }
        case IDS -> admission.duplicates.remember(queue, KeyHash.read(in), in.readLong());
        default -> office.commands.skip(queue.id(), in.readLong());
      }
    }
  }
}
