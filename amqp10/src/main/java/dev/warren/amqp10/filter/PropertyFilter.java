package dev.warren.amqp10.filter;

import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.message.Sections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Selects the messages whose properties, or application properties, all have given values. A string
 * that begins with {@code &p:} is a prefix, and one with {@code &s:} a suffix. Null matches any
 * value.
 */
final class PropertyFilter {
  private static final int MAX_FIELDS = 16;

  private PropertyFilter() {}

  /** Returns null if the filter is malformed. */
  static @Nullable Predicate<Sections> of(Value map, boolean ofProperties) {
    List<Value> entries = map.kind() == Value.Kind.MAP ? map.entries() : List.of();
    if (entries.isEmpty() || entries.size() > 2 * MAX_FIELDS) {
      return null;
    }
    Predicate<Sections> all = message -> true;
    for (int i = 0; i < entries.size(); i += 2) {
      String name = entries.get(i).text();
      Sections.Field field = ofProperties ? Sections.Field.named(name, '-') : null;
      Predicate<Value> test = matching(entries.get(i + 1));
      if (test == null || (ofProperties && field == null)) {
        return null;
      }
      all =
          all.and(
              message -> {
                Value found =
                    field == null
                        ? message.applicationProperties().described().get(name)
                        : message.property(field);
                return !found.isNull() && test.test(found);
              });
    }
    return all;
  }

  private static @Nullable Predicate<Value> matching(Value reference) {
    Object wanted = reference.simple();
    if (wanted == null) {
      return reference.isNull() ? found -> true : null;
    } else if (reference.kind() != Value.Kind.STRING || !reference.text().startsWith("&")) {
      return found -> SqlOperators.areEqual(wanted, found.simple());
    }
    String text = reference.text();
    String rest = text.substring(Math.min(3, text.length()));
    if (text.startsWith("&p:")) {
      return found -> found.isText() && found.text().startsWith(rest);
    } else if (text.startsWith("&s:")) {
      return found -> found.isText() && found.text().endsWith(rest);
    }
    return text.startsWith("&&")
        ? found -> found.isText() && found.text().equals(text.substring(1))
        : null;
  }
}
