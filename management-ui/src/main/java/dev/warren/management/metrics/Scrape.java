package dev.warren.management.metrics;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one scrape asks for.
 *
 * @param families RabbitMQ's names for groups of metrics, which only a detailed scrape has
 * @param vhosts those that a detailed scrape covers, or null for all
 */
record Scrape(View view, Set<String> families, @Nullable Set<String> vhosts) {
  enum View {
    AGGREGATED,
    PER_OBJECT,
    DETAILED,
    MEMORY_BREAKDOWN;

    /** As a path and the label {@code rabbitmq_endpoint} have it. */
    String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** Throws {@link IllegalArgumentException} if the query is malformed. */
  static Scrape of(View view, String uri) {
    Map<String, List<String>> query =
        QueryStringDecoder.builder().semicolonIsNormalChar(true).build(uri).parameters();
    List<String> vhosts = query.get("vhost");
    return new Scrape(
        view,
        Set.copyOf(query.getOrDefault("family", List.of())),
        vhosts == null ? null : Set.copyOf(vhosts));
  }
}
