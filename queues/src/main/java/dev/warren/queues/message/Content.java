package dev.warren.queues.message;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.PropertiesView;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * The properties and body of a message being published, as ranges of the publisher's buffers. It is
 * reused from one message to the next.
 */
public final class Content {
  private final PropertiesView view = new PropertiesView();

  ByteBuf properties = Unpooled.EMPTY_BUFFER;
  int propertiesOffset;
  int propertiesLength;
  ByteBuf body = Unpooled.EMPTY_BUFFER;
  int bodyOffset;
  int bodyLength;
  ByteBuf sections = Unpooled.EMPTY_BUFFER;
  int sectionsOffset;
  int sectionsLength;

  /** Takes encoded properties, and throws if they are malformed. */
  public Content properties(ByteBuf bytes, int offset, int length) {
    view.wrap(bytes, offset, length);
    properties = bytes;
    propertiesOffset = offset;
    propertiesLength = length;
    return this;
  }

  public Content properties(BasicProperties decoded) {
    ByteBuf encoded = Unpooled.buffer();
    decoded.write(encoded);
    return properties(encoded, 0, encoded.writerIndex());
  }

  public PropertiesView properties() {
    return view;
  }

  /**
   * A body above {@link Message#CHUNK_BYTES} is retained and not copied, so its bytes must not
   * change afterwards.
   */
  public Content body(ByteBuf bytes, int offset, int length) {
    body = bytes;
    bodyOffset = offset;
    bodyLength = length;
    return this;
  }

  /**
   * Takes what an AMQP 1.0 message has beside its body, which only that protocol reads. It stays
   * with the message when the properties change, and fits no other body.
   */
  public Content sections(ByteBuf bytes, int offset, int length) {
    sections = bytes;
    sectionsOffset = offset;
    sectionsLength = length;
    return this;
  }

  /** Returns null unless the message was published in AMQP 1.0. */
  public @Nullable ByteBuf sections() {
    return sectionsLength == 0 ? null : sections.slice(sectionsOffset, sectionsLength);
  }

  /** The same body and sections, with other properties. */
  public Content withProperties(BasicProperties changed) {
    return new Content()
        .properties(changed)
        .body(body, bodyOffset, bodyLength)
        .sections(sections, sectionsOffset, sectionsLength);
  }

  public int bodySize() {
    return bodyLength;
  }

  public boolean isLarge() {
    return bodyLength > Message.CHUNK_BYTES;
  }

  public ByteBuf retainedBody() {
    return body.retainedSlice(bodyOffset, bodyLength);
  }

  public ByteBuf body() {
    return body;
  }

  public int bodyOffset() {
    return bodyOffset;
  }

  public ByteBuf encodedProperties() {
    return properties.slice(propertiesOffset, propertiesLength);
  }

  /** The same content on the heap, independent of the publisher's buffers. */
  public Content copy() {
    ByteBuf bytes = Unpooled.buffer(propertiesLength + bodyLength + sectionsLength);
    bytes.writeBytes(properties, propertiesOffset, propertiesLength);
    bytes.writeBytes(body, bodyOffset, bodyLength);
    bytes.writeBytes(sections, sectionsOffset, sectionsLength);
    return new Content()
        .properties(bytes, 0, propertiesLength)
        .body(bytes, propertiesLength, bodyLength)
        .sections(bytes, propertiesLength + bodyLength, sectionsLength);
  }
}
