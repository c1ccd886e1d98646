package dev.warren.broker.definitions;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;

/**
 * A JSON object from outside: a definitions file, or the body of a request.
 *
 * @param origin what errors call it, such as the file's name
 */
public record Document(String origin, JsonNode root) {
  public static final int MAX_BYTES = 64 << 20;

  /** Well below what a field table can hold. */
  private static final int MAX_NESTING = 32;

  static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_NESTING).build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  public static Document parse(String origin, byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      throw new DefinitionException(origin + ": larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    JsonNode root;
    try {
      root = JSON.readTree(bytes);
    } catch (IOException e) {
      throw new DefinitionException(origin + describe(e));
    }
    if (!root.isObject()) {
      throw new DefinitionException(origin + ": must hold one JSON object");
    }
    return new Document(origin, root);
  }

  /** Never the parser's own message, which quotes the text and so perhaps a password. */
  private static String describe(IOException failure) {
    if (failure instanceof StreamConstraintsException) {
      return ": nested more than " + MAX_NESTING + " levels deep, or holds an over-long value";
    }
    JsonLocation at = failure instanceof JsonProcessingException json ? json.getLocation() : null;
    String place = at == null ? "" : ":" + at.getLineNr() + ":" + at.getColumnNr();
    String message = String.valueOf(failure.getMessage());
    if (message.startsWith("Duplicate field")) {
      return place + ": a key occurs twice in one object";
    }
    return place + (message.startsWith("Invalid UTF") ? ": not UTF-8" : ": not valid JSON");
  }

  /** Leaves out the content, which may hold passwords. */
  @Override
  public String toString() {
    return origin;
  }
}
