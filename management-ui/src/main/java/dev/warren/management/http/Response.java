package dev.warren.management.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.LinkedHashMap;
import java.util.Map;

/** A whole HTTP response. Its body is encoded by the thread that makes it. */
public record Response(int status, Map<String, String> headers, ByteBuf body) {
  public static final Response CREATED = empty(201);
  public static final Response NO_CONTENT = empty(204);

  static Response empty(int status) {
    return new Response(status, Map.of(), Unpooled.EMPTY_BUFFER);
  }

  /** What a PUT answers. */
  public static Response stored(boolean existed) {
    return existed ? NO_CONTENT : CREATED;
  }

  public static Response json(JsonNode json) {
    return json(200, json);
  }

  public static Response json(int status, JsonNode json) {
    return bytes(status, "application/json", Json.bytes(json));
  }

  public static Response bytes(int status, String contentType, byte[] body) {
    return new Response(status, Map.of("content-type", contentType), Unpooled.wrappedBuffer(body));
  }

  /** With one more header, which replaces a default such as {@code cache-control}. */
  public Response with(String header, String value) {
    Map<String, String> more = new LinkedHashMap<>(headers);
    more.put(header, value);
    return new Response(status, more, body);
  }
}
