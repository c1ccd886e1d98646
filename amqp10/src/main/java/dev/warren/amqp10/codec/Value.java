package dev.warren.amqp10.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/**
 * A view of one encoded value, valid while its buffer stays as it is. Messages are read this way
 * because ProtonJ2's decoder copies each value, forgets where it lay, and gives timestamps as plain
 * longs. Every method throws an {@link Amqp10Exception} for bytes that are not what it expects.
 */
public final class Value {
  /** How many lists, maps, arrays or descriptors may lie inside one another. */
  public static final int MAX_DEPTH = 32;

  public static final Value NULL =
      at(Unpooled.wrappedBuffer(new byte[] {EncodingCodes.NULL}), 0, 1);

  public enum Kind {
    NULL,
    BOOLEAN,
    UBYTE,
    USHORT,
    UINT,
    ULONG,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    TIMESTAMP,
    UUID,
    BINARY,
    STRING,
    SYMBOL,
    LIST,
    MAP,
    ARRAY,
    DESCRIBED,
    /** A character or a decimal, which the broker passes on but never reads. */
    OPAQUE
  }

  private final ByteBuf buf;
  private final byte code;
  private final int start;
  private final int data;
  private final int end;

  private Value(ByteBuf buf, byte code, int start, int data, int end) {
    this.buf = buf;
    this.code = code;
    this.start = start;
    this.data = data;
    this.end = end;
  }

  /**
   * Views the value at this index, which must end by {@code limit}. Its content is not checked yet.
   */
  public static Value at(ByteBuf buf, int at, int limit) {
    int last = afterDescriptors(buf, at, limit);
    Value plain = plain(buf, buf.getByte(last), last, last + 1, limit);
    return last == at
        ? plain
        : new Value(buf, EncodingCodes.DESCRIBED_TYPE_INDICATOR, at, at + 1, plain.end);
  }

  /** Returns where the value at this index will end, though it has arrived only up to the limit. */
  public static long announcedEnd(ByteBuf buf, int at, int limit) {
    int last = afterDescriptors(buf, at, limit);
    byte code = buf.getByte(last);
    return (code & 0xFF) >> 4 < 10
        ? at(buf, at, limit).end
        : last + 1 + widthOf(code) + unsigned(buf, last + 1, widthOf(code), limit);
  }

  private static int afterDescriptors(ByteBuf buf, int from, int limit) {
    int at = from;
    for (int depth = 1; byteAt(buf, at, limit) == EncodingCodes.DESCRIBED_TYPE_INDICATOR; depth++) {
      checkDepth(depth);
      at = plain(buf, byteAt(buf, at + 1, limit), at + 1, at + 2, limit).end;
    }
    return at;
  }

  /** The upper half of a format code says how wide the value or its size is. */
  private static Value plain(ByteBuf buf, byte code, int start, int at, int limit) {
    int category = (code & 0xFF) >> 4;
    if (category < 4) {
      throw unknown(code);
    }
    int data = at;
    long size;
    if (category < 10) {
      size = (1L << (category - 4)) >> 1;
    } else {
      data += widthOf(code);
      size = unsigned(buf, at, widthOf(code), limit);
    }
    if (size > limit - data) {
      throw cutShort();
    }
    return new Value(buf, code, start, data, data + (int) size);
  }

  private static int widthOf(byte code) {
    return (code & 0x10) == 0 ? 1 : Integer.BYTES;
  }

  private static long unsigned(ByteBuf buf, int at, int width, int limit) {
    if (width > limit - at) {
      throw cutShort();
    }
    return width == 1 ? buf.getUnsignedByte(at) : buf.getUnsignedInt(at);
  }

  private static byte byteAt(ByteBuf buf, int at, int limit) {
    return (byte) unsigned(buf, at, 1, limit);
  }

  public static void checkDepth(int depth) {
    if (depth > MAX_DEPTH) {
      throw Amqp10Exception.malformed("a value is nested more than " + MAX_DEPTH + " levels deep");
    }
  }

  public Kind kind() {
    return switch (code) {
      case EncodingCodes.DESCRIBED_TYPE_INDICATOR -> Kind.DESCRIBED;
      case EncodingCodes.NULL -> Kind.NULL;
      case EncodingCodes.BOOLEAN, EncodingCodes.BOOLEAN_TRUE, EncodingCodes.BOOLEAN_FALSE ->
          Kind.BOOLEAN;
      case EncodingCodes.UBYTE -> Kind.UBYTE;
      case EncodingCodes.USHORT -> Kind.USHORT;
      case EncodingCodes.UINT, EncodingCodes.SMALLUINT, EncodingCodes.UINT0 -> Kind.UINT;
      case EncodingCodes.ULONG, EncodingCodes.SMALLULONG, EncodingCodes.ULONG0 -> Kind.ULONG;
      case EncodingCodes.BYTE -> Kind.BYTE;
      case EncodingCodes.SHORT -> Kind.SHORT;
      case EncodingCodes.INT, EncodingCodes.SMALLINT -> Kind.INT;
      case EncodingCodes.LONG, EncodingCodes.SMALLLONG -> Kind.LONG;
      case EncodingCodes.FLOAT -> Kind.FLOAT;
      case EncodingCodes.DOUBLE -> Kind.DOUBLE;
      case EncodingCodes.TIMESTAMP -> Kind.TIMESTAMP;
      case EncodingCodes.UUID -> Kind.UUID;
      case EncodingCodes.VBIN8, EncodingCodes.VBIN32 -> Kind.BINARY;
      case EncodingCodes.STR8, EncodingCodes.STR32 -> Kind.STRING;
      case EncodingCodes.SYM8, EncodingCodes.SYM32 -> Kind.SYMBOL;
      case EncodingCodes.LIST0, EncodingCodes.LIST8, EncodingCodes.LIST32 -> Kind.LIST;
      case EncodingCodes.MAP8, EncodingCodes.MAP32 -> Kind.MAP;
      case EncodingCodes.ARRAY8, EncodingCodes.ARRAY32 -> Kind.ARRAY;
      case EncodingCodes.CHAR,
          EncodingCodes.DECIMAL32,
          EncodingCodes.DECIMAL64,
          EncodingCodes.DECIMAL128 ->
          Kind.OPAQUE;

      default -> throw unknown(code);
    };
  }

  public boolean isNull() {
    return code == EncodingCodes.NULL;
  }

  public boolean isText() {
    return kind() == Kind.STRING || kind() == Kind.SYMBOL;
  }

  public int start() {
    return start;
  }

  /** Returns the index of its content, past its format code and size. */
  public int contentStart() {
    return data;
  }

  public int end() {
    return end;
  }

  public int contentSize() {
    return end - data;
  }

  /**
   * Writes it as it is encoded. That does not work for an array's element, which has no format
   * code.
   */
  public void copyTo(ByteBuf out) {
    out.writeBytes(buf, start, end - start);
  }

  /** Returns a boolean's value, or false for null. */
  public boolean isTrue() {
    return switch (code) {
      case EncodingCodes.BOOLEAN_TRUE -> true;
      case EncodingCodes.BOOLEAN_FALSE, EncodingCodes.NULL -> false;
      case EncodingCodes.BOOLEAN -> buf.getBoolean(data);
      default -> throw expected("a boolean");
    };
  }

  /** Returns an integer of any width, or a timestamp's milliseconds. */
  public long number() {
    return switch (code) {
      case EncodingCodes.UINT0, EncodingCodes.ULONG0 -> 0;
      case EncodingCodes.UBYTE, EncodingCodes.SMALLUINT, EncodingCodes.SMALLULONG ->
          buf.getUnsignedByte(data);
      case EncodingCodes.BYTE, EncodingCodes.SMALLINT, EncodingCodes.SMALLLONG -> buf.getByte(data);
      case EncodingCodes.USHORT -> buf.getUnsignedShort(data);
      case EncodingCodes.SHORT -> buf.getShort(data);
      case EncodingCodes.UINT -> buf.getUnsignedInt(data);
      case EncodingCodes.INT -> buf.getInt(data);
      case EncodingCodes.ULONG, EncodingCodes.LONG, EncodingCodes.TIMESTAMP -> buf.getLong(data);
      default -> throw expected("an integer");
    };
  }

  /** Returns the bytes of a string, symbol or binary. */
  public Octets octets() {
    if (!isText() && kind() != Kind.BINARY) {
      throw expected("a string or binary");
    }
    return Octets.copyOf(buf, data, end - data);
  }

  public String text() {
    if (!isText()) {
      throw expected("a string");
    }
    return buf.toString(data, end - data, UTF_8);
  }

  /**
   * Returns a Boolean, Long, Double, String, UUID or Octets; or null for any other kind of value.
   */
  public @Nullable Object simple() {
    return switch (kind()) {
      case BOOLEAN -> isTrue();
      case UBYTE, USHORT, UINT, ULONG, BYTE, SHORT, INT, LONG, TIMESTAMP -> number();
      case FLOAT -> (double) buf.getFloat(data);
      case DOUBLE -> buf.getDouble(data);
      case STRING, SYMBOL -> text();
      case UUID -> new UUID(buf.getLong(data), buf.getLong(data + Long.BYTES));
      case BINARY -> octets();
      case NULL, LIST, MAP, ARRAY, DESCRIBED, OPAQUE -> null;
    };
  }

  public Value descriptor() {
    if (code != EncodingCodes.DESCRIBED_TYPE_INDICATOR) {
      throw expected("a described type");
    }
    return at(buf, data, end);
  }

  /** Returns its descriptor's code, as {@link Descriptors} has it. */
  public long descriptorCode() {
    Value descriptor = descriptor();
    return descriptor.isText() ? Descriptors.named(descriptor.text()) : descriptor.number();
  }

  /** Returns what follows its descriptor. Null stays null, like a section that is absent. */
  public Value described() {
    return isNull() ? this : at(buf, descriptor().end, end);
  }

  /** Returns the first fields of a described list, with {@link #NULL} for those that it omits. */
  public Value[] fields(int wanted) {
    Value[] fields = new Value[wanted];
    Value list = described();
    if (!list.isNull() && list.kind() != Kind.LIST) {
      throw list.expected("a list");
    }
    int count = list.count();
    for (int i = 0, at = list.data + widthOf(list.code); i < wanted; i++) {
      fields[i] = i < count ? at(buf, at, list.end) : NULL;
      at = fields[i].end;
    }
    return fields;
  }

  /** Returns a map's keys and values in turn. Null has none. */
  public List<Value> entries() {
    if (!isNull() && (kind() != Kind.MAP || count() % 2 != 0)) {
      throw expected("a map with a value for each key");
    }
    return items();
  }

  /** Returns the value under a map's string or symbol key, or {@link #NULL}. */
  public Value get(String key) {
    List<Value> entries = entries();
    for (int i = 0; i < entries.size(); i += 2) {
      if (entries.get(i).isText() && entries.get(i).text().equals(key)) {
        return entries.get(i + 1);
      }
    }
    return NULL;
  }

  /** Returns the elements of a list, an array or a map. Null has none. */
  public List<Value> items() {
    int count = count();
    if (count == 0) {
      return List.of();
    }
    List<Value> items = new ArrayList<>(count);
    int at = data + widthOf(code);
    boolean array = kind() == Kind.ARRAY;
    int constructor = array ? afterDescriptors(buf, at, end) : at - 1;
    at = constructor + 1;
    while (items.size() < count) {
      Value item = array ? plain(buf, buf.getByte(constructor), at, at, end) : at(buf, at, end);
      items.add(item);
      at = item.end;
    }
    return items;
  }

  private int count() {
    if (isNull() || code == EncodingCodes.LIST0) {
      return 0;
    } else if (kind() != Kind.LIST && kind() != Kind.MAP && kind() != Kind.ARRAY) {
      throw expected("a list, map or array");
    }
    long count = unsigned(buf, data, widthOf(code), end);
    // This also keeps a few bytes from standing for billions of nulls.
    if (count > end - data) {
      throw Amqp10Exception.malformed(
          "a value claims " + count + " elements in " + (end - data) + " bytes");
    }
    return (int) count;
  }

  private Amqp10Exception expected(String what) {
    return Amqp10Exception.malformed(
        "expected " + what + ", but found " + kind().name().toLowerCase(Locale.ROOT));
  }

  private static Amqp10Exception unknown(byte code) {
    return Amqp10Exception.malformed("unknown format code 0x%02x".formatted(code));
  }

  private static Amqp10Exception cutShort() {
    return Amqp10Exception.malformed("a value is cut short");
  }
}
