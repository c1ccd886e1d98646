package dev.warren.launcher.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Predicate;

/** The JSON of requests and of arguments. */
public final class Json {
  static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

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
      return MAPPER.readValue(text, JsonNode.class);
    } catch (JsonProcessingException e) {
      throw new Failure(Failure.Kind.USAGE, what + " is not valid JSON");
    }
  }

  public static ObjectNode parseObject(String what, String text) {
    if (parse(what, text) instanceof ObjectNode object) {
      return object;
    }
    throw new Failure(Failure.Kind.USAGE, what + " must be a JSON object");
  }
}
