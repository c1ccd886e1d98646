package dev.warren.broker.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.networknt.schema.Error;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.dialect.Dialect;
import com.networknt.schema.dialect.Dialects;
import com.networknt.schema.path.NodePath;
import com.networknt.schema.path.PathType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Validates a contract's schema when it is set, so that its errors do not first show on a message.
 */
public final class SchemaReview {
  // Within these limits a contract still fits into exported definitions, and can be imported again.
  private static final int MAX_BYTES = 60 << 10;
  private static final int MAX_DEPTH = 28;

  private static final long MAX_STEPS = 5_000_000;
  private static final SchemaRegistry META_SCHEMAS = BodySchema.newRegistry();
  private static final List<String> REFERENCES = List.of("$ref", "$dynamicRef", "$recursiveRef");

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** These have nothing to descend into, so a run that goes on and on has met a loop. */
  private static final List<JsonNode> SAMPLES =
      List.of(
          NODES.nullNode(),
          NODES.objectNode(),
          NODES.arrayNode(),
          NODES.textNode(""),
          NODES.numberNode(0));

  private final BodySchema schema;
  private long spent;

  private SchemaReview(BodySchema schema) {
    this.schema = schema;
  }

  /** Returns why this cannot be a contract's schema, or null. */
  public static @Nullable String findProblem(JsonNode json) {
    if (!json.isObject() && !json.isBoolean()) {
      return "it must be a JSON object";
    } else if (depth(json) > MAX_DEPTH) {
      return "it is nested more than " + MAX_DEPTH + " levels deep";
    } else if (json.toString().getBytes(UTF_8).length > MAX_BYTES) {
      return "it is larger than " + (MAX_BYTES >> 10) + " KiB";
    }
    try {
      Error error = ValidationBudget.withoutFormats(MAX_STEPS).firstError(metaSchemaOf(json), json);
      if (error != null) {
        return BodySchema.describe(error).describe();
      }
      BodySchema schema = new BodySchema(json);
      schema.root.initializeValidators();
      SchemaReview review = new SchemaReview(schema);
      review.tryOut(schema.root);
      review.visit(json, new NodePath(PathType.JSON_POINTER));
      return KeywordReview.findProblem(json);
    } catch (SchemaException | IllegalArgumentException e) {
      return String.valueOf(e.getMessage());
    } catch (StackOverflowError e) {
      return "its references or patterns go too deep";
    }
  }

  private static int depth(JsonNode json) {
    return json.isContainerNode()
        ? 1 + json.valueStream().mapToInt(SchemaReview::depth).max().orElse(0)
        : 0;
  }

  private static Schema metaSchemaOf(JsonNode json) {
    return META_SCHEMAS.getSchema(SchemaLocation.of(dialectOf(json).getId()));
  }

  static Dialect dialectOf(JsonNode json) {
    return META_SCHEMAS.getDialect(json.path("$schema").asText(Dialects.getDraft202012().getId()));
  }

  /** Tries each reference, also those that only a rare message would reach. */
  private void visit(JsonNode json, NodePath path) {
    if (path.getNameCount() > 0 && REFERENCES.stream().anyMatch(json::has)) {
      tryOut(schema.root.getSubSchema(path));
    }
    Subschemas.forEach(json, path, this::visit);
  }

  private void tryOut(Schema part) {
    for (JsonNode sample : SAMPLES) {
      ValidationBudget budget = new ValidationBudget(schema.minSteps);
      budget.run(part, sample);
      spent += budget.spent();
      if (spent > MAX_STEPS) {
        throw new SchemaException("its references take too long to follow");
      }
    }
  }
}
