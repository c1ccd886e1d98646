package dev.warren.management.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.message.Message;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds text, in any case, in what a person reads of a message. Jobs delete what it finds, so it
 * leaves out the times and counters that brokers add, and the bytes of a binary body.
 */
final class Search {
  /** Where the text is, such as {@code header employee}, and the words around it. */
  record Match(String place, String excerpt) {}

  private static final int SEARCHED_BYTES = 1 << 20;
  private static final int CONTEXT = 24;

  private static final List<String> SETTINGS =
      List.of("delivery_mode", "priority", "timestamp", "expiration", "headers");
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "x-death|x-first-death-.*|x-last-death-exchange|x-delivery-count|x-acquired-count"
              + "|x-stream-offset|x-received-from|x-shovelled.*|timestamp_in_ms");

  /** The console shows their underscores as spaces. */
  private static final Set<String> REASONS = Set.of("x-last-death-reason", "x-parked-reason");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|(/)|\\\\)");

  private final String wanted;

  Search(String text) {
    wanted = readable(text).toLowerCase(Locale.ROOT);
  }

  @Nullable Match in(Message message) {
    String body = MessageJson.text(message, SEARCHED_BYTES);
    Match match = body == null ? null : inBody(body);
    if (match == null) {
      match = in("routing key", message.address().routingKey().text());
    }
    return match != null ? match : in(message.properties().decode());
  }

  /** JSON is shown as it was sent in a list, and with a space after each colon when opened. */
  private @Nullable Match inBody(String body) {
    Match match = in("body", body);
    return match == null && wanted.contains(": ")
        ? in("body", body.replaceAll("\"\\s*+:\\s*+", "\": "))
        : match;
  }

  private @Nullable Match in(BasicProperties properties) {
    ObjectNode texts = MessageJson.write(properties).remove(SETTINGS);
    for (Map.Entry<String, JsonNode> property : texts.properties()) {
      Match match = in(property.getKey(), property.getValue());
      if (match != null) {
        return match;
      }
    }
    FieldTable headers = properties.headers();
    return headers == null ? null : in(headers);
  }

  private @Nullable Match in(FieldTable headers) {
    for (Map.Entry<String, JsonNode> header : TableJson.write(headers).properties()) {
      String name = header.getKey();
      if (BOOKKEEPING.matcher(name).matches()
          || headers.get(name) instanceof FieldValue.Timestamp) {
        continue;
      }
      Match match = in("header " + name, header.getValue());
      if (match == null && REASONS.contains(name)) {
        match = in("header " + name, header.getValue().asText().replace('_', ' '));
      }
      if (match != null) {
        return match;
      }
    }
    return null;
  }

  private @Nullable Match in(String place, JsonNode value) {
    for (JsonNode part : value) {
      Match match = in(place, part);
      if (match != null) {
        return match;
      }
    }
    return value.isContainerNode() ? null : in(place, value.asText());
  }

  private @Nullable Match in(String place, String source) {
    String text = readable(source);
    String lower = text.toLowerCase(Locale.ROOT);
    int at = lower.indexOf(wanted);
    // A few capitals have a longer small form, which shifts every position.
    return at < 0
        ? null
        : new Match(place, around(lower.length() == text.length() ? text : lower, at));
  }

  private String around(String text, int at) {
    int from = wholeCharacter(text, Math.max(0, at - CONTEXT));
    int to = wholeCharacter(text, Math.min(text.length(), at + wanted.length() + CONTEXT));
    return (from > 0 ? "…" : "") + text.substring(from, to) + (to < text.length() ? "…" : "");
  }

  private static int wholeCharacter(String text, int at) {
    return at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at + 1 : at;
  }

  /** Gives one spelling to what looks the same. The console's {@code readable} shows it so. */
  private static String readable(String text) {
    String plain =
        text.indexOf('\\') < 0
            ? text
            : ESCAPE
                .matcher(text)
                .replaceAll(
                    escape -> {
                      String digits = escape.group(1);
                      String meant = escape.group(2) != null ? "/" : escape.group();
                      if (digits != null && Integer.parseInt(digits, 16) >= ' ') {
                        meant = String.valueOf((char) Integer.parseInt(digits, 16));
                      }
                      return Matcher.quoteReplacement(meant);
                    });
    return Normalizer.normalize(plain, Normalizer.Form.NFC);
  }
}
