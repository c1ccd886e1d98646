package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import dev.warren.storage.Position;
import java.util.ArrayList;
import java.util.List;

/** Finds a queue's oldest messages, whoever holds them, without reading their bodies. */
public final class OldestMessages {
  private OldestMessages() {}

  /** Returns the first message of each priority. */
  public static List<Entry> of(QueueState queue) {
    List<Entry> heads = new ArrayList<>(1);
    for (Subqueue subqueue : queue.subqueues()) {
      if (!subqueue.pages().isEmpty()) {
        // A page is discarded with its last message, so it has one.
        Page page = subqueue.pages().iterator().next();
        heads.add(new Entry(page, PageBits.nextClear(page.removed, 0)));
      }
    }
    return heads;
  }

  /** Reads a message without its large body, which is stored apart. */
  public static Message withoutLargeBody(Entry entry) {
    long position = entry.position();
    return new Message(
        entry.page.pages().segments.verified(position), Position.offset(position), null);
  }
}
