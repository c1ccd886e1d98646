package dev.warren.federation.definition;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.json.Fields;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The values that a shovel sets in the sections of each message for an AMQP 1.0 destination. Each
 * is a text, a number or a boolean.
 */
public record Amqp10Sections(
    Map<String, Object> properties,
    Map<String, Object> applicationProperties,
    Map<String, Object> annotations) {
  private static final Set<String> TEXTS =
      Set.of(
          "message_id",
          "user_id",
          "to",
          "subject",
          "reply_to",
          "correlation_id",
          "content_type",
          "content_encoding",
          "group_id",
          "reply_to_group_id");
  private static final Map<String, Long> NUMBERS =
      Map.of(
          "absolute_expiry_time",
          Long.MAX_VALUE,
          "creation_time",
          Long.MAX_VALUE,
          "group_sequence",
          0xFFFF_FFFFL);

  static Amqp10Sections read(Fields shovel) {
    Map<String, Object> annotations = scalars(shovel, "dest-message-annotations");
    if (!annotations.keySet().stream().allMatch(name -> name.matches("x-[ -~]*"))) {
      throw Fields.mustBe("dest-message-annotations", "named in ASCII, beginning with x-");
    }
    return new Amqp10Sections(
        properties(shovel.object("dest-properties")),
        scalars(shovel, "dest-application-properties"),
        annotations);
  }

  private static Map<String, Object> properties(Fields given) {
    given.checkKeys(
        Stream.concat(TEXTS.stream(), NUMBERS.keySet().stream()).collect(Collectors.toSet()));
    Map<String, Object> properties = new HashMap<>();
    TEXTS.stream().filter(given::has).forEach(name -> properties.put(name, given.text(name)));
    NUMBERS.forEach(
        (name, max) -> {
          if (given.has(name)) {
            properties.put(name, given.count(name, 0, max));
          }
        });
    return properties;
  }

  private static Map<String, Object> scalars(Fields shovel, String key) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (var entry : shovel.object(key).toJson().properties()) {
      JsonNode value = entry.getValue();
      if (value.isTextual()) {
        values.put(entry.getKey(), value.textValue());
      } else if (value.isBoolean()) {
        values.put(entry.getKey(), value.booleanValue());
      } else if (value.isIntegralNumber() && value.canConvertToLong()) {
        values.put(entry.getKey(), value.longValue());
      } else if (value.isNumber()) {
        values.put(entry.getKey(), value.doubleValue());
      } else {
        throw Fields.mustBe(key, "an object of texts, numbers and booleans");
      }
    }
    return values;
  }
}
