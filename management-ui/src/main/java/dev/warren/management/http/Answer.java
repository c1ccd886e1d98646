package dev.warren.management.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.buffer.Buffer;
import java.util.LinkedHashMap;
import java.util.Map;

/** A whole response. It is encoded by the thread that makes it. */
public record Answer(int status, Map<String, String> headers, Buffer body) {
  public static final Answer CREATED = empty(201);
  public static final Answer NO_CONTENT = empty(204);

  public static Answer empty(int status) {
    return new Answer(status, Map.of(), Buffer.buffer(0));
  }

  /** What a PUT answers. */
  public static Answer stored(boolean existed) {
    return existed ? NO_CONTENT : CREATED;
  }

  public static Answer json(JsonNode json) {
    return json(200, json);
  }

  public static Answer json(int status, JsonNode json) {
    return bytes(status, "application/json", Json.bytes(json));
  }

  public static Answer bytes(int status, String contentType, byte[] body) {
    return new Answer(status, Map.of("content-type", contentType), Buffer.buffer(body));
  }

  /** With one more header, which replaces a default such as {@code cache-control}. */
  public Answer with(String header, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(header, value);
    return new Answer(status, more, body);
  }
}
