package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/**
 * Walks encoded field tables without allocating. Every table passes through here before it is
 * decoded, so the decoder can trust each length.
 */
final class FieldScanner {
  /** Returned in place of an offset. */
  static final int MALFORMED = -1;

  private FieldScanner() {}

  /**
   * Checks the table whose length is at {@code at}, with all that it contains, and returns its end.
   *
   * @throws AmqpException if it is nested too deeply
   */
  static int checkTable(ByteBuf buf, int at, int limit) {
    int end = endOfSized(buf, at, limit);
    return end != MALFORMED && isWellFormed(buf, at + Integer.BYTES, end, true, 1)
        ? end
        : MALFORMED;
  }

  /** Returns the end of the value whose type tag is at {@code at}, without looking inside it. */
  static int endOfValue(ByteBuf buf, int at, int limit) {
    if (at >= limit) {
      return MALFORMED;
    }
    int content = at + 1;
    return switch (buf.getByte(at)) {
      case 'V' -> content;
      case 't', 'b', 'B' -> endOfFixed(content, 1, limit);
      case 's', 'u' -> endOfFixed(content, 2, limit);
      case 'I', 'i', 'f' -> endOfFixed(content, 4, limit);
      case 'D' -> endOfFixed(content, 5, limit);
      case 'l', 'L', 'd', 'T' -> endOfFixed(content, 8, limit);
      case 'S', 'x', 'A', 'F' -> endOfSized(buf, content, limit);
      default -> MALFORMED;
    };
  }

  static int endOfShortString(ByteBuf buf, int at, int limit) {
    return at < limit ? endOfFixed(at + 1, buf.getUnsignedByte(at), limit) : MALFORMED;
  }

  static int endOfFixed(int at, long size, int limit) {
    return size <= limit - at ? at + (int) size : MALFORMED;
  }

  private static int endOfSized(ByteBuf buf, int at, int limit) {
    return limit - at < Integer.BYTES
        ? MALFORMED
        : endOfFixed(at + Integer.BYTES, buf.getUnsignedInt(at), limit);
  }

  /** Checks the content of a table ({@code named}) or of an array. */
  private static boolean isWellFormed(ByteBuf buf, int start, int end, boolean named, int depth) {
    if (depth > FieldTable.MAX_NESTING) {
      throw new AmqpException(
          ReplyCode.FRAME_ERROR,
          "field table is nested more than " + FieldTable.MAX_NESTING + " levels deep");
    }
    int at = start;
    while (at < end) {
      int value = named ? endOfShortString(buf, at, end) : at;
      at = value == MALFORMED ? MALFORMED : endOfValue(buf, value, end);
      if (at == MALFORMED) {
        return false;
      }
      byte tag = buf.getByte(value);
      if ((tag == 'F' || tag == 'A')
          && !isWellFormed(buf, value + 1 + Integer.BYTES, at, tag == 'F', depth + 1)) {
        return false;
      }
    }
    return true;
  }
}
