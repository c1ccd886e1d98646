package dev.warren.broker.counting;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Counts a node's consumer timeouts, and remembers the latest. Any thread may use it. */
public final class ConsumerTimeouts {
  private static final int MAX_LATEST = 200;
  private static final int MAX_SOURCES = 1_000;

  /**
   * A queue and a client. That goes by its own name if it gave one, which outlasts a connection.
   */
  public record Source(String vhost, String queue, String connection) {}

  private final Deque<ConsumerTimeout> latest = new ArrayDeque<>(0);
  private final Map<Source, Long> bySource = new LinkedHashMap<>();
  private long total;

  public synchronized void add(ConsumerTimeout timeout) {
    total++;
    if (latest.size() == MAX_LATEST) {
      latest.removeLast();
    }
    latest.addFirst(timeout);
    Source source =
        new Source(
            timeout.vhost(),
            timeout.queue(),
            Objects.requireNonNullElse(timeout.clientName(), timeout.connection()));
    // Putting it anew moves it to the end, so the first is the one that has been quiet for longest.
    bySource.put(source, Objects.requireNonNullElse(bySource.remove(source), 0L) + 1);
    if (bySource.size() > MAX_SOURCES) {
      bySource.remove(bySource.keySet().iterator().next());
    }
  }

  public synchronized long total() {
    return total;
  }

  public synchronized List<ConsumerTimeout> latest() {
    return List.copyOf(latest);
  }

  public synchronized Map<Source, Long> bySource() {
    return Map.copyOf(bySource);
  }
}
