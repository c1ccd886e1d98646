package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.SchemaException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds what a contract's new schema may refuse although the former one allowed it. It tries to
 * prove each of the new schema's keywords from the former schema, and reports those that it cannot.
 * So it may report a harmless change, but passes no breaking one.
 */
final class SchemaComparison {
  private static final int MAX_STEPS = 50_000;
  private static final int MAX_REPORTED = 20;
  private static final int MAX_QUOTED_LENGTH = 80;

  /**
   * The comparisons under way. One that comes up again further down a body holds if the rest does.
   */
  private final Set<Object> underWay = new HashSet<>();

  private int steps;

  private SchemaComparison() {}

  static List<String> breakingChanges(JsonNode former, JsonNode next) {
    if (former.equals(next)) {
      return List.of();
    }
    try {
      SchemaPart before = SchemaPart.of(former);
      SchemaPart after = SchemaPart.of(next);
      if (!after.keywords().isEmpty() && !before.sharesDraftWith(after)) {
        return List.of("$: schemas of different drafts cannot be compared");
      }
      return new SchemaComparison()
          .compare(AllowedValues.of(Stream.of(before)), after, "$").stream()
              .distinct()
              .limit(MAX_REPORTED)
              .toList();
    } catch (SchemaException | NumberFormatException | StackOverflowError e) {
      return List.of("$: the schemas are too involved to be compared");
    }
  }

  private List<String> compare(AllowedValues allowed, List<SchemaPart> next, String at) {
    return next.stream().flatMap(part -> compare(allowed, part, at).stream()).toList();
  }

  private List<String> compare(AllowedValues allowed, SchemaPart next, String at) {
    step();
    Object pair = List.of(allowed.identity(), next.location());
    if (allowed.kinds().isEmpty() || !underWay.add(pair)) {
      return List.of();
    }
    List<String> found = compareAnew(allowed, next, at);
    underWay.remove(pair);
    return found;
  }

  private void step() {
    if (++steps > MAX_STEPS) {
      throw new SchemaException("too many steps");
    }
  }

  private List<String> compareAnew(AllowedValues allowed, SchemaPart next, String at) {
    List<JsonNode> values = allowed.listed();
    if (next.isFalse() && (values == null || !values.isEmpty())) {
      return List.of(at + " is no longer allowed");
    } else if (values != null) {
      return values.stream()
          .filter(value -> !next.accepts(value))
          .map(value -> at + " may no longer be " + quote(value))
          .toList();
    } else if (allowed.parts().stream()
        .anyMatch(
            part ->
                part.keywords().size() == next.keywords().size()
                    && next.agreesWith(part, next.keywords()))) {
      return List.of();
    }
    List<String> found = new ArrayList<>();
    for (String keyword : next.keywords()) {
      if (!Collections.disjoint(allowed.kinds(), ValueKind.checkedBy(keyword))) {
        found.addAll(compareKeyword(allowed, next, keyword, at));
      }
    }
    if (found.isEmpty()) {
      return found;
    } else if (allowed.parts().isEmpty() && !next.has("anyOf") && !next.has("oneOf")) {
      return List.of(at + " could be anything, and is now restricted");
    }
    // What does not hold for all values at once may hold for each case by itself.
    List<AllowedValues> cases =
        allowed.hasOpenChoice() || next.has("anyOf") || next.has("oneOf")
            ? allowed.cases()
            : List.of();
    return cases.isEmpty()
        ? found
        : cases.stream().flatMap(each -> compare(each, next, at).stream()).toList();
  }

  private List<String> compareKeyword(
      AllowedValues allowed, SchemaPart next, String keyword, String at) {
    return switch (keyword) {
      case "allOf" -> compare(allowed, next.under(keyword), at);
      case "$ref" -> {
        SchemaPart target = next.target();
        yield target == null
            ? List.of(at + " has a '$ref' that cannot be compared")
            : compare(allowed, target, at);
      }
      case "anyOf", "oneOf" -> compareChoice(allowed, next, keyword, at);
      case "required" ->
          lacking(next.get(keyword), allowed.required())
              .map(name -> field(at, name) + " is now required")
              .toList();
      case "properties" ->
          next.names(keyword).stream()
              .flatMap(
                  name ->
                      compare(allowed.field(name), next.under(keyword, name), field(at, name))
                          .stream())
              .toList();
      case "patternProperties" ->
          next.names(keyword).stream()
              .flatMap(pattern -> comparePattern(allowed, next, pattern, at).stream())
              .toList();
      case "additionalProperties", "unevaluatedProperties" ->
          compareOtherFields(allowed, next, keyword, at);
      case "items", "prefixItems", "additionalItems" -> compareItems(allowed, next, at);
      default ->
          holds(allowed, next, keyword) ? List.of() : List.of(describe(allowed, next, keyword, at));
    };
  }

  private boolean holds(AllowedValues allowed, SchemaPart next, String keyword) {
    JsonNode value = next.get(keyword);
    return switch (keyword) {
      case "type" -> ValueKind.allowedBy(value).containsAll(allowed.kinds());
      case "minimum",
          "maximum",
          "exclusiveMinimum",
          "exclusiveMaximum",
          "minLength",
          "maxLength",
          "minItems",
          "maxItems",
          "minProperties",
          "maxProperties" ->
          allowed.keeps(next, keyword);
      case "multipleOf" -> allowed.areMultiplesOf(value.decimalValue());
      case "uniqueItems" -> !value.booleanValue() || isUnchanged(allowed, next, keyword);
      case "format" ->
          value.asText().startsWith(KeywordReview.OWN_PREFIX)
              || isUnchanged(allowed, next, keyword);
      case "not" ->
          isUnchanged(allowed, next, keyword) || excludes(allowed, next.under(keyword).get(0));
      case "if" -> isUnchanged(allowed, next, "if", "then", "else");
      case "contains" -> isUnchanged(allowed, next, "contains", "minContains", "maxContains");
      // These are compared with the keyword that they modify, or only give a name.
      case "then",
          "else",
          "minContains",
          "maxContains",
          "$anchor",
          "$dynamicAnchor",
          "$recursiveAnchor" ->
          true;
      case "dependentRequired" ->
          next.names(keyword).stream()
              .allMatch(name -> keepsDependents(allowed, name, value.path(name)));
      case "propertyNames" ->
          compare(
                  AllowedValues.of(
                      allowed.parts().stream().flatMap(part -> part.under(keyword).stream())),
                  next.under(keyword),
                  "")
              .isEmpty();
      // Its meaning depends on the keywords beside it.
      case "unevaluatedItems" -> value.booleanValue();
      default -> isUnchanged(allowed, next, keyword);
    };
  }

  private static boolean isUnchanged(AllowedValues allowed, SchemaPart next, String... keywords) {
    return allowed.parts().stream().anyMatch(part -> next.agreesWith(part, List.of(keywords)));
  }

  private static boolean keepsDependents(AllowedValues allowed, String name, JsonNode dependents) {
    Set<String> present = new HashSet<>(allowed.required());
    allowed
        .parts()
        .forEach(
            part ->
                part.get("dependentRequired")
                    .path(name)
                    .forEach(each -> present.add(each.asText())));
    return allowed.field(name).kinds().isEmpty()
        || lacking(dependents, present).findAny().isEmpty();
  }

  private static Stream<String> lacking(JsonNode names, Set<String> present) {
    return names.valueStream().map(JsonNode::asText).filter(name -> !present.contains(name));
  }

  private List<String> compareChoice(
      AllowedValues allowed, SchemaPart next, String keyword, String at) {
    if (isUnchanged(allowed, next, keyword)) {
      return List.of();
    }
    List<SchemaPart> branches =
        next.under(keyword).stream().filter(branch -> !excludes(allowed, branch)).toList();
    if (branches.size() == 1) {
      return compare(allowed, branches.get(0), at);
    } else if (keyword.equals("anyOf")
        && branches.stream().anyMatch(branch -> compare(allowed, branch, at).isEmpty())) {
      return List.of();
    }
    return List.of(
        "%s cannot be shown to match %s of '%s'"
            .formatted(at, keyword.equals("anyOf") ? "a branch" : "exactly one branch", keyword));
  }

  /**
   * Whether none of the values matches a schema: by their kind, or by a field that tells them
   * apart.
   */
  private boolean excludes(AllowedValues allowed, SchemaPart schema) {
    step();
    AllowedValues other = AllowedValues.of(Stream.of(schema));
    Set<ValueKind> shared = new HashSet<>(allowed.kinds());
    shared.retainAll(other.kinds());
    List<JsonNode> values = allowed.listed();
    Object pair = List.of(allowed.identity(), schema.location(), "excludes");
    if (shared.isEmpty() || values != null) {
      return values == null || values.stream().noneMatch(schema::accepts);
    } else if (!shared.equals(Set.of(ValueKind.OBJECT)) || !underWay.add(pair)) {
      return false;
    }
    boolean apart =
        Stream.concat(allowed.required().stream(), other.required().stream())
            .anyMatch(
                name ->
                    allowed.field(name).kinds().isEmpty()
                        || other.field(name).parts().stream()
                            .anyMatch(part -> excludes(allowed.field(name), part)));
    underWay.remove(pair);
    return apart;
  }

  private List<String> comparePattern(
      AllowedValues allowed, SchemaPart next, String pattern, String at) {
    SchemaPart schema = next.under("patternProperties", pattern);
    List<SchemaPart> before =
        allowed.parts().stream()
            .filter(part -> part.get("patternProperties").has(pattern))
            .map(part -> part.under("patternProperties", pattern))
            .toList();
    String matching = at + "[/" + pattern + "/]";
    if (!before.isEmpty()) {
      return compare(AllowedValues.of(before.stream()), schema, matching);
    }
    List<String> found = new ArrayList<>(compare(allowed.otherFields(List.of()), schema, matching));
    allowed.namedFields().stream()
        .filter(name -> SchemaPart.matches(pattern, name))
        .forEach(name -> found.addAll(compare(allowed.field(name), schema, field(at, name))));
    return found;
  }

  /**
   * Takes {@code unevaluatedProperties} for {@code additionalProperties}, which covers no fewer.
   */
  private List<String> compareOtherFields(
      AllowedValues allowed, SchemaPart next, String keyword, String at) {
    List<String> patterns = next.names("patternProperties");
    List<String> found = new ArrayList<>();
    for (String name : allowed.namedFields()) {
      if (!next.get("properties").has(name)
          && patterns.stream().noneMatch(pattern -> SchemaPart.matches(pattern, name))) {
        found.addAll(compare(allowed.field(name), next.under(keyword), field(at, name)));
      }
    }
    if (!compare(allowed.otherFields(patterns), next.under(keyword), at).isEmpty()) {
      found.add(
          "%s has a new or stricter '%s', for the fields that it does not name"
              .formatted(at, keyword));
    }
    return found;
  }

  private List<String> compareItems(AllowedValues allowed, SchemaPart next, String at) {
    int listed =
        Stream.concat(allowed.parts().stream(), Stream.of(next))
            .mapToInt(part -> part.forFirstItems().size())
            .max()
            .orElse(0);
    List<String> found = new ArrayList<>();
    for (int i = 0; i <= listed; i++) {
      found.addAll(
          compare(
              allowed.item(i),
              next.forItem(i),
              at + "[" + (i < listed ? String.valueOf(i) : "*") + "]"));
    }
    return found;
  }

  private static String describe(
      AllowedValues allowed, SchemaPart next, String keyword, String at) {
    String before =
        allowed.parts().stream()
            .filter(part -> part.has(keyword))
            .findFirst()
            .map(part -> "had " + quote(part.get(keyword)))
            .orElse("had none");
    return "%s now has '%s' %s, and %s".formatted(at, keyword, quote(next.get(keyword)), before);
  }

  private static String field(String at, String name) {
    StringBuilder path = new StringBuilder(at);
    BodySchema.append(path, name);
    return path.toString();
  }

  private static String quote(JsonNode value) {
    String text = value.toString();
    return text.length() <= MAX_QUOTED_LENGTH ? text : text.substring(0, MAX_QUOTED_LENGTH) + "...";
  }
}
