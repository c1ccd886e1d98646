package dev.warren.federation.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.definitions.TableJson;
import dev.warren.broker.message.Address;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A message's address, properties and headers as HTTP headers. Whatever a publisher has put in
 * them, they are printable ASCII, stay under their prefix, and fit what common servers accept.
 */
final class PostHeaders {
  static final String EXCHANGE = "x-warren-exchange";
  static final String ROUTING_KEY = "x-warren-routing-key";
  static final String MESSAGE_ID = "x-warren-message-id";
  static final String KEY = "x-warren-key";

  private static final String OWN_PREFIX = "x-warren-header-";

  // Servers commonly refuse more than 8 KiB or 100 headers. The URL and the login need room too.
  private static final int MOST_BYTES = 5 << 10;
  private static final int MOST_HEADERS = 64;

  private static final Pattern MEDIA_TYPE =
      Pattern.compile("[\\w!#$&^.+-]+/[\\w!#$&^.+-]+( *;[ -~]*)?");

  /** AMQP clients also name character sets there, for which a server would refuse the body. */
  private static final Set<String> CODINGS = Set.of("gzip", "deflate", "br", "zstd");

  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private final List<Map.Entry<String, String>> headers = new ArrayList<>();
  private int bytes;
  private int omitted;

  private PostHeaders() {}

  /** The key is encoded already, and empty if there is none. */
  static List<Map.Entry<String, String>> of(
      Address address, BasicProperties properties, String key) {
    PostHeaders out = new PostHeaders();
    String type = text(properties.contentType());
    out.add("content-type", MEDIA_TYPE.matcher(type).matches() ? type : "application/octet-stream");
    String coding = text(properties.contentEncoding()).toLowerCase(Locale.ROOT);
    if (CODINGS.contains(coding)) {
      out.add("content-encoding", coding);
    }
    out.addOctets(EXCHANGE, Octets.of(address.exchange()));
    out.addOctets(ROUTING_KEY, address.routingKey());
    out.addOctets(MESSAGE_ID, properties.messageId());
    if (!key.isEmpty()) {
      out.add(KEY, key);
    }
    out.addOctets("x-warren-correlation-id", properties.correlationId());
    out.addOctets("x-warren-type", properties.type());
    out.addOctets("x-warren-reply-to", properties.replyTo());
    out.addOctets("x-warren-app-id", properties.appId());
    out.addOctets("x-warren-user-id", properties.userId());
    if (properties.timestamp() != null) {
      out.add("x-warren-message-timestamp", properties.timestamp().toString());
    }
    Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY)
        .forEach((name, value) -> out.add(OWN_PREFIX + encodeName(name), encode(value)));
    if (out.omitted > 0) {
      out.headers.add(Map.entry("x-warren-omitted-headers", Integer.toString(out.omitted)));
    }
    return out.headers;
  }

  private static String text(@Nullable Octets property) {
    return property == null ? "" : property.text().strip();
  }

  private void addOctets(String name, @Nullable Octets value) {
    if (value != null) {
      add(name, encodeValue(value.toByteArray()));
    }
  }

  private void add(String name, String value) {
    int size = name.length() + value.length() + ": \r\n".length();
    if (bytes + size > MOST_BYTES || headers.size() == MOST_HEADERS) {
      omitted++;
    } else {
      bytes += size;
      headers.add(Map.entry(name, value));
    }
  }

  /** Text and bytes are taken as they are, and any other type as JSON. */
  static String encode(FieldValue value) {
    if (value instanceof FieldValue.LongString text) {
      return encodeValue(text.value().toByteArray());
    } else if (value instanceof FieldValue.Binary binary) {
      return encodeValue(binary.value().toByteArray());
    }
    String json = TableJson.write(FieldTable.EMPTY.with("value", value)).path("value").toString();
    return encodeValue(json.getBytes(UTF_8));
  }

  private static String encodeName(Octets name) {
    return percentEncode(
        name.toByteArray(), c -> Character.isLetterOrDigit(c) || c == '-' || c == '_' || c == '.');
  }

  /** HTTP would drop a space at either end. */
  private static String encodeValue(byte[] value) {
    String text = percentEncode(value, c -> c >= ' ' && c <= '~' && c != '%');
    text = text.startsWith(" ") ? "%20" + text.substring(1) : text;
    return text.endsWith(" ") ? text.substring(0, text.length() - 1) + "%20" : text;
  }

  private static String percentEncode(byte[] raw, IntPredicate isPlain) {
    StringBuilder text = new StringBuilder(raw.length);
    for (byte each : raw) {
      if (each > 0 && isPlain.test(each)) {
        text.append((char) each);
      } else {
        text.append('%').append(HEX.toHexDigits(each));
      }
    }
    return text.toString();
  }
}
