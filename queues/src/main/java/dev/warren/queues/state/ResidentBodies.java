package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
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

  /** A copy is worth making only if it saves writing the body. */
  boolean takes(Message message, boolean written) {
    return message.bodySize() >= MIN_BODY_BYTES
        && !message.hasNotes()
        && bytes + message.storedSize() <= (written ? MAX_BYTES_IF_WRITTEN : MAX_BYTES)
        && !(written && needsCopy(message));
  }

  private boolean needsCopy(Message message) {
    // A buffer on the heap is a letter's, which its sender never releases.
    return !message.bytes().isDirect()
        || (message.largeBody() == null
            ? !fillsItsBuffer(message) || buffers.contains(message.bytes())
            : underlyingBytes(message.body()) >= 2L * message.bodySize());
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
    bytes += underlyingBytes(kept.body());
    byPosition.put(position, new Resident(kept));
  }

  private Message retained(Message message) {
    boolean copies = needsCopy(message);
    ByteBuf largeBody = message.largeBody();
    if (largeBody == null && !copies) {
      message.retain();
      return message;
    }
    // The block of a large body shares its buffer with other messages.
    ByteBuf block = copy(message.bytes(), message.start(), message.blockSize());
    if (largeBody == null) {
      return new Message(block, 0, null);
    } else if (copies) {
      return new Message(block, 0, copy(largeBody, 0, message.bodySize()));
    }
    // Other shards may keep it too, so it needs a reference count of its own.
    return new Message(
        block, 0, Unpooled.compositeBuffer().addComponent(true, largeBody.retainedSlice()));
  }

  private static ByteBuf copy(ByteBuf from, int start, int length) {
    return ByteBufAllocator.DEFAULT.directBuffer(length).writeBytes(from, start, length);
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
    bytes -= underlyingBytes(message.body());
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
