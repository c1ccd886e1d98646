package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Notes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stored message in AMQP 1.0. One that came that way gets its bare message back byte for
 * byte, and any other is converted. Either gets a new header, and annotations for its address and
 * for the headers that the broker has added. One thread uses an encoder for many messages.
 */
public final class MessageEncoder {
  private static final long MAX_UINT = 0xFFFF_FFFFL;
  private static final Pattern URN =
      Pattern.compile(
          MessageDecoder.URN_PREFIX + "(\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12})");

  /** Takes a run of the body, which belongs after all that the buffer has so far. */
  public interface BodySink {
    void add(ByteBuf out, ByteBuf body, int offset, int length);
  }

  public static final BodySink COPY = ByteBuf::writeBytes;

  private final ByteBuf addressAnnotations = Unpooled.buffer(0);
  private @Nullable Address annotated;

  /**
   * Passing the same {@code address} object again saves encoding it again.
   *
   * @param notes the stored message's, which have its failures and the times of its deaths
   */
  public void write(
      ByteBuf out,
      Address address,
      Content content,
      FieldTable notes,
      boolean redelivered,
      BodySink sink) {
    ValueWriter writer = new ValueWriter(out);
    writeHeader(writer, content.properties(), Notes.failures(notes), redelivered);
    ByteBuf kept = content.sections();
    if (kept != null) {
      writeOriginal(out, address, content, notes, kept, sink);
      return;
    }
    BasicProperties properties = content.properties().decode();
    Map<String, FieldValue> headers =
        Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY).entries();
    Map<String, FieldValue> annotations = Annotations.among(headers);
    if (properties.type() != null) {
      annotations.put(Annotations.TYPE, new FieldValue.LongString(properties.type()));
    }
    writeAnnotations(out, address, Value.NULL, annotations, notes);
    writeProperties(writer, properties);
    writeApplicationProperties(writer, headers);
    if (!MessageDecoder.ENCODED_BODY.equals(properties.type()) || !isEncoded(content)) {
      writer.descriptor(Descriptors.DATA).binaryOfSize(content.bodySize());
    }
    sink.add(out, content.body(), content.bodyOffset(), content.bodySize());
  }

  private void writeOriginal(
      ByteBuf out,
      Address address,
      Content content,
      FieldTable notes,
      ByteBuf kept,
      BodySink sink) {
    int hash = kept.readInt();
    boolean unchanged =
        hash != MessageDecoder.NO_HASH && hash == content.encodedProperties().hashCode();
    ByteBuf head = kept.readSlice(kept.readInt());
    Sections sections = Sections.of(head);
    writeAnnotations(
        out,
        address,
        sections.annotations().described(),
        unchanged ? Map.of() : addedSince(sections, content.properties()),
        notes);
    int from = sections.bareStart();
    if (!unchanged && hasLostItsUser(sections, content.properties())) {
      writeWithoutUser(new ValueWriter(out), sections.properties());
      from = sections.properties().end();
    }
    out.writeBytes(head, from, head.writerIndex() - from);
    for (int at = content.bodyOffset(); kept.isReadable(); ) {
      int size = kept.readInt();
      out.writeBytes(kept, size);
      int run = kept.readInt();
      sink.add(out, content.body(), at, run);
      at += run;
    }
  }

  /** A link takes away a user's name that it cannot vouch for. */
  private static boolean hasLostItsUser(Sections published, PropertiesView now) {
    Value user = published.property(Sections.Field.USER_ID);
    return user.contentSize() > 0 && !user.octets().equals(now.decode().userId());
  }

  private static void writeWithoutUser(ValueWriter out, Value properties) {
    Value[] fields = properties.fields(Sections.Field.COUNT);
    fields[Sections.Field.USER_ID.ordinal()] = Value.NULL;
    int list = out.descriptor(Descriptors.PROPERTIES).beginList();
    Arrays.stream(fields).forEach(out::copy);
    out.end(list, fields.length);
  }

  private static Map<String, FieldValue> addedSince(Sections published, PropertiesView now) {
    FieldTable original = MessageDecoder.headersOf(published);
    FieldTable headers = now.headers();
    Map<String, FieldValue> added = new LinkedHashMap<>(headers.entries());
    added
        .entrySet()
        .removeIf(
            header ->
                header.getValue().equals(original.get(header.getKey()))
                    && headers.get(EncodedAnnotations.secondHeaderOf(header.getKey())) == null);
    return Annotations.among(added);
  }

  private static void writeHeader(
      ValueWriter out, PropertiesView properties, long failures, boolean redelivered) {
    String expiration = properties.expiration();
    int list = out.descriptor(Descriptors.HEADER).beginList();
    out.bool(properties.persistent());
    if (properties.hasPriority()) {
      out.fixed(EncodingCodes.UBYTE, properties.priority());
    } else {
      out.none();
    }
    optional(out, expiration, ttl -> out.uint(ttlOf(ttl)));
    out.bool(!redelivered && failures == 0 && properties.header("x-death") == null);
    out.uint(clamp(failures)).end(list, 5);
  }

  static int ttlOf(String expiration) {
    return clamp(Long.parseLong(expiration));
  }

  private static int clamp(long number) {
    return (int) Math.max(0, Math.min(number, MAX_UINT));
  }

  private void writeAnnotations(
      ByteBuf out,
      Address address,
      Value original,
      Map<String, FieldValue> added,
      FieldTable notes) {
    ValueWriter writer = new ValueWriter(out);
    int map = writer.descriptor(Descriptors.MESSAGE_ANNOTATIONS).beginMap();
    int pairs = 2;
    List<Value> entries = original.entries();
    for (int i = 0; i < entries.size(); i += 2) {
      String name = entries.get(i).isText() ? entries.get(i).text() : "";
      if (!Annotations.isAddress(name) && !added.containsKey(name)) {
        writer.copy(entries.get(i)).copy(entries.get(i + 1));
        pairs++;
      }
    }
    for (Map.Entry<String, FieldValue> annotation : added.entrySet()) {
      String name = annotation.getKey();
      if (EncodedAnnotations.isSecondHeader(name)) {
        continue;
      }
      Value encoded = EncodedAnnotations.original(name, added);
      if (encoded == null) {
        Annotations.write(writer, name, annotation.getValue(), notes);
      } else {
        writer.symbol(name).copy(encoded);
      }
      pairs++;
    }
    if (address != annotated) {
      annotated = address;
      new ValueWriter(addressAnnotations.clear())
          .symbol(Annotations.EXCHANGE)
          .string(address.exchange())
          .symbol(Annotations.ROUTING_KEY)
          .string(address.routingKey().text());
    }
    out.writeBytes(addressAnnotations, 0, addressAnnotations.writerIndex());
    writer.end(map, 2 * pairs);
  }

  private static void writeProperties(ValueWriter out, BasicProperties properties) {
    int list = out.descriptor(Descriptors.PROPERTIES).beginList();
    optional(out, properties.messageId(), id -> writeId(out, id));
    optional(out, properties.userId(), out::binary);
    out.none().none();
    optional(
        out,
        properties.replyTo(),
        queue -> out.string(MessageDecoder.QUEUE_PREFIX + PercentEncoding.encode(queue.text())));
    optional(out, properties.correlationId(), id -> writeId(out, id));
    optional(out, properties.contentType(), type -> out.symbol(type.text()));
    optional(out, properties.contentEncoding(), encoding -> out.symbol(encoding.text()));
    out.none();
    optional(out, properties.timestamp(), seconds -> out.timestamp(seconds * 1000));
    optional(out, properties.appId(), app -> out.string(app.text()));
    out.end(list, Sections.Field.GROUP_ID.ordinal() + 1);
  }

  private static <T> void optional(ValueWriter out, @Nullable T value, Consumer<T> write) {
    if (value == null) {
      out.none();
    } else {
      write.accept(value);
    }
  }

  private static void writeId(ValueWriter out, Octets id) {
    Matcher urn = URN.matcher(id.text());
    if (urn.matches()) {
      out.uuid(UUID.fromString(urn.group(1)));
    } else {
      out.textOrBinary(id);
    }
  }

  /** Application properties can only have simple values. */
  private static void writeApplicationProperties(ValueWriter out, Map<String, FieldValue> headers) {
    FieldTable.Builder simple = FieldTable.builder();
    headers.forEach(
        (name, value) -> {
          if (!name.startsWith("x-")
              && Octets.fitsShortString(name)
              && !(value instanceof FieldValue.Array || value instanceof FieldValue.Table)) {
            simple.put(name, value);
          }
        });
    FieldTable table = simple.build();
    if (!table.isEmpty()) {
      FieldValues.writeArguments(out.descriptor(Descriptors.APPLICATION_PROPERTIES), table);
    }
  }

  /**
   * Any publisher can claim that its body is encoded, and must not forge other sections that way.
   */
  private static boolean isEncoded(Content content) {
    try {
      return !Sections.body(
              content.body(),
              content.bodyOffset(),
              content.bodyOffset() + content.bodySize(),
              MessageDecoder.MAX_BODY_SECTIONS)
          .isEmpty();
    } catch (Amqp10Exception malformed) {
      return false;
    }
  }
}
