package dev.warren.broker.json;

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

  /** This is well below the nesting that a field table can hold. */
  private static final int MAX_NESTING = 32;

  /** A tree takes up to 30 times the memory of its text, so bytes alone do not bound it. */
  private static final int SMALL_TOKENS = 100_000;

  public static final ObjectMapper JSON = mapper(StreamReadConstraints.builder());
  private static final ObjectMapper SMALL_JSON =
      mapper(StreamReadConstraints.builder().maxTokenCount(SMALL_TOKENS));

  private static ObjectMapper mapper(StreamReadConstraints.Builder limits) {
    return new ObjectMapper(
            JsonFactory.builder()
                .streamReadConstraints(limits.maxNestingDepth(MAX_NESTING).build())
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .build())
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  }

  public static Document parse(String origin, byte[] bytes) {
    return parse(JSON, origin, bytes);
  }

  /** Parses an object that may have only few values, though one may be a long text. */
  public static Document parseSmall(String origin, byte[] bytes) {
    return parse(SMALL_JSON, origin, bytes);
  }

  private static Document parse(ObjectMapper mapper, String origin, byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      throw new DefinitionException(origin + ": larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    JsonNode root;
    try {
      root = mapper.readTree(bytes);
    } catch (IOException e) {
      throw new DefinitionException(origin + describe(e));
    }
    if (!root.isObject()) {
      throw new DefinitionException(origin + ": must hold one JSON object");
    }
    return new Document(origin, root);
  }

  /** Avoids the parser's own message, which quotes the text and so perhaps a password. */
  private static String describe(IOException failure) {
    if (failure instanceof StreamConstraintsException) {
      return ": nested more than "
          + MAX_NESTING
          + " levels deep, or holds an over-long value or too many values";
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
