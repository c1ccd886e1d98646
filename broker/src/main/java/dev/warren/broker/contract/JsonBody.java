package dev.warren.broker.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A message's body, parsed once for all contracts. JSON that two parsers could read differently is
 * invalid, since the contract would check one value and the subscriber would see another.
 *
 * @param value null if the body is empty or unreadable
 */
record JsonBody(@Nullable JsonNode value, int bytes, @Nullable BodyError unreadable) {
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_DEPTH = 64;
  private static final int MAX_TOKENS = 250_000;
  private static final int MAX_NUMBER_LENGTH = 100;

  private static final ObjectReader JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxNestingDepth(MAX_DEPTH)
                          .maxTokenCount(MAX_TOKENS)
                          .maxNumberLength(MAX_NUMBER_LENGTH)
                          .build())
                  // A shared table of names would let one publisher's keys affect another's.
                  .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                  .build())
          .enable(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
          .reader();

  static JsonBody read(ByteBuf buffer, int offset, int bytes) {
    if (bytes == 0) {
      return new JsonBody(null, 0, null);
    } else if (bytes > MAX_BYTES) {
      return unreadable("the body is larger than 4 MiB, the most that a contract checks");
    } else if (!ByteBufUtil.isText(buffer, offset, bytes, UTF_8)) {
      return unreadable("the body is not UTF-8");
    }
    String text = buffer.toString(offset, bytes, UTF_8);
    try (JsonParser parser =
        JSON.createParser(text.startsWith("\uFEFF") ? text.substring(1) : text)) {
      JsonNode value = JSON.readTree(parser);
      return value == null || parser.nextToken() != null
          ? unreadable("the body is not exactly one JSON value")
          : new JsonBody(value, bytes, null);
    } catch (IOException e) {
      return unreadable(describe(e));
    }
  }

  /** Avoids the parser's own message, which quotes the body. */
  private static String describe(IOException failure) {
    if (failure instanceof StreamConstraintsException) {
      return "the body is nested more than %d deep, has more than %d tokens, or has an over-long number or key"
          .formatted(MAX_DEPTH, MAX_TOKENS);
    }
    JsonLocation at = failure instanceof JsonProcessingException json ? json.getLocation() : null;
    String what =
        failure instanceof MismatchedInputException
            ? "a key occurs twice in one object"
            : "the body is not JSON";
    return at == null
        ? what
        : "%s (line %d, column %d)".formatted(what, at.getLineNr(), at.getColumnNr());
  }

  private static JsonBody unreadable(String reason) {
    return new JsonBody(null, 0, BodyError.ofWholeBody(reason));
  }

  @Nullable BodyError errorUnder(BodySchema schema) {
    return value == null ? unreadable : schema.errorOf(value, bytes);
  }
}
