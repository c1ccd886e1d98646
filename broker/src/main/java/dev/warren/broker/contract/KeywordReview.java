package dev.warren.broker.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.path.PathType;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/**
 * Finds a part of a contract's schema that looks like a check but that the validator would ignore,
 * such as a misspelt keyword.
 */
public final class KeywordReview {
  static final String OWN_PREFIX = "x-";

  /** Nobody expects these to check anything, so they may stand anywhere in any draft. */
  private static final Set<String> NOTES =
      Set.of(
          ("$schema $id $comment $defs definitions title description default examples deprecated"
                  + " readOnly writeOnly contentEncoding contentMediaType")
              .split(" ", -1));

  /** The library lists these among a draft's keywords, and the standard does not. */
  private static final Set<String> NOT_STANDARD =
      Set.of("true", "false", "notAllowed", "exampleSetFlag", "id");

  /** Keywords that only modify another. */
  private static final Map<String, String> MODIFIED =
      Map.of(
          "then", "if",
          "else", "if",
          "minContains", "contains",
          "maxContains", "contains",
          "additionalItems", "items");

  private final JsonNode root;
  private final Set<JsonNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  private KeywordReview(JsonNode root) {
    this.root = root;
  }

  /** Describes the first such part, or returns null. */
  public static @Nullable String findProblem(JsonNode schema) {
    try {
      new KeywordReview(schema)
          .visit(schema, new NodePath(PathType.JSON_POINTER), SchemaReview.dialectOf(schema));
      return null;
    } catch (SchemaException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private void visit(JsonNode schema, NodePath path, Dialect outer) {
    if (!schema.isObject() || !seen.add(schema)) {
      return;
    }
    Dialect dialect = schema.has("$schema") ? SchemaReview.dialectOf(schema) : outer;
    schema.forEachEntry(
        (keyword, value) -> {
          String fault = faultOf(keyword, schema, dialect);
          if (fault != null) {
            throw new SchemaException("'%s' at #%s %s".formatted(keyword, path, fault));
          }
        });
    String format = schema.path("format").asText(OWN_PREFIX);
    if (!format.startsWith(OWN_PREFIX) && !StringFormats.NAMES.contains(format)) {
      throw new SchemaException(
          "'%s' at #%s is not a standard format; %s"
              .formatted(format, path, nearest(format, StringFormats.NAMES)));
    }
    Subschemas.forEach(schema, path, (inner, at) -> visit(inner, at, dialect));
    follow(schema.path("$ref").asText(), dialect);
  }

  /** Follows a reference into an {@code x-} keyword, which makes a schema of what lies there. */
  private void follow(String reference, Dialect dialect) {
    if (reference.startsWith("#/") && reference.contains("/" + OWN_PREFIX)) {
      NodePath path = new NodePath(PathType.JSON_POINTER);
      for (String step : reference.substring(2).split("/", -1)) {
        path = path.append(step);
      }
      visit(root.at(reference.substring(1)), path, dialect);
    }
  }

  private static @Nullable String faultOf(String keyword, JsonNode schema, Dialect dialect) {
    String modified = MODIFIED.get(keyword);
    if (keyword.startsWith(OWN_PREFIX)
        || NOTES.contains(keyword)
        || keyword.equals(dialect.getIdKeyword())) {
      return null;
    } else if (!defines(dialect, keyword)) {
      return BodySchema.DIALECTS.stream().anyMatch(other -> defines(other, keyword))
          ? "is a keyword of another draft than " + dialect.getId() + ", and would check nothing"
          : "is not a keyword; " + nearest(keyword, keywordsOf(dialect));
    } else if (schema.has("$ref") && !keyword.equals("$ref") && readsReferenceAlone(dialect)) {
      return "is ignored beside '$ref' in this draft; put the reference in an 'allOf'";
    }
    return modified == null || schema.has(modified)
        ? null
        : "checks nothing without '" + modified + "'";
  }

  /** Whether the validator acts on this keyword of a schema. */
  static boolean isRead(String keyword, JsonNode schema, Dialect dialect) {
    return schema.has(keyword)
        && !NOTES.contains(keyword)
        && !keyword.equals(dialect.getIdKeyword())
        && defines(dialect, keyword)
        && faultOf(keyword, schema, dialect) == null;
  }

  private static boolean readsReferenceAlone(Dialect dialect) {
    return dialect.getSpecificationVersion().getOrder()
        < SpecificationVersion.DRAFT_2019_09.getOrder();
  }

  private static boolean defines(Dialect dialect, String keyword) {
    return keyword.equals(dialect.getIdKeyword())
        || (dialect.getKeywords().containsKey(keyword) && !NOT_STANDARD.contains(keyword));
  }

  private static Set<String> keywordsOf(Dialect dialect) {
    Set<String> keywords = new HashSet<>(dialect.getKeywords().keySet());
    keywords.removeAll(NOT_STANDARD);
    keywords.addAll(NOTES);
    return keywords;
  }

  private static String nearest(String word, Set<String> known) {
    String typed = word.toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    Comparator<String> byDistance =
        Comparator.comparing(name -> distance.apply(name.toLowerCase(Locale.ROOT), typed));
    return "the nearest is '%s'. A name of your own must begin with '%s'"
        .formatted(
            Collections.min(known, byDistance.thenComparing(Comparator.naturalOrder())),
            OWN_PREFIX);
  }
}
