package dev.warren.server;

import dev.warren.broker.pressure.Alarms;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for the memory of the multi-frame bodies that one connection is sending. Each reserves
 * its whole size at its header, and allocates only as it arrives. A connection that stalls on a
 * reservation while others need the memory is closed.
 */
final class IncomingBodies implements MemoryBudget.Holder {
  /**
   * A connection may have this much in progress from the budget for small bodies, which has no
   * queue.
   */
  private static final int MAX_SMALL_BYTES = 256 << 10;

  private static final long STALL_CHECK_MS = 3_000;
  private static final long MIN_BYTES_PER_CHECK = 64 << 10;

  private final Connection connection;
  private final PublishGate gate;
  private final MemoryBudget budget;
  private final MemoryBudget smallBudget;
  private final Alarms alarms;
  private @Nullable Future<?> stallCheck;
  private long smallBytes;
  private final AtomicLong reservedBytes = new AtomicLong();
  private long bytesSinceCheck;
  private boolean waiting;
  private boolean closed;

  /** Whether its messages are reserved in parts, so that it may wait with one half received. */
  private boolean inParts;

  /** Reserved for a header that is about to be offered again. */
  private long grantedBytes;

  /** Reserved for bodies that are complete, but may lie in the output as returned messages. */
  private long returningBytes;

  IncomingBodies(Connection connection, PublishGate gate, ServerContext server) {
    this.connection = connection;
    this.gate = gate;
    this.budget = server.arrivingBodies;
    this.smallBudget = server.smallArrivingBodies;
    this.alarms = server.broker.services().alarms();
  }

  boolean isWaiting() {
    return waiting;
  }

  /** Returns null if the reservation must be waited for. The same header is then offered again. */
  @Nullable PartialMessage begin(ByteBuf properties, int bodySize) {
    return begin(properties, bodySize, false);
  }

  /**
   * As above, for a part of a message whose size is not known. If {@code despiteAlarm}, it waits
   * only for flow control and memory.
   */
  @Nullable PartialMessage beginPart(int bytes, boolean despiteAlarm) {
    inParts = true;
    return begin(Unpooled.EMPTY_BUFFER, bytes, despiteAlarm);
  }

  @Override
  public long heldBytes() {
    return reservedBytes.get();
  }

  private @Nullable PartialMessage begin(ByteBuf properties, int bodySize, boolean despiteAlarm) {
    long bytes = (long) properties.readableBytes() + bodySize;
    if (smallBytes + bytes <= MAX_SMALL_BYTES && smallBudget.tryReserve(bytes)) {
      smallBytes += bytes;
      return new PartialMessage(properties, bodySize, false);
    } else if (bytes > budget.limit()) {
      throw Refusals.precondition(
          "message size %d is larger than the %d that this node's memory allows"
              .formatted(bodySize, budget.limit()));
    } else if (waiting || !(despiteAlarm ? gate.hasRoom() : gate.admits())) {
      // Check the gate again, or all connections that waited here would reach a full shard
      // together.
      return null;
    } else if (grantedBytes == bytes) {
      grantedBytes = 0;
    } else if (!budget.reserve(
        bytes, inParts ? this : null, () -> connection.runOnLoop(() -> grant(bytes)))) {
      waiting = true;
      return null;
    }
    if (reservedBytes.getAndAdd(bytes) == 0) {
      scheduleStallCheck();
    }
    return new PartialMessage(properties, bodySize, true);
  }

  private void grant(long bytes) {
    waiting = false;
    grantedBytes = bytes;
    // The time that it has waited is no stall.
    bytesSinceCheck += inParts ? MIN_BYTES_PER_CHECK : 0;
    if (closed) {
      close();
    }
  }

  /** Releases the reservations that are no longer needed. Call this after each round of serving. */
  void releaseUnused() {
    if (grantedBytes > 0) {
      budget.release(grantedBytes);
      grantedBytes = 0;
    }
    if (returningBytes > 0 && (closed || !connection.socket.output.isBehind())) {
      unreserve(returningBytes);
      returningBytes = 0;
    }
  }

  private void unreserve(long bytes) {
    long left = reservedBytes.addAndGet(-bytes);
    budget.release(bytes);
    if (left == 0 && stallCheck != null) {
      stallCheck.cancel(false);
    }
  }

  private void scheduleStallCheck() {
    bytesSinceCheck = 0;
    stallCheck =
        connection.socket.loop().schedule(this::checkStall, STALL_CHECK_MS, TimeUnit.MILLISECONDS);
  }

  private void checkStall() {
    boolean needed = alarms.isMemoryLow() || (budget.isContended() && !gate.isBlocked());
    boolean awaitsOthers = waiting && inParts && !budget.isDeadlocked();
    if (needed && !awaitsOthers && bytesSinceCheck < MIN_BYTES_PER_CHECK) {
      connection.close(
          new AmqpException(
              ReplyCode.RESOURCE_ERROR,
              "a large message has stopped arriving, and other publishers need its memory"),
          null);
      connection.caughtUp();
    } else {
      scheduleStallCheck();
    }
  }

  void close() {
    closed = true;
    releaseUnused();
  }

  /** Collects one message from its header to its last body frame. */
  final class PartialMessage implements ClientSocket.Arriving {
    private final ByteBuf properties;
    private final int bodySize;
    private final boolean reserved;
    private final CompositeByteBuf body = Unpooled.compositeBuffer(Integer.MAX_VALUE);

    private PartialMessage(ByteBuf properties, int bodySize, boolean reserved) {
      this.properties = Unpooled.buffer(properties.readableBytes()).writeBytes(properties);
      this.bodySize = bodySize;
      this.reserved = reserved;
    }

    @Override
    public ByteBuf received() {
      return body;
    }

    @Override
    public int missingBytes() {
      return bodySize - body.writerIndex();
    }

    @Override
    public void add(ByteBuf in, int offset, int length) {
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

    @Override
    public void release() {
      long bytes = (long) properties.writerIndex() + bodySize;
      body.release();
      if (!reserved) {
        smallBytes -= bytes;
        smallBudget.release(bytes);
      } else if (connection.socket.output.takeReturned()) {
        returningBytes += bytes;
      } else {
        unreserve(bytes);
      }
    }
  }
}
