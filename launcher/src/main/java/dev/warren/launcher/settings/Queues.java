package dev.warren.launcher.settings;

import java.time.Duration;

/**
 * The settings that apply to all queues.
 *
 * @param consumerTimeout how long a delivery may stay unacknowledged
 */
public record Queues(Duration consumerTimeout, int shards) {
  private static final int MAX_SHARDS = 64;

  static Queues from(Conf conf) {
    int halfTheCores = Runtime.getRuntime().availableProcessors() / 2;
    return new Queues(
        conf.get("consumer_timeout", ValueType.TIMEOUT).orElse(Duration.ofMinutes(30)),
        conf.get("storage.shards", ValueType.integer(1, MAX_SHARDS))
            .orElse(Math.max(1, Math.min(halfTheCores, MAX_SHARDS))));
  }
}
