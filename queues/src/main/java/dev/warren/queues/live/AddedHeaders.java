package dev.warren.queues.live;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The headers that consumers have added to the messages that they gave back. A stored message never
 * changes, so a shard's leader keeps these in memory, and forgets the oldest beyond a limit.
 */
public final class AddedHeaders {
  public static final int MAX_BYTES_PER_MESSAGE = 8 << 10;

  private static final long MAX_BYTES = 4 << 20;
  private static final int ENTRY_BYTES = 128;

  private record Key(long queueId, long messageId) {}

  private final Map<Key, Octets> encoded = new LinkedHashMap<>();
  private long bytes;

  /** Adds to a message's headers. If all together would be too large, the earlier ones go. */
  public void add(LiveQueue queue, long messageId, FieldTable headers) {
    Key key = new Key(queue.id(), messageId);
    Octets all = encode(FieldTable.builder().putAll(get(key)).putAll(headers).build());
    Octets kept = all.length() <= MAX_BYTES_PER_MESSAGE ? all : encode(headers);
    remove(key);
    encoded.put(key, kept);
    bytes += ENTRY_BYTES + kept.length();
    while (bytes > MAX_BYTES) {
      remove(encoded.keySet().iterator().next());
    }
    queue.addedHeaders = this;
  }

  Message applyTo(long queueId, long messageId, Message message) {
    FieldTable headers = get(new Key(queueId, messageId));
    return headers.isEmpty() ? message : message.withHeaders(headers);
  }

  public void forget(long queueId, long[] messageIds) {
    for (long messageId : messageIds) {
      remove(new Key(queueId, messageId));
    }
  }

  public static Octets encode(FieldTable headers) {
    ByteBuf out = Unpooled.buffer();
    headers.write(out);
    return Octets.copyOf(out, 0, out.writerIndex());
  }

  private FieldTable get(Key key) {
    Octets found = encoded.get(key);
    return found == null ? FieldTable.EMPTY : FieldTable.read(found.asBuffer());
  }

  private void remove(Key key) {
    Octets removed = encoded.remove(key);
    bytes -= removed == null ? 0 : ENTRY_BYTES + removed.length();
  }
}
