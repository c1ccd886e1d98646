package dev.warren.federation.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes a message's address, properties and headers as HTTP headers. A publisher chooses only the
 * names after {@code x-header-}, and values are percent-encoded, so a message cannot forge a
 * header.
 */
public final class HttpEnvelope {
  public static final String EXCHANGE = "x-exchange";
  public static final String ROUTING_KEY = "x-routing-key";
  public static final String MESSAGE_ID = "x-message-id";
  public static final String KEY = "x-key";
  public static final String CONTENT_ENCODING = "x-content-encoding";
  public static final String REDELIVERED = "x-redelivered";
  public static final String HEADER_PREFIX = "x-header-";
  public static final String HEADERS_AS_JSON = "x-headers";

  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z0-9_.-]+");
  private static final Pattern MEDIA_TYPE =
      Pattern.compile("[\\w!#$&^.+-]+/[\\w!#$&^.+-]+( *;[ -~]*)?");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();
  private static final int PERSISTENT = 2;

  // Servers and clients commonly refuse more than 8 KiB or 100 headers, and could then never get
  // past the message. A webhook's URL and login need room too.
  private static final int MAX_BYTES = 5 << 10;
  private static final int MAX_HEADERS = 64;

  private final Map<String, String> http = new LinkedHashMap<>();
  private int bytes;
  private int omitted;

  private HttpEnvelope() {}

  /**
   * Returns a map that the caller may add to.
   *
   * @param keyHeader the queue's {@code x-key-header}
   */
  public static Map<String, String> of(
      Address address, BasicProperties properties, @Nullable String keyHeader) {
    HttpEnvelope out = new HttpEnvelope();
    String type = Objects.toString(properties.contentType(), "").strip();
    out.put("content-type", MEDIA_TYPE.matcher(type).matches() ? type : "application/octet-stream");
    out.add(CONTENT_ENCODING, properties.contentEncoding());
    out.add(EXCHANGE, address.exchange());
    out.add(ROUTING_KEY, address.routingKey());
    out.add(MESSAGE_ID, properties.messageId());
    out.add("x-persistent", Objects.equals(properties.deliveryMode(), PERSISTENT));
    out.add(KEY, key(properties, keyHeader));
    out.add("x-correlation-id", properties.correlationId());
    out.add("x-reply-to", properties.replyTo());
    out.add("x-type", properties.type());
    out.add("x-priority", properties.priority());
    out.add("x-expiration", properties.expiration());
    out.add("x-timestamp", properties.timestamp());
    out.add("x-user-id", properties.userId());
    out.add("x-app-id", properties.appId());
    out.addHeaders(Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY));
    if (out.omitted > 0) {
      out.http.put("x-headers-omitted", Integer.toString(out.omitted));
    }
    return out.http;
  }

  /** A message's key in a queue with this {@code x-key-header}, if it has one. */
  public static @Nullable Octets key(BasicProperties properties, @Nullable String keyHeader) {
    FieldTable headers = properties.headers();
    FieldValue value = headers == null || keyHeader == null ? null : headers.get(keyHeader);
    return value == null ? null : bytes(value, json(value));
  }

  private void addHeaders(FieldTable table) {
    ObjectNode others = JsonNodeFactory.instance.objectNode();
    table
        .entries()
        .forEach(
            (name, value) -> {
              JsonNode json = json(value);
              if (PLAIN_NAME.matcher(name).matches() && json.isValueNode() && !json.isNull()) {
                add(HEADER_PREFIX + name, bytes(value, json));
              } else if (takeRoom(encode(others.objectNode().set(name, json)).length())) {
                others.set(name, json);
              }
            });
    if (!others.isEmpty()) {
      http.put(HEADERS_AS_JSON, encode(others));
    }
  }

  private void add(String name, @Nullable Object value) {
    if (value != null) {
      put(name, encode(value));
    }
  }

  private void put(String name, String value) {
    if (takeRoom(name.length() + value.length() + ": \r\n".length())) {
      http.put(name, value);
    }
  }

  private boolean takeRoom(int size) {
    if (bytes + size > MAX_BYTES || http.size() == MAX_HEADERS) {
      omitted++;
      return false;
    }
    bytes += size;
    return true;
  }

  private static JsonNode json(FieldValue value) {
    return TableJson.write(FieldTable.EMPTY.with("value", value)).path("value");
  }

  /** Returns a value's raw bytes, since JSON would spoil those that are not UTF-8. */
  private static Octets bytes(FieldValue value, JsonNode json) {
    if (value instanceof FieldValue.LongString text) {
      return text.value();
    } else if (value instanceof FieldValue.Binary binary) {
      return binary.value();
    }
    return Octets.of(json.isValueNode() ? json.asText() : json.toString());
  }

  /** Escapes no more than it must: HTTP would strip a space at either end. */
  private static String encode(Object value) {
    byte[] raw =
        (value instanceof Octets octets ? octets : Octets.of(value.toString())).toByteArray();
    StringBuilder text = new StringBuilder(raw.length);
    for (int i = 0; i < raw.length; i++) {
      byte next = raw[i];
      boolean innerSpace = next == ' ' && i > 0 && i < raw.length - 1;
      if (innerSpace || (next > ' ' && next <= '~' && next != '%')) {
        text.append((char) next);
      } else {
        text.append('%').append(HEX.toHexDigits(next));
      }
    }
    return text.toString();
  }
}
