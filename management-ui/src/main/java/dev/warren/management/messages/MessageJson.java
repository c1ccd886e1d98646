package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads and writes messages and their properties in the JSON of RabbitMQ's API. */
public final class MessageJson {
  private MessageJson() {}

  /** Text is shown as such unless {@code base64} is asked for. At most {@code limit} bytes are. */
  static ObjectNode write(Message message, int limit, boolean base64) {
    Address address = message.address();
    ObjectNode json = Json.object().put("payload_bytes", message.bodySize());
    json.put("exchange", address.exchange()).put("routing_key", address.routingKey().text());
    json.set("properties", write(message.properties().decode()));
    String text = base64 ? null : text(message, limit);
    if (text != null) {
      return json.put("payload", text).put("payload_encoding", "string");
    }
    byte[] bytes =
        ByteBufUtil.getBytes(
            message.body(), message.bodyOffset(), Math.min(limit, message.bodySize()));
    return json.put("payload", Base64.getEncoder().encodeToString(bytes))
        .put("payload_encoding", "base64");
  }

  /** At most {@code limit} bytes of the body, or null if they are not text. */
  static @Nullable String text(Message message, int limit) {
    int length = Math.min(limit, message.bodySize());
    ByteBuf body = message.body().slice(message.bodyOffset(), message.bodySize());
    // A cut in the middle of a character does not make text binary.
    int whole = length;
    while (whole > 0
        && whole > length - 3
        && whole < body.capacity()
        && (body.getByte(whole) & 0xC0) == 0x80) {
      whole--;
    }
    return ByteBufUtil.isText(body, 0, whole, StandardCharsets.UTF_8)
        ? body.toString(0, whole, StandardCharsets.UTF_8)
        : null;
  }

  static ObjectNode write(BasicProperties properties) {
    ObjectNode json = Json.object();
    BiConsumer<String, @Nullable Octets> text =
        (key, value) -> json.put(key, value == null ? null : value.text());
    text.accept("content_type", properties.contentType());
    text.accept("content_encoding", properties.contentEncoding());
    text.accept("correlation_id", properties.correlationId());
    text.accept("reply_to", properties.replyTo());
    text.accept("expiration", properties.expiration());
    text.accept("message_id", properties.messageId());
    text.accept("type", properties.type());
    text.accept("user_id", properties.userId());
    text.accept("app_id", properties.appId());
    text.accept("cluster_id", properties.clusterId());
    json.put("delivery_mode", properties.deliveryMode())
        .put("priority", properties.priority())
        .put("timestamp", properties.timestamp());
    FieldTable headers = properties.headers();
    if (headers != null) {
      json.set("headers", TableJson.write(headers));
    }
    return json.removeNulls();
  }

  static BasicProperties read(Fields given) {
    return new BasicProperties(
        text(given, "content_type"),
        text(given, "content_encoding"),
        given.has("headers") ? given.object("headers").toTable() : null,
        octet(given, "delivery_mode"),
        octet(given, "priority"),
        text(given, "correlation_id"),
        text(given, "reply_to"),
        text(given, "expiration"),
        text(given, "message_id"),
        given.has("timestamp") ? given.number("timestamp", 0) : null,
        text(given, "type"),
        text(given, "user_id"),
        text(given, "app_id"),
        text(given, "cluster_id"));
  }

  private static @Nullable Octets text(Fields given, String key) {
    return given.has(key) ? shortText(key, given.text(key)) : null;
  }

  public static Octets shortText(String key, String text) {
    if (!Octets.fitsShortString(text)) {
      throw HttpError.badRequest("'" + key + "' must be at most 255 bytes long");
    }
    return Octets.of(text);
  }

  private static @Nullable Integer octet(Fields given, String key) {
    long value = given.number(key, 0);
    if (value < 0 || value > 255) {
      throw HttpError.badRequest("'" + key + "' must be from 0 to 255");
    }
    return given.has(key) ? (int) value : null;
  }
}
