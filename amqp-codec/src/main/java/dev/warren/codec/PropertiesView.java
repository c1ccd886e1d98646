package dev.warren.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor over a message's encoded properties, which decodes only what is asked for. It
 * belongs to one thread, does not retain the buffer, and is valid while those bytes stay as they
 * are. A new view has no properties.
 */
public final class PropertiesView {
  private static final int PERSISTENT = 2;

  private final int[] offsets = new int[Property.COUNT];
  private ByteBuf buf = Unpooled.EMPTY_BUFFER;
  private int start;
  private int end;
  private int flags;

  /**
   * Checks the properties that start with the flags word at {@code offset}, and points this view at
   * them. Allocates nothing.
   *
   * @throws AmqpException {@code INTERNAL_ERROR} if they are malformed, which is RabbitMQ's answer;
   *     {@code FRAME_ERROR} if the headers are nested too deeply
   */
  public PropertiesView wrap(ByteBuf buf, int offset, int length) {
    this.buf = buf;
    flags = 0;
    if (length < Short.BYTES) {
      throw malformed("the flags are missing");
    }
    int present = buf.getShort(offset) & Property.ALL_FLAGS;
    start = offset;
    end = offset + length;
    int at = offset + Short.BYTES;
    int remaining = present;
    while (remaining != 0) {
      int property = Property.first(remaining);
      remaining ^= Property.flag(property);
      offsets[property] = at;
      at = endOf(property, at, end);
      if (at == FieldScanner.MALFORMED) {
        throw malformed(
            property == Property.HEADERS
                ? "the headers are not a field table"
                : "one is cut short");
      }
    }
    if (at != end) {
      throw malformed("bytes follow the last one");
    }
    flags = present;
    return this;
  }

  public boolean persistent() {
    return has(Property.DELIVERY_MODE)
        && buf.getByte(offsets[Property.DELIVERY_MODE]) == PERSISTENT;
  }

  /** Returns the priority, or 0 if there is none. */
  public int priority() {
    return has(Property.PRIORITY) ? buf.getUnsignedByte(offsets[Property.PRIORITY]) : 0;
  }

  public boolean hasPriority() {
    return has(Property.PRIORITY);
  }

  public boolean hasHeaders() {
    return has(Property.HEADERS);
  }

  /** All headers, decoded on each call; empty if there are none. */
  public FieldTable headers() {
    return hasHeaders() ? FieldDecoder.table(buf, offsets[Property.HEADERS]) : FieldTable.EMPTY;
  }

  /** Decodes this header alone. Looking for an absent one with an ASCII name allocates nothing. */
  public @Nullable FieldValue header(String name) {
    if (!hasHeaders()) {
      return null;
    }
    return isAscii(name)
        ? findHeader(name, name.length(), PropertiesView::asciiOccursAt)
        : header(Octets.of(name));
  }

  /** Decodes this header alone. Looking for an absent one allocates nothing. */
  public @Nullable FieldValue header(Octets name) {
    return hasHeaders() ? findHeader(name, name.length(), Octets::occursAt) : null;
  }

  public @Nullable String expiration() {
    return text(Property.EXPIRATION);
  }

  public @Nullable String userId() {
    return text(Property.USER_ID);
  }

  public @Nullable String replyTo() {
    return text(Property.REPLY_TO);
  }

  public @Nullable String messageId() {
    return text(Property.MESSAGE_ID);
  }

  public @Nullable Octets messageIdOctets() {
    return octets(Property.MESSAGE_ID);
  }

  public @Nullable Octets correlationId() {
    return octets(Property.CORRELATION_ID);
  }

  /** Seconds since the epoch. */
  public @Nullable Long timestamp() {
    return has(Property.TIMESTAMP) ? buf.getLong(offsets[Property.TIMESTAMP]) : null;
  }

  public BasicProperties decode() {
    return new BasicProperties(
        octets(Property.CONTENT_TYPE),
        octets(Property.CONTENT_ENCODING),
        hasHeaders() ? headers() : null,
        uint8(Property.DELIVERY_MODE),
        uint8(Property.PRIORITY),
        correlationId(),
        octets(Property.REPLY_TO),
        octets(Property.EXPIRATION),
        messageIdOctets(),
        timestamp(),
        octets(Property.TYPE),
        octets(Property.USER_ID),
        octets(Property.APP_ID),
        octets(Property.CLUSTER_ID));
  }

  /** Writes these properties with one header set. Only replacing a header takes decoding. */
  public void writeWith(ByteBuf out, Octets header, long value) {
    if (header(header) != null) {
      decode().withHeaders(headers().with(header.text(), FieldValue.of(value))).write(out);
      return;
    }
    int table = start + Short.BYTES;
    for (int property = 0; property < Property.HEADERS; property++) {
      table = has(property) ? endOf(property, table, end) : table;
    }
    int entries = hasHeaders() ? table + Integer.BYTES : table;
    int entryBytes = hasHeaders() ? buf.getInt(table) : 0;
    out.writeShort(flags | Property.flag(Property.HEADERS));
    out.writeBytes(buf, start + Short.BYTES, table - start - Short.BYTES);
    out.writeInt(entryBytes + 2 + header.length() + Long.BYTES)
        .writeBytes(buf, entries, entryBytes);
    header.writeShort(out);
    out.writeByte('l').writeLong(value);
    out.writeBytes(buf, entries + entryBytes, end - entries - entryBytes);
  }

  private int endOf(int property, int at, int limit) {
    return switch (property) {
      case Property.DELIVERY_MODE, Property.PRIORITY -> FieldScanner.endOfFixed(at, 1, limit);
      case Property.TIMESTAMP -> FieldScanner.endOfFixed(at, Long.BYTES, limit);
      case Property.HEADERS -> FieldScanner.checkTable(buf, at, limit);
      default -> FieldScanner.endOfShortString(buf, at, limit);
    };
  }

  private <N> @Nullable FieldValue findHeader(N name, int nameLength, NameMatcher<N> matcher) {
    int at = offsets[Property.HEADERS] + Integer.BYTES;
    int limit = at + buf.getInt(offsets[Property.HEADERS]);
    while (at < limit) {
      int length = buf.getUnsignedByte(at);
      int value = at + 1 + length;
      if (length == nameLength && matcher.occursAt(name, buf, at + 1)) {
        return FieldDecoder.value(buf, value);
      }
      at = FieldScanner.endOfValue(buf, value, limit);
    }
    return null;
  }

  private boolean has(int property) {
    return (flags & Property.flag(property)) != 0;
  }

  private @Nullable Integer uint8(int property) {
    return has(property) ? (int) buf.getUnsignedByte(offsets[property]) : null;
  }

  private @Nullable Octets octets(int property) {
    return has(property) ? FieldDecoder.shortString(buf, offsets[property]) : null;
  }

  private @Nullable String text(int property) {
    int at = offsets[property];
    return has(property) ? buf.toString(at + 1, buf.getUnsignedByte(at), UTF_8) : null;
  }

  private static boolean isAscii(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (name.charAt(i) > 0x7F) {
        return false;
      }
    }
    return true;
  }

  private static boolean asciiOccursAt(String name, ByteBuf buf, int offset) {
    for (int i = 0; i < name.length(); i++) {
      if (buf.getByte(offset + i) != name.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static AmqpException malformed(String reason) {
    return new AmqpException(
        ReplyCode.INTERNAL_ERROR, "cannot decode message properties: " + reason);
  }

  private interface NameMatcher<N> {
    boolean occursAt(N name, ByteBuf buf, int offset);
  }
}
