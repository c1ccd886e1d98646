package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a contract's former schema allowed at one place in a body: the values of these kinds that
 * match all of these parts. Every answer may err only towards allowing more than the schema did.
 *
 * @param decided the locations of the choices ({@code anyOf}, {@code oneOf}) of which one branch is
 *     among the parts
 */
record AllowedValues(List<SchemaPart> parts, Set<ValueKind> kinds, Set<String> decided) {
  /** A lower limit. An upper one is a lower limit of the negated value. */
  record Bound(BigDecimal value, boolean exclusive) {
    /** Returns the limit that a keyword sets, if it sets one. */
    static Optional<Bound> of(SchemaPart part, String keyword) {
      if (!part.get(keyword).isNumber()) {
        return Optional.empty();
      }
      boolean upper = keyword.startsWith("max") || keyword.equals("exclusiveMaximum");
      // Draft 4 has a flag beside the limit.
      boolean flagged =
          keyword.endsWith("imum")
              && part.json.path(upper ? "exclusiveMaximum" : "exclusiveMinimum").booleanValue();
      BigDecimal limit = part.get(keyword).decimalValue();
      return Optional.of(
          new Bound(upper ? limit.negate() : limit, flagged || keyword.startsWith("exclusive")));
    }

    Bound forIntegers() {
      return new Bound(
          exclusive
              ? value.setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE)
              : value.setScale(0, RoundingMode.CEILING),
          false);
    }

    boolean implies(Bound other) {
      int order = value.compareTo(other.value);
      return order > 0 || (order == 0 && (exclusive || !other.exclusive));
    }
  }

  static AllowedValues of(Stream<SchemaPart> parts) {
    return new AllowedValues(List.of(), EnumSet.allOf(ValueKind.class), Set.of())
        .and(parts.toList(), Set.of());
  }

  private AllowedValues and(List<SchemaPart> more, Set<String> nowDecided) {
    Map<String, SchemaPart> all = new LinkedHashMap<>();
    parts.forEach(part -> all.put(part.location(), part));
    Set<ValueKind> left = new HashSet<>(kinds);
    for (Deque<SchemaPart> open = new ArrayDeque<>(more); !open.isEmpty(); ) {
      SchemaPart part = open.remove();
      if (all.putIfAbsent(part.location(), part) == null) {
        left.retainAll(part.isFalse() ? Set.of() : ValueKind.allowedBy(part.get("type")));
        open.addAll(part.under("allOf"));
        Optional.ofNullable(part.target()).ifPresent(open::add);
      }
    }
    return new AllowedValues(List.copyOf(all.values()), left, nowDecided);
  }

  /** Tells it from any other of the same schema. */
  Object identity() {
    return List.of(
        parts.stream().map(SchemaPart::location).collect(Collectors.toSet()), kinds, decided);
  }

  /**
   * Splits it by its first open choice, or else by kind. Returns nothing if neither is possible.
   */
  List<AllowedValues> cases() {
    for (SchemaPart part : parts) {
      for (String choice : List.of("anyOf", "oneOf")) {
        Set<String> next = new HashSet<>(decided);
        if (part.has(choice) && next.add(part.location() + "/" + choice)) {
          return part.under(choice).stream().map(branch -> and(List.of(branch), next)).toList();
        }
      }
    }
    return kinds.size() < 2
        ? List.of()
        : kinds.stream()
            .sorted()
            .map(kind -> new AllowedValues(parts, Set.of(kind), decided))
            .toList();
  }

  boolean hasOpenChoice() {
    return cases().stream().anyMatch(each -> each.decided.size() > decided.size());
  }

  /** Lists all of its values if the schema does, and otherwise returns null. */
  @Nullable List<JsonNode> listed() {
    Stream<JsonNode> candidates = null;
    for (SchemaPart part : parts) {
      if (part.has("const")) {
        candidates = Stream.of(part.get("const"));
      } else if (part.has("enum")) {
        candidates = part.get("enum").valueStream();
      }
    }
    if (candidates == null && Set.of(ValueKind.NULL, ValueKind.BOOLEAN).containsAll(kinds)) {
      candidates =
          Stream.<JsonNode>of(NullNode.instance, BooleanNode.TRUE, BooleanNode.FALSE)
              .filter(value -> kinds.contains(value.isNull() ? ValueKind.NULL : ValueKind.BOOLEAN));
    }
    return candidates == null
        ? null
        : candidates.filter(value -> parts.stream().allMatch(part -> part.accepts(value))).toList();
  }

  AllowedValues field(String name) {
    return of(parts.stream().flatMap(part -> part.forField(name).stream()));
  }

  Set<String> namedFields() {
    return parts.stream()
        .flatMap(part -> part.names("properties").stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The values of the fields that are not named, and that match none of these patterns. */
  AllowedValues otherFields(List<String> patterns) {
    return of(
        parts.stream()
            .filter(part -> patterns.containsAll(part.names("patternProperties")))
            .flatMap(part -> part.forOtherFields().stream()));
  }

  AllowedValues item(int index) {
    return of(parts.stream().flatMap(part -> part.forItem(index).stream()));
  }

  Set<String> required() {
    return parts.stream()
        .flatMap(part -> part.get("required").valueStream())
        .map(JsonNode::asText)
        .collect(Collectors.toSet());
  }

  /** Whether all of its values keep a limit, such as {@code maxLength}, that a part has. */
  boolean keeps(SchemaPart limiting, String keyword) {
    Bound wanted = Bound.of(limiting, keyword).orElse(null);
    boolean ofNumbers = keyword.endsWith("imum");
    if (wanted == null || (!ofNumbers && keyword.startsWith("min") && wanted.value.signum() == 0)) {
      return true;
    }
    List<String> alike =
        !ofNumbers
            ? List.of(keyword)
            : keyword.endsWith("inimum")
                ? List.of("minimum", "exclusiveMinimum")
                : List.of("maximum", "exclusiveMaximum");
    return parts.stream()
        .flatMap(part -> alike.stream().flatMap(each -> Bound.of(part, each).stream()))
        .map(
            bound -> ofNumbers && !kinds.contains(ValueKind.FRACTION) ? bound.forIntegers() : bound)
        .anyMatch(bound -> bound.implies(wanted));
  }

  boolean areMultiplesOf(BigDecimal factor) {
    return Stream.concat(
            parts.stream()
                .filter(part -> part.has("multipleOf"))
                .map(part -> part.get("multipleOf").decimalValue()),
            kinds.contains(ValueKind.FRACTION) ? Stream.empty() : Stream.of(BigDecimal.ONE))
        .anyMatch(step -> step.remainder(factor).signum() == 0);
  }
}
