package dev.warren.queues.trail;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the event that a message belongs to. It is among the message's notes, so it stays with
 * every copy and dead letter. It is stored as {@code key's tag, size of the event, event, source},
 * where the event is {@code id, time, routing key, message id}.
 */
public record TrailStamp(
    long id, long timeMs, String routingKey, String messageId, TrailSource source) {
  static final int EVENT = Long.BYTES + Short.BYTES;

  /** Stamps messages, on one thread. */
  public static final class Writer {
    private final ByteBuf out = Unpooled.buffer();
    private @Nullable TrailSource lastSource;
    private byte[] encodedSource = {};

    /** Adds a stamp to these notes. The key is given by its tag, by which an erasure finds it. */
    public FieldTable stamp(
        FieldTable notes,
        TrailSource source,
        long keyTag,
        long id,
        long timeMs,
        Address address,
        PropertiesView properties) {
      if (!source.equals(lastSource)) {
        lastSource = source;
        source.write(out.clear());
        encodedSource = ByteBufUtil.getBytes(out);
      }
      out.clear().writeLong(keyTag).writeShort(0).writeLong(id).writeLong(timeMs);
      address.routingKey().writeShort(out);
      Objects.requireNonNullElse(properties.messageIdOctets(), Octets.EMPTY).writeShort(out);
      out.setShort(Long.BYTES, out.writerIndex() - EVENT).writeBytes(encodedSource);
      return notes.with(
          Notes.STAMP, new FieldValue.Binary(Octets.copyOf(out, 0, out.writerIndex())));
    }
  }

  /** Returns a message's stamp, if it has one. */
  public static @Nullable TrailStamp of(Message message) {
    byte[] stamp = message.stamp();
    return stamp == null
        ? null
        : readEvent(
            Unpooled.wrappedBuffer(stamp).skipBytes(EVENT), TrailSource.read(sourceIn(stamp)));
  }

  static TrailStamp readEvent(ByteBuf in, TrailSource source) {
    return new TrailStamp(in.readLong(), in.readLong(), readShort(in), readShort(in), source);
  }

  private static String readShort(ByteBuf in) {
    return in.readCharSequence(in.readUnsignedByte(), StandardCharsets.UTF_8).toString();
  }

  static int sourceOffset(byte[] stamp) {
    return EVENT + ByteBuffer.wrap(stamp).getChar(Long.BYTES);
  }

  static ByteBuf sourceIn(byte[] stamp) {
    return Unpooled.wrappedBuffer(stamp).skipBytes(sourceOffset(stamp));
  }
}
