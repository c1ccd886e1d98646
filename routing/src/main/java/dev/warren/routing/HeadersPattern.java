package dev.warren.routing;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.ReplyCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A headers binding's arguments, parsed: conditions of which all, or any one, must hold. */
record HeadersPattern(boolean needsAll, List<HeaderCondition> conditions) {
  private static final String MATCH = "x-match";
  private static final Set<String> MODES = Set.of("all", "any", "all-with-x", "any-with-x");

  static HeadersPattern of(FieldTable arguments) {
    String mode = mode(arguments.get(MATCH));
    boolean withX = mode.endsWith("-with-x");
    List<HeaderCondition> conditions = new ArrayList<>();
    arguments
        .without(MATCH)
        .without(HopLimit.BOUND_FROM)
        .forEach(
            (name, value) -> {
              if (withX || !name.text().startsWith("x-")) {
                conditions.add(new HeaderCondition(name, value));
              }
            });
    return new HeadersPattern(mode.startsWith("all"), List.copyOf(conditions));
  }

  boolean allHoldFor(FieldTable headers) {
    for (HeaderCondition condition : conditions) {
      if (!condition.holdsFor(headers)) {
        return false;
      }
    }
    return true;
  }

  private static String mode(@Nullable FieldValue match) {
    if (match == null) {
      return "all";
    }
    String mode = match.asText();
    if (mode == null) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED,
          "Invalid x-match field type %s (value %s); expected longstr"
              .formatted(match.typeName(), ErlangTerm.of(match)));
    }
    if (!MODES.contains(mode)) {
      throw new AmqpException(
          ReplyCode.PRECONDITION_FAILED,
          "Invalid x-match field value %s; expected all, any, all-with-x, or any-with-x"
              .formatted(ErlangTerm.of(match)));
    }
    return mode;
  }
}
