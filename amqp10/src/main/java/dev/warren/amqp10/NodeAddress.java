package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.codec.Octets;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an address stands for: a queue, or an exchange and a key.
 *
 * @param exchange empty for a queue
 * @param key the routing key, or the queue's name; null if each message's subject gives it
 * @param declares whether a missing queue is made, as the older forms ask
 */
record NodeAddress(String exchange, @Nullable String key, boolean declares) {
  private static final String QUEUES = "/queues/";
  private static final String EXCHANGES = "/exchanges/";

  static String ofQueue(String name) {
    return QUEUES + PercentEncoding.encode(name);
  }

  /** Returns the queue that it names, if any. */
  @Nullable String queue() {
    return exchange.isEmpty() ? key : null;
  }

  /** Reads the address of a source or target, in either of RabbitMQ's formats. */
  static NodeAddress parse(@Nullable String address) {
    NodeAddress parsed = null;
    if (address != null) {
      parsed =
          address.startsWith(QUEUES) || address.startsWith(EXCHANGES)
              ? current(address)
              : older(address);
    }
    if (parsed == null) {
      throw refusal(address);
    }
    return parsed;
  }

  static Amqp10Exception refusal(@Nullable String address) {
    return Amqp10Exception.invalid(
        "Attach refused: bad address '"
            + address
            + "'; use /queues/NAME, or /exchanges/NAME/KEY to send, with each name percent-encoded");
  }

  /** Returns null unless the address has the current format. */
  static @Nullable NodeAddress current(String address) {
    if (address.startsWith(QUEUES)) {
      return queue(PercentEncoding.decode(address.substring(QUEUES.length())), false);
    } else if (!address.startsWith(EXCHANGES)) {
      return null;
    }
    String[] parts = address.substring(EXCHANGES.length()).split("/", -1);
    String key = parts.length == 1 ? "" : PercentEncoding.decode(parts[1]);
    return parts.length > 2 || key == null ? null : exchange(PercentEncoding.decode(parts[0]), key);
  }

  /** The older format escapes only slashes. */
  private static @Nullable NodeAddress older(String address) {
    List<String> parts =
        Arrays.stream(address.split("/", -1)).map(part -> part.replace("%2F", "/")).toList();
    String last = parts.get(parts.size() - 1);
    if (parts.size() == 1) {
      return queue(last, true);
    } else if (address.equals("/queue")) {
      return new NodeAddress("", null, false);
    } else if (parts.size() == 3 && address.startsWith("/queue/")) {
      return queue(last, true);
    } else if (parts.size() == 4 && address.startsWith("/amq/queue/")) {
      return queue(last, false);
    } else if (parts.size() == 3 && address.startsWith("/topic/") && !last.isEmpty()) {
      return exchange("amq.topic", last);
    } else if (parts.size() <= 4 && address.startsWith("/exchange/")) {
      return exchange(parts.get(2), parts.size() == 3 || last.isEmpty() ? null : last);
    }
    return null;
  }

  private static @Nullable NodeAddress queue(@Nullable String name, boolean declares) {
    return name == null || !isName(name) ? null : new NodeAddress("", name, declares);
  }

  private static @Nullable NodeAddress exchange(@Nullable String name, @Nullable String key) {
    return name == null
            || !isName(name)
            || name.equals("amq.default")
            || (key != null && !Octets.fitsShortString(key))
        ? null
        : new NodeAddress(name, key, false);
  }

  private static boolean isName(String name) {
    return !name.isEmpty() && Octets.fitsShortString(name);
  }
}
