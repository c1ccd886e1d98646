package dev.warren.launcher.settings;

import static dev.warren.launcher.settings.ValueType.integer;

import java.time.Duration;
import java.util.Optional;

/**
 * The settings for the limits and timeouts of AMQP connections.
 *
 * @param heartbeatSeconds 0 proposes no heartbeats
 * @param channelMax never 0: the setting's "no limit" is given as 65535
 * @param sessionMax for each AMQP 1.0 connection
 * @param linkMax for each of its sessions
 * @param connectionMax how many clients may be logged in at once
 */
public record Protocol(
    int heartbeatSeconds,
    int frameMaxBytes,
    int channelMax,
    int sessionMax,
    int linkMax,
    int connectionMax,
    Duration handshakeTimeout,
    boolean reverseDnsLookups,
    int maxMessageBytes) {
  private static final int MAX_CHANNELS = 65535;
  private static final int MAX_FRAME_BYTES = 1 << 20;
  private static final int MAX_MESSAGE_BYTES = 128 << 20;

  static Protocol from(Conf conf) {
    return new Protocol(
        conf.get("heartbeat", integer(0, 65535)).orElse(60),
        size(
                conf,
                "frame_max",
                Sizes.BINARY_BYTES.map(size -> size == 0 ? MAX_FRAME_BYTES : size),
                4096,
                MAX_FRAME_BYTES)
            .orElse(131072),
        conf.getRenamed("max_channels_per_connection", "channel_max", integer(0, MAX_CHANNELS))
            .map(max -> max == 0 ? MAX_CHANNELS : max)
            .orElse(2047),
        conf.get("session_max_per_connection", integer(1, MAX_CHANNELS)).orElse(64),
        conf.get("link_max_per_session", integer(1, Integer.MAX_VALUE)).orElse(256),
        Math.min(
            conf.getRenamed("max_connections", "connection_max", ValueType.LIMIT)
                .orElse(Integer.MAX_VALUE),
            conf.get("ranch_connection_max", ValueType.LIMIT).orElse(Integer.MAX_VALUE)),
        conf.get("handshake_timeout", ValueType.TIMEOUT).orElse(Duration.ofSeconds(10)),
        conf.get("reverse_dns_lookups", ValueType.BOOLEAN).orElse(false),
        size(conf, "max_message_size", Sizes.BYTES, 1, MAX_MESSAGE_BYTES)
            .orElse(MAX_MESSAGE_BYTES));
  }

  /** RabbitMQ allows larger sizes, so one above {@code max} is lowered to that, and named. */
  private static Optional<Integer> size(
      Conf conf, String key, ValueType<Long> type, int min, int max) {
    Optional<Long> given =
        conf.get(key, type.where("a size of at least " + min + " bytes", size -> size >= min));
    if (given.orElse(0L) > max) {
      conf.ignorePartOf(key, "above " + (max >> 20) + " MiB");
    }
    return given.map(size -> (int) Math.min(size, max));
  }
}
