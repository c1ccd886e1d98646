package dev.warren.broker.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object from outside: a definitions file, or the body of a request.
 *
 * @param origin what errors call it, such as the file's name
 * @param warnings about the parts of the text that the root lacks
 */
public record Document(String origin, JsonNode root, List<String> warnings) {
  public static final int MAX_BYTES = 64 << 20;

  /** This is well below the nesting that a field table can hold. */
  private static final int MAX_NESTING = 32;

  /** A tree takes up to 30 times the memory of its text, so bytes alone do not bound it. */
  private static final int SMALL_TOKENS = 100_000;

  private static final int MAX_WARNINGS = 100;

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

  public Document(String origin, JsonNode root) {
    this(origin, root, List.of());
  }

  /** Parses definitions. As in RabbitMQ, the first of two equal keys in an object counts. */
  public static Document parse(String origin, byte[] bytes) {
    List<String> warnings = new ArrayList<>();
    JsonNode root =
        parse(
            origin,
            bytes,
            () -> {
              try {
                return JSON.readTree(bytes);
              } catch (JsonParseException e) {
                if (!isRepeatedKey(e)) {
                  throw e;
                }
                return JSON.readTree(withoutRepeatedKeys(origin, bytes, warnings).asParser());
              }
            });
    return new Document(origin, root, List.copyOf(warnings));
  }

  private static TokenBuffer withoutRepeatedKeys(String origin, byte[] bytes, List<String> warnings)
      throws IOException {
    try (JsonParser in =
        JSON.createParser(bytes).disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
      TokenBuffer kept = new TokenBuffer(in);
      Deque<Set<String>> keys = new ArrayDeque<>();
      for (JsonToken token; (token = in.nextToken()) != null; ) {
        if (token == JsonToken.START_OBJECT) {
          keys.push(new HashSet<>());
        } else if (token == JsonToken.END_OBJECT) {
          keys.pop();
        }
        if (token != JsonToken.FIELD_NAME || keys.element().add(in.currentName())) {
          kept.copyCurrentEvent(in);
          continue;
        }
        if (warnings.size() < MAX_WARNINGS) {
          warnings.add(
              origin
                  + place(in.currentTokenLocation())
                  + ": left out a key that its object has already");
        }
        in.nextToken();
        in.skipChildren();
      }
      return kept;
    }
  }

  private static boolean isRepeatedKey(IOException failure) {
    return String.valueOf(failure.getMessage()).startsWith("Duplicate field");
  }

  private static String place(@Nullable JsonLocation at) {
    return at == null ? "" : ":" + at.getLineNr() + ":" + at.getColumnNr();
  }

  /** Parses an object that may have only few values, though one may be a long text. */
  public static Document parseSmall(String origin, byte[] bytes) {
    return new Document(origin, parse(origin, bytes, () -> SMALL_JSON.readTree(bytes)));
  }

  private interface TreeReader {
    JsonNode read() throws IOException;
  }

  private static JsonNode parse(String origin, byte[] bytes, TreeReader reader) {
    if (bytes.length > MAX_BYTES) {
      throw new DefinitionException(origin + ": larger than " + (MAX_BYTES >> 20) + " MiB");
    }
    JsonNode root;
    try {
      root = reader.read();
    } catch (IOException e) {
      throw new DefinitionException(origin + describe(e));
    }
    if (!root.isObject()) {
      throw new DefinitionException(origin + ": must hold one JSON object");
    }
    return root;
  }

  /** Avoids the parser's own message, which quotes the text and so perhaps a password. */
  private static String describe(IOException failure) {
    if (failure instanceof StreamConstraintsException) {
      return ": nested more than "
          + MAX_NESTING
          + " levels deep, or holds an over-long value or too many values";
    }
    JsonLocation at = failure instanceof JsonProcessingException json ? json.getLocation() : null;
    String place = place(at);
    String message = String.valueOf(failure.getMessage());
    if (isRepeatedKey(failure)) {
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
