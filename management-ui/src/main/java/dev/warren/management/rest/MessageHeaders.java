package dev.warren.management.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.definitions.Document;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.definitions.TableJson;
import dev.warren.broker.message.Address;
import dev.warren.broker.message.Message;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import io.vertx.core.MultiMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A message's properties as HTTP headers, and back. A publisher chooses no name but those after
 * {@code x-header-}, and values are percent-encoded, so a message cannot speak for the server.
 */
final class MessageHeaders {
  private static final String PREFIX = "x-header-";
  private static final String AS_JSON = "x-headers";
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z0-9_.-]+");
  private static final Pattern MEDIA_TYPE =
      Pattern.compile("[\\w.+-]+/[\\w.+-]+( *;([ -~]*[!-~])?)?");
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

  // Common clients give up on an answer with much more, and could then never get past its message.
  private static final int MOST_HEADERS = 64;
  private static final int MOST_BYTES = 6 << 10;

  private MessageHeaders() {}

  static BasicProperties read(MultiMap http) {
    Octets encoding = verbatim(http, "content-encoding");
    Long priority = number(http, "x-priority", 255);
    return new BasicProperties(
        verbatim(http, "content-type"),
        encoding != null ? encoding : text(http, "x-content-encoding"),
        table(http),
        deliveryMode(http),
        priority == null ? null : priority.intValue(),
        text(http, "x-correlation-id"),
        text(http, "x-reply-to"),
        text(http, "x-expiration"),
        text(http, "x-message-id"),
        number(http, "x-timestamp", Long.MAX_VALUE),
        text(http, "x-type"),
        text(http, "x-user-id"),
        text(http, "x-app-id"),
        null);
  }

  private static int deliveryMode(MultiMap http) {
    return switch (Objects.requireNonNullElse(http.get("x-persistent"), "true")) {
      case "true" -> 2;
      case "false" -> 1;
      default -> throw HttpError.badRequest("'x-persistent' must be true or false");
    };
  }

  private static @Nullable FieldTable table(MultiMap http) {
    FieldTable.Builder builder = FieldTable.builder();
    String json = http.get(AS_JSON);
    if (json != null) {
      builder.putAll(Fields.of(Document.parseSmall(AS_JSON, decode(json)).root()).toTable());
    }
    for (String given : http.names()) {
      // Clients and proxies change the case of a name as they like.
      String name = given.toLowerCase(Locale.ROOT);
      if (name.startsWith(PREFIX)) {
        String own = name.substring(PREFIX.length());
        if (own.isEmpty() || own.length() > Octets.MAX_SHORT_LENGTH) {
          throw HttpError.badRequest("a name after '" + PREFIX + "' must be 1 to 255 bytes long");
        }
        builder.put(
            own,
            new FieldValue.LongString(
                Octets.copyOf(decode(String.join(", ", http.getAll(given))))));
      }
    }
    FieldTable table = builder.build();
    return table.isEmpty() ? null : table;
  }

  private static @Nullable Octets verbatim(MultiMap http, String name) {
    String value = http.get(name);
    return value == null ? null : shortString(name, value.getBytes(ISO_8859_1));
  }

  private static @Nullable Octets text(MultiMap http, String name) {
    String value = http.get(name);
    return value == null ? null : shortString(name, decode(value));
  }

  private static Octets shortString(String name, byte[] value) {
    if (value.length > Octets.MAX_SHORT_LENGTH) {
      throw HttpError.badRequest("'" + name + "' must be at most 255 bytes long");
    }
    return Octets.copyOf(value);
  }

  private static @Nullable Long number(MultiMap http, String name, long most) {
    String value = http.get(name);
    return value == null ? null : WholeNumber.parse(name, value, 0, most);
  }

  static Map<String, String> write(Message message) {
    BasicProperties properties = message.properties().decode();
    Map<String, String> http = new LinkedHashMap<>();
    String type = Objects.toString(properties.contentType(), "");
    http.put(
        "content-type", MEDIA_TYPE.matcher(type).matches() ? type : "application/octet-stream");
    BiConsumer<String, @Nullable Object> put =
        (name, value) -> {
          if (value != null) {
            http.put(
                name,
                encode(value instanceof Octets octets ? octets : Octets.of(value.toString())));
          }
        };
    Address address = message.address();
    put.accept("x-exchange", address.exchange());
    put.accept("x-routing-key", address.routingKey());
    put.accept("x-persistent", message.persistent());
    put.accept("x-content-encoding", properties.contentEncoding());
    put.accept("x-priority", properties.priority());
    put.accept("x-correlation-id", properties.correlationId());
    put.accept("x-reply-to", properties.replyTo());
    put.accept("x-expiration", properties.expiration());
    put.accept("x-message-id", properties.messageId());
    put.accept("x-timestamp", properties.timestamp());
    put.accept("x-type", properties.type());
    put.accept("x-user-id", properties.userId());
    put.accept("x-app-id", properties.appId());
    write(Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY), http);
    return http;
  }

  private static void write(FieldTable table, Map<String, String> http) {
    ObjectNode others = Json.object();
    int room = MOST_BYTES;
    int written = 0;
    for (Map.Entry<String, JsonNode> field : TableJson.write(table).properties()) {
      String name = field.getKey();
      JsonNode json = field.getValue();
      boolean plain = PLAIN_NAME.matcher(name).matches() && json.isValueNode() && !json.isNull();
      String value =
          encode(
              plain
                  ? bytes(table.get(name), json)
                  : Octets.copyOf(Json.bytes(Json.object().set(name, json))));
      int size = value.length() + (plain ? PREFIX.length() + name.length() : 0);
      if (size > room || written == MOST_HEADERS) {
        continue;
      }
      room -= size;
      written++;
      if (plain) {
        http.put(PREFIX + name, value);
      } else {
        others.set(name, json);
      }
    }
    if (!others.isEmpty()) {
      http.put(AS_JSON, encode(Octets.copyOf(Json.bytes(others))));
    }
    if (written < table.size()) {
      http.put("x-headers-omitted", Integer.toString(table.size() - written));
    }
  }

  /** JSON would spoil bytes that are not UTF-8. */
  private static Octets bytes(@Nullable FieldValue value, JsonNode json) {
    if (value instanceof FieldValue.LongString text) {
      return text.value();
    }
    return value instanceof FieldValue.Binary binary ? binary.value() : Octets.of(json.asText());
  }

  /** Escapes no more than it must: HTTP would strip a space at either end. */
  private static String encode(Octets value) {
    byte[] bytes = value.toByteArray();
    StringBuilder text = new StringBuilder(bytes.length);
    for (int i = 0; i < bytes.length; i++) {
      byte next = bytes[i];
      boolean innerSpace = next == ' ' && i > 0 && i < bytes.length - 1;
      if (innerSpace || (next > ' ' && next <= '~' && next != '%')) {
        text.append((char) next);
      } else {
        text.append('%').append(HexFormat.of().withUpperCase().toHexDigits(next));
      }
    }
    return text.toString();
  }

  /**
   * A header's characters are its bytes. A percent sign that begins no escape stands for itself.
   */
  private static byte[] decode(String value) {
    return ESCAPE
        .matcher(value)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(HexFormat.fromHexDigits(escape.group(1)))))
        .getBytes(ISO_8859_1);
  }
}
