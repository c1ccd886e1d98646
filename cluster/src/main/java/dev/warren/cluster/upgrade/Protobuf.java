package dev.warren.cluster.upgrade;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The fields of a Protocol Buffers message that has only numbers and nested bytes. Reading one that
 * is malformed throws {@link IndexOutOfBoundsException}.
 */
final class Protobuf {
  private final Map<Long, Long> numbers = new HashMap<>();
  private final Map<Long, List<ByteBuf>> nested = new HashMap<>();

  Protobuf(ByteBuf message) {
    for (ByteBuf in = message.duplicate(); in.isReadable(); ) {
      long tag = varint(in);
      if (isNumber(tag)) {
        numbers.put(tag >>> 3, varint(in));
      } else {
        nested.computeIfAbsent(tag >>> 3, field -> new ArrayList<>()).add(in.readSlice(length(in)));
      }
    }
  }

  long number(long field) {
    return numbers.getOrDefault(field, 0L);
  }

  List<ByteBuf> all(long field) {
    return nested.getOrDefault(field, List.of());
  }

  static boolean isNumber(long tag) {
    return (tag & 7) == 0;
  }

  static int length(ByteBuf in) {
    long length = varint(in);
    if (length < 0 || length > Integer.MAX_VALUE / 2) {
      throw new IndexOutOfBoundsException(length);
    }
    return (int) length;
  }

  static long varint(ByteBuf in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.readByte();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
