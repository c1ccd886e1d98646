package dev.warren.amqp10.filter;

import dev.warren.codec.Octets;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The operators of SQL filters, on what {@link Value#simple} gives. Null is "unknown", and spreads.
 */
final class SqlOperators {
  private SqlOperators() {}

  static boolean areEqual(Object left, @Nullable Object right) {
    Integer order = order(left, right);
    return order == null ? left.equals(right) : order == 0;
  }

  /** Returns null for values that have no order. */
  private static @Nullable Integer order(Object left, @Nullable Object right) {
    if (left instanceof Long a && right instanceof Long b) {
      return a.compareTo(b);
    } else if (left instanceof Number a && right instanceof Number b) {
      // Adding zero makes the two zeros one.
      return Double.compare(a.doubleValue() + 0.0, b.doubleValue() + 0.0);
    }
    Octets a = bytesOf(left);
    Octets b = bytesOf(right);
    return a == null || b == null ? null : a.compareTo(b);
  }

  private static @Nullable Octets bytesOf(@Nullable Object value) {
    if (value instanceof UUID id) {
      return Octets.copyOf(
          ByteBuffer.allocate(16)
              .putLong(id.getMostSignificantBits())
              .putLong(id.getLeastSignificantBits())
              .array());
    }
    return value instanceof String text
        ? Octets.of(text)
        : value instanceof Octets bytes ? bytes : null;
  }

  static @Nullable Boolean compare(String operator, @Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return null;
    }
    Integer order = order(left, right);
    return switch (operator) {
      case "=" -> areEqual(left, right);
      case "<" -> order != null && order < 0;
      case "<=" -> order != null && order <= 0;
      case ">" -> order != null && order > 0;
      case ">=" -> order != null && order >= 0;
      default -> !areEqual(left, right);
    };
  }

  /** A result that overflows, or divides by zero, is unknown. */
  static @Nullable Object calculate(
      String operator, @Nullable Object left, @Nullable Object right) {
    if (left instanceof Long a && right instanceof Long b && !operator.equals("/")) {
      try {
        return switch (operator) {
          case "+" -> Math.addExact(a, b);
          case "-" -> Math.subtractExact(a, b);
          case "*" -> Math.multiplyExact(a, b);
          default -> a % b;
        };
      } catch (ArithmeticException undefined) {
        return null;
      }
    } else if (left instanceof Number a && right instanceof Number b) {
      double result =
          switch (operator) {
            case "+" -> a.doubleValue() + b.doubleValue();
            case "-" -> a.doubleValue() - b.doubleValue();
            case "*" -> a.doubleValue() * b.doubleValue();
            case "/" -> a.doubleValue() / b.doubleValue();
            default -> Double.NaN;
          };
      return Double.isFinite(result) ? result : null;
    }
    return null;
  }

  /**
   * {@code decisive} is what settles the result from either side: false for AND, and true for OR.
   */
  static @Nullable Boolean join(boolean decisive, @Nullable Object left, @Nullable Object right) {
    if (Objects.equals(left, decisive) || Objects.equals(right, decisive)) {
      return decisive;
    }
    return (left instanceof Boolean && right instanceof Boolean) ? !decisive : null;
  }

  static @Nullable Boolean not(@Nullable Object value) {
    return value instanceof Boolean flag ? !flag : null;
  }
}
