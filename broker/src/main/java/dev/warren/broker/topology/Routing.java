package dev.warren.broker.topology;

import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One message's way through exchanges, to each queue once. It takes no lock. */
public final class Routing implements Consumer<Target> {
  private static final long LONGEST_DELAY_MS = 0xFFFF_FFFFL;
  private static final int SEARCHED_IN_A_LIST = 8;

  private final VirtualHost vhost;
  private final List<String> keys;
  private final PropertiesView properties;
  private final List<Queue> queues = new ArrayList<>(2);
  private final List<Exchange> exchanges = new ArrayList<>(2);
  private @Nullable Set<Target> seen;
  private boolean matched;
  private boolean dependsOnKeysOnly = true;

  private Routing(VirtualHost vhost, List<String> keys, PropertiesView properties) {
    this.vhost = vhost;
    this.keys = keys;
    this.properties = properties;
  }

  /**
   * Routes a message.
   *
   * @param keys its routing key, then those of its CC and BCC headers
   */
  public static Routing from(
      Exchange first, VirtualHost vhost, List<String> keys, PropertiesView properties) {
    Routing routing = new Routing(vhost, keys, properties);
    routing.accept(first);
    for (int i = 0; i < routing.exchanges.size(); i++) {
      routing.pass(routing.exchanges.get(i));
    }
    return routing;
  }

  /** How long a message asks a delayed exchange to keep it; zero for not at all. */
  public static long delayMs(PropertiesView properties) {
    FieldValue header = properties.header("x-delay");
    Long delay = header == null ? null : header.asLong();
    if (header instanceof FieldValue.Float64 fraction) {
      delay = (long) fraction.value();
    } else if (header instanceof FieldValue.Float32 fraction) {
      delay = (long) fraction.value();
    } else if (header instanceof FieldValue.LongString text && text.asText().matches("\\d{1,10}")) {
      delay = Long.valueOf(text.asText());
    }
    return delay == null || delay < 0 || delay > LONGEST_DELAY_MS ? 0 : delay;
  }

  public List<Queue> queues() {
    return queues;
  }

  /** Those that it passes, beginning with the first. */
  public List<Exchange> exchanges() {
    return exchanges;
  }

  /** Whether any message with these keys goes the same way, until the topology changes. */
  public boolean dependsOnKeysOnly() {
    return dependsOnKeysOnly;
  }

  private void pass(Exchange exchange) {
    dependsOnKeysOnly &= exchange.router.dependsOnKeyOnly() && exchange.delayQueue == null;
    if (exchange.delayQueue != null && delayMs(properties) > 0) {
      accept(exchange.delayQueue);
      return;
    }
    matched = false;
    for (String key : keys) {
      if (exchange.name().isEmpty()) {
        acceptIfPresent(vhost.queue(key));
      } else {
        exchange.router.route(key, properties, this);
      }
    }
    String alternate = exchange.alternate();
    if (!matched && alternate != null && !exchange.name().isEmpty()) {
      acceptIfPresent(vhost.exchange(alternate));
    }
  }

  private void acceptIfPresent(@Nullable Target target) {
    if (target != null) {
      accept(target);
    }
  }

  @Override
  public void accept(Target target) {
    matched = true;
    if (seen == null && queues.size() + exchanges.size() > SEARCHED_IN_A_LIST) {
      seen = new HashSet<>(queues);
      seen.addAll(exchanges);
    }
    if (target instanceof Queue queue) {
      addOnce(queues, queue);
    } else {
      addOnce(exchanges, (Exchange) target);
    }
  }

  private <T extends Target> void addOnce(List<T> found, T target) {
    if (seen == null ? !found.contains(target) : seen.add(target)) {
      found.add(target);
    }
  }
}
