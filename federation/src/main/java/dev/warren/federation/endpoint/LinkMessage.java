package dev.warren.federation.endpoint;

import dev.warren.amqp10.message.Conversion;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import dev.warren.queues.state.ErasedKeys;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A message on its way through a link. Its bytes stay where they arrived, undecoded. */
public final class LinkMessage {
  /** Publishing copies a body up to this size to the socket's buffer. */
  public static final int MAX_COPIED_BYTES = 32 << 10;

  private static final int BOOKKEEPING_BYTES = 256;

  ByteBuf body;
  int bodyOffset;
  int bodySize;
  ByteBuf properties;
  int propertiesOffset;
  int propertiesSize;
  long deliveryTag;
  boolean redelivered;

  /** Its stored form, if it comes from a queue of this broker. */
  @Nullable Message stored;

  private final ByteBuf arrivedProperties;
  private final int arrivedOffset;
  private final int arrivedSize;
  private final ByteBuf arrivedBody;
  private final int arrivedBodyOffset;
  private final int arrivedBodySize;
  private final Address arrivedAddress;

  /** What a message of AMQP 1.0 has beside its body. It needs no release of its own. */
  private @Nullable ByteBuf sections;

  private @Nullable ByteBuf arrivedSections;
  private Address address;

  LinkMessage(
      Address address,
      ByteBuf properties,
      int propertiesOffset,
      int propertiesSize,
      ByteBuf body,
      int bodyOffset,
      int bodySize) {
    this.address = address;
    this.arrivedAddress = address;
    this.arrivedProperties = properties;
    this.arrivedOffset = propertiesOffset;
    this.arrivedSize = propertiesSize;
    this.properties = properties;
    this.propertiesOffset = propertiesOffset;
    this.propertiesSize = propertiesSize;
    this.arrivedBody = body;
    this.arrivedBodyOffset = bodyOffset;
    this.arrivedBodySize = bodySize;
    this.body = body;
    this.bodyOffset = bodyOffset;
    this.bodySize = bodySize;
  }

  /** Makes a new message on the heap, which needs no release. */
  public static LinkMessage of(Address address, BasicProperties properties, byte[] body) {
    ByteBuf bytes = Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(body));
    LinkMessage message = new LinkMessage(address, bytes, 0, 0, bytes, 0, body.length);
    message.setProperties(properties);
    return message;
  }

  /** Another view of the same bytes, without the changes to its address and properties. */
  public LinkMessage asArrived() {
    LinkMessage view =
        new LinkMessage(
            arrivedAddress,
            arrivedProperties,
            arrivedOffset,
            arrivedSize,
            arrivedBody,
            arrivedBodyOffset,
            arrivedBodySize);
    view.arrivedWith(arrivedSections);
    return view;
  }

  /** The same message as it now is, on the heap. */
  public LinkMessage copy() {
    LinkMessage copy = of(address, properties().decode(), copyBody());
    copy.arrivedWith(sections == null ? null : Unpooled.copiedBuffer(sections));
    return copy;
  }

  void arrivedWith(@Nullable ByteBuf amqp10Sections) {
    sections = amqp10Sections;
    arrivedSections = amqp10Sections;
  }

  @Nullable ByteBuf sections() {
    return sections;
  }

  /** Leaves only its 0-9-1 form, so that consumers of both protocols see changed properties. */
  public void dropSections() {
    sections = null;
  }

  /** Changes its AMQP 1.0 form, which the function gets and returns on the heap. */
  public void editAsAmqp10(UnaryOperator<ByteBuf> edit) {
    Content edited =
        Conversion.toContent(edit.apply(Conversion.toAmqp10(address, fill(new Content()), false)));
    properties = edited.encodedProperties();
    propertiesOffset = 0;
    propertiesSize = properties.readableBytes();
    sections = edited.sections();
    // A 0-9-1 body that holds encoded sections may have been unwrapped.
    if (edited.bodySize() != bodySize) {
      body = edited.body();
      bodyOffset = edited.bodyOffset();
      bodySize = edited.bodySize();
    }
  }

  /**
   * Whether an erasure covers it. One from another broker counts as published when it was taken.
   */
  public boolean isErased(ErasedKeys keys, String vhost, long takenMs) {
    return stored != null
        ? keys.covers(vhost, stored)
        : keys.mayCover(takenMs)
            && keys.covers(vhost, arrivedAddress, asArrived().properties(), takenMs);
  }

  public int bodySize() {
    return bodySize;
  }

  public int propertiesSize() {
    return propertiesSize;
  }

  public void setRedelivered(boolean redelivered) {
    this.redelivered = redelivered;
  }

  public long deliveryTag() {
    return deliveryTag;
  }

  public boolean redelivered() {
    return redelivered;
  }

  /** The same object for as long as deliveries have the same exchange and key. */
  public Address address() {
    return address;
  }

  /** Using the same object again saves encoding and routing it again. */
  public void setAddress(Address address) {
    this.address = address;
  }

  public PropertiesView properties() {
    return new PropertiesView().wrap(properties, propertiesOffset, propertiesSize);
  }

  public void setProperties(BasicProperties changed) {
    properties = Unpooled.wrappedBuffer(encode(changed));
    propertiesOffset = 0;
    propertiesSize = properties.readableBytes();
  }

  private static byte[] encode(BasicProperties decoded) {
    ByteBuf encoded = Unpooled.buffer();
    decoded.write(encoded);
    return ByteBufUtil.getBytes(encoded);
  }

  public byte[] copyBody() {
    return ByteBufUtil.getBytes(body, bodyOffset, bodySize);
  }

  /** Adds its body to a digest, without a copy. */
  public void digestBody(MessageDigest digest) {
    digest.update(body.nioBuffer(bodyOffset, bodySize));
  }

  /** The eight bytes at this index of its body. */
  public long bodyLong(int index) {
    return body.getLong(bodyOffset + Objects.checkFromIndexSize(index, Long.BYTES, bodySize));
  }

  /** Roughly how much memory it takes. */
  public long bytes() {
    return BOOKKEEPING_BYTES + (long) propertiesSize + bodySize + sectionsSize();
  }

  private int sectionsSize() {
    return sections == null ? 0 : sections.readableBytes();
  }

  public boolean hasAddressAndBodyOf(LinkMessage other) {
    return bodySize == other.bodySize
        && address.routingKey().equals(other.address.routingKey())
        && address.exchange().equals(other.address.exchange())
        && ByteBufUtil.equals(body, bodyOffset, other.body, other.bodyOffset, bodySize);
  }

  public boolean hasPropertiesOf(LinkMessage other) {
    return propertiesSize == other.propertiesSize
        && ByteBufUtil.equals(
            properties, propertiesOffset, other.properties, other.propertiesOffset, propertiesSize);
  }

  Content fill(Content content) {
    return content
        .properties(properties, propertiesOffset, propertiesSize)
        .body(body, bodyOffset, bodySize)
        .sections(sections == null ? Unpooled.EMPTY_BUFFER : sections, 0, sectionsSize());
  }

  public void retain() {
    arrivedProperties.retain();
    if (hasOwnBody()) {
      arrivedBody.retain();
    }
  }

  public void release() {
    arrivedProperties.release();
    if (hasOwnBody()) {
      arrivedBody.release();
    }
  }

  @SuppressWarnings("ReferenceEquality") // Equal buffers would be those with equal content.
  private boolean hasOwnBody() {
    return arrivedBody != arrivedProperties;
  }
}
