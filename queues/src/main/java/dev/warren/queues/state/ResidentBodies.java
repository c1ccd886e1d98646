package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps large messages in memory on their way to a consumer, up to a limit, so that their delivery
 * need not read the journal. That has a transient one without its body, which is enough, since a
 * restart drops it.
 */
final class ResidentBodies {
  /** Below this, writing a body costs less than keeping track of it. */
  private static final int MIN_BODY_BYTES = 8 << 10;

  private static final long MAX_BYTES = Math.min(96 << 20, Runtime.getRuntime().maxMemory() / 64);

  /** A body that is written anyway gains less, so those leave most of the room to the others. */
  private static final long MAX_BYTES_IF_WRITTEN = Math.min(12 << 20, MAX_BYTES * 3 / 8);

  private static final class Resident {
    final Message message;
    int holders;

    Resident(Message message) {
      this.message = message;
    }
  }

  /** Keyed by the position of the message's block in the journal. */
  private final Map<Long, Resident> byPosition = new HashMap<>();

  /** A message is still read after its removal, and counts until its consumer's socket has it. */
  private final List<Message> removed = new ArrayList<>();

  /** A buffer is taken only once, so that its reference count shows when others have let go. */
  private final Set<ByteBuf> buffers = Collections.newSetFromMap(new IdentityHashMap<>());

  private long bytes;

  boolean takes(Message message, boolean written) {
    ByteBuf body = message.body();
    return message.bodySize() >= MIN_BODY_BYTES
        && !message.hasNotes()
        // A buffer on the heap is a letter's, which its sender never releases.
        && message.bytes().isDirect()
        && bytes + body.capacity() <= (written ? MAX_BYTES_IF_WRITTEN : MAX_BYTES)
        && (message.largeBody() == null
            ? fillsItsBuffer(message) && !buffers.contains(body)
            : underlyingBytes(body) < 2L * message.bodySize());
  }

  /** A message keeps its whole buffer. One that cannot grow may be a slice of a far larger one. */
  private static boolean fillsItsBuffer(Message message) {
    ByteBuf buffer = message.bytes();
    return buffer.capacity() <= 2 * message.blockSize() && buffer.maxCapacity() > buffer.capacity();
  }

  /** A large body may be a view of much more, such as a journal's segments or a peer's frame. */
  private static long underlyingBytes(ByteBuf view) {
    if (view.unwrap() != null) {
      return underlyingBytes(view.unwrap());
    } else if (view instanceof CompositeByteBuf parts) {
      return IntStream.range(0, parts.numComponents())
          .mapToLong(part -> underlyingBytes(parts.component(part)))
          .sum();
    }
    return view.capacity();
  }

  void add(long position, Message message) {
    Message kept = retained(message);
    buffers.add(kept.body());
    bytes += kept.body().capacity();
    byPosition.put(position, new Resident(kept));
  }

  private static Message retained(Message message) {
    if (message.largeBody() == null) {
      message.retain();
      return message;
    }
    // The block shares its buffer with other messages, and the body its count with other shards.
    return new Message(
        Unpooled.buffer(message.blockSize())
            .writeBytes(message.bytes(), message.start(), message.blockSize()),
        0,
        Unpooled.compositeBuffer()
            .addComponent(true, message.body().retainedSlice(0, message.bodySize())));
  }

  /** The caller must release a large body, as after any other read. */
  @Nullable Message get(long position) {
    Resident resident = find(position);
    if (resident == null) {
      return null;
    }
    Message kept = resident.message;
    return kept.largeBody() == null
        ? kept
        : new Message(kept.bytes(), kept.start(), kept.body().retainedSlice());
  }

  private @Nullable Resident find(long position) {
    return byPosition.isEmpty() ? null : byPosition.get(position);
  }

  void retain(long position) {
    Resident resident = find(position);
    if (resident != null) {
      resident.holders++;
    }
  }

  void release(long position) {
    Resident resident = find(position);
    if (resident != null && --resident.holders == 0) {
      byPosition.remove(position);
      removed.add(resident.message);
    }
  }

  void move(long from, long to) {
    Resident resident = byPosition.remove(from);
    if (resident != null) {
      byPosition.put(to, resident);
    }
  }

  void releaseRemoved() {
    if (!removed.isEmpty()) {
      removed.removeIf(this::releaseIfUnused);
    }
  }

  private boolean releaseIfUnused(Message message) {
    if (message.body().refCnt() > 1) {
      return false;
    }
    buffers.remove(message.body());
    bytes -= message.body().capacity();
    message.release();
    return true;
  }

  void releaseAll() {
    byPosition.values().forEach(resident -> removed.add(resident.message));
    byPosition.clear();
    removed.forEach(Message::release);
    removed.clear();
  }
}
