package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The kinds of JSON value that a schema's {@code type} tells apart. */
enum ValueKind {
  NULL,
  BOOLEAN,
  OBJECT,
  ARRAY,
  STRING,
  INTEGER,
  FRACTION;

  /** Returns the kinds that a {@code type} keyword allows, which is all if it is missing. */
  static Set<ValueKind> allowedBy(JsonNode type) {
    if (type.isMissingNode()) {
      return EnumSet.allOf(ValueKind.class);
    }
    Set<ValueKind> kinds = EnumSet.noneOf(ValueKind.class);
    for (JsonNode name : type.isArray() ? type : List.of(type)) {
      if (name.asText().equals("number")) {
        kinds.addAll(List.of(INTEGER, FRACTION));
      } else {
        kinds.add(valueOf(name.asText().toUpperCase(Locale.ROOT)));
      }
    }
    return kinds;
  }

  /** Returns the kinds that a keyword checks. It lets all others pass. */
  static Set<ValueKind> checkedBy(String keyword) {
    return switch (keyword) {
      case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf" ->
          EnumSet.of(INTEGER, FRACTION);
      case "minLength", "maxLength", "pattern", "format" -> EnumSet.of(STRING);
      case "items",
          "prefixItems",
          "additionalItems",
          "unevaluatedItems",
          "minItems",
          "maxItems",
          "uniqueItems",
          "contains" ->
          EnumSet.of(ARRAY);
      case "properties",
          "patternProperties",
          "additionalProperties",
          "unevaluatedProperties",
          "propertyNames",
          "required",
          "minProperties",
          "maxProperties",
          "dependentRequired",
          "dependentSchemas",
          "dependencies" ->
          EnumSet.of(OBJECT);
      default -> EnumSet.allOf(ValueKind.class);
    };
  }
}
