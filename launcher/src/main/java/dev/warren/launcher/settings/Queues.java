package dev.warren.launcher.settings;

import java.time.Duration;

/**
 * The settings that apply to all queues.
 *
 * @param defaultType the {@code x-queue-type} of a queue that is declared without one
 * @param consumerTimeout how long a delivery may stay unacknowledged
 */
public record Queues(String defaultType, Duration consumerTimeout, int shards) {
  private static final int MAX_SHARDS = 64;

  static Queues from(Conf conf) {
    int halfTheCores = Runtime.getRuntime().availableProcessors() / 2;
    return new Queues(
        conf.get("default_queue_type", ValueType.oneOf("classic", "quorum")).orElse("classic"),
        conf.get("consumer_timeout", ValueType.MILLISECONDS).orElse(Duration.ofMinutes(30)),
        conf.get("storage.shards", ValueType.integer(1, MAX_SHARDS))
            .orElse(Math.max(1, Math.min(halfTheCores, MAX_SHARDS))));
  }
}
