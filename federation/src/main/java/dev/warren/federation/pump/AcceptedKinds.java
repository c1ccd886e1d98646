package dev.warren.federation.pump;

import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.queues.message.Address;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the sizes, users and addresses that a destination has accepted. RabbitMQ refuses a
 * message by closing the channel, which loses the confirms of earlier messages, so those would be
 * sent twice. A message of a new kind therefore waits until all before it are confirmed.
 */
final class AcceptedKinds {
  private static final int MAX_REMEMBERED = 10_000;

  /** Routing keys may all differ, so only this many are checked until one is refused. */
  private static final int MAX_CHECKED_KEYS = 256;

  private final Set<String> users = new HashSet<>();
  private final Set<String> exchanges = new HashSet<>();
  private final Set<List<Object>> keys = new HashSet<>();
  private @Nullable Address lastAddress;
  private int largestBody = -1;
  private int largestProperties;
  private boolean checksEveryKey;

  boolean covers(LinkMessage message) {
    String user = message.properties().userId();
    return message.bodySize() <= largestBody
        && message.propertiesSize() <= largestProperties
        && (user == null || users.contains(user))
        && covers(message.address());
  }

  private boolean covers(Address to) {
    if (to != lastAddress
        && exchanges.contains(to.exchange())
        && (!checksKey(to) || keys.contains(keyOf(to)))) {
      lastAddress = to;
    }
    return to == lastAddress;
  }

  private boolean checksKey(Address to) {
    return !to.exchange().isEmpty() && (checksEveryKey || keys.size() < MAX_CHECKED_KEYS);
  }

  private static List<Object> keyOf(Address to) {
    return List.of(to.exchange(), to.routingKey());
  }

  void add(LinkMessage message) {
    largestBody = Math.max(largestBody, message.bodySize());
    largestProperties = Math.max(largestProperties, message.propertiesSize());
    String user = message.properties().userId();
    if (user != null) {
      remember(users, user);
    }
    remember(exchanges, message.address().exchange());
    if (checksKey(message.address())) {
      remember(keys, keyOf(message.address()));
    }
  }

  private static <T> void remember(Set<T> known, T value) {
    if (known.size() >= MAX_REMEMBERED) {
      known.clear();
    }
    known.add(value);
  }

  /** Forgets everything after a channel's close, which the last message added may have caused. */
  void forget(boolean keyWasRefused) {
    users.clear();
    exchanges.clear();
    keys.clear();
    lastAddress = null;
    largestBody = -1;
    largestProperties = 0;
    checksEveryKey |= keyWasRefused;
  }
}
