package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/**
 * Tells from the old broker alone that one of its links has nothing left at its source. A link that
 * is free to take messages and takes none has either that or a dead line, which would end its
 * connection, and with it the channel on which it publishes.
 */
final class IdleLink {
  /** RabbitMQ's client gives up after two to three silent intervals. */
  private static final int SILENT_HEARTBEATS = 3;

  /** A link that asks for no heartbeat gets its source's, and this is RabbitMQ's default. */
  private static final int SERVER_HEARTBEAT_SECONDS = 60;

  private final long neededMs;
  private final Steady steady = new Steady();

  IdleLink(int heartbeatSeconds) {
    long seconds = heartbeatSeconds == 0 ? SERVER_HEARTBEAT_SECONDS : heartbeatSeconds;
    neededMs = SILENT_HEARTBEATS * seconds * 1000 + OldBroker.MAX_COUNT_AGE_MS;
  }

  /** How long the link must be seen idle. */
  long neededMs() {
    return neededMs;
  }

  /**
   * Takes the next reading, and returns whether the link has been idle for long enough.
   *
   * @param status its row among the old broker's shovels or federation links
   * @param channel the one on which it publishes there
   */
  boolean isProven(long nowMs, JsonNode status, JsonNode channel) {
    boolean free =
        channel.path("messages_unconfirmed").asLong(-1) == 0
            && !status.path("blocked_status").asText().equals("blocked")
            && Successor.runs(status);
    List<Object> reading =
        List.of(free, channel.path("name"), channel.at("/message_stats/publish").asLong());
    return steady.forMs(nowMs, reading) >= neededMs && free;
  }
}
