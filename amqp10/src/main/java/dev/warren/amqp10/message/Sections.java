package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Value;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The sections that come before a message's body. One that is absent is {@link Value#NULL}.
 *
 * @param bareStart where the bare message begins, which no broker may change
 */
public record Sections(
    Value header,
    Value annotations,
    Value properties,
    Value applicationProperties,
    int bareStart,
    int bodyStart) {
  /** The fields of the properties section, in their order. */
  public enum Field {
    MESSAGE_ID,
    USER_ID,
    TO,
    SUBJECT,
    REPLY_TO,
    CORRELATION_ID,
    CONTENT_TYPE,
    CONTENT_ENCODING,
    ABSOLUTE_EXPIRY_TIME,
    CREATION_TIME,
    GROUP_ID,
    GROUP_SEQUENCE,
    REPLY_TO_GROUP_ID;

    static final int COUNT = values().length;

    /** Returns the field whose name is this, with the given separator between words; or null. */
    public static @Nullable Field named(String name, char separator) {
      return Arrays.stream(values())
          .filter(
              field -> field.name().toLowerCase(Locale.ROOT).replace('_', separator).equals(name))
          .findAny()
          .orElse(null);
    }
  }

  /** Views the sections at the start of a buffer's readable bytes. */
  public static Sections of(ByteBuf message) {
    Value[] found = {Value.NULL, Value.NULL, Value.NULL, Value.NULL, Value.NULL};
    int at = message.readerIndex();
    int bareStart = at;
    for (long last = Descriptors.HEADER - 1; at < message.writerIndex(); ) {
      Value section = Value.at(message, at, message.writerIndex());
      long code = section.descriptorCode();
      if (code <= last || code > Descriptors.FOOTER) {
        throw outOfPlace(code);
      } else if (code >= Descriptors.DATA) {
        break;
      }
      found[(int) code - Descriptors.HEADER] = section;
      last = code;
      at = section.end();
      bareStart = code < Descriptors.PROPERTIES ? at : bareStart;
    }
    return new Sections(found[0], found[2], found[3], found[4], bareStart, at);
  }

  /**
   * Returns how large a message is at least, from its first bytes. Once those include the start of
   * a body of one section, only a footer is missing from that.
   */
  public static long announcedSize(ByteBuf begun) {
    long end = begun.readerIndex();
    try {
      for (int i = Descriptors.HEADER; i <= Descriptors.DATA && end < begun.writerIndex(); i++) {
        end = Value.announcedEnd(begun, (int) end, begun.writerIndex());
      }
    } catch (Amqp10Exception cutShort) {
      // A message that is malformed is refused once it is whole.
      return begun.readableBytes();
    }
    return end - begun.readerIndex();
  }

  static Amqp10Exception outOfPlace(long code) {
    return Amqp10Exception.malformed(
        "a message's section 0x%x is unknown, repeated or out of order".formatted(code));
  }

  public Value property(Field field) {
    return properties.fields(field.ordinal() + 1)[field.ordinal()];
  }

  /**
   * Returns the sections of a body, with any footer as the last.
   *
   * @param max how many there may be
   */
  static List<Value> body(ByteBuf buf, int start, int end, int max) {
    List<Value> sections = new ArrayList<>(1);
    long last = Descriptors.UNKNOWN;
    for (int at = start; at < end; at = sections.get(sections.size() - 1).end()) {
      Value section = Value.at(buf, at, end);
      long code = section.descriptorCode();
      boolean follows =
          sections.isEmpty()
              ? code >= Descriptors.DATA && code <= Descriptors.FOOTER
              : code == Descriptors.FOOTER
                  ? last != code
                  : code == last && code != Descriptors.VALUE;
      if (!follows) {
        throw outOfPlace(code);
      } else if (sections.size() == max) {
        throw Amqp10Exception.malformed("a message's body has more than " + max + " sections");
      }
      sections.add(section);
      last = code;
    }
    return sections;
  }
}
