package dev.warren.amqp10;

import dev.warren.amqp10.message.MessageDecoder;
import dev.warren.amqp10.message.Sections;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects a message that arrives in several frames. No frame gives its size, so its memory is
 * reserved in parts, which together never exceed the largest message.
 */
final class ArrivingMessage {
  /** This much comes from the budget for small bodies, which has no queue. */
  private static final int SMALL_BYTES = 256 << 10;

  /** For a body of several sections, before all that a message may take is reserved. */
  private static final int MEDIUM_BYTES = 4 << 20;

  private final List<ClientSocket.Arriving> parts = new ArrayList<>(2);
  private @Nullable ByteBuf joined;
  private int reserved;
  private int size;

  int size() {
    return size;
  }

  boolean hasRoomFor(int bytes) {
    return !parts.isEmpty() && reserved - size >= bytes;
  }

  /** Makes room for a frame's payload. It returns false if the memory must be waited for. */
  boolean grow(ClientSocket socket, ByteBuf payload, int maxBytes) {
    long announced = Sections.announcedSize(size == 0 ? payload : parts.get(0).received());
    int total = (int) Math.min(maxBytes, reservationFor(size + payload.readableBytes(), announced));
    ClientSocket.Arriving part = socket.reserve(total - reserved);
    if (part != null) {
      parts.add(part);
      reserved = total;
    }
    return part != null;
  }

  private static long reservationFor(int needed, long announced) {
    long withFooter = announced + MessageDecoder.MAX_METADATA_BYTES;
    if (Math.max(needed, announced) <= SMALL_BYTES) {
      return SMALL_BYTES;
    } else if (needed <= withFooter) {
      return withFooter;
    }
    return needed <= MEDIUM_BYTES ? MEDIUM_BYTES : Long.MAX_VALUE;
  }

  void add(ByteBuf payload) {
    int at = 0;
    for (ClientSocket.Arriving part : parts) {
      int length = Math.min(part.missingBytes(), payload.readableBytes() - at);
      if (length > 0) {
        part.add(payload, at, length);
        at += length;
      }
    }
    size += at;
  }

  /** Returns the whole message, which is valid until {@link #release}. Call this only once. */
  ByteBuf join() {
    joined =
        Unpooled.wrappedBuffer(
            parts.size(),
            parts.stream().map(part -> part.received().retainedSlice()).toArray(ByteBuf[]::new));
    return joined;
  }

  void release() {
    if (joined != null) {
      joined.release();
    }
    parts.forEach(ClientSocket.Arriving::release);
  }
}
