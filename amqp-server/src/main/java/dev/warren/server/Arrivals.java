package dev.warren.server;

import dev.warren.broker.message.Content;
import dev.warren.broker.message.Message;
import dev.warren.broker.pressure.Budget;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The bodies that one connection is sending in several frames. Each reserves its whole size at its
 * header, and takes memory only as it arrives. A connection that sits on a reservation while others
 * wait for one is closed.
 */
final class Arrivals {
  /** This much a connection may have under way without a reservation. */
  private static final int FREE_BYTES = 256 << 10;

  private static final long STALL_CHECK_MS = 5_000;
  private static final long LEAST_BYTES_PER_CHECK = 64 << 10;

  private final Connection connection;
  private final Budget budget;
  private @Nullable Future<?> stallCheck;
  private long freeBytesUsed;
  private long reservedBytes;
  private long bytesSinceCheck;
  private boolean waiting;
  private long granted;
  private boolean closed;

  Arrivals(Connection connection, Budget budget) {
    this.connection = connection;
    this.budget = budget;
  }

  boolean isWaiting() {
    return waiting;
  }

  /** Returns null if the reservation must be waited for. The same header is then offered again. */
  @Nullable Arrival begin(ByteBuf properties, int bodySize) {
    long bytes = (long) properties.readableBytes() + bodySize;
    if (waiting) {
      return null;
    } else if (granted > 0) {
      // Meant for this header, unless its channel was closed meanwhile.
      long given = granted;
      granted = 0;
      if (given == bytes) {
        return reserved(properties, bodySize, bytes);
      }
      budget.release(given);
    }
    if (freeBytesUsed + bytes <= FREE_BYTES) {
      freeBytesUsed += bytes;
      return new Arrival(properties, bodySize, false);
    }
    waiting = !budget.reserve(bytes, () -> connection.inTurn(() -> grant(bytes)));
    return waiting ? null : reserved(properties, bodySize, bytes);
  }

  private void grant(long bytes) {
    waiting = false;
    granted = bytes;
    if (closed) {
      close();
    }
  }

  private Arrival reserved(ByteBuf properties, int bodySize, long bytes) {
    reservedBytes += bytes;
    if (stallCheck == null) {
      scheduleStallCheck();
    }
    return new Arrival(properties, bodySize, true);
  }

  private void scheduleStallCheck() {
    bytesSinceCheck = 0;
    stallCheck =
        connection.wire.loop().schedule(this::checkStall, STALL_CHECK_MS, TimeUnit.MILLISECONDS);
  }

  private void checkStall() {
    stallCheck = null;
    if (reservedBytes > 0 && bytesSinceCheck < LEAST_BYTES_PER_CHECK && budget.isContended()) {
      AmqpException stalled =
          new AmqpException(
              ReplyCode.RESOURCE_ERROR,
              "a large message has stopped arriving, and other publishers need its memory");
      connection.inTurn(() -> connection.close(stalled, null));
    } else if (reservedBytes > 0) {
      scheduleStallCheck();
    }
  }

  void close() {
    closed = true;
    if (granted > 0) {
      budget.release(granted);
      granted = 0;
    }
  }

  /** One message between its header and its last frame. */
  final class Arrival {
    private final ByteBuf properties;
    private final int bodySize;
    private final boolean reserved;
    private final CompositeByteBuf body = Unpooled.compositeBuffer(Integer.MAX_VALUE);

    private Arrival(ByteBuf properties, int bodySize, boolean reserved) {
      this.properties = Unpooled.buffer(properties.readableBytes()).writeBytes(properties);
      this.bodySize = bodySize;
      this.reserved = reserved;
    }

    int missingBytes() {
      return bodySize - body.writerIndex();
    }

    void add(ByteBuf in, int offset, int length) {
      while (body.writableBytes() < length) {
        int size = Math.min(Message.CHUNK_BYTES / 2, bodySize - body.capacity());
        body.addComponent(false, ByteBufAllocator.DEFAULT.directBuffer(size).writerIndex(size));
      }
      body.writeBytes(in, offset, length);
      bytesSinceCheck += length;
    }

    Content fill(Content content) {
      return content.properties(properties, 0, properties.writerIndex()).body(body, 0, bodySize);
    }

    void release() {
      long bytes = (long) properties.writerIndex() + bodySize;
      body.release();
      if (reserved) {
        reservedBytes -= bytes;
        budget.release(bytes);
      } else {
        freeBytesUsed -= bytes;
      }
    }
  }
}
