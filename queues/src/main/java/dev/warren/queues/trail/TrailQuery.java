package dev.warren.queues.trail;

import dev.warren.codec.record.Tag;
import java.util.Objects;

/** Asks for the newest events of a key that were published no later than {@code untilMs}. */
@Tag("TrailQuery")
public record TrailQuery(
    @Tag("vhost") String vhost,
    @Tag("vhostId") long vhostId,
    @Tag("key") String key,
    @Tag("until") long untilMs,
    @Tag("limit") int limit) {
  public static final int MAX_LIMIT = 1_000;

  public TrailQuery {
    Objects.requireNonNull(key);
    limit = Math.max(1, Math.min(limit, MAX_LIMIT));
  }
}
