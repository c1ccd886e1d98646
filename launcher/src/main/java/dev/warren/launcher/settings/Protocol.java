package dev.warren.launcher.settings;

import static dev.warren.launcher.settings.ValueType.MILLISECONDS;
import static dev.warren.launcher.settings.ValueType.integer;

import java.time.Duration;

/**
 * The settings for the limits and timeouts of AMQP connections.
 *
 * @param heartbeatSeconds 0 proposes no heartbeats
 * @param channelMax never 0: the setting's "no limit" is given as 65535
 * @param connectionMax how many clients may be logged in at once
 */
public record Protocol(
    int heartbeatSeconds,
    int frameMaxBytes,
    int channelMax,
    int connectionMax,
    Duration handshakeTimeout,
    int maxMessageBytes) {
  private static final int MAX_CHANNELS = 65535;
  private static final int MAX_MESSAGE_BYTES = 128 << 20;

  static Protocol from(Conf conf) {
    return new Protocol(
        conf.get("heartbeat", integer(0, 65535)).orElse(60),
        conf.get("frame_max", Sizes.between(4096, 1 << 20, Sizes.BINARY_BYTES)).orElse(131072),
        conf.get("channel_max", integer(0, MAX_CHANNELS))
            .map(max -> max == 0 ? MAX_CHANNELS : max)
            .orElse(2047),
        conf.get("connection_max", ValueType.LIMIT).orElse(Integer.MAX_VALUE),
        conf.get("handshake_timeout", MILLISECONDS).orElse(Duration.ofSeconds(10)),
        conf.get("max_message_size", Sizes.between(1, MAX_MESSAGE_BYTES, Sizes.BYTES))
            .orElse(MAX_MESSAGE_BYTES));
  }
}
