package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What many arrivals have in common: their queue and their source. A page stores it once. */
public final class TrailContext {
  /** The ordinal is stored, so add kinds only at the end. */
  enum Kind {
    /** The event has reached no queue that a user knows. */
    NONE,
    QUEUE,
    STREAM,
    DELAY
  }

  final Octets encoded;
  final long queueId;
  final Kind kind;
  final long vhostId;
  final String vhost;
  final String queue;
  final TrailSource source;
  private final byte[] encodedSource;

  TrailContext(Octets encoded) {
    this.encoded = encoded;
    ByteBuf in = Unpooled.wrappedBuffer(encoded.toByteArray());
    queueId = in.readLong();
    kind = Kind.values()[in.readByte()];
    vhostId = in.readLong();
    vhost = TrailSource.readText(in);
    queue = TrailSource.readText(in);
    encodedSource = ByteBufUtil.getBytes(in);
    source = TrailSource.read(in);
  }

  static long queueIdIn(Octets encoded) {
    return ByteBuffer.wrap(encoded.toByteArray()).getLong();
  }

  public static TrailContext of(QueueDefinition queue, long vhostId, byte[] stamp) {
    Kind kind =
        switch (queue.role()) {
          case ORDINARY -> queue.type() == QueueType.STREAM ? Kind.STREAM : Kind.QUEUE;
          case DELAY -> Kind.DELAY;
          default -> Kind.NONE;
        };
    return of(queue.id(), kind, vhostId, queue.vhost(), queue.name(), stamp);
  }

  public static TrailContext unrouted(long vhostId, String vhost, byte[] stamp) {
    return of(0, Kind.NONE, vhostId, vhost, "", stamp);
  }

  private static TrailContext of(
      long queueId, Kind kind, long vhostId, String vhost, String queue, byte[] stamp) {
    ByteBuf out = Unpooled.buffer().writeLong(queueId).writeByte(kind.ordinal()).writeLong(vhostId);
    TrailSource.writeText(out, vhost);
    TrailSource.writeText(out, queue);
    out.writeBytes(TrailStamp.sourceIn(stamp));
    return new TrailContext(Octets.copyOf(out, 0, out.writerIndex()));
  }

  /** Whether a stamp in its queue has the same virtual host and source. */
  public boolean covers(long vhostId, byte[] stamp) {
    return this.vhostId == vhostId
        && Arrays.equals(
            stamp,
            TrailStamp.sourceOffset(stamp),
            stamp.length,
            encodedSource,
            0,
            encodedSource.length);
  }
}
