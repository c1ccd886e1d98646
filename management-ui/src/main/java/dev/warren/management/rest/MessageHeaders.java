package dev.warren.management.rest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.federation.http.HttpEnvelope;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.WholeNumber;
import io.vertx.core.MultiMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a message's properties from the HTTP headers that {@link HttpEnvelope} writes. */
final class MessageHeaders {
  private static final String PREFIX = HttpEnvelope.HEADER_PREFIX;
  private static final String AS_JSON = HttpEnvelope.HEADERS_AS_JSON;
  private static final Pattern ESCAPE = Pattern.compile("%(\\p{XDigit}{2})");

  private MessageHeaders() {}

  static BasicProperties read(MultiMap http) {
    Octets encoding = verbatim(http, "content-encoding");
    Long priority = number(http, "x-priority", 255);
    return new BasicProperties(
        verbatim(http, "content-type"),
        encoding != null ? encoding : text(http, HttpEnvelope.CONTENT_ENCODING),
        table(http),
        deliveryMode(http),
        priority == null ? null : priority.intValue(),
        text(http, "x-correlation-id"),
        text(http, "x-reply-to"),
        text(http, "x-expiration"),
        text(http, HttpEnvelope.MESSAGE_ID),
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

  private static @Nullable Long number(MultiMap http, String name, long max) {
    String value = http.get(name);
    return value == null ? null : WholeNumber.parse(name, value, 0, max);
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
