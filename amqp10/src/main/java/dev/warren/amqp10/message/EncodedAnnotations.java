package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Value;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the types of the annotations that a consumer adds. Those are stored as headers, which
 * cannot tell an array from a list or a symbol from a string, so a second header has such a value
 * as it was encoded.
 */
final class EncodedAnnotations {
  /** Dead letters are stored with this. No annotation becomes a header that begins so. */
  private static final String PREFIX = "x-basic-encoded-";

  private EncodedAnnotations() {}

  /** Adds the second headers to those that a map of annotations has been converted to. */
  static FieldTable keep(Value annotations, FieldTable headers) {
    FieldTable.Builder all = FieldTable.builder().putAll(headers);
    List<Value> entries = annotations.entries();
    for (int i = 0; i < entries.size(); i += 2) {
      String name = entries.get(i).isText() ? entries.get(i).text() : "";
      Value value = entries.get(i + 1);
      if (headers.get(name) != null
          && Octets.fitsShortString(PREFIX + name)
          && changesAsHeader(value)) {
        ByteBuf encoded = Unpooled.buffer();
        value.copyTo(encoded);
        all.put(
            PREFIX + name, new FieldValue.Binary(Octets.copyOf(encoded, 0, encoded.writerIndex())));
      }
    }
    return all.build();
  }

  private static boolean changesAsHeader(Value value) {
    return switch (value.kind()) {
      case ULONG, TIMESTAMP, UUID, BINARY, SYMBOL, LIST, MAP, ARRAY -> true;
      default -> false;
    };
  }

  static String secondHeaderOf(String name) {
    return PREFIX + name;
  }

  static boolean isSecondHeader(String name) {
    return name.startsWith(PREFIX);
  }

  /**
   * Returns an annotation as it was encoded; or null if that is not kept, or it has changed since.
   */
  static @Nullable Value original(String name, Map<String, FieldValue> annotations) {
    if (!(annotations.get(PREFIX + name) instanceof FieldValue.Binary kept)) {
      return null;
    }
    try {
      Value value = Value.at(kept.value().asBuffer(), 0, kept.value().length());
      return Objects.equals(FieldValues.of(value), annotations.get(name)) ? value : null;
    } catch (Amqp10Exception malformed) {
      // A 0-9-1 publisher can set any header.
      return null;
    }
  }
}
