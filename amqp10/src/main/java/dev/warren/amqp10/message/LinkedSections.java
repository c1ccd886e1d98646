package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Content;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Takes a message's sections in their stored form, as another Warren sends them. Any peer can claim
 * to be one, so they are checked as a 1.0 publisher's are.
 */
public final class LinkedSections {
  private LinkedSections() {}

  /**
   * Gives a message these sections. It keeps only its 0-9-1 form if they say something else than
   * that does, since routing and contracts see no other.
   *
   * @throws AmqpException if they are malformed, or do not fit its body
   */
  public static void attach(Content message, ByteBuf stored) {
    MessageDecoder decoder = MessageDecoder.retainingLargeBodies();
    try {
      ByteBuf whole = join(stored.slice(), message);
      Sections sections = Sections.of(whole);
      Content decoded = decoder.decode(whole, sections);
      ByteBuf checked = Objects.requireNonNull(decoded.sections());
      if (!withoutHash(checked).equals(withoutHash(stored))
          || decoded.bodySize() != message.bodySize()) {
        throw refusal("they do not fit its body");
      } else if (agree(decoded, message)) {
        if (decoded.properties().userId() != null) {
          checked.setInt(0, MessageDecoder.NO_HASH);
        }
        message.sections(checked, 0, checked.readableBytes());
      }
    } catch (Amqp10Exception malformed) {
      throw refusal(malformed.detail());
    } finally {
      decoder.clear();
    }
  }

  /** Returns the encoded message. It borrows both buffers, and needs no release. */
  private static ByteBuf join(ByteBuf stored, Content message) {
    ByteBuf body = message.body().slice(message.bodyOffset(), message.bodySize());
    List<ByteBuf> parts = new ArrayList<>();
    readInt(stored);
    parts.add(readSlice(stored, readInt(stored)));
    while (stored.isReadable()) {
      parts.add(readSlice(stored, readInt(stored)));
      parts.add(readSlice(body, readInt(stored)));
    }
    return Unpooled.wrappedBuffer(
        parts.size(), parts.stream().map(Unpooled::unreleasableBuffer).toArray(ByteBuf[]::new));
  }

  private static int readInt(ByteBuf in) {
    return readSlice(in, Integer.BYTES).readInt();
  }

  private static ByteBuf readSlice(ByteBuf in, int size) {
    if (size < 0 || size > in.readableBytes()) {
      throw refusal("they are cut short, or its body is");
    }
    return in.readSlice(size);
  }

  private static ByteBuf withoutHash(ByteBuf stored) {
    return stored.slice().skipBytes(Integer.BYTES);
  }

  /** Brokers add headers on the way, and change only those that begin with {@code x-}. */
  private static boolean agree(Content published, Content now) {
    FieldTable headers = now.properties().headers();
    return Objects.equals(
            published.properties().decode().contentType(), now.properties().decode().contentType())
        && published.properties().headers().entries().entrySet().stream()
            .allMatch(
                header ->
                    Annotations.nameOf(header.getKey()).startsWith("x-")
                        || header.getValue().equals(headers.get(header.getKey())));
  }

  private static AmqpException refusal(String reason) {
    return new AmqpException(
        ReplyCode.PRECONDITION_FAILED, "a message's AMQP 1.0 sections are refused: " + reason);
  }
}
