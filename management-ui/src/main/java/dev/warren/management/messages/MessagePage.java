package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Collects the messages of one HTTP response. All responses that are not yet sent share one part of
 * the heap.
 */
final class MessagePage {
  /** That part is small, since sending a response copies it several times. */
  private static final long NODE_BYTES = Runtime.getRuntime().maxMemory() / 32;

  private final Request request;
  private final AtomicLong heldByAll;
  private final long maxBytes;
  private final ArrayNode items = Json.array(List.of());
  private long bytes;
  private boolean full;

  MessagePage(Request request, AtomicLong heldByAll, long maxBytes) {
    this.request = request;
    this.heldByAll = heldByAll;
    this.maxBytes = maxBytes;
  }

  /** An answer that cannot even begin is refused, or the queue would seem to be empty. */
  void requireRoom() {
    if (items.isEmpty() && heldByAll.get() >= NODE_BYTES) {
      throw HttpError.unavailable("too many messages are being read at once");
    }
  }

  /** Adds a message and counts its size as JSON, where a control character takes six bytes. */
  void add(ObjectNode message) {
    if (items.isEmpty()) {
      auditRead();
    }
    byte[] json = Json.bytes(message);
    int size = json.length;
    items.addRawValue(Json.raw(json));
    bytes += size;
    full = heldByAll.addAndGet(size) >= NODE_BYTES || bytes >= maxBytes;
    Futures.logFailure(
        request.answered().thenRun(() -> heldByAll.addAndGet(-size)), "release a page of messages");
  }

  /** Every message that the API shows passes through a page, so no way to read one is left out. */
  private void auditRead() {
    request
        .broker()
        .services()
        .counters()
        .accesses()
        .messagesRead(
            request.caller().auditName(),
            request.http().remoteAddress().hostAddress(),
            request.path("vhost"),
            request.path("name"));
  }

  boolean wantsMore(long maxItems) {
    return !full && items.size() < maxItems;
  }

  ArrayNode items() {
    return items;
  }
}
