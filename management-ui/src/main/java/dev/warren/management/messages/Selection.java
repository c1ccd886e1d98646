package dev.warren.management.messages;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Delivery;
import dev.warren.management.http.HttpError;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.function.Predicate;

/** Which messages an operator means. */
final class Selection {
  /** A search reads this much of a body. */
  private static final int SEARCHED_BYTES = 1 << 20;

  private Selection() {}

  /** Those with this text, in any case, in their routing key, properties or body. */
  static Predicate<Delivery> containing(String text) {
    String wanted = text.toLowerCase(Locale.ROOT);
    Predicate<String> has = found -> found.toLowerCase(Locale.ROOT).contains(wanted);
    return delivery -> {
      Message message = delivery.message();
      return wanted.isEmpty()
          || has.test(message.address().routingKey().text())
          || has.test(
              message
                  .body()
                  .toString(
                      message.bodyOffset(),
                      Math.min(SEARCHED_BYTES, message.bodySize()),
                      StandardCharsets.UTF_8))
          || hasValue(MessageJson.write(message.properties().decode()), has);
    };
  }

  private static boolean hasValue(JsonNode json, Predicate<String> has) {
    return json.isContainerNode()
        ? json.valueStream().anyMatch(part -> hasValue(part, has))
        : has.test(json.asText());
  }

  static String checkedId(String text) {
    if (!text.matches("[0-9]{1,19}-[0-9a-f]{1,8}")) {
      throw notFromAPage();
    }
    return text;
  }

  /** The place that a cursor or an id names. */
  static long place(String text) {
    String place = text.split("-", 2)[0];
    if (!place.matches("[0-9]{1,19}") || Long.parseUnsignedLong(place) < 0) {
      throw notFromAPage();
    }
    return Long.parseLong(place);
  }

  private static HttpError notFromAPage() {
    return HttpError.badRequest("a message's id must be one that a page of this queue gave");
  }
}
