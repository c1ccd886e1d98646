package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.ExecutionContext;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.keyword.BaseKeywordValidator;
import com.networknt.schema.keyword.Keyword;
import com.networknt.schema.keyword.KeywordValidator;
import com.networknt.schema.path.NodePath;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Replaces the JSON Schema library's {@code uniqueItems}, which takes quadratic time on items whose
 * hashes collide. A set of strings stays quick whatever their hashes.
 */
final class UniqueItems implements Keyword {
  private static final int CHARACTERS_PER_STEP = 8;

  @Override
  public String getValue() {
    return "uniqueItems";
  }

  @Override
  public KeywordValidator newValidator(
      SchemaLocation location, JsonNode wanted, Schema parent, SchemaContext context) {
    return new BaseKeywordValidator(this, wanted, location, parent, context) {
      @Override
      public void validate(ExecutionContext run, JsonNode value, JsonNode root, NodePath path) {
        if (wanted.booleanValue() && value.isArray() && hasRepeat(value)) {
          run.addError(
              error().instanceLocation(path).locale(run.getExecutionConfig().getLocale()).build());
        }
      }
    };
  }

  private static boolean hasRepeat(JsonNode items) {
    Set<String> seen = new HashSet<>();
    for (JsonNode item : items) {
      StringBuilder text = new StringBuilder();
      spell(item, text);
      ValidationBudget.charge(1L + text.length() / CHARACTERS_PER_STEP);
      if (!seen.add(text.toString())) {
        return true;
      }
    }
    return false;
  }

  /** Equal values get equal texts, however their keys are ordered and their numbers written. */
  private static void spell(JsonNode value, StringBuilder out) {
    if (value.isObject()) {
      out.append('{');
      for (String key : value.propertyStream().map(Map.Entry::getKey).sorted().toList()) {
        out.append(key.length()).append('"').append(key);
        spell(value.get(key), out);
      }
      out.append('}');
    } else if (value.isArray()) {
      out.append('[');
      value.forEach(item -> spell(item, out));
      out.append(']');
    } else if (value.isTextual()) {
      out.append(value.textValue().length()).append('"').append(value.textValue());
    } else if (value.isNumber() && Double.isFinite(value.doubleValue())) {
      out.append(value.decimalValue().stripTrailingZeros()).append(',');
    } else {
      out.append(value.asText()).append(',');
    }
  }
}
