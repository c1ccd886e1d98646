package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.amqp10.codec.Value;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.jspecify.annotations.Nullable;

/**
 * Turns an AMQP 1.0 message into what the broker stores: the properties and body that a 0-9-1
 * consumer gets, and the original sections around that body. These are kept as {@code hash of the
 * properties, size, annotations and bare sections before the body}, and then {@code size, bytes,
 * how much of the body follows} any number of times. One thread uses a decoder for many messages.
 */
public final class MessageDecoder {
  /**
   * For all of a message but its body, before and after conversion. It leaves room in a 0-9-1
   * frame.
   */
  public static final int MAX_METADATA_BYTES = 120 << 10;

  /** In place of the hash, it has each delivery compare the properties with the sections. */
  static final int NO_HASH = 0;

  static final int MAX_BODY_SECTIONS = 4_096;
  static final String URN_PREFIX = "urn:uuid:";
  static final String QUEUE_PREFIX = "/queues/";

  /** The type of a 0-9-1 message whose body is a value or a sequence, still encoded. */
  static final Octets ENCODED_BODY = Octets.of("amqp-1.0");

  private final ByteBuf properties = Unpooled.buffer(0);
  private final ByteBuf kept = Unpooled.buffer(0);
  private final Content content = new Content();
  private boolean retainsLargeBodies;
  private @Nullable ByteBuf retained;

  /**
   * Returns a decoder that joins the sections of a large body without copying them. The bytes of
   * such a message must never change, and {@link #clear} must follow each use.
   */
  public static MessageDecoder retainingLargeBodies() {
    MessageDecoder decoder = new MessageDecoder();
    decoder.retainsLargeBodies = true;
    return decoder;
  }

  /** The result borrows from the message, and is valid until the next call. */
  public Content decode(ByteBuf message, Sections sections) {
    int end = message.writerIndex();
    int first =
        sections.annotations().isNull() ? sections.bareStart() : sections.annotations().start();
    kept.clear().writeInt(0);
    keep(message, first, sections.bodyStart());
    List<Value> body = Sections.body(message, sections.bodyStart(), end, MAX_BODY_SECTIONS);
    long kind = body.isEmpty() ? Descriptors.DATA : body.get(0).descriptorCode();
    boolean encoded = kind == Descriptors.VALUE || kind == Descriptors.SEQUENCE;
    if (encoded) {
      kept.writeInt(0).writeInt(end - sections.bodyStart());
      content.body(message, sections.bodyStart(), end - sections.bodyStart());
    } else {
      takeData(message, body);
    }
    convert(sections, encoded).write(properties.clear());
    checkSize(properties.readableBytes());
    kept.setInt(0, properties.hashCode());
    return content
        .properties(properties, 0, properties.writerIndex())
        .sections(kept, 0, kept.writerIndex());
  }

  /** Makes the bytes of the data sections the body, and keeps what lies around them. */
  private void takeData(ByteBuf message, List<Value> body) {
    List<Value> runs = new ArrayList<>(1);
    int size = 0;
    for (Value section : body) {
      if (section.descriptorCode() == Descriptors.FOOTER) {
        keep(message, section.start(), section.end());
        kept.writeInt(0);
        continue;
      }
      Value data = section.described();
      if (data.kind() != Value.Kind.BINARY && !data.isNull()) {
        throw Amqp10Exception.malformed("a data section holds no binary");
      }
      keep(message, section.start(), data.contentStart());
      kept.writeInt(data.contentSize());
      runs.add(data);
      size += data.contentSize();
    }
    if (runs.size() == 1) {
      content.body(message, runs.get(0).contentStart(), size);
    } else if (retainsLargeBodies && size > Message.CHUNK_BYTES) {
      retained =
          Unpooled.wrappedBuffer(
              runs.size(),
              runs.stream()
                  .map(data -> message.retainedSlice(data.contentStart(), data.contentSize()))
                  .toArray(ByteBuf[]::new));
      content.body(retained, 0, size);
    } else {
      ByteBuf joined = Unpooled.buffer(size);
      runs.forEach(data -> joined.writeBytes(message, data.contentStart(), data.contentSize()));
      content.body(joined, 0, size);
    }
  }

  private void keep(ByteBuf message, int from, int to) {
    checkSize(kept.writerIndex() + to - from);
    kept.writeInt(to - from).writeBytes(message, from, to - from);
  }

  private static void checkSize(int bytes) {
    if (bytes > MAX_METADATA_BYTES) {
      throw new Amqp10Exception(
          AmqpError.RESOURCE_LIMIT_EXCEEDED,
          "a message's annotations, properties and footer take more than "
              + MAX_METADATA_BYTES
              + " bytes");
    }
  }

  /** Lets go of the last message's body. */
  public void clear() {
    content.body(Unpooled.EMPTY_BUFFER, 0, 0);
    if (retained != null) {
      retained.release();
      retained = null;
    }
  }

  private static BasicProperties convert(Sections sections, boolean encodedBody) {
    Value[] header = sections.header().fields(3);
    Value[] fields = sections.properties().fields(Sections.Field.COUNT);
    for (Value field : fields) {
      // This refuses an unknown type now, which a filter could otherwise meet at each delivery.
      field.kind();
    }
    Value user = fields[Sections.Field.USER_ID.ordinal()];
    Value created = fields[Sections.Field.CREATION_TIME.ordinal()];
    if (user.contentSize() > Octets.MAX_SHORT_LENGTH) {
      throw Amqp10Exception.invalid("a message's user-id is longer than any user's name");
    }
    FieldTable headers = headersOf(sections);
    return new BasicProperties(
        shortString(fields[Sections.Field.CONTENT_TYPE.ordinal()]),
        shortString(fields[Sections.Field.CONTENT_ENCODING.ordinal()]),
        headers.isEmpty() ? null : headers,
        header[0].isTrue() ? 2 : 1,
        header[1].isNull() ? null : (int) header[1].number() & 0xFF,
        id(fields[Sections.Field.CORRELATION_ID.ordinal()]),
        replyTo(fields[Sections.Field.REPLY_TO.ordinal()]),
        header[2].isNull() ? null : Octets.of(Long.toString(header[2].number())),
        id(fields[Sections.Field.MESSAGE_ID.ordinal()]),
        created.isNull() ? null : created.number() / 1000,
        encodedBody
            ? ENCODED_BODY
            : shortString(sections.annotations().described().get(Annotations.TYPE)),
        user.contentSize() == 0 ? null : user.octets(),
        shortString(fields[Sections.Field.GROUP_ID.ordinal()]),
        null);
  }

  /**
   * Returns the headers for the annotations of a {@code modified} outcome. A consumer cannot route
   * with them.
   */
  public static FieldTable addedHeaders(Value annotations) {
    FieldTable.Builder headers = FieldTable.builder();
    Annotations.toHeaders(annotations, headers);
    return EncodedAnnotations.keep(annotations, headers.build().without("CC").without("x-death"));
  }

  static FieldTable headersOf(Sections sections) {
    // As headers, these two would route the message.
    FieldTable headers =
        FieldValues.table(sections.applicationProperties().described())
            .without("CC")
            .without("BCC");
    if (!sections.properties().isNull()) {
      headers = withLongId(headers, "x-message-id", sections.property(Sections.Field.MESSAGE_ID));
      headers =
          withLongId(headers, "x-correlation-id", sections.property(Sections.Field.CORRELATION_ID));
    }
    if (sections.annotations().isNull()) {
      return headers;
    }
    FieldTable.Builder all = FieldTable.builder().putAll(headers);
    Annotations.toHeaders(sections.annotations().described(), all);
    return all.build();
  }

  /** An id that a short string cannot hold goes into a header. */
  private static FieldTable withLongId(FieldTable headers, String name, Value id) {
    if (id.kind() == Value.Kind.BINARY) {
      return headers.with(name, new FieldValue.Binary(id.octets()));
    }
    return id.isText() && id.contentSize() > Octets.MAX_SHORT_LENGTH
        ? headers.with(name, new FieldValue.LongString(id.octets()))
        : headers;
  }

  private static @Nullable Octets id(Value id) {
    return switch (id.kind()) {
      case UUID -> Octets.of(URN_PREFIX + id.simple());
      case ULONG -> Octets.of(Long.toUnsignedString(id.number()));
      default -> shortString(id);
    };
  }

  private static @Nullable Octets replyTo(Value address) {
    if (!address.isText() || !address.text().startsWith(QUEUE_PREFIX)) {
      return shortString(address);
    }
    String queue = PercentEncoding.decode(address.text().substring(QUEUE_PREFIX.length()));
    return queue != null && Octets.fitsShortString(queue) ? Octets.of(queue) : null;
  }

  private static @Nullable Octets shortString(Value value) {
    return value.isText() && value.contentSize() <= Octets.MAX_SHORT_LENGTH ? value.octets() : null;
  }
}
