package dev.warren.broker.contract;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.networknt.schema.Schema;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.path.PathType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A schema or one of its subschemas, as the validator reads it. It is for comparing two schemas.
 */
final class SchemaPart {
  private static final List<String> IN_PLACE =
      List.of(
          "$ref",
          "$dynamicRef",
          "$recursiveRef",
          "allOf",
          "anyOf",
          "oneOf",
          "if",
          "dependentSchemas",
          "dependencies");

  /** What the parts of one schema share. */
  private record Whole(JsonNode json, BodySchema compiled, Dialect dialect, boolean hasOneBase) {}

  private final Whole whole;
  private final NodePath path;
  final JsonNode json;

  private SchemaPart(Whole whole, NodePath path, JsonNode json) {
    this.whole = whole;
    this.path = path;
    this.json = json;
  }

  static SchemaPart of(JsonNode schema) {
    Dialect dialect = SchemaReview.dialectOf(schema);
    Whole whole =
        new Whole(
            schema, new BodySchema(schema), dialect, !hasNested(schema, dialect.getIdKeyword()));
    return new SchemaPart(whole, new NodePath(PathType.JSON_POINTER), schema);
  }

  private static boolean hasNested(JsonNode schema, String keyword) {
    return schema.valueStream().anyMatch(inner -> texts(inner, keyword).findAny().isPresent());
  }

  /** The texts that stand under this key at any depth. */
  private static Stream<String> texts(JsonNode json, String key) {
    return Stream.concat(
        Stream.ofNullable(json.path(key).textValue()),
        json.valueStream().flatMap(inner -> texts(inner, key)));
  }

  /** Whether one and the same draft holds throughout both schemas. */
  boolean sharesDraftWith(SchemaPart other) {
    return whole.dialect.getId().equals(other.whole.dialect.getId())
        && !hasNested(json, "$schema")
        && !hasNested(other.json, "$schema");
  }

  String location() {
    return path.toString();
  }

  boolean isFalse() {
    return json.isBoolean() && !json.booleanValue();
  }

  /** Returns a keyword's value, or a missing node if it is absent or the validator ignores it. */
  JsonNode get(String keyword) {
    return KeywordReview.isRead(keyword, json, whole.dialect)
        ? json.path(keyword)
        : MissingNode.getInstance();
  }

  boolean has(String keyword) {
    return !get(keyword).isMissingNode();
  }

  List<String> keywords() {
    return json.propertyStream().map(Map.Entry::getKey).filter(this::has).toList();
  }

  /** The keys of a keyword that holds schemas by name. */
  List<String> names(String keyword) {
    return get(keyword).propertyStream().map(Map.Entry::getKey).toList();
  }

  private SchemaPart child(String key) {
    return new SchemaPart(whole, path.append(key), json.path(key));
  }

  private SchemaPart child(int index) {
    return new SchemaPart(whole, path.append(index), json.path(index));
  }

  /** The schemas that a keyword holds: none, one or a list. */
  List<SchemaPart> under(String keyword) {
    if (!get(keyword).isArray()) {
      return has(keyword) ? List.of(child(keyword)) : List.of();
    }
    return IntStream.range(0, get(keyword).size()).mapToObj(child(keyword)::child).toList();
  }

  SchemaPart under(String keyword, String name) {
    return child(keyword).child(name);
  }

  /** The schemas that an object's field of this name must match. */
  List<SchemaPart> forField(String name) {
    List<SchemaPart> found = new ArrayList<>();
    if (get("properties").has(name)) {
      found.add(under("properties", name));
    }
    names("patternProperties").stream()
        .filter(pattern -> matches(pattern, name))
        .forEach(pattern -> found.add(under("patternProperties", pattern)));
    return found.isEmpty() ? forOtherFields() : found;
  }

  static boolean matches(String pattern, String name) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    return new BodySchema(nodes.objectNode().put("pattern", pattern))
            .errorOf(nodes.textNode(name), Short.MAX_VALUE)
        == null;
  }

  /** The schema that is sure to apply to the fields that it neither names nor has a pattern for. */
  List<SchemaPart> forOtherFields() {
    return has("additionalProperties") || IN_PLACE.stream().anyMatch(this::has)
        ? under("additionalProperties")
        : under("unevaluatedProperties");
  }

  /** The schemas that the first items of an array have one each. */
  List<SchemaPart> forFirstItems() {
    return under(get("items").isArray() ? "items" : "prefixItems");
  }

  List<SchemaPart> forItem(int index) {
    List<SchemaPart> first = forFirstItems();
    return index < first.size()
        ? List.of(first.get(index))
        : under(get("items").isArray() ? "additionalItems" : "items");
  }

  /** Follows its {@code $ref}. Returns null unless that is a plain pointer into the same schema. */
  @Nullable SchemaPart target() {
    return has("$ref") ? resolve(get("$ref").asText()) : null;
  }

  private @Nullable SchemaPart resolve(String reference) {
    if (!whole.hasOneBase || !reference.matches("#(/[^%]*)?")) {
      return null;
    }
    SchemaPart part = new SchemaPart(whole, new NodePath(PathType.JSON_POINTER), whole.json);
    for (JsonPointer rest = JsonPointer.compile(reference.substring(1));
        !rest.matches();
        rest = rest.tail()) {
      part =
          part.json.isArray()
              ? part.child(rest.getMatchingIndex())
              : part.child(rest.getMatchingProperty());
    }
    return part.json.isMissingNode() ? null : part;
  }

  /**
   * Whether these keywords are the same in a part of another schema, with all that they refer to.
   */
  boolean agreesWith(SchemaPart other, List<String> keywords) {
    Set<String> followed = new HashSet<>();
    return keywords.stream()
        .allMatch(
            keyword ->
                get(keyword).equals(other.get(keyword))
                    && refersAlike(
                        JsonNodeFactory.instance.objectNode().set(keyword, get(keyword)),
                        other,
                        followed));
  }

  private boolean refersAlike(JsonNode value, SchemaPart other, Set<String> followed) {
    if (Stream.concat(texts(value, "$dynamicRef"), texts(value, "$recursiveRef"))
        .findAny()
        .isPresent()) {
      return false;
    }
    for (String reference : texts(value, "$ref").filter(followed::add).toList()) {
      SchemaPart own = resolve(reference);
      SchemaPart theirs = other.resolve(reference);
      if (own == null
          || theirs == null
          || !own.json.equals(theirs.json)
          || !refersAlike(own.json, other, followed)) {
        return false;
      }
    }
    return true;
  }

  /** Asks the validator. It throws a {@link SchemaException} if that takes too long. */
  boolean accepts(JsonNode value) {
    if (json.isBoolean()) {
      return json.booleanValue();
    }
    Schema root = whole.compiled.root;
    return new ValidationBudget(BodySchema.MAX_STEPS)
            .firstError(path.getNameCount() == 0 ? root : root.getSubSchema(path), value)
        == null;
  }
}
