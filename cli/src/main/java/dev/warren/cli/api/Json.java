package dev.warren.cli.api;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Predicate;

/** Builds the JSON of API requests, and parses the JSON in command-line arguments. */
public final class Json {
  public static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private static final ObjectReader STRICT =
      MAPPER.readerFor(JsonNode.class).with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  public static ArrayNode filter(JsonNode rows, Predicate<JsonNode> wanted) {
    return array().addAll(rows.valueStream().filter(wanted).toList());
  }

  /** Never quotes the text, which may hold a password. */
  public static JsonNode parse(String what, String text) {
    try {
      return STRICT.readValue(text.replaceFirst("^\uFEFF", ""));
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String place =
          at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
      boolean twice = String.valueOf(e.getMessage()).startsWith("Duplicate field");
      throw new CommandFailure(
          CommandFailure.Kind.USAGE,
          what + (twice ? " repeats a key" : " is not valid JSON") + place);
    }
  }

  public static ObjectNode parseObject(String what, String text) {
    if (parse(what, text) instanceof ObjectNode object) {
      return object;
    }
    throw new CommandFailure(CommandFailure.Kind.USAGE, what + " must be a JSON object");
  }
}
