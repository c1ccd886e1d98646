package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.path.NodePath;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Finds the schemas nested in a JSON Schema, as opposed to data such as a {@code const} or a
 * property's name.
 */
final class Subschemas {
  /** Keywords that hold a schema, or a list of them. */
  private static final Set<String> NESTING =
      Set.of(
          "allOf",
          "anyOf",
          "oneOf",
          "not",
          "if",
          "then",
          "else",
          "items",
          "prefixItems",
          "additionalItems",
          "unevaluatedItems",
          "contains",
          "additionalProperties",
          "unevaluatedProperties",
          "propertyNames");

  /** Keywords that hold schemas by name. */
  private static final Set<String> NAMING =
      Set.of(
          "$defs",
          "definitions",
          "properties",
          "patternProperties",
          "dependentSchemas",
          "dependencies");

  private Subschemas() {}

  /** Gives each schema that lies directly in this one to {@code visitor}. */
  static void forEach(JsonNode schema, NodePath path, BiConsumer<JsonNode, NodePath> visitor) {
    schema.forEachEntry(
        (keyword, value) -> {
          NodePath at = path.append(keyword);
          if (NAMING.contains(keyword)) {
            value.forEachEntry((name, named) -> visitor.accept(named, at.append(name)));
          } else if (NESTING.contains(keyword) && value.isArray()) {
            for (int i = 0; i < value.size(); i++) {
              visitor.accept(value.get(i), at.append(i));
            }
          } else if (NESTING.contains(keyword)) {
            visitor.accept(value, at);
          }
        });
  }
}
