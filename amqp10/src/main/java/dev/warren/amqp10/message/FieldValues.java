package dev.warren.amqp10.message;

import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.jspecify.annotations.Nullable;

/** Converts single values between the two protocols, as RabbitMQ does. */
public final class FieldValues {
  private FieldValues() {}

  /** Converts a map. It leaves out the entries that a field table cannot hold. */
  public static FieldTable table(Value map) {
    return table(map, 1);
  }

  private static FieldTable table(Value map, int depth) {
    List<Value> entries = map.entries();
    if (entries.isEmpty()) {
      return FieldTable.EMPTY;
    }
    FieldTable.Builder table = FieldTable.builder();
    for (int i = 0; i < entries.size(); i += 2) {
      FieldValue value = convert(entries.get(i + 1), depth + 1);
      String name = entries.get(i).isText() ? entries.get(i).text() : null;
      if (value != null && name != null && Octets.fitsShortString(name)) {
        table.put(name, value);
      }
    }
    return table.build();
  }

  /** Returns null for a value that AMQP 0-9-1 has no type for. */
  public static @Nullable FieldValue of(Value value) {
    return convert(value, 1);
  }

  private static @Nullable FieldValue convert(Value value, int depth) {
    Value.checkDepth(depth);
    return switch (value.kind()) {
      case NULL -> new FieldValue.None();
      case BOOLEAN -> FieldValue.of(value.isTrue());
      case UBYTE -> new FieldValue.Uint8((int) value.number());
      case USHORT -> new FieldValue.Uint16((int) value.number());
      case UINT -> new FieldValue.Uint32(value.number());
      case BYTE -> new FieldValue.Int8((byte) value.number());
      case SHORT -> new FieldValue.Int16((short) value.number());
      case INT -> new FieldValue.Int32((int) value.number());
      case LONG, ULONG -> FieldValue.of(value.number());
      case FLOAT -> new FieldValue.Float32(floating(value).floatValue());
      case DOUBLE -> new FieldValue.Float64(floating(value));
      case TIMESTAMP -> new FieldValue.Timestamp(value.number() / 1000);
      case STRING, SYMBOL, BINARY -> new FieldValue.LongString(value.octets());
      case UUID -> FieldValue.of(MessageDecoder.URN_PREFIX + value.simple());
      case LIST, ARRAY -> array(value, depth);
      case MAP -> FieldValue.of(table(value, depth));
      case DESCRIBED, OPAQUE -> null;
    };
  }

  private static Double floating(Value value) {
    return (Double) Objects.requireNonNull(value.simple());
  }

  private static FieldValue array(Value list, int depth) {
    List<FieldValue> values = new ArrayList<>();
    for (Value item : list.items()) {
      FieldValue converted = convert(item, depth + 1);
      if (converted != null) {
        values.add(converted);
      }
    }
    return new FieldValue.Array(values);
  }

  /** Writes a table as a map whose keys are strings. */
  public static void writeArguments(ValueWriter out, FieldTable table) {
    int map = out.beginMap();
    Map<String, FieldValue> entries = table.entries();
    entries.forEach((name, value) -> write(out.string(name), value));
    out.end(map, 2 * entries.size());
  }

  static void write(ValueWriter out, FieldValue value) {
    Long number = value.asLong();
    if (number != null) {
      out.fixed(integerCode(value), number);
    } else if (value instanceof FieldValue.LongString text) {
      out.textOrBinary(text.value());
    } else if (value instanceof FieldValue.Binary binary) {
      out.binary(binary.value());
    } else if (value instanceof FieldValue.Bool flag) {
      out.bool(flag.value());
    } else if (value instanceof FieldValue.Float32 fraction) {
      out.fixed(EncodingCodes.FLOAT, Float.floatToRawIntBits(fraction.value()));
    } else if (value instanceof FieldValue.Float64 fraction) {
      out.fixed(EncodingCodes.DOUBLE, Double.doubleToRawLongBits(fraction.value()));
    } else if (value instanceof FieldValue.Decimal decimal) {
      write(
          out,
          new FieldValue.Float64(
              BigDecimal.valueOf(decimal.unscaled(), decimal.scale()).doubleValue()));
    } else if (value instanceof FieldValue.Timestamp time) {
      out.timestamp(time.epochSeconds() * 1000);
    } else if (value instanceof FieldValue.Array array) {
      int list = out.beginList();
      array.values().forEach(item -> write(out, item));
      out.end(list, array.values().size());
    } else if (value instanceof FieldValue.Table table) {
      int map = out.beginMap();
      Map<String, FieldValue> entries = table.value().entries();
      entries.forEach((name, item) -> write(out.symbol(name), item));
      out.end(map, 2 * entries.size());
    } else {
      out.none();
    }
  }

  private static byte integerCode(FieldValue value) {
    return switch (value.typeName()) {
      case "byte" -> EncodingCodes.BYTE;
      case "unsignedbyte" -> EncodingCodes.UBYTE;
      case "short" -> EncodingCodes.SHORT;
      case "unsignedshort" -> EncodingCodes.USHORT;
      case "signedint" -> EncodingCodes.INT;
      case "unsignedint" -> EncodingCodes.UINT;
      default -> EncodingCodes.LONG;
    };
  }
}
